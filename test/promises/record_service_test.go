package promises

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

// century is the recording's retention and queue timeout. A build keeps both, so none expires before a later test.
const century = "876000h"

// recordService has the release store the scene, dumps Redis, and then notes how the release itself goes on from there.
func recordService(t *testing.T, r release, binaries string) {
	hooks := startReceiver(t)
	hooks.down.Store(true)
	stack := gatetest.Start(t, gatetest.Options{Workers: -1, APIEnv: hooks.settings(), WorkerEnv: gatetest.SmallWorker(toolchains)})
	stack.SwitchTo(binaries, "GATE_RETENTION="+century, "GATE_QUEUE_TIMEOUT="+century)
	r.write(t, openAPIFile, openAPIDocument(t, stack))

	s := &scene{t: t, stack: stack, caller: stack.Caller(t), binaries: binaries, webhook: hooks.url + webhookPath}
	s.play()
	r.write(t, dumpFile, []byte(strings.ReplaceAll(dumpAtRest(t, stack), hooks.url, recordedReceiver)))

	ended, waiting, unfinished := s.reads()
	r.write(t, endedFile, encodeLines(t, s.send(ended, http.StatusOK)))
	r.write(t, waitingFile, encodeLines(t, s.send(waiting, http.StatusOK, http.StatusAccepted)))
	retries := slices.Concat(s.send(s.keyed, http.StatusOK, http.StatusAccepted), s.send(s.conflicts(), http.StatusConflict))
	r.write(t, retriesFile, encodeLines(t, retries))
	r.write(t, protectFile, encodeLines(t, s.send(s.trespasses(), http.StatusForbidden)))

	hooks.down.Store(false)
	stack.AddWorker()
	stack.WaitReady()
	r.write(t, outcomesFile, encodeLines(t, append(s.outcomes(unfinished), s.batchOutcome(s.halfDone), s.batchOutcome(s.queuedBatch))))
	r.write(t, roundsFile, encodeLines(t, s.outcomes(s.rounds())))
	pending := json.RawMessage(hooks.wait(t, s.pendingHook))
	later := decode[map[string]any](t, outcome(t, hooks.wait(t, s.laterHook)))
	later["id"] = s.laterHook
	r.write(t, webhooksFile, encodeLines(t, []any{pending, later}))
}

// dumpAtRest dumps Redis while the API is stopped, as it is in an upgrade, and the webhook waits for its next attempt.
func dumpAtRest(t *testing.T, stack *gatetest.Stack) string {
	client := gatetest.RedisClient(t, stack.RedisURL)
	retrying := func() bool { return client.ZCard(t.Context(), "asynq:{gate-webhook}:retry").Val() == 1 }
	gatetest.Eventually(t, time.Minute, "the webhook has failed", retrying)
	stack.API.Stop(syscall.SIGINT)
	if !retrying() {
		t.Fatal("the API stopped in the middle of a webhook; record again")
	}
	text := dump(t, client)
	stack.API.Restart()
	stack.WaitReady()
	return text
}

// reads returns the reads whose answers are final, those whose answers hold only until a worker comes, and a wait for
// each unfinished build.
func (s *scene) reads() (ended, waiting, unfinished []request) {
	builds := gatetest.Decode[api.BuildList](s.caller.Do("GET /v1/builds", nil), http.StatusOK).Builds
	for _, line := range slices.Concat(s.caller.Results(s.halfDone), s.caller.Results(s.queuedBatch)) { // the list lacks the lines whose turn has not come
		if line.Build != nil && !slices.ContainsFunc(builds, func(b api.Build) bool { return b.ID == line.Build.ID }) {
			builds = append(builds, *line.Build)
		}
	}
	for _, build := range builds {
		path := "/v1/builds/" + build.ID
		ended = append(ended, gets(path+"/files")...)
		if build.Status.Ended() {
			ended = append(ended, gets(path)...)
			continue
		}
		waiting = append(waiting, gets(path)...)
		unfinished = append(unfinished, gets(path+"?wait=120")...)
	}
	ended = append(ended, gets("/v1/batches/"+s.endedBatch, "/v1/batches/"+s.endedBatch+"/results",
		"/v1/builds?status=error", "/v1/builds?status=cancelled", "/v1/builds?label=chain:shop")...)
	// The OpenAPI document has no schemas for the events, so this read is what holds their fields.
	ended = append(ended, gets("/v1/builds/"+s.brokenRound+"/events")...)
	page := gatetest.Decode[api.BuildList](s.caller.Do("GET /v1/builds?limit=2", nil), http.StatusOK)
	waiting = append(waiting, gets("/v1/batches", "/v1/batches/"+s.halfDone, "/v1/batches/"+s.halfDone+"/results",
		"/v1/builds", "/v1/builds?limit=2&cursor="+page.Next, "/v1/builds?status=queued", "/v1/builds?batch="+s.halfDone,
		"/v1/batches/"+s.halfDone+"?group_by=problem&k=1,2")...)
	return ended, waiting, unfinished
}

func gets(paths ...string) (requests []request) {
	for _, path := range paths {
		requests = append(requests, request{Route: "GET " + path})
	}
	return requests
}

// send fails on any other status, so that a mistake in the scene cannot become a promise.
func (s *scene) send(requests []request, statuses ...int) (exchanges []exchange) {
	s.t.Helper()
	for _, q := range requests {
		got := q.send(s.t, s.stack)
		if !slices.Contains(statuses, got.Status) {
			s.t.Fatalf("%+v: got %d, want one of %v: %s", q, got.Status, statuses, got.Answer)
		}
		exchanges = append(exchanges, got)
	}
	return exchanges
}

func (s *scene) outcomes(requests []request) []exchange {
	exchanges := s.send(requests, http.StatusOK)
	for i := range exchanges {
		exchanges[i].Answer = outcome(s.t, exchanges[i].Answer)
	}
	return exchanges
}

func (s *scene) batchOutcome(id string) exchange {
	got := s.send(gets("/v1/batches/"+id+"?wait=120&group_by=problem&k=1,2"), http.StatusOK)[0]
	batch := decode[map[string]any](s.t, got.Answer)
	delete(batch, "finished_at")
	got.Answer = encode(s.t, batch)
	return got
}
