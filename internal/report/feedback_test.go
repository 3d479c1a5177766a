package report_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/report"
	"github.com/buildgate/buildgate/internal/toolchain"
)

func TestFeedbackPutsSyntaxErrorsFirstAndFoldsRepeats(t *testing.T) {
	warning := errorAt("CS0219", "A.cs", 1, 1, 2)
	warning.Severity = api.SeverityWarning
	missing := errorAt("CS0246", "A.cs", 1, 1, 4)
	missing.Hint = "Add a using."
	again := missing
	again.Line, again.EndLine = 2, 2

	got := report.Feedback(failed(warning, missing, again, errorAt("CS1002", "B.cs", 9, 3, 3)), oneFile("Foo a;\nFoo b;"), report.FeedbackOptions{})

	want := `FAILED: 3 errors, 1 warning.

B.cs:9:3: error CS1002: about CS1002

A.cs:1:1: error CS0246: about CS0246
    1 | Foo a;
      | ^^^
    hint: Add a using.
    also at: A.cs:2:1

A.cs:1:1: warning CS0219: about CS0219
    1 | Foo a;
      | ^
`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestFeedbackForAnAuthorHasTheirErrorsAndThoseOfTheWholeBuild(t *testing.T) {
	mine, theirs := errorAt("CS0001", "A.cs", 1, 1, 2), errorAt("CS0002", "B.cs", 1, 1, 2)
	mine.Author, theirs.Author = "ann-agent", "bob-agent"
	build := failed(errorAt(api.CodeTimeout, "", 0, 0, 0), mine, theirs)
	build.Complete = false

	got := report.Feedback(build, nil, report.FeedbackOptions{Author: "ann-agent"})
	for _, want := range []string{"FAILED: 3 errors", "ann-agent: 1 error", "CS0001", api.CodeTimeout, "may hide others"} {
		if !strings.Contains(got, want) || strings.Contains(got, "CS0002") {
			t.Errorf("want %q and no CS0002 in:\n%s", want, got)
		}
	}
	if build.Diagnostics[2].Code != "CS0002" {
		t.Error("the filter changed the caller's build")
	}
}

func TestFeedbackFitsAnyLimitAndCountsWhatItLeavesOut(t *testing.T) {
	var list []api.Diagnostic
	for i := range 30 {
		list = append(list, errorAt(fmt.Sprintf("CS2%03d", i), "Größe.cs", i+1, 1, 2))
	}
	build := failed(list...)
	build.Counts.Errors, build.Counts.Omitted = 1030, 1000

	for limit := 1; limit < 1700; limit++ {
		got := report.Feedback(build, nil, report.FeedbackOptions{MaxChars: limit})
		if utf8.RuneCountInString(got) > limit || !utf8.ValidString(got) {
			t.Fatalf("limit %d: %q", limit, got)
		}
		closing := fmt.Sprintf("\n%d more diagnostics not shown.\n", 1030-strings.Count(got, ": error "))
		if limit >= 70 && (!strings.HasPrefix(got, "FAILED: 1030 errors") || !strings.HasSuffix(got, closing)) {
			t.Fatalf("limit %d: want the true totals and %q in:\n%s", limit, closing, got)
		}
	}
}

func TestFeedbackKeepsTheStartOfAnErrorThatIsTooLong(t *testing.T) {
	d := errorAt("CS0001", "A.cs", 1, 1, 2)
	d.Message = strings.Repeat("long ", 500)
	if got := report.Feedback(failed(d), nil, report.FeedbackOptions{MaxChars: 200}); !strings.Contains(got, "error CS0001: long") || utf8.RuneCountInString(got) > 200 {
		t.Error(got)
	}
}

func TestFeedbackOnARunHasBothEndsOfItsOutput(t *testing.T) {
	build := failed(errorAt(api.CodeRunFailed, "", 0, 0, 0))
	build.Cause, build.Run = api.CauseRun, &api.RunResult{ExitCode: 134, Stderr: "first" + strings.Repeat(".", 60_000) + "last"}
	got := report.Feedback(build, nil, report.FeedbackOptions{})
	for _, want := range []string{"The code compiled", "exited with 134", "first", "last"} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func TestFeedbackNeverBlamesTheCodeForTheGatesFault(t *testing.T) {
	build := failed(errorAt(api.CodeSandboxLost, "", 0, 0, 0))
	build.Status, build.Cause = api.StatusError, ""
	if got := report.Feedback(build, nil, report.FeedbackOptions{}); !strings.HasPrefix(got, "ERROR (the gate's fault): the code was not judged") {
		t.Error(got)
	}
}

func TestAFenceOrACutOffFileIsOneEntry(t *testing.T) {
	for hint, wantEntries := range map[string]int{toolchain.FenceHint("```", "C#"): 2, toolchain.CutOffHint: 3} {
		cause := errorAt("CS1056", "A.cs", 5, 1, 2)
		cause.Hint = hint
		build := failed(errorAt("CS1001", "A.cs", 1, 1, 2), cause, errorAt("CS1002", "A.cs", 5, 4, 5), errorAt("CS1003", "B.cs", 1, 1, 2))
		got := report.Feedback(build, nil, report.FeedbackOptions{})
		if strings.Count(got, ": error ") != wantEntries || !strings.Contains(got, "may follow from it") || !strings.Contains(got, "CS1003") {
			t.Errorf("want %d entries in:\n%s", wantEntries, got)
		}
	}
}

func TestRelatedPlacesAreInTheFeedbackAndInSARIF(t *testing.T) {
	d := errorAt("CS0101", "A.cs", 1, 1, 2)
	d.SetPlaces([]api.Related{{Path: "B.cs", Line: 7, Column: 3, Author: "bob-agent", Message: "the other\x1b[2J one"}})
	got := report.Feedback(failed(d), nil, report.FeedbackOptions{})
	if !strings.Contains(got, "see B.cs:7:3 [bob-agent]: the other") || strings.Contains(got, "\x1b") {
		t.Errorf("%q", got)
	}
	log, err := report.SARIF(report.Located{Build: failed(d)})
	if _, after, _ := strings.Cut(string(log), "relatedLocations"); err != nil || !strings.Contains(after, "B.cs") {
		t.Errorf("%s, %v", log, err)
	}
}

func TestAnAuthorIsAlsoToldWhatNoOtherCanMend(t *testing.T) {
	at := func(code, path string, places ...api.Related) api.Diagnostic {
		d := errorAt(code, path, 1, 1, 2)
		d.Author = "another-agent"
		d.SetPlaces(places)
		return d
	}
	build := failed(
		at("TOLD1", "Contract.cs"), at("TOLD2", "Hidden.cs"), at("TOLD3", "A.cs", api.Related{Path: "A.csproj", Author: "ann-agent"}),
		at("NOT1", "Contract.cs", api.Related{Path: "A.cs"}), at("NOT2", "A.cs", api.Related{Path: "B.cs", Author: "ann-agent"}),
	)
	build.Protect = []string{"Contract.cs"}
	source := report.SourceOf(func() ([]api.File, error) { return []api.File{{Path: "Hidden.cs", Hidden: true}}, nil })
	got := report.Feedback(build, source, report.FeedbackOptions{Author: "ann-agent"})
	if strings.Count(got, "error TOLD") != 3 || strings.Contains(got, "NOT") {
		t.Error(got)
	}
}

func TestACrashWithNoPlaceIsPrintedOnce(t *testing.T) {
	build := failed(api.Diagnostic{Severity: api.SeverityError, Code: api.CodeRunFailed, Message: "The program exited with code 134:\nStack overflow."})
	build.Run = &api.RunResult{ExitCode: 134, Stderr: "Stack overflow."}
	if got := report.Feedback(build, nil, report.FeedbackOptions{}); strings.Count(got, "Stack overflow") != 1 {
		t.Error(got)
	}
}
