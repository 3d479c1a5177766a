package rounds

import (
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// markTests names the authors in each failed test's trace, and says whether the test is newly failing.
func markTests(job *buildgate.Job, build *api.Build) {
	if build.Tests == nil || build.Status != api.StatusFailed {
		return
	}
	tests := *build.Tests
	tests.Results, build.Tests = slices.Clone(tests.Results), &tests
	for i, r := range tests.Results {
		tests.Results[i].SetFrames(withAuthors(job, r.Frames()))
	}
	for _, d := range build.Diagnostics {
		if d.Test > 0 && d.Test <= len(tests.Results) {
			tests.Results[d.Test-1].New = d.New
		}
	}
}

// isLetOff reports an earlier failure of a test that now may fail. It is neither fixed nor waiting to be checked.
func isLetOff(round api.Result, old api.Diagnostic) bool {
	return old.TestName != "" && round.Tests != nil &&
		slices.ContainsFunc(round.Tests.Results, func(r api.TestResult) bool { return r.MayFail && r.Name == old.TestName })
}
