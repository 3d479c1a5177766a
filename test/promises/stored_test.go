package promises

import (
	"encoding/json"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

// The dump, and the exchanges that the release had over it. testdata/README.md describes each.
const (
	dumpFile     = "stored/redis.txt"
	endedFile    = "stored/ended.jsonl"
	waitingFile  = "stored/waiting.jsonl"
	retriesFile  = "stored/retries.jsonl"
	protectFile  = "stored/protect.jsonl"
	outcomesFile = "stored/outcomes.jsonl"
	roundsFile   = "stored/rounds.jsonl"
	webhooksFile = "stored/webhooks.jsonl"
)

// toolchains are those that the recordings use.
const toolchains = "GATE_TOOLCHAINS=dotnet,go"

// upgrade starts today's API, with no worker yet, on what the release stored.
func upgrade(t *testing.T, r release) (*gatetest.Stack, *receiver) {
	hooks := startReceiver(t)
	stack := gatetest.Start(t, gatetest.Options{Workers: -1, APIEnv: hooks.settings(), WorkerEnv: gatetest.SmallWorker(toolchains)})
	// The API must find the data there when it starts, and nothing of its own, in case it migrates then.
	stack.API.Stop(syscall.SIGINT)
	client := gatetest.RedisClient(t, stack.RedisURL)
	check(t, client.FlushAll(t.Context()).Err())
	load(t, client, strings.ReplaceAll(string(r.read(t, dumpFile)), recordedReceiver, hooks.url))
	stack.API.Restart()
	stack.WaitReady()
	return stack, hooks
}

func TestEveryStoredRecordReadsBackWithTheSameValues(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		stack, _ := upgrade(t, r)
		replay(t, stack, r.exchanges(t, endedFile))
		replay(t, stack, r.exchanges(t, waitingFile))
	})
}

func TestTheMigrationLeavesOnlyWhatStopsAnOlderProcessAndRunsOnce(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		stack, _ := upgrade(t, r)
		client := gatetest.RedisClient(t, stack.RedisURL)
		left := slices.Concat(client.Keys(t.Context(), "gate:v1:*").Val(), client.Keys(t.Context(), "asynq:{gate-*").Val())
		if built := client.Keys(t.Context(), "gate:v1:build:*").Val(); len(built) == 0 || !redis.HasErrorPrefix(client.HGet(t.Context(), built[0], "state").Err(), "WRONGTYPE") {
			t.Error("an older API would say that the builds do not exist")
		}
		left = slices.DeleteFunc(left, func(key string) bool { return client.TTL(t.Context(), key).Val() > 0 })
		slices.Sort(left)
		if got := strings.Join(left, " "); got != "gate:v1:alive gate:v1:expiry gate:v1:sweep gate:v1:tenants" {
			t.Errorf("the older keys are %s", got)
		}
		// An older process makes these calls before it accepts a build or a batch, and before it sweeps.
		for _, call := range [][]any{{"ZCARD", "gate:v1:alive"}, {"SADD", "gate:v1:tenants", "default"}, {"ZCARD", "gate:v1:expiry"}, {"HGET", "gate:v1:sweep", "at"}} {
			if client.Do(t.Context(), call...).Err() == nil {
				t.Errorf("%v works", call)
			}
		}
		// What it writes all the same must never replace today's.
		check(t, client.HSet(t.Context(), "gate:v1:usage:default", "bytes", 1).Err())
		before := client.HGet(t.Context(), "gate:v2:usage:default", "bytes").Val()
		stack.API.Stop(syscall.SIGKILL)
		stack.API.Restart()
		stack.WaitReady()
		if after := client.HGet(t.Context(), "gate:v2:usage:default", "bytes").Val(); after != before || before == "" {
			t.Errorf("the stored bytes were %q, and are %q", before, after)
		}
		replay(t, stack, r.exchanges(t, waitingFile))
	})
}

func TestAStoredIdempotencyKeyReturnsWhatItMadeAndRefusesAnotherBody(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		stack, _ := upgrade(t, r)
		replay(t, stack, r.exchanges(t, retriesFile))
	})
}

func TestAStoredChainStillProtectsItsFiles(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		stack, _ := upgrade(t, r)
		replay(t, stack, r.exchanges(t, protectFile))
	})
}

func TestStoredWorkEndsAsItWouldHaveAndSendsItsWebhooks(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		stack, hooks := upgrade(t, r)
		stack.AddWorker()
		stack.WaitReady()
		replay(t, stack, r.exchanges(t, outcomesFile))
		if t.Failed() {
			return // a build that is lost sends no webhook
		}
		for _, was := range decodeLines[json.RawMessage](t, r.read(t, webhooksFile)) {
			id := decode[api.Build](t, was).ID
			wantKept(t, "the webhook of "+id, was, json.RawMessage(hooks.wait(t, id)))
		}
		// The sweeper and a worker have now been over the data, and must have left the rest of it alone.
		replay(t, stack, r.exchanges(t, endedFile))
	})
}

func TestARoundOnAStoredBaseBuildsWithItsFilesAndOptions(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		stack, _ := upgrade(t, r)
		stack.AddWorker()
		stack.WaitReady()
		replay(t, stack, r.exchanges(t, roundsFile))
	})
}
