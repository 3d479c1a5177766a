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

// breakersOf returns the causes that a failed test keeps for as long as it fails. A new failure with no known cause is put
// down to those who changed a file in its round.
func breakersOf(d api.Diagnostic, round api.Build) []api.Related {
	if d.TestName == "" {
		return nil
	}
	causes := slices.DeleteFunc(slices.Clone(d.Places()), func(place api.Related) bool { return !place.Cause })
	if len(causes) > 0 || d.New == nil || !*d.New {
		return causes
	}
	for _, author := range round.ChangedBy {
		message := "this test has failed since a round in which " + author + " changed a file"
		causes = append(causes, api.Related{Path: d.Path, Line: d.Line, Message: message, Author: author, Cause: true})
	}
	return causes
}

// keepBreakers gives each test that still fails the causes that it had in the base.
func keepBreakers(b *buildgate.Baseline, list []api.Diagnostic) {
	if b == nil {
		return
	}
	breakers := map[string][]api.Related{}
	for _, old := range b.Open {
		breakers[old.TestName] = old.Places()
	}
	for i, d := range list {
		for _, cause := range breakers[d.TestName] {
			isSame := func(place api.Related) bool { return place.Cause && place.Author == cause.Author }
			if places := list[i].Places(); !slices.ContainsFunc(places, isSame) {
				list[i].SetPlaces(append(slices.Clone(places), cause))
			}
		}
	}
}
