package service

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/metrics"
)

func sample(problem, verb string) string {
	submission := script(verb)
	submission.Labels = map[string]string{"the problem": problem}
	return jsonOf(submission) + "\n"
}

func (g *gate) goClient() *client.Client {
	c, err := client.New(g.URL, g.Token)
	must(g.t, err)
	return c
}

func (g *gate) linesAt(id, query string) (numbers []int) {
	g.t.Helper()
	answer := g.Do("GET /v1/batches/"+id+"/results?"+query, nil)
	want(g.t, "status", answer.Status, http.StatusOK)
	for line := range strings.Lines(string(answer.Body)) {
		answer.Body = []byte(line)
		numbers = append(numbers, gatetest.Decode[api.BatchResult](answer, http.StatusOK).Line)
	}
	return numbers
}

func TestABatchIsGradedWithoutItsFaultsAndListedByStatus(t *testing.T) {
	g := newGate(t)
	g.addWorker(2)
	id := g.waitBatch(g.submitBatch(sample("é", "print") + sample("é", "error a") + sample("é", "unisolated") + "\n" +
		sample("b", "error b") + `{"labels": {"the problem": "c"}}` + "\nnot JSON\n" + lines(1, "print")).ID).ID

	batch, err := g.goClient().GradeBatch(t.Context(), id, "the problem", 2, 1)
	must(t, err)
	want(t, "passes", batch.Passes, api.BatchPasses{Compiled: 2})
	want(t, "grade", jsonOf(batch.Grade), jsonOf(api.Grade{
		GroupBy: "the problem", Groups: 3, Samples: 3, Passed: 1,
		PassAtK: []api.PassAtK{{K: 1, Value: new(0.25), Groups: 2, TooFew: 1}, {K: 2, Value: new(1.0), Groups: 1, TooFew: 2}},
		LeftOut: api.GradeLeftOut{Error: 1, Refused: 2, Unlabelled: 1},
	}))
	for query, numbers := range map[string]string{
		"status=failed": "[2 5]", "status=refused": "[6 7]", "status=error": "[3]", "status=passed&offset=1": "[8]", "status=cancelled": "[]",
	} {
		want(t, query, fmt.Sprint(g.linesAt(id, query)), numbers)
	}
	for _, query := range []string{
		"?k=1", "?group_by=a&k=0", "?group_by=a&k=1;5", "/results?status=wrong", "/results?status=passed&status=failed",
	} {
		wantRefusal(t, g.Do("GET /v1/batches/"+id+query, nil), http.StatusBadRequest, api.ReasonInvalidRequest)
	}
}

func TestAPatchThatDoesNotApplyCountsAgainstItsModel(t *testing.T) {
	g := newGate(t)
	g.addWorker(1)
	round := api.Submission{Base: g.Build(script("print")).ID, Labels: map[string]string{"the problem": "a"}, Patch: "I could not fix it."}
	id := g.waitBatch(g.submitBatch(sample("a", "print") + jsonOf(round)).ID).ID

	batch, err := g.goClient().GradeBatch(t.Context(), id, "the problem")
	must(t, err)
	want(t, "grade", jsonOf(batch.Grade), jsonOf(api.Grade{
		GroupBy: "the problem", Groups: 1, Samples: 2, Passed: 1, RefusedSamples: 1, PassAtK: []api.PassAtK{{K: 1, Value: new(0.5), Groups: 1}},
	}))
}

func TestALargeUnfinishedBatchIsGradedAndFilteredAcrossPages(t *testing.T) {
	g := newGate(t)
	const half = 650 // so that the lines take several calls to Redis
	var body strings.Builder
	for i := range half {
		body.WriteString(sample(fmt.Sprint(i), "print") + "{}\n")
	}
	id := g.submitBatch(body.String()).ID

	batch, err := g.goClient().GradeBatch(t.Context(), id, "the problem")
	must(t, err)
	want(t, "groups", batch.Grade.Groups, half)
	want(t, "left out", batch.Grade.LeftOut, api.GradeLeftOut{Refused: half, Unfinished: half})
	want(t, "a late page", fmt.Sprint(g.linesAt(id, "status=queued&offset=499&limit=3")), "[999 1001 1003]")
	refused := 0
	must(t, g.goClient().BatchResultsWithStatus(t.Context(), id, api.LineRefused, func(result api.BatchResult) error {
		refused++
		want(t, "line", result.Line, 2*refused)
		return nil
	}))
	want(t, "refused lines", refused, half)
}

func TestABuildThatDidNotCompileIsAFailureInJUnit(t *testing.T) {
	g := newGate(t)
	g.addWorker(1)
	text, err := g.goClient().JUnit(t.Context(), g.Build(script("error a<b")).ID)
	must(t, err)
	if !strings.Contains(string(text), `<failure message="FAILED: a&lt;b" type="code">`) {
		t.Errorf("%s", text)
	}
}

func TestMetricsCountTestsByOutcomeAndTimeThem(t *testing.T) {
	m := metrics.New()
	tests := &api.TestReport{Counts: api.TestCounts{Passed: 7}, Results: []api.TestResult{
		{Outcome: api.TestPassed, DurationMS: 250}, {Outcome: api.TestCrashed, DurationMS: 250},
	}}
	m.Ended(api.Build{Result: api.Result{Lane: api.LaneFast, Tests: tests}, Timings: api.Timings{BuildMS: 900}})
	got := gatetest.Scrape(t, m.Handler())
	want(t, "passed", got[`gate_tests_total{outcome="passed"}`], 7)
	want(t, "crashed", got[`gate_tests_total{outcome="crashed"}`], 1)
	want(t, "time", got[`gate_build_phase_seconds_sum{lane="fast",phase="tests"}`], 0.5)
}
