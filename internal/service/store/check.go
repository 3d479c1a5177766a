package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

// CheckRedis returns the settings of the Redis at address that could lose accepted builds, each with how to mend it.
// An error means that Redis could not be asked, or cannot run the gate.
func CheckRedis(ctx context.Context, address string) ([]string, error) {
	client, err := NewClient(address)
	if err != nil {
		return nil, err
	}
	defer func() { _ = client.Close() }()
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	// INFO works on hosted services that switch CONFIG off.
	info, err := client.InfoMap(ctx).Result()
	if err != nil {
		return nil, fmt.Errorf("no answer from Redis at %s (start it, or mend GATE_REDIS_URL): %w", placeOf(address), err)
	}
	if err := checkKind(ctx, client, info); err != nil {
		return nil, err
	}
	var problems []string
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
	_, unfit := errors.AsType[unfitError](err)
	return untrusted || unfit || redis.IsAuthError(err)
}

// unfitError says that the server is of a kind that cannot run the gate.
type unfitError string

func (e unfitError) Error() string { return string(e) }

const errUndeclaredKeys unfitError = "this Redis cannot run the gate, whose scripts use keys that they do not declare: " +
	"use Redis or Valkey with one primary, not Cluster, Dragonfly or a serverless offering"

// undeclaredKeys does as the store's scripts do. In a cluster its two keys lie in different slots.
const undeclaredKeys = "#!lua flags=no-writes\nreturn redis.call('EXISTS', 'gate:v2:a') + redis.call('EXISTS', 'gate:v2:b')"

func checkKind(ctx context.Context, client *redis.Client, info map[string]map[string]string) error {
	server := info["Server"]
	version := server["redis_version"]
	major, _, _ := strings.Cut(version, ".")
	switch n, _ := strconv.Atoi(major); {
	case cmp.Or(server["redis_mode"], server["server_mode"]) == "sentinel":
		return unfitError("GATE_REDIS_URL is that of a sentinel: add ?master_name=NAME, and &addr=HOST:PORT for each other sentinel")
	case info["Cluster"]["cluster_enabled"] == "1", server["dragonfly_version"] != "":
		return errUndeclaredKeys
	case n < 7:
		return unfitError(fmt.Sprintf("Redis %s is too old to run the gate's scripts: install Redis 7 or later", version))
	}
	err := client.Eval(ctx, undeclaredKeys, nil).Err()
	_, refused := errors.AsType[redis.Error](err)
	passing := redis.IsLoadingError(err) || redis.IsMasterDownError(err) || redis.HasErrorPrefix(err, "BUSY")
	if refused && !passing {
		return fmt.Errorf("%w (it said: %w)", errUndeclaredKeys, err)
	}
	return err
}

// placeOf returns the part of a valid URL that holds no password.
func placeOf(address string) string {
	u, _ := url.Parse(address)
	return cmp.Or(u.Host, u.Path)
}
