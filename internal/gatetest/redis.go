package gatetest

import (
	"context"
	"net"
	"os/exec"
	"strings"

	"github.com/redis/go-redis/v9"
)

// Redis starts a redis-server of the test's own, set up as the manual says, and returns its URL.
func Redis(tb TB) string {
	tb.Helper()
	url, _ := StartRedis(tb)
	return url
}

// StartRedis is [Redis] with more of redis-server's arguments. The process keeps its data over a restart.
func StartRedis(tb TB, args ...string) (url string, process *Process) {
	tb.Helper()
	return StartServer(tb, "redis-server", args...)
}

func findProgram(tb TB, name string) string {
	tb.Helper()
	SkipShort(tb)
	path, err := exec.LookPath(name)
	if err != nil {
		tb.Fatalf("%s is missing: run `scripts/setup.sh test`, then `. .gate/env`", name)
	}
	return path
}

// StartServer is [StartRedis] with another program, such as valkey-server.
func StartServer(tb TB, program string, args ...string) (url string, process *Process) {
	tb.Helper()
	path, address := findProgram(tb, program), FreeAddress(tb)
	host, port, _ := net.SplitHostPort(address)
	process = startProcess(tb, path, append([]string{
		"--bind", host, "--port", port, "--dir", tempDir(tb), "--save", "",
		"--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction",
	}, args...), nil)
	await(tb, "Redis starts", func() bool { return strings.Contains(process.Log(), "Ready to accept connections") }, process)
	return "redis://" + address, process
}

// RedisClient returns a client of the Redis at url, for a test that looks at it or changes its settings.
func RedisClient(tb TB, url string) *redis.Client {
	tb.Helper()
	options, err := redis.ParseURL(url)
	check(tb, err)
	client := redis.NewClient(options)
	tb.Cleanup(func() { _ = client.Close() })
	check(tb, client.Ping(context.Background()).Err())
	return client
}
