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
	"github.com/buildgate/buildgate/internal/service/httpapi"
)

// goScript is [script] in a file that the toolchain go takes. Its ref starts with "go ".
func goScript(lines ...string) api.Submission {
	submission := script(lines...)
	submission.Ref, submission.Files[0].Path = "go "+submission.Ref, "a.go"
	return submission
}

// mixedLines returns a batch of n lines for each of two toolchains, in turn. Each script ends with the verbs.
func mixedLines(n int, verbs ...string) string {
	var text strings.Builder
	for i := range n {
		lines := append([]string{fmt.Sprint("print ", i)}, verbs...)
		text.WriteString(jsonOf(script(lines...)) + "\n" + jsonOf(goScript(lines...)) + "\n")
	}
	return text.String()
}

func (g *gate) addWorkerServing(toolchains ...string) scriptedWorker {
	return g.addWorkerFor(toolchains, "toolchain-1", 1)
}

// startedByToolchain counts the builds that the worker has started, as "dotnet go".
func (w scriptedWorker) startedByToolchain() string {
	started, _, _ := w.state()
	others := slices.DeleteFunc(slices.Clone(started), func(ref string) bool { return strings.HasPrefix(ref, "go ") })
	return fmt.Sprint(len(others), len(started)-len(others))
}

func (g *gate) listedToolchains() string {
	var listed []string
	for _, toolchain := range gatetest.Decode[api.Toolchains](g.Do("GET /v1/toolchains", nil), http.StatusOK).Toolchains {
		listed = append(listed, toolchain.Name+"@"+toolchain.Digest)
	}
	slices.Sort(listed)
	return strings.Join(listed, " ")
}

func TestToolchainThatNoLiveWorkerServesIsDisabled(t *testing.T) {
	g := newGate(t)
	g.addWorkerServing("dotnet")
	refusal := wantRefusal(t, g.Do("POST /v1/builds", goScript("print")), http.StatusForbidden, api.ReasonDisabled)
	want(t, "target and ref", refusal.Target+", "+refusal.Ref, "toolchain, go print")

	batch := g.submitBatch(mixedLines(1))
	want(t, "counts", g.waitBatch(batch.ID).Counts, api.BatchCounts{Passed: 1, Refused: 1})
	line := g.Results(batch.ID)[1].Refusal
	want(t, "the line", fmt.Sprintln(line.Reason, line.Ref), "disabled go print 0\n")

	g.addWorkerServing("go")
	want(t, "as soon as one serves it", g.Build(goScript("print")).Status, api.StatusPassed)
}

func TestAnyToolchainIsAcceptedWhileNoWorkerIsLive(t *testing.T) {
	g := newGate(t)
	build := g.Submit(goScript("print"))
	want(t, "toolchain", build.Toolchain, "go")
	g.addWorkerServing("go")
	want(t, "status", g.Wait(build.ID).Status, api.StatusPassed)
}

func TestWorkerNeverTakesAnotherToolchainsJob(t *testing.T) {
	for _, c := range []struct{ first, second, firstBuilt, secondBuilt string }{
		{"dotnet", "go", "7 0", "0 7"},
		{"go", "dotnet", "0 7", "7 0"},
	} {
		t.Run(c.first, func(t *testing.T) {
			g := newGate(t)
			var builds []api.Build
			for _, submission := range []api.Submission{script("print"), goScript("print")} {
				builds = append(builds, g.Submit(submission))
				submission.Options.Lane = api.LaneFull
				builds = append(builds, g.Submit(submission))
			}
			batch := g.submitBatch(mixedLines(5))

			first := g.addWorkerServing(c.first)
			gatetest.Eventually(t, patience, "half of the builds have ended", func() bool { return g.stats().Unfinished <= 7 })
			second := g.addWorkerServing(c.second)
			want(t, "the batch", g.waitBatch(batch.ID).Counts.Passed, 10)
			for _, build := range builds {
				want(t, "attempts", g.Wait(build.ID).Attempts, 1)
			}
			want(t, "the first worker's builds", first.startedByToolchain(), c.firstBuilt)
			want(t, "the second worker's builds", second.startedByToolchain(), c.secondBuilt)
		})
	}
}

func TestMixedBatchLeavesNoKeysHoweverItEnds(t *testing.T) {
	brief := func(c *httpapi.Config) { c.Rules.Retention = 5 * time.Second }
	t.Run("built", func(t *testing.T) {
		g := newGate(t, brief)
		w := g.addWorkerServing("dotnet", "go")
		batch := g.submitBatch(mixedLines(20) + mixedLines(5, "hand-over"))
		want(t, "counts", g.waitBatch(batch.ID).Counts, api.BatchCounts{Passed: 50})
		w.interrupt()
		g.waitUntilAllHasExpired()
	})
	t.Run("cancelled", func(t *testing.T) {
		g := newGate(t, brief)
		w := g.addWorkerServing("dotnet", "go")
		batch := g.submitBatch(mixedLines(5, "hand-over", "hold") + mixedLines(120, "hold"))
		w.waitHolding(2)
		g.Do("POST /v1/batches/"+batch.ID+"/cancel", nil)
		want(t, "counts", g.waitBatch(batch.ID).Counts, api.BatchCounts{Cancelled: 250})
		w.interrupt()
		g.waitUntilAllHasExpired()
	})
	t.Run("taken by no worker", func(t *testing.T) {
		g := newGate(t, brief, func(c *httpapi.Config) { c.Rules.QueueTimeout = time.Second })
		batch := g.submitBatch(mixedLines(60))
		want(t, "counts", g.waitBatch(batch.ID).Counts, api.BatchCounts{Error: 120})
		g.waitUntilAllHasExpired()
	})
}

func TestHandOverStaysWithItsToolchainAndIsLoggedAndCounted(t *testing.T) {
	g := newGate(t)
	other, w := g.addWorkerServing("dotnet"), g.addWorkerServing("go")
	build := g.Submit(goScript("hand-over", "hold"))
	w.waitHolding(1)
	want(t, "track", g.rawRedis().HGet(t.Context(), "gate:v2:build:default:"+build.ID, "track").Val(), "go.full")
	close(w.release)
	batch := g.submitBatch(jsonOf(goScript("hand-over")))
	g.waitBatch(batch.ID)
	for _, ended := range []api.Build{g.Wait(build.ID), *g.Results(batch.ID)[0].Build} {
		want(t, "verdict", fmt.Sprintln(ended.Status, ended.Toolchain, ended.Lane, ended.Attempts), "passed go full 1\n")
	}
	want(t, "builds of the two workers", other.startedByToolchain()+", "+w.startedByToolchain(), "0 0, 0 4")
	want(t, "counted", gatetest.Scrape(t, w.metrics)[`gate_hand_overs_total{reason="scripted"}`], 2)
	want(t, "logged", strings.Count(w.log.String(), `reason=scripted detail="the script says so"`), 2)
}

func TestRoundKeepsItsBasesToolchain(t *testing.T) {
	g := newGate(t)
	g.addWorkerServing("dotnet", "go")
	base := g.Build(goScript("print"))
	round := api.Submission{Base: base.ID, Files: []api.File{file("Notes.cs", "print", "")}}
	want(t, "with another toolchain's source", g.Build(round).Toolchain, "go")
	round.Toolchain = "dotnet"
	want(t, "target", wantRefusal(t, g.Do("POST /v1/builds", round), http.StatusBadRequest, api.ReasonInvalidRequest).Target, "toolchain")
}

func TestToolchainsOfAllWorkersAreListedOnce(t *testing.T) {
	g := newGate(t)
	g.addWorkerFor([]string{"dotnet", "go"}, "a", 1)
	g.addWorkerFor([]string{"dotnet"}, "a", 1)
	want(t, "toolchains", g.listedToolchains(), "dotnet@a go@a")
	g.addWorkerFor([]string{"go"}, "b", 1)
	want(t, "while workers differ", g.listedToolchains(), "dotnet@a go@a go@b")
}
