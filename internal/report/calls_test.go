package report_test

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/report"
)

func TestEveryReportShowsACallsValuesWithAllTheirDigits(t *testing.T) {
	build := ofCases(api.TestResult{
		Name: "big", Outcome: api.TestWrongOutput, Returned: "9007199254740992",
		Given: &api.CaseGiven{Arguments: "[\n  9007199254740993, 0]", Expect: api.Expect{Value: "9007199254740995"}},
	}, api.TestResult{Name: "odd", Outcome: api.TestCheckerFailed}, api.TestResult{Name: "fine", Outcome: api.TestPassed})
	build.Tests.Score = new(0.9999)
	const values = "    arguments: [9007199254740993,0]\n    expected: 9007199254740995\n    returned: 9007199254740992\n"
	for _, text := range []string{report.Feedback(build, nil, report.FeedbackOptions{}), report.Text(build, nil, report.TextOptions{})} {
		wantAll(t, text, values, "1 of 3 cases passed, score 99.9%", "gave no verdict, which counts as a failure")
		if strings.Contains(text, "input:") {
			t.Errorf("a call has no input:\n%s", text)
		}
	}
	junit, err := report.JUnit(build)
	if err != nil {
		t.Fatal(err)
	}
	wantAll(t, string(junit), "returned: 9007199254740992", `name="score" value="0.9999"`, `type="checker_failed"`)
	sarif, err := report.SARIF(report.Located{Build: build})
	if err != nil {
		t.Fatal(err)
	}
	wantAll(t, string(sarif), `"expected": "9007199254740995"`, `"returned": "9007199254740992"`, `"score": 0.9999`)
}

func TestABadCheckerIsNotCalledTheGatesFault(t *testing.T) {
	build := api.Build{Result: api.Result{Status: api.StatusError, Diagnostics: []api.Diagnostic{{Severity: api.SeverityError, Code: api.CodeBadChecker}}}}
	for _, text := range []string{report.Feedback(build, nil, report.FeedbackOptions{}), report.Text(build, nil, report.TextOptions{})} {
		wantAll(t, text, "ERROR (the checker or script does not compile)", "a retry will not help")
	}
}
