package judge

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

func tested(seen buildgate.TestsObservation) buildgate.Observation {
	return buildgate.Observation{Compilation: buildgate.Compilation{Ending: buildgate.Ending{Exit: new(0)}}, Tests: &seen}
}

func TestTestsPassOnlyIfOneDidAndNothingSpeaksAgainstThem(t *testing.T) {
	outcome := rapid.SampledFrom([]api.TestOutcome{"passed", "passed", "passed", "skipped", "not_run", "failed", "crashed", ""})
	observation := rapid.Custom(func(t *rapid.T) buildgate.TestsObservation {
		seen := buildgate.TestsObservation{OutOfTime: rapid.IntRange(0, 9).Draw(t, "late") == 9}
		for i, o := range rapid.SliceOfN(outcome, 0, 3).Draw(t, "outcomes") {
			seen.Results = append(seen.Results, api.TestResult{Name: fmt.Sprint(i), Outcome: o})
		}
		exit := rapid.Ptr(rapid.SampledFrom([]int{0, 0, 1}), true).Draw(t, "exit")
		seen.Runners = []buildgate.RunnerObservation{{Ending: buildgate.Ending{Exit: exit}, Whole: rapid.IntRange(0, 4).Draw(t, "whole") < 4}}
		return seen
	})
	passes := 0
	for seed := range 3000 {
		seen, job := observation.Example(seed), &buildgate.Job{MaxDiagnostics: 9, Tests: &buildgate.Tests{}}
		suite, guarded := seed%2 == 0, seed%3 == 0
		if suite {
			job.Tests.Suite = &api.Suite{}
		}
		if guarded {
			job.Protect = []string{"**"}
		}
		counts, runner := countTests(seen.Results), seen.Runners[0]
		earned := counts.Passed > 0 && counts.Failed == 0 && (counts.Skipped == 0 || suite && !guarded) &&
			!seen.OutOfTime && runner.Whole && runner.Succeeded()
		result := Verdict(job, tested(seen))
		if passed := result.Status == api.StatusPassed; passed != earned || passed == diagnostics.HasError(result.Diagnostics) {
			t.Fatalf("seed %d: %+v gave %+v", seed, seen, result)
		}
		if earned {
			passes++
		}
	}
	if passes == 0 {
		t.Error("nothing passed, so nothing was shown")
	}
}

func TestTheOneFailureOfAHugeSuiteIsListedWithItsError(t *testing.T) {
	var seen buildgate.TestsObservation
	for _, outcome := range []api.TestOutcome{api.TestPassed, api.TestSkipped} {
		for range 1500 {
			seen.Results = append(seen.Results, api.TestResult{Outcome: outcome})
		}
	}
	seen.Results = append(seen.Results, api.TestResult{Name: "last", Outcome: api.TestFailed})
	result := Verdict(&buildgate.Job{MaxDiagnostics: 9, Tests: &buildgate.Tests{Suite: &api.Suite{}}}, tested(seen))
	report := result.Tests
	if report.Counts.Total != 3001 || report.Omitted != 2001 || report.Results[result.Diagnostics[0].Test-1].Name != "last" {
		t.Errorf("got %+v, %d omitted, and %+v", report.Counts, report.Omitted, result.Diagnostics)
	}
}
