package gatetest

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"
)

const primaryName = "gate"

// Sentinels are a primary, its replica and three sentinels. URL is the gate's GATE_REDIS_URL for them.
type Sentinels struct {
	URL string

	tb               TB
	primary, replica node
	sentinels        []*redis.SentinelClient
}

type node struct {
	*Process
	address string
	client  *redis.Client
}

// StartSentinels starts them with a program such as redis-server, and waits until a failover could succeed.
func StartSentinels(tb TB, program string) *Sentinels {
	tb.Helper()
	start := func() node {
		url, process := StartServer(tb, program, "--repl-diskless-sync-delay", "0")
		return node{process, strings.TrimPrefix(url, "redis://"), RedisClient(tb, url)}
	}
	s := &Sentinels{tb: tb, primary: start(), replica: start()}
	s.follow()
	var addresses []string
	for range 3 {
		address, file := FreeAddress(tb), filepath.Join(tempDir(tb), "sentinel.conf")
		host, port, _ := net.SplitHostPort(address)
		config := fmt.Sprintf("bind %s\nport %s\nsentinel monitor %[3]s %[4]s 2\n"+
			"sentinel down-after-milliseconds %[3]s 3000\nsentinel failover-timeout %[3]s 5000\n",
			host, port, primaryName, strings.Replace(s.primary.address, ":", " ", 1))
		check(tb, os.WriteFile(file, []byte(config), 0o600))
		startProcess(tb, findProgram(tb, program), []string{file, "--sentinel"}, nil)
		client := redis.NewSentinelClient(&redis.Options{Addr: address})
		tb.Cleanup(func() { _ = client.Close() })
		addresses, s.sentinels = append(addresses, address), append(s.sentinels, client)
	}
	s.URL = fmt.Sprintf("redis://%s?master_name=%s&addr=%s&addr=%s", addresses[0], primaryName, addresses[1], addresses[2])
	s.settle()
	return s
}

// Replica returns the process that is the replica now, or that was the primary until the last failover.
func (s *Sentinels) Replica() *Process { return s.replica.Process }

// FailOver kills the primary, and waits until the sentinels have promoted the replica.
func (s *Sentinels) FailOver() {
	s.tb.Helper()
	s.primary.Stop(syscall.SIGKILL)
	s.primary, s.replica = s.replica, s.primary
	s.await("the replica is promoted", func(sentinel *redis.SentinelClient) bool {
		return strings.Join(sentinel.GetMasterAddrByName(context.Background(), primaryName).Val(), ":") == s.primary.address
	})
}

// Rejoin starts the server that is down as a replica, and waits until another failover could succeed.
func (s *Sentinels) Rejoin() {
	s.tb.Helper()
	s.replica.Restart()
	s.follow()
	s.settle()
}

// CrashBoth kills both servers, and starts them again after a while, so that all depends on the append-only file.
func (s *Sentinels) CrashBoth(down time.Duration) {
	s.tb.Helper()
	s.replica.Stop(syscall.SIGKILL)
	s.primary.Stop(syscall.SIGKILL)
	time.Sleep(down)
	s.primary.Restart()
	s.await("the primary is back", func(sentinel *redis.SentinelClient) bool {
		return s.primary.client.Ping(context.Background()).Err() == nil && s.isHealthy(sentinel)
	})
	s.Rejoin()
}

// follow does at once what the sentinels would do within some ten seconds.
func (s *Sentinels) follow() {
	ctx := context.Background()
	host, port, _ := net.SplitHostPort(s.primary.address)
	await(s.tb, "the replica is in step", func() bool {
		return s.replica.client.Do(ctx, "replicaof", host, port).Err() == nil &&
			strings.Contains(s.replica.client.Info(ctx, "replication").Val(), "master_link_status:up") &&
			strings.Contains(s.primary.client.Info(ctx, "replication").Val(), "state=online")
	}, s.primary.Process, s.replica.Process)
}

func (s *Sentinels) settle() {
	s.await("the sentinels know each other and the replica", func(sentinel *redis.SentinelClient) bool {
		replicas := sentinel.Replicas(context.Background(), primaryName).Val()
		return s.isHealthy(sentinel) && len(replicas) == 1 && replicas[0]["flags"] == "slave" && replicas[0]["role-reported"] == "slave"
	})
}

func (s *Sentinels) isHealthy(sentinel *redis.SentinelClient) bool {
	primary := sentinel.Master(context.Background(), primaryName).Val()
	return primary["flags"] == "master" && primary["num-other-sentinels"] == "2"
}

// await waits until something is true of every sentinel.
func (s *Sentinels) await(what string, done func(*redis.SentinelClient) bool) {
	s.tb.Helper()
	for _, sentinel := range s.sentinels {
		await(s.tb, what, func() bool { return done(sentinel) }, s.primary.Process)
	}
}
