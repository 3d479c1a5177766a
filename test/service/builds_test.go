package service

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestBuildGoesFromQueuedToItsVerdict(t *testing.T) {
	g := newGate(t)
	answer := g.Do("POST /v1/builds?wait=0.05", api.Submission{
		Ref: "call_7", Labels: map[string]string{"round": "2"}, Files: []api.File{file("A.cs", "hold\nerror wrong", "ada"), file("Empty.cs", "", "")},
	})
	build := gatetest.Decode[api.Build](answer, http.StatusAccepted)
	want(t, "Location", answer.Header.Get("Location"), "/v1/builds/"+build.ID)
	want(t, "status", build.Status, api.StatusQueued)

	w := g.addWorker(1)
	w.waitHolding(1)
	running := gatetest.Decode[api.Build](g.Do("GET /v1/builds/"+build.ID+"?wait=0", nil), http.StatusAccepted)
	want(t, "while running", fmt.Sprint(running.Status, running.Attempts, running.StartedAt.IsZero()), fmt.Sprint(api.StatusRunning, 1, false))

	close(w.release)
	ended := g.Wait(build.ID)
	want(t, "verdict", fmt.Sprintln(ended.Status, ended.Ref, ended.Labels, ended.Diagnostics[0].Author), "failed call_7 map[round:2] ada\n")
	if text := string(g.Do("GET /v1/builds/"+build.ID+"/feedback?author=ada", nil).Body); !strings.Contains(text, "wrong") || !strings.Contains(text, "hold") {
		t.Errorf("the feedback lacks the message or the source line: %s", text)
	}
}

func TestRoundStartsFromItsBaseEvenIfThatHadNotEnded(t *testing.T) {
	g := newGate(t)
	binary := string([]byte{0xFF, 0xFE, 0, 'x'})
	base := g.Submit(api.Submission{Files: []api.File{file("A.cs", "hold\nerror old\nerror mended", "ada"), file("B.cs", binary, "bob")}})
	round := g.Submit(api.Submission{Base: base.ID, Files: []api.File{file("A.cs", "error old\nerror fresh", "ada")}})
	w := g.addWorker(2)
	w.waitHolding(1)
	g.WaitFor(round.ID, api.StatusRunning)
	want(t, "the round, ahead of its base", g.Do("GET /v1/builds/"+round.ID+"?wait=0.2", nil).Status, http.StatusAccepted)
	close(w.release)

	ended := g.Wait(round.ID)
	want(t, "new, new, fixed", fmt.Sprint(*ended.Diagnostics[0].New, *ended.Diagnostics[1].New, *ended.Counts.Fixed), "false true 1")
	files := gatetest.Decode[api.FileList](g.Do("GET /v1/builds/"+round.ID+"/files", nil), http.StatusOK).Files
	content, _ := files[1].Bytes()
	want(t, "the base's file", files[1].Author+string(content), "bob"+binary)
}

func TestRoundDoesNotWaitForEverForItsBase(t *testing.T) {
	g := newGate(t)
	g.baseWait = 50 * time.Millisecond
	g.addWorker(2)
	base := g.Submit(script("hold", "error old"))
	round := g.Build(api.Submission{Base: base.ID, Files: script("error old").Files})
	want(t, "new, fixed", fmt.Sprint(*round.Diagnostics[0].New, *round.Counts.Fixed), "true 0")
}

func TestCancelEndsABuildAtOnceAndStopsItsWorker(t *testing.T) {
	g := newGate(t)
	w := g.addWorker(1)
	running, queued := g.Submit(script("hold")), g.Submit(script("print never"))
	w.waitHolding(1)
	for _, id := range []string{queued.ID, running.ID} {
		want(t, "status", gatetest.Decode[api.Build](g.Do("POST /v1/builds/"+id+"/cancel", nil), http.StatusOK).Status, api.StatusCancelled)
	}
	passed := g.Build(script("print next"))
	started, _, stopped := w.state()
	want(t, "started", fmt.Sprint(started), "[hold print next]")
	want(t, "stopped", stopped, 1)
	want(t, "the cancelled build", g.Get(running.ID).Status, api.StatusCancelled)
	want(t, "cancel of an ended build", jsonOf(gatetest.Decode[api.Build](g.Do("POST /v1/builds/"+passed.ID+"/cancel", nil), http.StatusOK)), jsonOf(passed))
}

func TestListFiltersAndPagesNewestFirst(t *testing.T) {
	g := newGate(t)
	g.addWorker(1)
	for i := range 7 {
		sub := script([]string{"print", "error"}[i%2] + fmt.Sprint(" ", i))
		sub.Ref, sub.Labels = fmt.Sprint(i), map[string]string{"third": fmt.Sprint(i%3 == 0), "odd key": "a:b"}
		g.Build(sub)
	}
	for query, refs := range map[string]string{
		"": "6543210", "status=failed": "531", "status=queued": "", "label=third:true": "630", "label=nobody:x": "",
		"label=third:true&status=passed&label=odd+key:a:b": "60",
	} {
		got := ""
		for cursor := ""; ; {
			page := gatetest.Decode[api.BuildList](g.Do("GET /v1/builds?limit=2&cursor="+cursor+"&"+query, nil), http.StatusOK)
			for _, build := range page.Builds {
				got += build.Ref
			}
			if cursor = page.Next; cursor == "" {
				break
			}
		}
		want(t, query, got, refs)
	}
}

func TestIdempotencyKeyStartsOneBuild(t *testing.T) {
	g := newGate(t)
	ids := make(chan string)
	for range 8 {
		go func() {
			answer, _ := g.Try("POST /v1/builds", script("print once"), "Idempotency-Key", "k")
			ids <- answer.Header.Get("Location")
		}()
	}
	first := <-ids
	for range 7 {
		want(t, "build", <-ids, first)
	}
	want(t, "unfinished", g.stats().Unfinished, 1)
	refusal := wantRefusal(t, g.Do("POST /v1/builds", script("print other"), "Idempotency-Key", "k"), http.StatusConflict, api.ReasonConflict)
	want(t, "ref", refusal.Ref, "print other")
	wantRefusal(t, g.Do("POST /v1/batches", script("print once"), "Idempotency-Key", "k"), http.StatusConflict, api.ReasonConflict)
	want(t, "another tenant's use of the key", g.as("other", time.Time{}).Do("POST /v1/builds", script("x"), "Idempotency-Key", "k").Status, http.StatusAccepted)
}

func TestCacheGivesEachCallerTheirOwnBuild(t *testing.T) {
	g := newGate(t)
	w := g.addWorker(1)
	first := g.Build(api.Submission{Ref: "one", Files: []api.File{file("A.cs", "error wrong", "ada")}})
	again := api.Submission{Ref: "two", Files: []api.File{file("A.cs", "error wrong", "bob")}}
	second := gatetest.Decode[api.Build](g.Do("POST /v1/builds", again), http.StatusOK)
	want(t, "second", fmt.Sprintln(first.Cached, second.Cached, second.ID != first.ID, second.Ref, second.Diagnostics[0].Author), "false true true two bob\n")
	want(t, "as stored", jsonOf(g.Get(second.ID)), jsonOf(second))
	started, _, _ := w.state()
	want(t, "builds run", len(started), 1)

	want(t, "another tenant is served from the cache", g.as("other", time.Time{}).Build(again).Cached, false)
	afresh := again
	afresh.Options.Cache = new(false)
	want(t, "cache: false is served from the cache", g.Build(afresh).Cached, false)
	g.Build(script("timeout"))
	want(t, "a timeout is cached", g.Build(script("timeout")).Cached, false)

	g.addWorkerOf("toolchain-2", 1)
	gatetest.Eventually(t, patience, "no look-up while workers disagree", func() bool { return !g.Build(again).Cached })
}

func TestStatsAndMetricsCountVerdicts(t *testing.T) {
	g := newGate(t)
	g.Submit(script("print 1"))
	g.Do("POST /v1/builds/"+g.Submit(script("print 2")).ID+"/cancel", nil)
	metrics := gatetest.Scrape(t, g.dispatcher.Metrics.Handler())
	want(t, "depth", metrics[`gate_queue_depth{queue="dotnet.fast"}`], 1)
	want(t, "cancelled", metrics[`gate_builds_total{lane="fast",status="cancelled"}`], 1)
	g.addWorker(1)
	g.Build(script("error a", "error b"))

	stats := g.stats()
	var sum api.Point
	for _, point := range stats.Points {
		sum.Passed, sum.Failed, sum.Cancelled = sum.Passed+point.Passed, sum.Failed+point.Failed, sum.Cancelled+point.Cancelled
		sum.QueueDepth = max(sum.QueueDepth, point.QueueDepth)
	}
	want(t, "sum", sum, api.Point{Passed: 1, Failed: 1, Cancelled: 1, QueueDepth: 2})
	want(t, "top errors", fmt.Sprint(stats.TopErrors), "[{CS0029 1}]")
	want(t, "a point has a latency", slices.ContainsFunc(stats.Points, func(p api.Point) bool { return p.P99MS >= p.P50MS && p.P50MS > 0 }), true)
}

func TestTheMedianIsOfTheWholeRangeAndLeavesOutCancelledBuilds(t *testing.T) {
	g := newGate(t)
	g.Do("POST /v1/builds/"+g.Submit(script("print")).ID+"/cancel", nil)
	want(t, "the median of a cancelled build", g.stats().P50MS, 0)

	minute := time.Now().Unix() / 60
	for ago, latencies := range map[int64][]any{70: {"ms:4096", 50}, 30: {"ms:64", 5}, 2: {"ms:8", 1, "ms:512", 1}} {
		key := fmt.Sprintf("gate:v2:stats:%s:60:%d", buildgate.DefaultTenant, minute-ago)
		must(t, g.rawRedis().HSet(t.Context(), key, latencies...).Err())
	}
	for query, wanted := range map[string]string{"step=60": "96 4096 4096", "step=60&points=60": "60 64 512"} {
		stats := gatetest.Decode[api.Stats](g.Do("GET /v1/stats?"+query, nil), http.StatusOK)
		want(t, query, fmt.Sprint(len(stats.Points), stats.P50MS, stats.P99MS), wanted)
	}
	for _, points := range []string{"0", "97", "many"} {
		wantRefusal(t, g.Do("GET /v1/stats?points="+points, nil), http.StatusBadRequest, api.ReasonInvalidRequest)
	}
}

func TestATokenIsToldItsTenantAndScopes(t *testing.T) {
	reader := newGate(t).as("reader", time.Time{}, buildgate.ScopeRead)
	want(t, "grant", fmt.Sprint(gatetest.Decode[api.Grant](reader.Do("GET /v1/grant", nil), http.StatusOK)), "{reader [read]}")
}
