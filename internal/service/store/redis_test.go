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
