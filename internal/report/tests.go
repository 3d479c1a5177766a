package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// Only the first failures are shown with their input and output, each of which is cut to size.
const (
	maxFailuresShown = 5
	maxExampleChars  = 400
	maxExampleLines  = 12
)

// failure is a test that did not pass, joined to the gate's error about it, so that a report says it once.
type failure struct {
	api.TestResult
	index      int // in the build's results
	diagnostic api.Diagnostic
}

// splitFailures returns the tests that have an error of their own, in the order of the results, and the other diagnostics.
func splitFailures(build api.Build) (failures []failure, others []api.Diagnostic) {
	if build.Tests == nil {
		return nil, build.Diagnostics
	}
	for _, d := range build.Diagnostics {
		if index := d.Test - 1; index >= 0 && index < len(build.Tests.Results) {
			result := build.Tests.Results[index]
			if build.Tests.Proof == api.ProofOutside && result.Path != "" { // the place stands for the stack
				before, what := beforeCrash(languageOf(build), result.Stderr)
				result.Stderr = before + what
			}
			failures = append(failures, failure{TestResult: result, index: index, diagnostic: d})
		} else {
			others = append(others, d)
		}
	}
	slices.SortFunc(failures, func(a, b failure) int { return cmp.Compare(a.index, b.index) })
	return failures, others
}

const (
	hiddenCaseNote    = "The case is hidden, so its input and output are not shown."
	withheldNote      = "What it printed is withheld, since it could have read a hidden file."
	checkerFailedNote = "The checker or script gave no verdict, which counts as a failure. Output of a form that it does not expect can cause that."
)

// testDetails returns what a test was given and what it printed, as indented lines.
func testDetails(r api.TestResult) string {
	if r.Hidden {
		return "    " + hiddenCaseNote + "\n"
	}
	var b strings.Builder
	printed, compared := "stdout", r.Given != nil && r.Given.Expect.Stdout != nil
	if r.Outcome == api.TestCheckerFailed {
		b.WriteString("    " + checkerFailedNote + "\n")
	}
	if r.Given != nil && r.Given.Expect.Value != "" {
		b.WriteString(value("arguments", cmp.Or(string(r.Given.Arguments), "[]")) + value("expected", string(r.Given.Expect.Value)))
	} else if r.Given != nil {
		if len(r.Given.Args) > 0 {
			b.WriteString("    args: " + Line(head(fmt.Sprintf("%q", r.Given.Args), maxExampleChars)) + "\n")
		}
		b.WriteString(example("input", r.Given.Stdin))
	}
	if compared {
		b.WriteString(example("expected", *r.Given.Expect.Stdout))
		printed = "got"
	}
	if r.Withheld {
		return b.String() + "    " + withheldNote + "\n"
	}
	if r.Returned != "" {
		b.WriteString(value("returned", r.Returned))
	}
	// Output that was not kept must not read as no output.
	if r.Stdout != "" || compared && !r.Truncated {
		b.WriteString(example(printed, r.Stdout))
	}
	if r.Stderr != "" {
		b.WriteString(example("stderr", r.Stderr))
	}
	return b.String()
}

// value shows the start of some JSON on one line. It is never decoded, so its numbers keep every digit.
func value(name, text string) string {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(text)) == nil { // one that was cut is no longer JSON
		text = compact.String()
	}
	return "    " + name + ": " + Line(head(text, maxExampleChars)) + "\n"
}

// example shows the start of a text under its name.
func example(name, text string) string {
	const margin = "        "
	if text == "" {
		return "    " + name + ": (nothing)\n"
	}
	lines := strings.SplitN(strings.TrimSuffix(Block(text), "\n"), "\n", maxExampleLines+1)
	if len(lines) > maxExampleLines {
		lines[maxExampleLines] = "…"
	}
	return "    " + name + ":\n" + margin + indented(head(strings.Join(lines, "\n"), maxExampleChars), margin) + "\n"
}

// testTotals returns words such as "2 of 3 cases passed", with the score if weights or groups make it another share.
func testTotals(tests *api.TestReport) string {
	noun := "test"
	if tests.Proof == api.ProofOutside {
		noun = "case"
	}
	text := fmt.Sprintf("%d of %s passed", tests.Counts.Passed, Count(tests.Counts.Total, noun))
	if tests.Counts.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped or not run", tests.Counts.Skipped)
	}
	if n := countResults(tests, func(r api.TestResult) bool { return r.New != nil && *r.New }); n > 0 {
		text += fmt.Sprintf(", %d newly failing", n)
	}
	if n := countResults(tests, func(r api.TestResult) bool { return r.MayFail && r.Outcome.Failed() }); n > 0 {
		text += fmt.Sprintf(", %d allowed to fail", n)
	}
	if score := tests.Score; score != nil && tests.Counts.Total > 0 && math.Abs(*score-float64(tests.Counts.Passed)/float64(tests.Counts.Total)) > 1e-9 {
		text += ", score " + percent(*score)
	}
	return text
}

func countResults(tests *api.TestReport, counts func(api.TestResult) bool) (n int) {
	for _, r := range tests.Results {
		if counts(r) {
			n++
		}
	}
	return n
}

// percent rounds down, so that only a full score reads as 100%.
func percent(share float64) string {
	return strconv.FormatFloat(math.Floor(share*1000+1e-9)/10, 'f', -1, 64) + "%"
}

// failureParts renders the first failures in full, and only names the others. Those that are not hidden come first,
// since a model can learn more from them.
func failureParts(failures []failure, sources *excerpter) (parts []part) {
	var open, hidden []failure
	for _, f := range failures {
		if f.Hidden {
			hidden = append(hidden, f)
		} else {
			open = append(open, f)
		}
	}
	// Known failures must not crowd out the one that this round brought.
	slices.SortStableFunc(open, func(a, b failure) int { return cmp.Compare(age(a.diagnostic), age(b.diagnostic)) })
	failures = slices.Concat(open, hidden)
	shown := min(len(failures), maxFailuresShown)
	for _, f := range failures[:shown] {
		text := entry(&group{same: []api.Diagnostic{f.diagnostic}}, sources, map[string]bool{}) + trace(f) + testDetails(f.TestResult)
		parts = append(parts, part{text: text, diagnostics: 1})
	}
	if shown < len(failures) {
		parts = append(parts, part{text: namesOf("Also failed", failures[shown:]), diagnostics: len(failures) - shown})
	}
	return parts
}

func age(d api.Diagnostic) int {
	if isOld(d) {
		return 1
	}
	return 0
}

// trace returns a line for each frame of a failed test, but for those that its error shows already.
func trace(f failure) string {
	var rest api.Diagnostic
	rest.SetPlaces(slices.DeleteFunc(slices.Clone(f.Frames()), func(frame api.Related) bool {
		isOwnPlace := frame.Path == f.Path && (frame.Line == f.Line || frame.Line == 0)
		return isOwnPlace || frame.Message == "" && strings.Contains(f.diagnostic.Message, frame.Path)
	}))
	return related(rest, func(path string) string { return path })
}

func namesOf(heading string, failures []failure) string {
	var names []string
	for _, f := range failures[:min(len(failures), maxRepeatsListed)] {
		outcome := string(f.Outcome)
		if isNew(f.diagnostic) {
			outcome += ", new"
		}
		names = append(names, fmt.Sprintf("%q (%s)", head(f.Name, maxNameChars), outcome))
	}
	if len(failures) > len(names) {
		names = append(names, fmt.Sprintf("and %d more", len(failures)-len(names)))
	}
	return heading + ": " + Line(strings.Join(names, ", ")) + "\n"
}
