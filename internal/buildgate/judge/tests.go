package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/secrecy"
)

// judgeTests judges the tests of a good build. They pass only if there is no error to give.
func judgeTests(job *buildgate.Job, seen buildgate.Observation, index func() *secrecy.Index) (api.Cause, []api.Diagnostic) {
	tests := seen.Tests
	switch {
	case seen.NoFunction:
		return api.CauseCode, noFunction(job, seen.Language)
	case seen.Uncallable != "":
		return api.CauseCode, one(api.CodeNoFunction, quote("The tests cannot call "+job.Tests.Call+" with plain data", seen.Uncallable))
	case tests == nil:
		return api.CauseTests, one(api.CodeTestFailed, noProgram(seen))
	}
	skipsFail := job.RunsSuite() && guardsTests(job, tests.Sources)
	var errors []api.Diagnostic
	for i, r := range listTests(tests.Results) {
		if !r.MayFail && (r.Outcome.Failed() || r.Outcome.Skipped() && skipsFail && !isDeclaredSkip(r)) {
			errors = append(errors, testError(job, i+1, r))
		}
	}
	if tests.OutOfTime {
		why := fmt.Sprintf("The cases together did not end within the limit of %d ms, so some were not run.", job.Tests.Budget())
		errors = append(errors, buildgate.GateError(api.CodeTimeout, "", why))
	}
	for _, runner := range tests.Runners {
		errors = append(errors, runnerErrors(job, seen.Limits, runner)...)
	}
	if job.RunsSuite() {
		errors = append(errors, unmet(job.Tests.Suite.Require, tests.Results)...)
	}
	if skipsFail && len(errors) == 0 {
		errors = noLongerRun(job, tests.Results, index)
	}
	switch counts := countTests(tests.Results); {
	case len(errors) > 0:
	case counts.Passed == 0:
		errors = one(api.CodeTestFailed, fmt.Sprintf("No test passed: %d ran, and %d were skipped.", counts.Total-counts.Skipped, counts.Skipped))
	case counts.Skipped > 0 && !job.RunsSuite():
		errors = one(api.CodeTestFailed, "Not every case was run.")
	default:
		return "", nil
	}
	return api.CauseTests, errors
}

// guardsTests reports whether a suite's tests are hidden or protected. If it is not known which files hold them, any may.
func guardsTests(job *buildgate.Job, sources []string) bool {
	if len(sources) == 0 {
		return job.Pins()
	}
	return slices.ContainsFunc(sources, job.Guards)
}

func isDeclaredSkip(r api.TestResult) bool { return r.Outcome == api.TestSkipped && r.Declared }

var outcomeWords = map[api.TestOutcome]string{
	api.TestWrongOutput:   "printed the wrong output",
	api.TestCrashed:       "crashed",
	api.TestTimedOut:      "ran out of time",
	api.TestOutOfMemory:   "ran out of memory",
	api.TestOutputLimit:   "printed too much",
	api.TestFailed:        "failed",
	api.TestSkipped:       "was skipped, and not on a hidden or protected test's own condition",
	api.TestCheckerFailed: "could not be judged",
	api.TestNotRun:        "was not run",
}

// testError is about the listed result with that number, from 1.
func testError(job *buildgate.Job, number int, r api.TestResult) api.Diagnostic {
	subject := fmt.Sprintf("The test %q", r.Name)
	if !job.RunsSuite() {
		subject = fmt.Sprint("Case ", number)
		if r.Name != fmt.Sprint(number) {
			subject += fmt.Sprintf(", %q,", r.Name)
		}
	}
	what := outcomeWords[r.Outcome]
	switch {
	case job.Tests.HasScript() && r.Outcome == api.TestFailed:
		subject = "The script"
	case job.Tests.HasScript() && r.Outcome == api.TestCheckerFailed:
		subject, what = "The script", "could not judge the code"
	case job.Tests.HasScript():
		subject = "In the script, " + job.Tests.Call
	case job.Calls() && r.Outcome == api.TestWrongOutput:
		what = "returned the wrong value"
	case job.Tests.Checker != nil && r.Outcome == api.TestWrongOutput:
		what = "was rejected by the checker"
	}
	message := subject + " " + what + "."
	if why := strings.TrimSpace(r.Message); why != "" {
		message = subject + " " + what + ": " + why
	}
	d := buildgate.GateError(api.CodeTestFailed, r.Path, message)
	d.Line, d.Test, d.TestName, d.MissingPackage = r.Line, number, r.Name, r.MissingPackage
	return d
}

func runnerErrors(job *buildgate.Job, sandbox api.Limits, runner buildgate.RunnerObservation) []api.Diagnostic {
	if runner.Whole && (runner.Succeeded() || runner.SawFailure && runner.Exit != nil) {
		return nil
	}
	if _, why := Stopped(job, sandbox, runner.Ending); why != "" && !runner.Succeeded() {
		return one(api.CodeTestFailed, "The suite did not run to its end. "+why)
	}
	what := "The suite ended before its runner's report was whole"
	if runner.Whole {
		what = "The suite's runner failed, though it reported no failed test"
	}
	if runner.Exit != nil {
		what += fmt.Sprintf(" (exit code %d)", *runner.Exit)
	}
	return one(api.CodeTestFailed, quote(what, runner.LastWords))
}

// unmet has an error for each required name that was not reported, or was skipped. One that failed has its error already.
func unmet(required []string, results []api.TestResult) []api.Diagnostic {
	reported, skipped := map[string]bool{}, map[string]bool{}
	for _, r := range results {
		reported[r.Name] = true
		skipped[r.Name] = skipped[r.Name] || r.Outcome.Skipped()
	}
	var errors []api.Diagnostic
	for _, name := range required {
		if !reported[name] || skipped[name] {
			errors = append(errors, buildgate.GateError(api.CodeTestFailed, "", fmt.Sprintf("The required test %q was not reported as passed.", name)))
		}
	}
	return errors
}

// noLongerRun has an error for each hidden or protected test that ran in an earlier round, and that this one skips or lacks.
func noLongerRun(job *buildgate.Job, results []api.TestResult, index func() *secrecy.Index) []api.Diagnostic {
	if job.Baseline == nil {
		return nil
	}
	var errors []api.Diagnostic
	for _, name := range without(job.Baseline.Ran, NamesThatRan(results)) {
		isSkipped := slices.ContainsFunc(results, func(r api.TestResult) bool { return r.Name == name })
		if isSkipped || slices.ContainsFunc(index().DeclaredIn(name), job.Guards) {
			why := fmt.Sprintf("The test %q ran in an earlier round, and did not run in this one.", name)
			errors = append(errors, buildgate.GateError(api.CodeTestFailed, "", why))
		}
	}
	return errors
}

// NamesThatRan leaves out the tests that were skipped.
func NamesThatRan(results []api.TestResult) []string {
	var names []string
	for _, r := range results {
		if !r.Outcome.Skipped() {
			names = append(names, r.Name)
		}
	}
	return names
}

func countTests(results []api.TestResult) api.TestCounts {
	counts := api.TestCounts{Total: len(results)}
	for _, r := range results {
		switch {
		case r.Outcome.Failed():
			counts.Failed++
		case r.Outcome.Skipped():
			counts.Skipped++
		default:
			counts.Passed++
		}
	}
	return counts
}

// listTests returns the results that a verdict lists: at most MaxCases, with the failed ones sure of their place, and then
// the skipped ones. So if any test failed or was skipped, one such is listed. One that may fail takes no such place.
func listTests(results []api.TestResult) []api.TestResult {
	counts := countTests(slices.DeleteFunc(slices.Clone(results), func(r api.TestResult) bool { return r.MayFail }))
	failed := min(counts.Failed, buildgate.MaxCases)
	skipped := min(counts.Skipped, buildgate.MaxCases-failed)
	passed := buildgate.MaxCases - failed - skipped
	listed := []api.TestResult{}
	for _, r := range results {
		room := &passed
		if r.Outcome.Failed() && !r.MayFail {
			room = &failed
		} else if r.Outcome.Skipped() && !r.MayFail {
			room = &skipped
		}
		if *room > 0 {
			*room--
			listed = append(listed, r)
		}
	}
	return listed
}

func reportTests(job *buildgate.Job, tests *buildgate.TestsObservation) *api.TestReport {
	results := tests.Results
	report := &api.TestReport{Proof: api.ProofOutside, Counts: countTests(results), Results: listTests(results)}
	if job.RunsSuite() {
		report.Proof = api.ProofReported
	} else {
		report.Score = new(score(tests.Cases, results))
	}
	report.Omitted = len(results) - len(report.Results)
	return report
}
