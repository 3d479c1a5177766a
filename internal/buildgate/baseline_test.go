package buildgate

import (
	"fmt"
	"testing"

	"github.com/buildgate/buildgate/api"
)

type noSyntaxErrors struct{ Toolchain }

func (noSyntaxErrors) IsSyntaxError(api.Diagnostic) bool { return false }

func TestWhatARoundCouldNotCheckIsCarriedForward(t *testing.T) {
	failed := func(cause api.Cause, d api.Diagnostic, tests ...api.TestResult) api.Result {
		d.Severity = api.SeverityError
		return api.Result{Status: api.StatusFailed, Cause: cause, Diagnostics: []api.Diagnostic{d}, Tests: &api.TestReport{Results: tests}}
	}
	inCode := failed(api.CauseCode, api.Diagnostic{Code: "E1", Origin: api.OriginCompiler, Path: "a/x"})
	elsewhere := failed(api.CauseCode, api.Diagnostic{Code: "E2", Origin: api.OriginCompiler, Path: "b/x"})
	reaching := func(checked map[string]api.Stage, omitted int) api.Result {
		result := elsewhere
		result.Checked, result.Counts = checked, api.Counts{Errors: 1 + omitted, Omitted: omitted}
		return result
	}
	crash := failed(api.CauseRun, api.Diagnostic{Code: api.CodeRunFailed})
	test := func(name, message string, others ...api.TestResult) api.Result {
		return failed(api.CauseTests, api.Diagnostic{Code: api.CodeTestFailed, TestName: name, Message: message}, others...)
	}
	const fixed, unchecked, same = "1 0", "0 1", "0 0"
	for name, c := range map[string]struct {
		base, round api.Result
		want        string
	}{
		"a timeout":                  {inCode, failed(api.CauseLimit, api.Diagnostic{Code: api.CodeTimeout}), unchecked},
		"the gate's fault":           {inCode, api.Result{Status: api.StatusError}, unchecked},
		"a cancel":                   {inCode, api.Result{Status: api.StatusCancelled}, unchecked},
		"its folder checked":         {inCode, reaching(map[string]api.Stage{"a": api.StageBodies}, 0), fixed},
		"another folder checked":     {inCode, reaching(map[string]api.Stage{"b": api.StageBodies}, 0), unchecked},
		"errors left off the list":   {inCode, reaching(map[string]api.Stage{".": api.StageBodies}, 5), unchecked},
		"compiled, and then crashed": {inCode, crash, fixed},
		"a crash, and then no run":   {crash, api.Result{Status: api.StatusPassed}, unchecked},
		"a crash, and then a run":    {crash, api.Result{Status: api.StatusPassed, Run: &api.RunResult{}}, fixed},
		"a test fails another way":   {test("a", "got 1"), test("a", "got 2"), same},
		"a test is not run":          {test("a", ""), test("b", "", api.TestResult{Name: "a", Outcome: api.TestNotRun}), unchecked},
		"a test passes":              {test("a", ""), test("b", "", api.TestResult{Name: "a", Outcome: api.TestPassed}), fixed},
	} {
		round := api.Build{Result: c.round}
		NewBaseline(api.Build{Result: c.base}, noSyntaxErrors{}).mark(&round)
		if got := fmt.Sprint(len(round.Fixed), len(round.Unchecked)); got != c.want || *round.Counts.Fixed != len(round.Fixed) {
			t.Errorf("%s: fixed and unchecked are %s, want %s", name, got, c.want)
		}
		next := api.Build{Result: c.base}
		NewBaseline(round, noSyntaxErrors{}).mark(&next)
		if isNew := *next.Diagnostics[0].New; isNew != (c.want == fixed) {
			t.Errorf("%s: when it shows again, new is %v", name, isNew)
		}
	}
}

func TestABaselineOfTheFirstReleaseCountsAsFixedOnlyInARoundThatPassed(t *testing.T) {
	for status, want := range map[api.Status]int{api.StatusPassed: 2, api.StatusFailed: 0} {
		round := api.Build{Result: api.Result{Status: status}}
		(&Baseline{Counts: map[string]int{"0123": 2}}).mark(&round)
		if *round.Counts.Fixed != want {
			t.Errorf("%s: %d fixed", status, *round.Counts.Fixed)
		}
	}
}
