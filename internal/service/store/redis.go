package store

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// DefaultURL is where Redis is unless GATE_REDIS_URL says otherwise.
const DefaultURL = "redis://127.0.0.1:6379"

// RedisOptions returns the options of a client that fails quickly while Redis is away. A rediss:// URL may carry
// ca_file=PATH, the certificates to trust in place of the system's. No error repeats the URL, which holds a password.
func RedisOptions(address string) (*redis.Options, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("GATE_REDIS_URL is not a URL such as redis://:PASSWORD@HOST:6379; percent-encode the password")
	}
	query := u.Query()
	caFile := query.Get("ca_file")
	query.Del("ca_file")
	u.RawQuery = query.Encode()
	options, err := redis.ParseURL(u.String())
	if err != nil {
		return nil, fmt.Errorf("GATE_REDIS_URL must look like redis://:PASSWORD@HOST:6379, or rediss:// for TLS: %w", err)
	}
	if caFile != "" {
		if options.TLSConfig == nil {
			return nil, errors.New("GATE_REDIS_URL: ca_file needs the scheme rediss://")
		}
		options.TLSConfig.RootCAs, err = readCertificates(caFile)
		if err != nil {
			return nil, fmt.Errorf("GATE_REDIS_URL: ca_file: %w", err)
		}
	}
	options.ContextTimeoutEnabled = true
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	options.DialerRetries = 1
	options.MaxRetries = -1 // the store retries by itself, so that it knows whether a write may have happened
	if options.DialTimeout == 0 {
		options.DialTimeout = time.Second
	}
	if options.ReadTimeout == 0 {
		options.ReadTimeout = 10 * time.Second // a call's context sets the shorter, usual bound
	}
	return options, nil
}

func readCertificates(file string) (*x509.CertPool, error) {
	pem, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate", file)
	}
	return pool, nil
}

// CheckRedis returns the settings of the Redis at address that could lose accepted builds, each with how to mend it.
// An error means that Redis could not be asked.
func CheckRedis(ctx context.Context, address string) ([]string, error) {
	options, err := RedisOptions(address)
	if err != nil {
		return nil, err
	}
	client := redis.NewClient(options)
	defer func() { _ = client.Close() }()
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	// INFO works on hosted services that switch CONFIG off.
	info, err := client.InfoMap(ctx).Result()
	if err != nil {
		return nil, fmt.Errorf("no answer from Redis at %s (start it, or mend GATE_REDIS_URL): %w", options.Addr, err)
	}
	var problems []string
	version := info["Server"]["redis_version"]
	major, _, _ := strings.Cut(version, ".")
	if n, _ := strconv.Atoi(major); n < 7 {
		problems = append(problems, fmt.Sprintf("Redis %s is too old to run the gate's scripts: install Redis 7 or later", version))
	}
	if info["Cluster"]["cluster_enabled"] == "1" {
		problems = append(problems, "Redis Cluster is not supported: use a single Redis, with `cluster-enabled no`")
	}
	if policy := info["Memory"]["maxmemory_policy"]; policy != "noeviction" {
		problems = append(problems,
			fmt.Sprintf("Redis evicts keys (maxmemory-policy %s), which loses builds: set `maxmemory-policy noeviction`", policy))
	}
	if info["Persistence"]["aof_enabled"] != "1" {
		problems = append(problems,
			"Redis has no append-only file, so a restart loses builds: set `appendonly yes` and `appendfsync always`")
	} else if fsync := client.ConfigGet(ctx, "appendfsync").Val()["appendfsync"]; fsync != "" && fsync != "always" {
		problems = append(problems,
			fmt.Sprintf("Redis can lose the last seconds of builds in a crash (appendfsync %s): set `appendfsync always`", fsync))
	}
	return problems, nil
}

// Misconfigured reports whether an error of [CheckRedis] is one that waiting will not mend.
func Misconfigured(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || redis.IsAuthError(err)
}
