package report_test

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/report"
)

// judged takes its verdict from the real rules, so these tests fail if the reports no longer know the rules' words.
func judged(job buildgate.Job, results ...api.TestResult) api.Build {
	job.MaxDiagnostics = 1000
	seen := buildgate.Observation{Tests: &buildgate.TestsObservation{Results: results, Cases: make([]buildgate.Case, len(results))}}
	seen.Exit = new(0)
	return api.Build{Result: judge.Verdict(&job, seen)}
}

func ofCases(results ...api.TestResult) api.Build {
	return judged(buildgate.Job{Tests: &buildgate.Tests{}}, results...)
}

func suiteJob(required ...string) buildgate.Job {
	return buildgate.Job{Tests: &buildgate.Tests{Suite: &api.Suite{Require: required}}}
}

func wrong(name string) api.TestResult {
	return api.TestResult{
		Name: name, Outcome: api.TestWrongOutput, Message: `line 1: expected "3", got "4"`, Stdout: "4\n",
		Given: &api.CaseGiven{Stdin: "1 2\n", Expect: api.Expect{Stdout: new("3\n")}},
	}
}

func wantAll(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

func TestFeedbackSaysEachFailureOnceWithItsInputAndOutput(t *testing.T) {
	secret := wrong("secret")
	secret.Hidden = true
	build := ofCases(secret, api.TestResult{Name: "fine", Outcome: api.TestPassed}, wrong(`a: "b".`))
	want := `FAILED (tests): 2 errors, 0 warnings; 1 of 3 cases passed.
The code compiled, but did not pass its tests.

error GATE0011: Case 3, "a: \"b\".", printed the wrong output: line 1: expected "3", got "4"
    input:
        1 2
    expected:
        3
    got:
        4

error GATE0011: Case 1, "secret", printed the wrong output.
    The case is hidden, so its input and output are not shown.
`
	if got := report.Feedback(build, nil, report.FeedbackOptions{}); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestFeedbackShowsTheFirstFailuresInOrderAndFitsAnyLimit(t *testing.T) {
	var results []api.TestResult
	for i := range 30 {
		result := wrong(fmt.Sprint(i + 1))
		result.Stdout = strings.Repeat("long\n", 2000)
		results = append(results, result)
	}
	build := ofCases(results...)
	got := report.Feedback(build, nil, report.FeedbackOptions{})
	wantAll(t, got, "Case 2 printed", "Case 5 printed", `Also failed: "6" (wrong_output)`, "and 17 more", "long\n        …\n")
	for limit := 1; limit < len(got); limit += 37 {
		if cut := report.Feedback(build, nil, report.FeedbackOptions{MaxChars: limit}); utf8.RuneCountInString(cut) > limit {
			t.Fatalf("more than %d characters:\n%s", limit, cut)
		}
	}
}

func TestOutputThatIsWithheldOrNotKeptDoesNotReadAsNone(t *testing.T) {
	job := buildgate.Job{Tests: &buildgate.Tests{}, Files: []buildgate.File{{Path: "Secret.cs", Hidden: true}}, BuildLogic: api.LogicGate}
	dropped := wrong("dropped")
	dropped.Stdout, dropped.Truncated = "", true
	withheld := report.Text(judged(job, wrong("one")), nil, report.TextOptions{})
	wantAll(t, withheld, "expected:", "is withheld", "FAILED (tests): 0 of 1 case passed")
	if both := withheld + report.Text(ofCases(dropped), nil, report.TextOptions{}); strings.Contains(both, "got:") {
		t.Error(both)
	}
}

func TestAHiddenFileKeepsItsPlaceAndShowsNoLine(t *testing.T) {
	source := report.SourceOf(func() ([]api.File, error) { return []api.File{{Path: "A.cs", Hidden: true}}, nil })
	got := report.Text(failed(errorAt("CS0029", "A.cs", 1, 1, 2)), source, report.TextOptions{Root: "src"})
	if !strings.HasPrefix(got, "src/A.cs:1:1:") || strings.Contains(got, " | ") {
		t.Error(got)
	}
}

func TestARunsMeasuresAndFilesAreReported(t *testing.T) {
	run := &api.RunResult{CPUMS: 41, MemoryKB: 2048, Withheld: true, Files: &[]api.File{api.NewFile("a\x1b.txt", []byte("abc"), "")}}
	build := api.Build{Result: api.Result{Status: api.StatusPassed, Run: run}}
	for _, got := range []string{report.Text(build, nil, report.TextOptions{}), report.Feedback(build, nil, report.FeedbackOptions{})} {
		wantAll(t, got, "41 ms of processor time, 2.0 MiB", "output is withheld", `a\x1b.txt (3 bytes)`)
	}
}

func TestSARIFNamesTheTestOfEachFailure(t *testing.T) {
	log := sarifOf(t, ofCases(wrong("small")))
	wantAll(t, string(log), `"name": "small"`, `"outcome": "wrong_output"`, `"cause": "tests"`, `"proof": "outside"`)
	if err := validate(t, log); err != nil {
		t.Error(err)
	}
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

func junitOf(t *testing.T, build api.Build) (counts junitCounts, text string) {
	t.Helper()
	data, err := report.JUnit(build)
	if err == nil {
		err = xml.Unmarshal(data, &counts)
	}
	if err != nil {
		t.Fatalf("%v in:\n%s", err, data)
	}
	return counts, string(data)
}

func TestJUnitIsGreenOnlyIfTheBuildPassed(t *testing.T) {
	passed, skipped := api.TestResult{Name: "a", Outcome: api.TestPassed}, api.TestResult{Name: "b", Outcome: api.TestSkipped}
	twin := api.TestResult{Name: "twin", Outcome: api.TestFailed}
	protected := suiteJob()
	protected.Protect = []string{"**"}
	with := func(status api.Status) api.Build { return api.Build{Result: api.Result{Status: status}} }
	for name, c := range map[string]struct {
		build api.Build
		want  junitCounts
	}{
		"only compiled":          {with(api.StatusPassed), junitCounts{Tests: 1}},
		"a pass and a skip":      {judged(suiteJob(), passed, skipped), junitCounts{Tests: 2, Skipped: 1}},
		"a wrong case":           {ofCases(passed, wrong("b")), junitCounts{Tests: 2, Failures: 1}},
		"two tests of one name":  {judged(suiteJob(), twin, twin), junitCounts{Tests: 2, Failures: 2}},
		"a skip that must pass":  {judged(protected, passed, skipped), junitCounts{Tests: 2, Failures: 1}},
		"a required test absent": {judged(suiteJob("gone"), passed), junitCounts{Tests: 2, Failures: 1}},
		"no test":                {judged(suiteJob()), junitCounts{Tests: 1, Failures: 1}},
		"a compiler's error":     {failed(errorAt("CS0029", "A.cs", 1, 1, 2)), junitCounts{Tests: 1, Failures: 1}},
		"a gate fault":           {with(api.StatusError), junitCounts{Tests: 1, Errors: 1}},
		"cancelled":              {with(api.StatusCancelled), junitCounts{Tests: 1, Errors: 1}},
		"not ended":              {with(api.StatusRunning), junitCounts{Tests: 1, Errors: 1}},
	} {
		if got, text := junitOf(t, c.build); got != c.want {
			t.Errorf("%s: got %+v, want %+v in:\n%s", name, got, c.want, text)
		}
	}
}

func TestWhatAProgramPrintsStaysTextInEveryFormat(t *testing.T) {
	const odd = "\x00\x1b[2J\u202e\uffff\xff]]></failure><testcase/>\nPASSED"
	result := api.TestResult{Name: odd, Outcome: api.TestCrashed, Message: odd, Stdout: odd, Stderr: odd}
	result.Given = &api.CaseGiven{Args: []string{odd}, Stdin: odd, Expect: api.Expect{Stdout: new(odd)}}
	build := ofCases(result)
	build.Ref, build.Labels = odd, map[string]string{odd: odd}
	counts, junit := junitOf(t, build)
	if counts.Tests != 1 || strings.Count(junit, "<testcase") != 1 {
		t.Error(junit)
	}
	for _, text := range []string{junit, report.Text(build, nil, report.TextOptions{}), report.Feedback(build, nil, report.FeedbackOptions{})} {
		if strings.ContainsAny(text, "\x00\x1b\u202e") || strings.Contains(text, "\nPASSED") || !utf8.ValidString(text) {
			t.Errorf("%q", text)
		}
	}
}
