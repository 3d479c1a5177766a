package store_test

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/store"
)

func TestCheckNamesEachSettingThatCouldLoseBuilds(t *testing.T) {
	for mend, args := range map[string][]string{
		"":                            nil,
		"maxmemory-policy noeviction": {"--maxmemory-policy", "allkeys-lru"},
		"appendonly yes":              {"--appendonly", "no"},
		"appendfsync always":          {"--appendfsync", "everysec"},
	} {
		url, _ := gatetest.StartRedis(t, args...)
		problems, err := store.CheckRedis(t.Context(), url)
		if err != nil || len(problems) != len(args)/2 || !strings.Contains(strings.Join(problems, ""), mend) {
			t.Errorf("with %v: got %q, %v", args, problems, err)
		}
	}
}

func TestRedisThatIsAwayIsNotMisconfigured(t *testing.T) {
	_, err := store.CheckRedis(t.Context(), "redis://:hunter2@"+gatetest.FreeAddress(t))
	if err == nil || store.Misconfigured(err) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestClusterIsRefusedInOneLineAndValkeyIsNot(t *testing.T) {
	url, _ := gatetest.StartRedis(t, "--cluster-enabled", "yes", "--cluster-port", strings.Split(gatetest.FreeAddress(t), ":")[1])
	_, err := store.CheckRedis(t.Context(), url)
	if !store.Misconfigured(err) || !strings.Contains(err.Error(), "Cluster, Dragonfly") || strings.Contains(err.Error(), "\n") {
		t.Errorf("a cluster: %v", err)
	}
	// A serverless offering is known only by its refusal of the script.
	url, _ = gatetest.StartRedis(t, "--user", "default", "on", "nopass", "~declared:*", "+@all")
	if _, err := store.CheckRedis(t.Context(), url); !store.Misconfigured(err) || !strings.Contains(err.Error(), "serverless") {
		t.Errorf("a server that refuses the keys: %v", err)
	}
	url, _ = gatetest.StartServer(t, "valkey-server")
	if problems, err := store.CheckRedis(t.Context(), url); err != nil || len(problems) > 0 {
		t.Errorf("Valkey: %q, %v", problems, err)
	}
}
