package browser_test

import (
	"testing"

	"github.com/buildgate/buildgate/api"
)

func TestACallShowsItsValuesWithAllTheirDigits(t *testing.T) {
	called := build(t, api.Submission{Files: []api.File{file("A.cs", "class A { }")}})
	// The proxy adds the results, so that the test needs no other toolchain's image.
	called.Tests = &api.TestReport{
		Proof: api.ProofOutside, Counts: api.TestCounts{Total: 2, Failed: 2}, Score: new(0.25),
		Results: []api.TestResult{{Name: "odd", Outcome: api.TestCheckerFailed}, {
			Name: "big", Outcome: api.TestWrongOutput, Returned: "18446744073709551617",
			Given: &api.CaseGiven{Arguments: `{"n":[-9007199254740993]}`, Expect: api.Expect{Value: "123456789012345678901234567890"}},
		}},
	}
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openAnswered(called.ID, called)
		b.shows(`{"n":[-9007199254740993]}`, "123456789012345678901234567890", "18446744073709551617", "Score: 25%", "checker failed", "gave no verdict")
		b.fitsANarrowScreen()
	})
}
