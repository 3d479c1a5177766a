package service

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/httpapi"
)

func TestEachRefusalIsStructuredAndStoresNothing(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.Admission.Policy.DisableRun, c.Admission.Policy.MaxTotalBytes = true, 1000 })
	var never time.Time
	nobody, stranger := gatetest.Caller{TB: t, URL: g.URL}, gatetest.Caller{TB: t, URL: g.URL, Token: "the-toke"}
	reader, builder := g.as("default", never, buildgate.ScopeRead), g.as("default", never, buildgate.ScopeBuild)
	const good, submit = `{"files": [{"path": "A.cs", "content": ""}]`, "POST /v1/builds"
	logic := api.Submission{Files: []api.File{file("A.cs", "", ""), file("A.csproj", `<Project Sdk="Microsoft.NET.Sdk"><Target Name="X"/></Project>`, "")}}
	for _, c := range []struct {
		caller gatetest.Caller
		route  string
		body   any
		header []string
		status int
		reason api.Reason
	}{
		{g.Caller, submit, `{"files": `, nil, 400, api.ReasonInvalidRequest},
		{g.Caller, submit, strings.Repeat("[", 500_000), nil, 400, api.ReasonInvalidRequest},
		{g.Caller, submit, `{"files": [{"path": "../A.cs", "content": ""}]}`, nil, 400, api.ReasonInvalidPath},
		{g.Caller, submit + "?wait=301", good + "}", nil, 400, api.ReasonInvalidRequest},
		{g.Caller, submit + "?wait=NaN", good + "}", nil, 400, api.ReasonInvalidRequest},
		{g.Caller, submit + "?wiat=1", good + "}", nil, 400, api.ReasonInvalidRequest},
		{g.Caller, submit, good + "}", []string{"Content-Encoding", "gzip"}, 400, api.ReasonInvalidRequest},
		{g.Caller, "GET /v1/builds?status=green", nil, nil, 400, api.ReasonInvalidRequest},
		{g.Caller, "GET /v1/builds?limit=0", nil, nil, 400, api.ReasonInvalidRequest},
		{g.Caller, "GET /v1/builds?label=x", nil, nil, 400, api.ReasonInvalidRequest},
		{g.Caller, "GET /v1/builds?cursor=x", nil, nil, 400, api.ReasonInvalidRequest},
		{g.Caller, "GET /v1/stats?step=7", nil, nil, 400, api.ReasonInvalidRequest},
		{g.Caller, "POST /v1/batches", "\r\n\n", nil, 400, api.ReasonInvalidRequest},
		{g.Caller, "POST /v1/batches", "[" + good + "}]", nil, 400, api.ReasonInvalidRequest},
		{nobody, submit, good + "}", nil, 401, api.ReasonUnauthenticated},
		{stranger, "GET /v1/builds", nil, nil, 401, api.ReasonUnauthenticated},
		{g.as("default", time.Now().Add(-time.Second)), submit, good + "}", nil, 401, api.ReasonExpiredGrant},
		{g.Caller, submit, good + `, "run": {}}`, nil, 403, api.ReasonDisabled},
		{g.Caller, submit, good + `, "webhook": "http://127.0.0.1:1/"}`, nil, 403, api.ReasonDisabled},
		{g.Caller, submit, good + `, "limits": {"pids": 99999}}`, nil, 403, api.ReasonDenied},
		{g.Caller, submit, good + "}", []string{"Origin", "https://other.example"}, 403, api.ReasonDenied},
		{g.Caller, submit, good + "}", []string{"Origin", "null"}, 403, api.ReasonDenied},
		{g.Caller, "GET /v1/builds", nil, []string{"Sec-Fetch-Site", "cross-site"}, 403, api.ReasonDenied},
		{reader, submit, good + "}", nil, 403, api.ReasonInsufficientScope},
		{reader, "POST /v1/builds/x/cancel", nil, nil, 403, api.ReasonInsufficientScope},
		{reader, "DELETE /v1/builds/x", nil, nil, 403, api.ReasonInsufficientScope},
		{reader, "GET /v1/workers", nil, nil, 403, api.ReasonInsufficientScope},
		{builder, "GET /v1/builds", nil, nil, 403, api.ReasonInsufficientScope},
		{builder, submit, logic, nil, 403, api.ReasonInsufficientScope},
		{g.Caller, submit, good + `, "options": {"network": true}}`, nil, 403, api.ReasonProtectedBoundary},
		{g.Caller, submit, `{"base": "b_gone"}`, nil, 404, api.ReasonNotFound},
		{g.Caller, "GET /v1/builds/b_gone%0d%0aX:1", nil, nil, 404, api.ReasonNotFound},
		{g.Caller, "POST /v1/batches/x/cancel", nil, nil, 404, api.ReasonNotFound},
		{nobody, "GET /v2/anything", nil, nil, 404, api.ReasonNotFound},
		{g.Caller, "DELETE /v1/builds", nil, nil, 405, api.ReasonInvalidRequest},
		{g.Caller, submit, strings.Repeat(" ", 30<<20), nil, 413, api.ReasonTooLarge},
		{nobody, "GET /readyz", nil, nil, 503, api.ReasonUnavailable},
	} {
		t.Logf("%s %v", c.route, c.header)
		wantRefusal(t, c.caller.Do(c.route, c.body, c.header...), c.status, c.reason)
	}
	want(t, "stored bytes", g.stats().StoredBytes, 0)
	want(t, "a request from the gate's own page", g.Do("GET /v1/builds", nil, "Origin", g.URL).Status, http.StatusOK)
}

func TestTenantSeesNothingOfAnother(t *testing.T) {
	g := newGate(t)
	build, batch, other := g.Submit(script("print secret")), g.submitBatch(lines(2, "print")), g.as("other", time.Time{})
	for _, route := range []string{"GET @", "GET @/events", "GET @/feedback", "GET @/sarif", "GET @/files", "POST @/cancel", "DELETE @"} {
		wantRefusal(t, other.Do(strings.Replace(route, "@", "/v1/builds/"+build.ID, 1), nil), http.StatusNotFound, api.ReasonNotFound)
	}
	for _, route := range []string{"GET @", "GET @/results", "POST @/cancel", "DELETE @"} {
		wantRefusal(t, other.Do(strings.Replace(route, "@", "/v1/batches/"+batch.ID, 1), nil), http.StatusNotFound, api.ReasonNotFound)
	}
	wantRefusal(t, other.Do("POST /v1/builds", api.Submission{Base: build.ID}), http.StatusNotFound, api.ReasonNotFound)
	want(t, "builds", string(other.Do("GET /v1/builds", nil).Body), `{"builds":[]}`+"\n")
	want(t, "batches", string(other.Do("GET /v1/batches", nil).Body), `{"batches":[]}`+"\n")
	want(t, "stored bytes", gatetest.Decode[api.Stats](other.Do("GET /v1/stats", nil), http.StatusOK).StoredBytes, 0)
	want(t, "unfinished", g.stats().Unfinished, 3)
}

func TestBoundOnUnfinishedBuildsHoldsUnderARace(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.Rules.MaxUnfinished = 5 })
	var accepted atomic.Int64
	var callers sync.WaitGroup
	for range 30 {
		callers.Go(func() {
			if answer, _ := g.Try("POST /v1/builds", script("print")); answer.Status == http.StatusAccepted {
				accepted.Add(1)
			}
		})
	}
	callers.Wait()
	want(t, "accepted", accepted.Load(), 5)
	answer := g.Do("POST /v1/builds", script("print mine"))
	want(t, "ref", wantRefusal(t, answer, http.StatusTooManyRequests, api.ReasonQueueFull).Ref, "print mine")
	want(t, "Retry-After", answer.Header.Get("Retry-After"), "5")
	g.as("other", time.Time{}).Submit(script("print"))
}

func TestFullQuotaRefusesSourcesAndCutsVerdicts(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.Rules.MaxStoredBytes = 50_000 })
	big := "print " + strings.Repeat("x", 30_000)
	first := g.Submit(script(big))
	g.Submit(script(big)) // the same source is stored once
	wantRefusal(t, g.Do("POST /v1/builds", script(big+"y")), http.StatusTooManyRequests, api.ReasonQueueFull)
	wantRefusal(t, g.Do("POST /v1/builds", script(big, big)), http.StatusRequestEntityTooLarge, api.ReasonTooLarge)
	g.addWorker(1)
	ended := g.Wait(first.ID)
	want(t, "status, cut, output cut", fmt.Sprintln(ended.Status, ended.Cut, ended.OutputTruncated), "passed true true\n")
}
