package judge

import (
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// markMayFail returns the tests with MayFail set on each that did not pass, and that the suite lets fail.
func markMayFail(job *buildgate.Job, tests *buildgate.TestsObservation) *buildgate.TestsObservation {
	if tests == nil || !job.RunsSuite() || len(job.Tests.Suite.MayFail) == 0 {
		return tests
	}
	suite, marked := job.Tests.Suite, *tests
	marked.Results = slices.Clone(tests.Results)
	// excused has each test that has failed subtests, and says whether all of those may fail.
	excused := map[string]bool{}
	for i, r := range slices.Backward(marked.Results) { // a test comes before its subtests
		if r.Outcome == api.TestPassed {
			continue
		}
		_, required := slices.BinarySearch(suite.Require, r.Name)
		mayFail := !required && (isListed(suite.MayFail, r.Name) || excused[r.Name] && r.Message == "")
		marked.Results[i].MayFail = mayFail
		for end := range len(r.Name) {
			if parent := r.Name[:end]; r.Name[end] == '/' && r.Outcome.Failed() {
				soFar, seen := excused[parent]
				excused[parent] = mayFail && (soFar || !seen)
			}
		}
	}
	return &marked
}

// isListed reports whether the sorted names have a test, or the test of which it is a row or a subtest: "add[2]", "add(1, 2)"
// or "add/negative".
func isListed(names []string, test string) bool {
	for end := range len(test) + 1 {
		if end == len(test) || strings.IndexByte("[(/", test[end]) >= 0 {
			if _, found := slices.BinarySearch(names, test[:end]); found {
				return true
			}
		}
	}
	return false
}
