package report_test

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/report"
)

// toldInFull returns those of ann, bob and tester whose feedback has the text.
func toldInFull(t *testing.T, build api.Build, text string) string {
	var told []string
	for _, author := range []string{"ann", "bob", "tester"} {
		has := strings.Contains(report.Feedback(build, nil, report.FeedbackOptions{Author: author}), text)
		if has {
			told = append(told, author)
		}
		if report.Concerns(build, nil, author) != has {
			t.Errorf("it concerns %s: %v", author, !has)
		}
	}
	return strings.Join(told, " ")
}

func TestAFailedTestGoesInFullToThoseWhoCanMendIt(t *testing.T) {
	for name, c := range map[string]struct{ inTrace, changedBy, protect, want string }{
		"the authors in its trace":       {inTrace: "ann", want: "ann tester"},
		"and those who changed anything": {inTrace: "ann", changedBy: "bob", want: "ann bob tester"},
		"an assertion in a round":        {changedBy: "bob", want: "bob tester"},
		"an assertion with no base":      {want: "tester"},
		"a protected test's assertion":   {protect: "a_test.go", want: "ann bob tester"},
		"the same in a round":            {protect: "a_test.go", changedBy: "ann", want: "ann tester"},
	} {
		result := api.TestResult{Name: "TestAdd", Outcome: api.TestFailed, Message: "not 3", Path: "a_test.go", Line: 4}
		result.SetFrames([]api.Related{{Path: "add.go", Line: 2, Author: c.inTrace}})
		build := judged(suiteJob(), result)
		build.Diagnostics[0].Author, build.ChangedBy, build.Protect = "tester", strings.Fields(c.changedBy), strings.Fields(c.protect)
		if got := toldInFull(t, build, "not 3"); got != c.want {
			t.Errorf("%s: %q are told", name, got)
		}
		wantAll(t, report.Feedback(build, nil, report.FeedbackOptions{Author: "bob"}), `"TestAdd"`)
	}
}

func TestANewlyFailingTestComesBeforeThoseThatFailedAlready(t *testing.T) {
	var results []api.TestResult
	for _, name := range strings.Fields("a b c d e f g") {
		results = append(results, api.TestResult{Name: name, Outcome: api.TestFailed, New: new(name == "g")})
	}
	build := judged(suiteJob(), results...)
	for i, d := range build.Diagnostics {
		build.Diagnostics[i].New = new(d.TestName == "g")
	}
	wantAll(t, report.Feedback(build, nil, report.FeedbackOptions{}), "1 newly failing", `(new): The test "g"`, `(still failing): The test "a"`)
}

func TestWhoIsToldOfAnErrorInAProtectedFile(t *testing.T) {
	cause := []api.Related{{Path: "b.go", Line: 1, Author: "bob", Cause: true, Message: "`f` was removed"}}
	for name, c := range map[string]struct {
		isNew  *bool
		places []api.Related
		want   string
	}{
		"with no base":          {want: "ann bob tester"},
		"when it is new":        {isNew: new(true), want: "ann bob tester"},
		"when it is old":        {isNew: new(false)},
		"when it has its cause": {isNew: new(false), places: cause, want: "bob"},
	} {
		d := api.Diagnostic{Severity: api.SeverityError, Origin: api.OriginCompiler, Path: "kept.go", Line: 1, Message: "undefined: f", New: c.isNew}
		d.SetPlaces(c.places)
		build := api.Build{Protect: []string{"kept.go"}, Result: api.Result{Status: api.StatusFailed, Diagnostics: []api.Diagnostic{d}, Counts: api.Counts{Errors: 1}}}
		if got := toldInFull(t, build, "undefined: f"); got != c.want {
			t.Errorf("%s: %q are told", name, got)
		}
	}
}
