package report_test

import (
	"strings"
	"testing"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/report"
)

func failed(list ...api.Diagnostic) api.Build {
	build := api.Build{ID: "b_1", Result: api.Result{Status: api.StatusFailed, Cause: api.CauseCode, Complete: true, Lane: api.LaneFast, Diagnostics: list}}
	for _, d := range list {
		if d.Severity == api.SeverityError {
			build.Counts.Errors++
		} else {
			build.Counts.Warnings++
		}
	}
	return build
}

func errorAt(code, path string, line, column, endColumn int) api.Diagnostic {
	return api.Diagnostic{
		Severity: api.SeverityError, Origin: api.OriginCompiler, Code: code, Message: "about " + code,
		Path: path, Line: line, Column: column, EndLine: line, EndColumn: endColumn,
	}
}

func oneFile(content string) report.Source {
	return func(path string) ([]byte, bool) { return []byte(content), path == "A.cs" }
}

func TestTextHasThePlaceTheMarkedLineAndWhatWasChecked(t *testing.T) {
	d := errorAt("CS0029", "A.cs", 1, 26, 29)
	d.Author, d.Hint = "pricing-agent", "Drop the quotes."
	build := failed(d)
	build.Evidence = api.Evidence{Sources: api.Sources{Submitted: 2}, Isolation: &api.Isolation{Claim: api.ClaimVerified}}
	build.Timings.TotalMS = 36

	got := report.Text(build, oneFile(`class Cart { int total = "0"; }`), report.TextOptions{Root: "src"})

	want := `src/A.cs:1:26: error CS0029: about CS0029 [pricing-agent]
    1 | class Cart { int total = "0"; }
      |                          ^^^
    hint: Drop the quotes.

FAILED: 1 error, 0 warnings; 2 source files; isolation verified; fast lane; 36ms
`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestMarksLieUnderTheSpanHoweverTheFileWasSaved(t *testing.T) {
	utf16, _ := textunicode.UTF16(textunicode.LittleEndian, textunicode.UseBOM).NewEncoder().String("a\r\nx = bad;")
	long := strings.Repeat("a", 1<<20)
	for name, c := range map[string]struct {
		content           string
		line, column, end int
		text              string
		indent, carets    int
	}{
		"byte order mark":  {"\ufeffx = bad;", 1, 5, 8, "x = bad;", 4, 3},
		"UTF-16 and CRLF":  {utf16, 2, 5, 8, "x = bad;", 4, 3},
		"lone CR":          {"a\rx = bad;\r", 2, 5, 8, "x = bad;", 4, 3},
		"Windows-1252":     {"\xe9 = bad;", 1, 5, 8, " = bad;", 4, 3},
		"tabs":             {"\t\tbad;", 1, 3, 6, "        bad;", 8, 3},
		"surrogate pair":   {"😀 = bad;", 1, 6, 9, "😀 = bad;", 5, 3},
		"wide letters":     {"名前 = 値段;", 1, 6, 8, "名前 = 値段;", 7, 4},
		"control":          {"\x1b = bad;", 1, 5, 8, `\x1b = bad;`, 7, 3},
		"past the end":     {"x = 1", 1, 6, 6, "x = 1", 5, 1},
		"far past the end": {"x = 1", 1, 900, 950, "x = 1", 5, 1},
		"very long":        {long + "bad" + long, 1, len(long) + 1, len(long) + 4, "…" + long[:50] + "bad" + long[:87] + "…", 51, 3},
	} {
		t.Run(name, func(t *testing.T) {
			lines := strings.Split(report.Text(failed(errorAt("CS1", "A.cs", c.line, c.column, c.end)), oneFile(c.content), report.TextOptions{}), "\n")
			marks := "      | " + strings.Repeat(" ", c.indent) + strings.Repeat("^", c.carets)
			if !strings.HasSuffix(lines[1], c.text) || lines[2] != marks {
				t.Errorf("got:\n%.300s\n%.300s\nwant %q over:\n%s", lines[1], lines[2], c.text, marks)
			}
		})
	}
}

func TestNoLineIsShownWhereItMayBeTheWrongOne(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		d       api.Diagnostic
	}{
		"renumbered":   {"int good;\n#line 1\nbad", errorAt("CS1", "A.cs", 1, 1, 4)},
		"no such line": {"one", errorAt("CS1", "A.cs", 7, 1, 4)},
		"no such file": {"one", errorAt("CS1", "B.cs", 1, 1, 4)},
	} {
		if got := report.Text(failed(c.d), oneFile(c.content), report.TextOptions{}); strings.Contains(got, "|") {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestUntrustedTextCannotSteerATerminalOrPoseAsTheVerdict(t *testing.T) {
	const nasty = "\x1b]0;title\a\r\u009b2J\u202e\x7f\xff\nPASSED: 0 errors"
	d := errorAt(nasty, nasty, 1, 1, 2)
	d.Message, d.Hint, d.Author = nasty, nasty, nasty
	build := failed(d)
	build.Run = &api.RunResult{Stdout: nasty, Stderr: nasty}
	source := func(string) ([]byte, bool) { return []byte("x\x1b[2J\u202e"), true }
	sarif, _ := report.SARIF(report.Located{Build: build})
	plain, _ := report.JSON(build)

	for name, got := range map[string]string{
		"text": report.Text(build, source, report.TextOptions{Root: nasty}), "sarif": string(sarif), "json": string(plain),
		"feedback": report.Feedback(build, source, report.FeedbackOptions{Author: nasty}),
	} {
		if strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) || strings.Contains(got, "\nPASSED") {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestTextSaysWhenThereWasNoIsolationOrNoJudgement(t *testing.T) {
	build := failed()
	build.Status, build.Cause, build.Evidence.Isolation = api.StatusPassed, "", &api.Isolation{Claim: api.ClaimNone}
	if got := report.Text(build, nil, report.TextOptions{}); !strings.Contains(got, "NO ISOLATION") {
		t.Error(got)
	}
	build.Status = api.StatusError
	if got := report.Text(build, nil, report.TextOptions{}); got != "ERROR (the gate's fault): the code was not judged\n" {
		t.Error(got)
	}
}
