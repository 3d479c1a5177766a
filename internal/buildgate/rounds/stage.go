package rounds

import (
	"path"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
)

// A diagnostic that is gone is fixed only if the round got through the stage that had found it.

// stageOf returns the stage that found one of a build's diagnostics or, if that is not known, the last that could have.
func stageOf(d api.Diagnostic, build api.Build, language buildgate.Toolchain) api.Stage {
	// With all_errors, the compiler reports on more than it can vouch for.
	reached, wentOn := judge.StageIn(build.Checked, path.Dir(d.Path)), build.Options.AllErrors != nil
	switch {
	case d.Severity == api.SeverityError && (build.Cause == api.CauseRun || build.Run != nil):
		return api.StageRun
	case d.Severity == api.SeverityError && build.Cause == api.CauseTests:
		return api.StageTests
	case d.Code == api.CodeIdleGlob || d.Code == api.CodeNoCode:
		return api.StageNone
	case d.Origin != api.OriginCompiler || d.Path == "" || d.Generated:
		return api.StageBuild
	case judge.CompareStages(reached, api.StageSyntax) <= 0 && language.IsSyntaxError(d):
		return api.StageSyntax
	case reached == api.StageNone || wentOn:
		return api.StageBodies
	}
	return reached
}

// hasChecked reports whether a round would have listed an earlier diagnostic, if that were still true.
func hasChecked(round api.Result, old api.Unchecked) bool {
	judged := round.Status == api.StatusPassed || round.Status == api.StatusFailed
	mayBeOmitted := round.Counts.Omitted > 0 && (old.Severity != api.SeverityError || round.Counts.Errors > len(round.Diagnostics))
	switch {
	case old.TestName != "":
		return round.Tests != nil && hasPassed(round.Tests.Results, old.TestName)
	case !judged, mayBeOmitted:
		return false
	case old.Needs == api.StageRun:
		return round.Status == api.StatusPassed && round.Run != nil
	case old.Needs == api.StageTests:
		return round.Status == api.StatusPassed && round.Tests != nil
	case judge.Compiled(round):
		return true
	case old.Needs == api.StageBuild:
		return false
	}
	return judge.CompareStages(judge.StageIn(round.Checked, path.Dir(old.Path)), old.Needs) >= 0
}

// brokeOthers reports whether a round brought a new error into a file that it did not change. Then a declaration has
// gone, and the compiler says no more about the code that uses it, whatever else is wrong there.
func brokeOthers(job *buildgate.Job, list []api.Diagnostic) bool {
	return slices.ContainsFunc(list, func(d api.Diagnostic) bool {
		return (d.New == nil || *d.New) && d.Severity == api.SeverityError && isUntouched(job, d)
	})
}

// isUntouched reports a diagnostic of the compiler's in a file that the round has as its base had it.
func isUntouched(job *buildgate.Job, d api.Diagnostic) bool {
	_, exists := job.File(d.Path)
	_, changed := slices.BinarySearch(job.Changed, d.Path)
	return d.Origin == api.OriginCompiler && exists && !changed
}

func mayBeLeftOut(job *buildgate.Job, d api.Diagnostic) bool {
	return isUntouched(job, d) && buildgate.Covers(job.Options.AllowUncompiled, d.Path)
}

// hasPassed reports whether there is a test of that name, and every one has passed.
func hasPassed(results []api.TestResult, name string) bool {
	named := slices.DeleteFunc(slices.Clone(results), func(r api.TestResult) bool { return r.Name != name })
	return len(named) > 0 && !slices.ContainsFunc(named, func(r api.TestResult) bool { return r.Outcome != api.TestPassed })
}
