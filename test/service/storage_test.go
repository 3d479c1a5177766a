package service

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/httpapi"
	"github.com/buildgate/buildgate/internal/service/store"
)

// manyErrors returns a script with n errors. All that have the same n share their large file.
func manyErrors(n, variant int) api.Submission {
	sub := script(strings.Repeat("error this cannot be converted\n", n))
	sub.Ref, sub.Files = "", append(sub.Files, file("B.cs", fmt.Sprint("variant ", variant), ""))
	return sub
}

func TestVerdictsPastTheStorageBoundAreCutAndSaySo(t *testing.T) {
	const bound = 1 << 20
	g := newGate(t, func(c *httpapi.Config) { c.Rules.MaxStoredBytes = bound })
	var body strings.Builder
	for i := range 40 {
		body.WriteString(jsonOf(manyErrors(900, i)) + "\n")
	}
	batch := g.submitBatch(body.String())
	g.addWorker(2)
	want(t, "counts", g.waitBatch(batch.ID).Counts, api.BatchCounts{Failed: 40})
	cut, stored := 0, 0
	for _, result := range g.Results(batch.ID) {
		b := result.Build
		want(t, "true counts", fmt.Sprint(b.Counts.Errors, len(b.Diagnostics)+b.Counts.Omitted, b.Cut == (b.Counts.Omitted > 0)), "900 900 true")
		want(t, "first error", b.Diagnostics[0].Message, "this cannot be converted")
		if stored += len(jsonOf(b)); b.Cut {
			cut++
		}
	}
	if counted := g.stats().StoredBytes; cut == 0 || cut == 40 || counted > bound || stored > bound {
		t.Errorf("%d were cut; %d bytes are counted, and the verdicts have %d", cut, counted, stored)
	}
	g.erase("/v1/batches/" + batch.ID)
	want(t, "listed once there is room", len(g.Build(manyErrors(900, 39)).Diagnostics), 900)
}

func TestCachedVerdictIsCutTooIfThereIsNoRoom(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.Rules.MaxStoredBytes = 250_000 })
	g.addWorker(1)
	first, second := g.Build(manyErrors(900, 0)), g.Build(manyErrors(900, 0))
	want(t, "cut, cut, cached", fmt.Sprint(first.Cut, second.Cut, second.Cached), "false true true")
	want(t, "as it is stored", jsonOf(g.Get(second.ID)), jsonOf(second))
}

// holds reports whether any of Redis's strings or hashes has the text.
func (g *gate) holds(text string) bool {
	ctx, raw := g.t.Context(), g.rawRedis()
	for _, key := range raw.Keys(ctx, "gate:*").Val() {
		if strings.Contains(raw.Get(ctx, key).Val()+fmt.Sprint(raw.HGetAll(ctx, key).Val()), text) {
			return true
		}
	}
	return false
}

func TestDeleteErasesABuildButNotWhatAnotherNeeds(t *testing.T) {
	g := newGate(t)
	w := g.addWorker(1)
	sub := api.Submission{Files: []api.File{file("A.cs", "print shared", ""), file("B.cs", "print hunter2\nhold", "")}}
	build := gatetest.Decode[api.Build](g.Do("POST /v1/builds", sub, "Idempotency-Key", "k"), http.StatusAccepted)
	w.waitHolding(1)
	other := g.Submit(script("print shared"))
	want(t, "the secret is there", g.holds("hunter2"), true)
	g.erase("/v1/builds/" + build.ID)
	want(t, "the secret is still there", g.holds("hunter2"), false)
	want(t, "the other build", g.Wait(other.ID).Output, "shared\n")
	for _, route := range []string{"GET @", "GET @/files", "DELETE @"} {
		wantRefusal(t, g.Do(strings.Replace(route, "@", "/v1/builds/"+build.ID, 1), nil), http.StatusNotFound, api.ReasonNotFound)
	}
	g.erase("/v1/builds/" + other.ID)
	again := g.Build(script("print shared"))
	want(t, "cached from what was deleted", again.Cached, false)
	g.erase("/v1/builds/" + again.ID)
	g.waitUntilAllHasExpired()
}

func TestDeleteErasesABatchWhileItRunsOrOneOfItsLines(t *testing.T) {
	g := newGate(t)
	w := g.addWorker(1)
	batch := g.submitBatch(lines(2, "print") + lines(450, "hold"))
	w.waitHolding(1)
	results := g.Results(batch.ID)
	for _, line := range []int{0, 300} {
		g.erase("/v1/builds/" + results[line].Build.ID)
		want(t, "the deleted line", g.Results(batch.ID)[line].Refusal.Reason, api.ReasonNotFound)
	}
	counted := gatetest.Decode[api.Batch](g.Do("GET /v1/batches/"+batch.ID, nil), http.StatusOK)
	want(t, "the counts", counted.Counts, api.BatchCounts{Passed: 1, Refused: 2})
	want(t, "the passes", counted.Passes, api.BatchPasses{Compiled: 1})
	g.erase("/v1/batches/" + batch.ID)
	want(t, "usage at once", fmt.Sprint(g.stats().StoredBytes, g.stats().Unfinished), "0 0")
	wantRefusal(t, g.Do("DELETE /v1/batches/"+batch.ID, nil), http.StatusNotFound, api.ReasonNotFound)
	w.waitHolding(0)
	g.waitUntilAllHasExpired()
}

func TestSweeperCompletesADeleteThatWasCutShort(t *testing.T) {
	g := newGate(t)
	batch := g.submitBatch(lines(250, "print"))
	_, err := g.dispatcher.Store.DeleteBatch(t.Context(), store.Ref{Tenant: "default", ID: batch.ID})
	must(t, err)
	g.waitUntilAllHasExpired()
}

func TestRefusedLargeUploadLeavesNoPiece(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.Rules.MaxUnfinished = 1 })
	first := g.Submit(script("print"))
	wantRefusal(t, g.Do("POST /v1/builds", script(strings.Repeat("x", 3<<20))), http.StatusTooManyRequests, api.ReasonQueueFull)
	g.erase("/v1/builds/" + first.ID)
	g.waitUntilAllHasExpired()
}
