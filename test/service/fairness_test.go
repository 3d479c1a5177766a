package service

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/auth"
	"github.com/buildgate/buildgate/internal/service/httpapi"
	"github.com/buildgate/buildgate/internal/service/store"
)

// turns starts that many builds, as one slot would, and returns whose each was. It uses as much time as cost says.
func (g *gate) turns(n int, cost map[string]time.Duration) (order string) {
	g.t.Helper()
	raw := g.rawRedis()
	for range n {
		record := g.claim(time.Hour)
		tenant := record.Ref.Tenant
		must(g.t, raw.HIncrBy(g.t.Context(), "gate:v2:build:"+record.Ref.String(), "charged", -cost[tenant].Milliseconds()).Err())
		must(g.t, g.dispatcher.Cancel(g.t.Context(), record.Ref))
		order += tenant
	}
	return order
}

// queueAs queues builds as a tenant, one by one or as a batch.
func (g *gate) queueAs(tenant string, n int, source func(...string) api.Submission, batch bool) {
	caller, body := g.as(tenant, time.Time{}), ""
	for i := range n {
		if submission := source(fmt.Sprint("print ", i)); batch {
			body += jsonOf(submission) + "\n"
		} else {
			caller.Submit(submission)
		}
	}
	if batch {
		gatetest.Decode[api.Batch](caller.Do("POST /v1/batches", body), http.StatusAccepted)
	}
}

func TestTurnsGoByTimeAndWeightAcrossToolchainsAndBatches(t *testing.T) {
	for name, c := range map[string]struct {
		second                  func(...string) api.Submission
		firstBatch, secondBatch bool
	}{
		"one toolchain": {script, false, false}, "two toolchains": {goScript, false, false},
		"two batches": {goScript, true, true}, "builds and a batch": {script, false, true},
	} {
		t.Run(name+", by time", func(t *testing.T) {
			g := newGate(t)
			g.queueAs("S", 3, script, c.firstBatch)
			g.queueAs("q", 8, c.second, c.secondBatch)
			want(t, "order", g.turns(11, map[string]time.Duration{"S": 33 * time.Minute, "q": 10 * time.Minute}), "SqqqqSqqqSq")
		})
		t.Run(name+", by weight", func(t *testing.T) {
			g := newGate(t)
			g.addEntry(auth.Entry{Tenant: "H", Terms: auth.Terms{Weight: 3.5}})
			g.queueAs("l", 3, script, c.firstBatch)
			g.queueAs("H", 5, c.second, c.secondBatch)
			want(t, "order", g.turns(8, map[string]time.Duration{"l": time.Hour, "H": time.Hour}), "lHHHHlHl")
		})
	}
}

func TestATenantsOwnBuildsGoBeforeItsBatch(t *testing.T) {
	g := newGate(t)
	g.submitBatch(lines(2, "print"))
	build := g.Submit(goScript("print"))
	want(t, "the first to start", g.claim(time.Hour).Ref.ID, build.ID)
}

func TestBatchKeepsItsPatienceBehindAnotherToolchain(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.Rules.QueueTimeout = 2 * time.Second })
	w := g.addWorkerServing("dotnet", "go")
	g.Submit(script("hold"))
	w.waitHolding(1)
	batch := g.submitBatch(strings.Repeat(jsonOf(goScript("print"))+"\n", 5))
	time.Sleep(6 * time.Second) // past the timeout, and the calm after the first sweep
	close(w.release)
	want(t, "counts", g.waitBatch(batch.ID).Counts, api.BatchCounts{Passed: 5})
}

func TestSlowBatchHoldsUpNoOtherTenantsBatch(t *testing.T) {
	g := newGate(t)
	w := g.addWorker(2)
	g.submitBatch(lines(10, "hold"))
	w.waitHolding(2)
	other := g.as("other", time.Time{})
	batch := gatetest.Decode[api.Batch](other.Do("POST /v1/batches", lines(3, "print")), http.StatusAccepted)
	ended := gatetest.Decode[api.Batch](other.Do("GET /v1/batches/"+batch.ID+"?wait=60", nil), http.StatusOK)
	want(t, "counts", ended.Counts, api.BatchCounts{Passed: 3})
}

func TestNeitherAddedSlotTakesATenantThatIsFarAhead(t *testing.T) {
	g := newGate(t)
	g.queueAs("a", 2, script, false)
	g.queueAs("b", 1, goScript, true)
	want(t, "the first", g.turns(1, map[string]time.Duration{"a": time.Minute}), "a")
	time.Sleep(2 * store.SpareAfter)
	offer := store.Offer{Tracks: fastTracks, Extra: true, Spare: map[store.Kind]map[string]bool{store.Interactive: {}}}
	_, err := g.dispatcher.Store.Claim(t.Context(), store.Ref{}, offer, time.Hour)
	want(t, "while another waits", err, store.ErrStale)
	want(t, "the second", g.turns(1, nil), "b")
	_, err = g.dispatcher.Store.Claim(t.Context(), store.Ref{}, offer, time.Hour)
	want(t, "once it is alone", err, nil)
}

func TestLongQueueOfOneTenantHoldsUpNoOther(t *testing.T) {
	g := newGate(t)
	var last api.Build
	for i := range 60 {
		last = g.Submit(script(fmt.Sprint("greedy ", i), "take 2ms"))
	}
	other := g.as("other", time.Time{})
	mine := other.Submit(script("print mine"))
	w := g.addWorker(1)
	other.Wait(mine.ID)
	g.Wait(last.ID)
	gatetest.Eventually(t, patience, "all have ended", func() bool { return g.stats().Unfinished == 0 })
	started, _, _ := w.state()
	if place := slices.Index(started, "print mine"); place > 5 || len(started) != 61 {
		t.Errorf("it started in place %d of %d", place, len(started))
	}
}

func TestTenantAloneGetsEverySlotAndAnotherGetsTheSpare(t *testing.T) {
	g := newGate(t)
	w := g.addWorker(2)
	g.Submit(script("hold 1"))
	g.Submit(script("hold 2"))
	w.waitHolding(2)
	third := g.Submit(script("hold 3"))
	other := g.as("other", time.Time{})
	for i := range 3 {
		want(t, "the other's build meanwhile", other.Build(script(fmt.Sprint("print ", i))).Status, api.StatusPassed)
	}
	time.Sleep(300 * time.Millisecond) // in which the spare slot would take it
	want(t, "the first tenant's third build", g.Get(third.ID).Status, api.StatusQueued)
	close(w.release)
	want(t, "afterwards", g.Wait(third.ID).Attempts, 1)
}

func TestTenantHasItsOwnBoundsAndUsage(t *testing.T) {
	g := newGate(t)
	g.addEntry(auth.Entry{Tenant: "small", Terms: auth.Terms{MaxUnfinished: 1, MaxStoredBytes: 100_000, Weight: 2}})
	small := g.as("small", time.Time{}, "read", "build")
	first := small.Submit(script("take 30ms"))
	want(t, "limit", wantRefusal(t, small.Do("POST /v1/builds", script("print 2")), http.StatusTooManyRequests, api.ReasonQueueFull).Limit, 1)
	wantRefusal(t, small.Do("POST /v1/batches", lines(1, "print")), http.StatusTooManyRequests, api.ReasonQueueFull)
	g.Submit(script("print 1"))
	g.Submit(script("print 2"))
	g.addWorker(1)
	small.Wait(first.ID)
	wantRefusal(t, small.Do("POST /v1/builds", script(strings.Repeat("x", 100_000))), http.StatusRequestEntityTooLarge, api.ReasonTooLarge)

	own := gatetest.Decode[api.Stats](small.Do("GET /v1/stats", nil), http.StatusOK)
	u := own.Usage
	want(t, "usage", fmt.Sprintln(u.Tenant, u.Builds, u.MaxUnfinished, u.MaxStoredBytes, u.Weight, u.WorkerMS >= 29), "small 1 1 100000 2 true\n")
	want(t, "others' usage, without the scope admin", len(own.Tenants), 0)
	all := g.stats().Tenants
	want(t, "with it", fmt.Sprint(len(all), all[1] == u), "2 true")
	want(t, "metric of bytes", g.metric(`gate_tenant_stored_bytes{tenant="small"}`), float64(u.StoredBytes))
	want(t, "metric of builds", g.metric(`gate_tenant_builds_total{tenant="small"}`), 1)
}

func TestRefusedTokensAreLoggedWithinARate(t *testing.T) {
	g := newGate(t)
	expired := g.as("team", time.Now().Add(-time.Hour))
	expired.Do("GET /v1/builds", nil)
	start := time.Now()
	for range 200 {
		gatetest.Caller{TB: t, URL: g.URL, Token: "hunter2"}.Do("GET /v1/builds", nil)
	}
	log := g.log.String()
	if lines := strings.Count(log, "token refused"); lines < 10 || lines > 12+int(time.Since(start).Seconds()) {
		t.Errorf("%d lines were logged", lines)
	}
	want(t, "the expired one is named", strings.Contains(log, "tenant=team token="+g.tokens[0].ID()), true)
	want(t, "a token is logged", strings.Contains(log, "hunter2") || strings.Contains(log, expired.Token), false)
}
