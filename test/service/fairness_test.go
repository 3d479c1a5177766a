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
	"github.com/buildgate/buildgate/internal/service/store"
)

// turns takes the queued builds' tasks in the queue's order, as one slot would, and returns whose build each brought.
// A tenant's build uses as much time as cost says.
func (g *gate) turns(queued []store.Ref, cost map[string]time.Duration) (order []string) {
	g.t.Helper()
	raw := g.rawRedis()
	for _, task := range queued {
		record, err := g.dispatcher.Store.Claim(g.t.Context(), task, "fast", time.Hour)
		must(g.t, err)
		tenant := record.Ref.Tenant
		must(g.t, raw.HIncrBy(g.t.Context(), "gate:v1:build:"+record.Ref.String(), "charged", -cost[tenant].Milliseconds()).Err())
		must(g.t, g.dispatcher.Cancel(g.t.Context(), record.Ref))
		order = append(order, tenant)
	}
	return order
}

func (g *gate) queueAs(tenant string, n int) (queued []store.Ref) {
	caller := g.as(tenant, time.Time{})
	for i := range n {
		queued = append(queued, store.Ref{Tenant: tenant, ID: caller.Submit(script(fmt.Sprint("print ", i))).ID})
	}
	return queued
}

func TestTurnsGoByTheTimeUsed(t *testing.T) {
	g := newGate(t)
	queued := slices.Concat(g.queueAs("S", 3), g.queueAs("q", 8))
	order := g.turns(queued, map[string]time.Duration{"S": 33 * time.Minute, "q": 10 * time.Minute})
	want(t, "order", strings.Join(order, ""), "SqqqqSqqqSq")
}

func TestWeightBuysALargerShare(t *testing.T) {
	g := newGate(t)
	g.addEntry(auth.Entry{Tenant: "H", Terms: auth.Terms{Weight: 3.5}})
	order := g.turns(slices.Concat(g.queueAs("l", 3), g.queueAs("H", 5)), map[string]time.Duration{"l": time.Hour, "H": time.Hour})
	want(t, "order", strings.Join(order, ""), "lHHHHlHl")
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

func TestABuildThatTheFirstReleaseQueuedKeepsItsPlace(t *testing.T) {
	g := newGate(t)
	old := g.Submit(script("print old"))
	want(t, "taken out of the turns", g.rawRedis().ZRem(t.Context(), "gate:v1:queued:default:fast", old.ID).Val(), 1)
	newer := g.Submit(script("print newer"))
	w := g.addWorker(1)
	g.Wait(old.ID)
	g.Wait(newer.ID)
	started, _, _ := w.state()
	want(t, "the first to start", started[0], "print old")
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
