package service

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/httpapi"
	"github.com/buildgate/buildgate/internal/service/store"
)

var fastTracks = []store.Track{"dotnet.fast", "go.fast"}

// claim takes the next build as a worker does, and never renews its lease.
func (g *gate) claim(lease time.Duration) store.Record {
	g.t.Helper()
	record, err := g.dispatcher.Store.Claim(g.t.Context(), store.Ref{}, store.Offer{Tracks: fastTracks, Free: true}, lease)
	must(g.t, err)
	return record
}

func TestWorkerThatCannotBuildTakesNothingAndCostsNoAttempt(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.Rules.MaxAttempts = 1 })
	w := g.addWorkerServing("dotnet", "go")
	w.broken.Store("go")
	builds := []api.Build{g.Submit(goScript("print 1")), g.Submit(goScript("print 2"))}
	gatetest.Eventually(t, patience, "it says why", func() bool { return strings.Contains(w.log.String(), "builds wait") })
	want(t, "another toolchain's build", g.Build(script("print")).Status, api.StatusPassed)
	time.Sleep(time.Second) // in which a worker that took them would try again
	want(t, "builds started", w.startedByToolchain(), "1 1")
	w.broken.Store("")
	for _, build := range builds {
		ended := g.Wait(build.ID)
		want(t, "once it can", fmt.Sprintln(ended.Status, ended.Attempts), "passed 1\n")
	}

	w.interrupt()
	g.addWorker(1).broken.Store("dotnet")
	g.Submit(script("print 3"))
	gatetest.Eventually(t, patience, "the gate is not ready", func() bool { return g.Do("GET /readyz", nil).Status == http.StatusServiceUnavailable })
}

func TestGateFaultIsRetriedAndThenSaysSo(t *testing.T) {
	g := newGate(t)
	g.addWorker(1)
	wantFault(t, g.Build(script("fault")), api.CodeSandboxLost, 3)
	wantFault(t, g.Build(script("panic")), api.CodeSandboxLost, 3)
	wantFault(t, g.Build(script("unisolated")), api.CodeNotIsolated, 1)
	handed := g.Build(script("hand-over"))
	want(t, "a hand-over", fmt.Sprintln(handed.Status, handed.Lane, handed.Attempts), "passed full 1\n")
}

func TestEngineOutageCostsNoAttempt(t *testing.T) {
	g := newGate(t)
	w := g.addWorker(1)
	build := g.Submit(script("hold"))
	w.waitHolding(1)
	w.engineDown.Store(true)
	close(w.release)
	g.WaitFor(build.ID, api.StatusQueued)
	gatetest.Eventually(t, patience, "the gate is not ready", func() bool { return g.Do("GET /readyz", nil).Status == http.StatusServiceUnavailable })
	time.Sleep(time.Second) // in which a worker that took builds would take this one
	w.engineDown.Store(false)
	ended := g.Wait(build.ID)
	started, _, _ := w.state()
	want(t, "status, attempts, starts", fmt.Sprintln(ended.Status, ended.Attempts, len(started)), "passed 1 2\n")
}

func TestInterruptedWorkerPutsItsBuildBackAheadOfTheQueue(t *testing.T) {
	g := newGate(t)
	first := g.addWorker(1)
	build := g.Submit(script("hold"))
	first.waitHolding(1)
	later := g.Submit(script("print later"))
	first.interrupt()
	back := g.Get(build.ID)
	want(t, "put back", fmt.Sprintln(back.Status, back.Attempts), "queued 0\n")
	want(t, "workers", string(g.Do("GET /v1/workers", nil).Body), `{"workers":[]}`+"\n")

	second := g.addWorker(1)
	close(second.release)
	g.Wait(later.ID)
	started, _, _ := second.state()
	want(t, "order", fmt.Sprint(started, g.Get(build.ID).Attempts), "[hold print later] 1")
}

func TestStoppingWorkerFinishesWhatItHasAndTakesNoMore(t *testing.T) {
	g := newGate(t)
	w := g.addWorker(2)
	build := g.Submit(script("hold"))
	w.waitHolding(1)
	w.stopTaking()
	gatetest.Eventually(t, patience, "the worker is off the list", func() bool { return g.Do("GET /readyz", nil).Status != http.StatusOK })
	later := g.Submit(script("print later"))
	close(w.release)
	want(t, "its build", g.Wait(build.ID).Status, api.StatusPassed)
	w.interrupt()
	want(t, "the later build", g.Get(later.ID).Status, api.StatusQueued)
}

func TestFrozenWorkerCannotWriteAVerdict(t *testing.T) {
	g := newGate(t)
	build := g.Submit(script("hold"))
	frozen := g.claim(time.Millisecond)
	w := g.addWorker(1)
	w.waitHolding(1)
	wakeUp := func() {
		verdict, err := g.dispatcher.Verdict(t.Context(), frozen, buildgate.EmptyResult(frozen.Job, api.StatusFailed))
		must(t, err)
		written, err := g.dispatcher.Finish(t.Context(), verdict)
		must(t, err)
		want(t, "verdicts written", written, 0)
		want(t, "renewal is refused", errors.Is(g.dispatcher.Store.Renew(t.Context(), frozen, time.Hour, store.Output{}, store.Output{}, nil), store.ErrStale), true)
		want(t, "put-back is refused", errors.Is(g.dispatcher.Requeue(t.Context(), frozen.Ref, frozen.Token, store.PutBack, ""), store.ErrStale), true)
	}
	wakeUp()
	close(w.release)
	ended := g.Wait(build.ID)
	wakeUp()
	want(t, "verdict", fmt.Sprintln(ended.Status, ended.Attempts), "passed 2\n")
	want(t, "afterwards", jsonOf(g.Get(build.ID)), jsonOf(ended))
}

func TestBuildThatKeepsLosingItsWorkerEnds(t *testing.T) {
	g := newGate(t)
	build := g.Submit(script("print"))
	for range 3 {
		g.WaitFor(build.ID, api.StatusQueued)
		g.claim(time.Millisecond)
	}
	wantFault(t, g.Wait(build.ID), api.CodeNoWorker, 3)
}

func TestBuildWhoseTaskWasLostIsBuilt(t *testing.T) {
	g := newGate(t)
	// A worker takes this one's task, and dies before it claims the build.
	taken := g.Submit(script("print taken"))
	raw := g.rawRedis()
	task, err := raw.RPop(t.Context(), "asynq:{gate2-dotnet.fast}:pending").Result()
	must(t, err)
	must(t, raw.HSet(t.Context(), "asynq:{gate2-dotnet.fast}:t:"+task, "state", "active").Err())
	// The API dies between this one's record and its task.
	job, _ := g.config.Admission.Admit(script("print missed"), buildgate.Grant{Tenant: "default", Scopes: buildgate.AllScopes()}, admission.Base{})
	missed := store.Submission{Build: buildgate.NewBuild(job, time.Now()), Job: job}
	for range 2 { // and the script is sent twice
		_, err = g.dispatcher.Store.Submit(t.Context(), g.config.Rules, missed)
		must(t, err)
	}
	waiting := g.Submit(script("print waiting"))
	want(t, "unfinished", g.stats().Unfinished, 3)
	g.addWorker(1)
	for _, build := range []api.Build{taken, missed.Build, waiting} {
		want(t, "attempts", g.Wait(build.ID).Attempts, 1)
	}
}

func TestWorkThatNobodyTakesEndsAndEverythingExpires(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.Rules.QueueTimeout, c.Rules.Retention = time.Second, 3*time.Second })
	sub := script("print")
	sub.Labels = map[string]string{"a": "b"}
	build := gatetest.Decode[api.Build](g.Do("POST /v1/builds", sub, "Idempotency-Key", "build"), http.StatusAccepted)
	batch := g.submitBatch(lines(150, "print")+"{}", "Idempotency-Key", "batch")
	wantFault(t, g.Wait(build.ID), api.CodeNoWorker, 0)
	want(t, "counts", g.waitBatch(batch.ID).Counts, api.BatchCounts{Error: 150, Refused: 1})

	g.waitUntilAllHasExpired()
	wantRefusal(t, g.Do("GET /v1/batches/"+batch.ID, nil), http.StatusNotFound, api.ReasonNotFound)
}

// waitUntilAllHasExpired returns once Redis holds nothing that grows with the number of builds.
func (g *gate) waitUntilAllHasExpired() {
	g.t.Helper()
	t, raw := g.t, g.rawRedis()
	fixed := []string{"gate:v2:sweep", "gate:v2:usage:default", "gate:v2:toolchains", "gate:v2:served", "gate:v2:tenants",
		"gate:v2:alive", "gate:v2:slots", "gate:v2:workers", "asynq:queues", "asynq:workers",
		"gate:v2:format", "gate:v1:alive", "gate:v1:expiry", "gate:v1:sweep", "gate:v1:tenants"}
	var left []string
	defer func() { t.Log("keys left:", left) }()
	gatetest.Eventually(t, patience, "only keys of a fixed number are left", func() bool {
		left = slices.DeleteFunc(raw.Keys(t.Context(), "*").Val(), func(key string) bool {
			isCounter := strings.HasPrefix(key, "asynq:") && strings.HasSuffix(key, ":processed") // one for each queue
			return slices.Contains(fixed, key) || isCounter || strings.HasPrefix(key, "asynq:servers") || raw.TTL(t.Context(), key).Val() > 0
		})
		return len(left) == 0
	})
	want(t, "usage", fmt.Sprint(g.stats().StoredBytes, g.stats().Unfinished), "0 0")
}

func TestNothingExpiresUnderUnfinishedWork(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.Rules.Retention, c.Rules.QueueTimeout = time.Second, 5*time.Second })
	w := g.addWorker(1)
	base := g.Build(script("print shared"))
	batch := g.submitBatch(lines(1, "print") + jsonOf(script("hold")) + "\n" + jsonOf(api.Submission{Base: base.ID}))
	w.waitHolding(1)
	gatetest.Eventually(t, patience, "the base expires", func() bool { return g.Do("GET /v1/builds/"+base.ID, nil).Status == http.StatusNotFound })
	time.Sleep(6 * time.Second) // past the queue's timeout, which does not apply to a batch that is being worked on
	results := g.Results(batch.ID)
	want(t, "lines", fmt.Sprintln(results[0].Build.Status, results[2].Build.Status), "passed queued\n")
	close(w.release)
	want(t, "the line on the expired base", g.Wait(results[2].Build.ID).Output, "shared\n")
}

func TestEvictedSourceIsAFaultNotAnEmptyFile(t *testing.T) {
	g := newGate(t)
	build, raw := g.Submit(script("error wrong")), g.rawRedis()
	must(t, raw.Del(t.Context(), raw.Keys(t.Context(), "gate:v2:source:*").Val()...).Err())
	g.addWorker(1)
	wantFault(t, g.Wait(build.ID), api.CodeSandboxLost, 3)
	wantRefusal(t, g.Do("POST /v1/builds", api.Submission{Base: build.ID}), http.StatusNotFound, api.ReasonNotFound)
}

func TestRedisCrashLosesNothingAndHealsItself(t *testing.T) {
	g := newGate(t)
	w := g.addWorker(1)
	running := g.Submit(script("hold"))
	w.waitHolding(1)
	queued, batch := g.Submit(script("print queued")), g.submitBatch(lines(20, "print"))
	g.redis.Stop(syscall.SIGKILL)
	close(w.release)

	answer := g.Do("POST /v1/builds", script("print meanwhile"))
	want(t, "ref", wantRefusal(t, answer, http.StatusServiceUnavailable, api.ReasonUnavailable).Ref, "print meanwhile")
	want(t, "Retry-After", answer.Header.Get("Retry-After"), "1")
	want(t, "healthz", g.Do("GET /healthz", nil).Status, http.StatusOK)
	wantRefusal(t, g.Do("GET /readyz", nil), http.StatusServiceUnavailable, api.ReasonUnavailable)

	g.redis.Restart()
	gatetest.Eventually(t, patience, "the gate is ready again", func() bool { return g.Do("GET /readyz", nil).Status == http.StatusOK })
	for _, build := range []api.Build{g.Wait(running.ID), g.Wait(queued.ID)} {
		want(t, "verdict", fmt.Sprintln(build.Status, build.Attempts), "passed 1\n")
	}
	want(t, "the batch", g.waitBatch(batch.ID).Counts.Passed, 20)
}

func TestWriteToAFrozenRedisIsReportedAsUnknown(t *testing.T) {
	g := newGate(t)
	g.Submit(script("print before"))
	must(t, g.rawRedis().Do(t.Context(), "client", "pause", 4000, "write").Err())
	refusal := gatetest.Decode[api.Refusal](g.Do("POST /v1/builds", script("print frozen")), http.StatusServiceUnavailable)
	want(t, "execution state", refusal.ExecutionState, api.ExecutionUnknown)
	want(t, "it is not said to be away", strings.Contains(refusal.Detail, "busy"), true)
}

func TestFullRedisRefusesNewBuildsAndFinishesTheRest(t *testing.T) {
	g := newGate(t)
	build, batch := g.Submit(script("hand-over")), g.submitBatch(lines(10, "print"))
	must(t, g.rawRedis().ConfigSet(t.Context(), "maxmemory", "1").Err())
	refusal := wantRefusal(t, g.Do("POST /v1/builds", script("print more")), http.StatusServiceUnavailable, api.ReasonUnavailable)
	want(t, "it says why", strings.Contains(refusal.Detail, "full"), true)
	wantRefusal(t, g.Do("POST /v1/batches", lines(1, "more")), http.StatusServiceUnavailable, api.ReasonUnavailable)
	g.addWorker(1)
	ready := wantRefusal(t, g.Do("GET /readyz", nil), http.StatusServiceUnavailable, api.ReasonUnavailable)
	want(t, "/readyz says why", strings.Contains(ready.Detail, "full"), true)
	want(t, "the build", g.Wait(build.ID).Status, api.StatusPassed)
	want(t, "the batch", g.waitBatch(batch.ID).Counts.Passed, 10)
	want(t, "unfinished", g.stats().Unfinished, 0)
	g.erase("/v1/builds/" + build.ID)
	g.erase("/v1/batches/" + batch.ID)
	want(t, "stored bytes", g.stats().StoredBytes, 0)
}
