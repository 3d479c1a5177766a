package rounds

import (
	"fmt"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

type noSyntaxErrors struct{ buildgate.Toolchain }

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
		markAgainst(NewBaseline(api.Build{Result: c.base}, noSyntaxErrors{}), &buildgate.Job{}, &round)
		if got := fmt.Sprint(len(round.Fixed), len(round.Unchecked)); got != c.want || *round.Counts.Fixed != len(round.Fixed) {
			t.Errorf("%s: fixed and unchecked are %s, want %s", name, got, c.want)
		}
		next := api.Build{Result: c.base}
		markAgainst(NewBaseline(round, noSyntaxErrors{}), &buildgate.Job{}, &next)
		if isNew := *next.Diagnostics[0].New; isNew != (c.want == fixed) {
			t.Errorf("%s: when it shows again, new is %v", name, isNew)
		}
	}
}

func TestAnErrorIsNotFixedByBreakingWhatItsFileUsesOrByLeavingItOut(t *testing.T) {
	inA := func(code string) api.Build {
		d := api.Diagnostic{Severity: api.SeverityError, Code: code, Origin: api.OriginCompiler, Path: "a"}
		checked := map[string]api.Stage{".": api.StageBodies}
		return api.Build{Result: api.Result{Status: api.StatusFailed, Cause: api.CauseCode, Diagnostics: []api.Diagnostic{d}, Checked: checked}}
	}
	next := func(base, round api.Build, changed string, options buildgate.Options) api.Build {
		job := &buildgate.Job{Files: []buildgate.File{buildgate.NewFile("a", nil), buildgate.NewFile("b", nil)}, Changed: []string{changed}, Options: options}
		markAgainst(NewBaseline(base, noSyntaxErrors{}), job, &round)
		return round
	}
	passed := api.Build{Result: api.Result{Status: api.StatusPassed}}
	hidden := next(inA("no such member"), inA("no such type"), "b", buildgate.Options{})
	for name, c := range map[string]struct {
		round api.Build
		want  int
	}{
		"its type is renamed":     {hidden, 0},
		"and stays so":            {next(hidden, inA("no such type"), "b", buildgate.Options{}), 0},
		"and all is mended":       {next(hidden, passed, "b", buildgate.Options{}), 2},
		"its own file is changed": {next(inA("no such member"), inA("no such type"), "a", buildgate.Options{}), 1},
		"its file is left out":    {next(inA("no such member"), passed, "b", buildgate.Options{AllowUncompiled: []string{"a"}}), 0},
	} {
		if len(c.round.Fixed) != c.want || len(c.round.Unchecked) != 1-min(c.want, 1) {
			t.Errorf("%s: fixed %v, unchecked %v", name, c.round.Fixed, c.round.Unchecked)
		}
	}
}

func TestWhatACutBaseDoesNotListIsNotCalledNew(t *testing.T) {
	listed := api.Diagnostic{Severity: api.SeverityError, Code: "E1", Path: "a"}
	lost := api.Diagnostic{Severity: api.SeverityError, Code: "E2", Path: "a"}
	base := api.Build{Result: api.Result{Status: api.StatusFailed, Diagnostics: []api.Diagnostic{listed}, Counts: api.Counts{Errors: 2, Omitted: 1}}}
	base.Cut = true
	round := api.Build{Result: api.Result{Status: api.StatusFailed, Diagnostics: []api.Diagnostic{listed, lost}}}
	markAgainst(NewBaseline(base, noSyntaxErrors{}), &buildgate.Job{}, &round)
	if got := round.Diagnostics; *got[0].New || got[1].New != nil {
		t.Errorf("%+v", got)
	}
}

func markAgainst(baseline *buildgate.Baseline, job *buildgate.Job, build *api.Build) {
	job.Baseline = baseline
	mark(job, build)
}
