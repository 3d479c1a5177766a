package judge

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

func TestOnlyTheTestsThatMayFailAreLetOff(t *testing.T) {
	// A test that ends in ! has a message of its own.
	for name, c := range map[string]struct {
		mayFail, require, failed string
		cutShort, passes         bool
	}{
		"the one that is named":          {mayFail: "a", failed: "a!", passes: true},
		"none fails":                     {mayFail: "a", passes: true},
		"another fails too":              {mayFail: "a", failed: "a! b!"},
		"a longer name":                  {mayFail: "a", failed: "ab!"},
		"rows and subtests":              {mayFail: "a", failed: "a[1]! a(2)! a/x!", passes: true},
		"a row that is required":         {mayFail: "a", require: "a[1]", failed: "a[1]!"},
		"a test that its subtest failed": {mayFail: "a/x/y", failed: "a a/x a/x/y!", passes: true},
		"a second subtest":               {mayFail: "a/x", failed: "a a/w! a/x!"},
		"a test that failed by itself":   {mayFail: "a/x", failed: "a! a/x!"},
		"the runner died with it":        {mayFail: "a", failed: "a!", cutShort: true},
	} {
		seen := buildgate.TestsObservation{Results: []api.TestResult{{Name: "kept", Outcome: api.TestPassed}}}
		for test := range strings.FieldsSeq(c.failed) {
			name := strings.TrimSuffix(test, "!")
			seen.Results = append(seen.Results, api.TestResult{Name: name, Outcome: api.TestFailed, Message: test[len(name):]})
		}
		seen.Runners = []buildgate.RunnerObservation{{Ending: buildgate.Ending{Exit: new(min(len(c.failed), 1))}, Whole: !c.cutShort, SawFailure: c.failed != ""}}
		suite := &api.Suite{MayFail: strings.Fields(c.mayFail), Require: strings.Fields(c.require)}
		result := Verdict(&buildgate.Job{MaxDiagnostics: 9, Tests: &buildgate.Tests{Suite: suite}}, tested(seen))
		if passed := result.Status == api.StatusPassed; passed != c.passes || result.Tests.Counts.Failed != len(seen.Results)-1 {
			t.Errorf("%s: %s, with %+v and %+v", name, result.Status, result.Tests.Counts, result.Diagnostics)
		}
	}
}

func TestAThousandKnownFailuresDoNotCrowdOutANewOne(t *testing.T) {
	seen := buildgate.TestsObservation{Results: []api.TestResult{{Outcome: api.TestPassed}}}
	for range buildgate.MaxCases {
		seen.Results = append(seen.Results, api.TestResult{Name: "known", Outcome: api.TestFailed})
	}
	seen.Results = append(seen.Results, api.TestResult{Name: "new", Outcome: api.TestFailed})
	job := &buildgate.Job{MaxDiagnostics: 9, Tests: &buildgate.Tests{Suite: &api.Suite{MayFail: []string{"known"}}}}
	if result := Verdict(job, tested(seen)); len(result.Diagnostics) != 1 || result.Diagnostics[0].TestName != "new" {
		t.Errorf("%s, with %+v", result.Status, result.Diagnostics)
	}
}
