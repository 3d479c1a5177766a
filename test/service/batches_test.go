package service

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/httpapi"
	"github.com/buildgate/buildgate/internal/service/store"
)

// lines returns a batch of n distinct scripts.
func lines(n int, verb string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(jsonOf(script(fmt.Sprint(verb, " ", i))) + "\n")
	}
	return text.String()
}

func (g *gate) submitBatch(body string, header ...string) api.Batch {
	g.t.Helper()
	return gatetest.Decode[api.Batch](g.Do("POST /v1/batches", body, header...), http.StatusAccepted)
}

func (g *gate) waitBatch(id string) api.Batch {
	g.t.Helper()
	return gatetest.Decode[api.Batch](g.Do("GET /v1/batches/"+id+"?wait=120", nil), http.StatusOK)
}

func TestBatchAnswersEveryLineInOrder(t *testing.T) {
	g := newGate(t)
	g.addWorker(2)
	g.Build(script("error known"))
	batch := g.submitBatch("\uFEFF" + jsonOf(script("error known")) + "\r\n\r\n{broken\r\n" + jsonOf(script("hand-over")) + "\n" +
		`{"ref": "no files"}` + "\n" + lines(330, "print") + jsonOf(script("unisolated")))
	want(t, "counts", g.waitBatch(batch.ID).Counts, api.BatchCounts{Passed: 331, Failed: 1, Error: 1, Refused: 2})

	results := g.Results(batch.ID)
	want(t, "results", len(results), 335)
	want(t, "line 1", fmt.Sprintln(results[0].Line, results[0].Build.Cached, results[0].Build.Batch == batch.ID), "1 true true\n")
	want(t, "line 3", fmt.Sprintln(results[1].Line, results[1].Refusal.Reason), "3 invalid_request\n")
	want(t, "line 4", fmt.Sprintln(results[2].Build.Lane, results[2].Build.Attempts), "full 1\n")
	want(t, "line 5", results[3].Refusal.Ref, "no files")
	for i, result := range results[4:334] {
		want(t, "line", fmt.Sprint(result.Line, result.Build.Output), fmt.Sprint(i+6, fmt.Sprintln(i)))
	}
	page := g.Do("GET /v1/batches/"+batch.ID+"/results?offset=3&limit=1", nil)
	want(t, "a page", gatetest.Decode[api.BatchResult](page, http.StatusOK).Line, 5)
}

func TestBatchOfRefusalsEndsAtOnce(t *testing.T) {
	g := newGate(t)
	first, second := g.submitBatch("{}\n{}"), g.submitBatch("{}")
	want(t, "ended", first.Ended() && !first.FinishedAt.IsZero(), true)
	page := gatetest.Decode[api.BatchList](g.Do("GET /v1/batches?limit=1", nil), http.StatusOK)
	last := gatetest.Decode[api.BatchList](g.Do("GET /v1/batches?limit=1&cursor="+page.Next, nil), http.StatusOK)
	want(t, "pages", page.Batches[0].ID+last.Batches[0].ID+last.Next, second.ID+first.ID)
}

func TestUploadThatBreaksOffOrIsRefusedStartsNothing(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.MaxBatchLines, c.Rules.MaxUnfinished = 500, 400 })
	w := g.addWorker(1)
	body, upload := io.Pipe()
	go func() { _, _ = g.Try("POST /v1/batches", body) }()
	_, err := io.WriteString(upload, lines(350, "print"))
	must(t, err)
	gatetest.Eventually(t, patience, "part of the upload is stored", func() bool { return g.stats().Unfinished >= 100 })
	want(t, "listed", string(g.Do("GET /v1/builds", nil).Body)+string(g.Do("GET /v1/batches", nil).Body), "{\"builds\":[]}\n{\"batches\":[]}\n")
	upload.CloseWithError(errors.New("cut"))
	empty := func() bool { stats := g.stats(); return stats.StoredBytes == 0 && stats.Unfinished == 0 }
	gatetest.Eventually(t, patience, "the upload is dropped", empty)

	wantRefusal(t, g.Do("POST /v1/batches", lines(401, "print")), http.StatusTooManyRequests, api.ReasonQueueFull)
	wantRefusal(t, g.Do("POST /v1/batches", strings.Repeat("{}\n", 501)), http.StatusRequestEntityTooLarge, api.ReasonTooLarge)
	started, _, _ := w.state()
	want(t, "nothing is stored, and nothing started", empty() && len(started) == 0, true)
}

func TestSweeperDropsAnUploadWhoseAPIDied(t *testing.T) {
	g := newGate(t)
	upload := g.dispatcher.Store.NewUpload("default", g.config.Rules)
	job, _ := g.config.Admission.Admit(script("print"), buildgate.Grant{Tenant: "default", Scopes: buildgate.AllScopes()}, admission.Base{})
	for line := range 100 {
		must(t, upload.AddJob(t.Context(), line+1, job))
	}
	want(t, "unfinished", g.stats().Unfinished, 100)
	raw := g.rawRedis() // to let its five minutes pass
	must(t, raw.ZAdd(t.Context(), "gate:v2:expiry", redis.Z{Member: raw.ZRange(t.Context(), "gate:v2:expiry", 0, 0).Val()[0]}).Err())
	gatetest.Eventually(t, patience, "the upload is dropped", func() bool { return g.stats().StoredBytes == 0 })
	want(t, "unfinished afterwards", g.stats().Unfinished, 0)
	if _, err := g.dispatcher.OpenBatch(t.Context(), upload, store.Idempotency{}); err == nil {
		t.Error("an upload that was dropped could be opened")
	}
}

func TestBatchRetryGetsTheFirstBatch(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.Rules.MaxUnfinished = 3 })
	first := g.submitBatch(lines(3, "print"), "Idempotency-Key", "k")
	want(t, "batch", g.submitBatch(lines(3, "print"), "Idempotency-Key", "k").ID, first.ID)
	wantRefusal(t, g.Do("POST /v1/batches", lines(2, "print"), "Idempotency-Key", "k"), http.StatusConflict, api.ReasonConflict)
}

func TestBatchCancelEndsEveryLine(t *testing.T) {
	g := newGate(t)
	w := g.addWorker(2)
	batch, next := g.submitBatch(lines(450, "hold")), g.submitBatch(lines(9, "print"))
	w.waitHolding(2)
	g.Do("POST /v1/builds/"+g.Results(batch.ID)[200].Build.ID+"/cancel", nil)
	g.Do("POST /v1/batches/"+batch.ID+"/cancel", nil)
	ended := g.waitBatch(batch.ID)
	want(t, "cancelled", fmt.Sprint(ended.Cancelled, ended.Done, ended.Counts.Cancelled), "true 450 450")
	want(t, "the next batch", g.waitBatch(next.ID).Counts.Passed, 9)
}

func TestSweeperCompletesACancelThatWasCutShort(t *testing.T) {
	g := newGate(t)
	batch := g.submitBatch(lines(250, "print"))
	_, err := g.dispatcher.Store.CancelBatch(t.Context(), store.Ref{Tenant: "default", ID: batch.ID})
	must(t, err)
	want(t, "cancelled", g.waitBatch(batch.ID).Counts.Cancelled, 250)
}

func TestBatchLeavesASlotForInteractiveBuilds(t *testing.T) {
	g := newGate(t)
	w := g.addWorker(2)
	g.submitBatch(lines(20, "hold"))
	w.waitHolding(2)
	want(t, "an interactive build meanwhile", g.Build(script("print mine")).Status, api.StatusPassed)

	g.Submit(script("hold first"))
	second := g.Submit(script("hold second"))
	w.waitHolding(3)
	full := script("print full")
	full.Options.Lane = api.LaneFull
	want(t, "the other lane meanwhile", g.Build(full).Lane, api.LaneFull)
	want(t, "a build past the extra slot", g.Get(second.ID).Status, api.StatusQueued)
	w.release <- struct{}{}
	g.WaitFor(second.ID, api.StatusRunning)
}

func TestLargeBatchStarvesNoOther(t *testing.T) {
	g := newGate(t)
	large := g.submitBatch(lines(200, "large"))
	g.submitBatch(lines(5, "same-tenant"))
	g.as("other", time.Time{}).Do("POST /v1/batches", lines(5, "other-tenant"))
	w := g.addWorker(1)
	g.waitBatch(large.ID)
	started, _, _ := w.state()
	for _, last := range []string{"same-tenant 4", "other-tenant 4"} {
		if place := slices.Index(started, last); place < 0 || place > 25 {
			t.Errorf("%q started in place %d of %d", last, place, len(started))
		}
	}
}

func TestLinesThatAreHandedOverKeepToTheWindowAndCanBeCancelled(t *testing.T) {
	g := newGate(t)
	w := g.addWorker(1)
	var body strings.Builder
	for i := range 40 {
		body.WriteString(jsonOf(script("hand-over", fmt.Sprint("hold ", i))) + "\n")
	}
	batch := g.submitBatch(body.String())
	gatetest.Eventually(t, patience, "every line has left the fast lane", func() bool {
		return !slices.ContainsFunc(g.Results(batch.ID), func(r api.BatchResult) bool { return r.Build.Lane != api.LaneFull })
	})
	want(t, "lines in the full lane's window", g.rawRedis().SCard(t.Context(), "gate:v2:window:default:dotnet.full").Val(), 2)
	for range 5 {
		w.release <- struct{}{}
	}
	w.waitHolding(1)
	g.Do("POST /v1/batches/"+batch.ID+"/cancel", nil)
	ended := g.waitBatch(batch.ID)
	want(t, "ended", ended.Counts.Passed+ended.Counts.Cancelled, 40)
	want(t, "unfinished", g.stats().Unfinished, 0)
}
