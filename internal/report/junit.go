package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
)

type junitTotals struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitTotals
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	File    string     `xml:"file,attr,omitempty"`
	Line    int        `xml:"line,attr,omitempty"`
	Time    string     `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Stdout  string     `xml:"system-out,omitempty"`
	Stderr  string     `xml:"system-err,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit renders builds as JUnit XML, with a suite for each build and a test case for each test. Whatever else kept a
// build from passing is one more test case, so the report is green only if all passed.
func JUnit(builds ...api.Build) ([]byte, error) {
	var all junitReport
	var cases []junitCase
	var ms int64
	for _, build := range builds {
		suite := junitSuiteOf(build)
		all.Suites, cases, ms = append(all.Suites, suite), append(cases, suite.Cases...), ms+build.Timings.BuildMS
	}
	all.junitTotals = junitCount(cases, ms)
	text, err := xml.MarshalIndent(all, "", "  ")
	return slices.Concat([]byte(xml.Header), text, []byte("\n")), err
}

func junitSuiteOf(build api.Build) junitSuite {
	suite := junitSuite{Name: Line(cmp.Or(build.Ref, "buildgate")), Properties: junitProperties(build)}
	failures, others := splitFailures(build)
	if build.Tests != nil {
		for _, result := range build.Tests.Results {
			suite.Cases = append(suite.Cases, junitTest(result))
		}
	}
	// A test that was skipped has an error too, if it had to pass.
	for _, f := range failures {
		test := &suite.Cases[f.index]
		test.Skipped, test.Failure = nil, junitFailure(f.TestResult, f.diagnostic.Message)
	}
	others = slices.DeleteFunc(slices.Clone(others), func(d api.Diagnostic) bool { return d.Severity != api.SeverityError })
	explained := build.Status == api.StatusPassed || build.Status == api.StatusFailed && len(failures) > 0 && len(others) == 0
	if !explained || len(suite.Cases) == 0 {
		suite.Cases = append(suite.Cases, junitBuild(build, others))
	}
	for i := range suite.Cases {
		suite.Cases[i].Class = suite.Name
	}
	suite.junitTotals = junitCount(suite.Cases, build.Timings.BuildMS)
	return suite
}

func junitTest(r api.TestResult) junitCase {
	test := junitCase{
		Name: Line(r.Name), File: Line(r.Path), Line: r.Line, Time: seconds(r.DurationMS), Stdout: Block(r.Stdout), Stderr: Block(r.Stderr),
	}
	message := cmp.Or(r.Message, string(r.Outcome))
	switch {
	case r.Outcome.Skipped():
		test.Skipped = &junitNote{Message: headline(message)}
	case r.MayFail:
		test.Skipped = &junitNote{Message: headline("may fail: " + message)}
	case r.Outcome.Failed():
		test.Failure = junitFailure(r, message)
	}
	return test
}

func junitFailure(r api.TestResult, message string) *junitNote {
	return &junitNote{Message: headline(message), Type: Line(string(r.Outcome)), Text: Block(message) + "\n" + testDetails(r)}
}

// junitBuild is the test case that stands for the build as a whole. A build with no verdict is an error, not a failure.
func junitBuild(build api.Build, errors []api.Diagnostic) junitCase {
	test := junitCase{Name: "(build)", Time: seconds(0)}
	if build.Cause == api.CauseTests {
		test.Name = "(tests)"
	}
	if build.Run != nil {
		test.Stdout, test.Stderr = Block(build.Run.Stdout), Block(build.Run.Stderr)
	}
	note := &junitNote{Message: verdict(build), Type: Line(cmp.Or(string(build.Cause), string(build.Status)))}
	if len(errors) > 0 {
		note.Message += ": " + headline(errors[0].Message)
	}
	var text strings.Builder
	noSources := newExcerpter(build, nil)
	for _, d := range errors {
		text.WriteString(TextOptions{}.diagnostic(d, noSources))
	}
	note.Text = text.String()
	switch build.Status {
	case api.StatusPassed:
	case api.StatusFailed:
		test.Failure = note
	default:
		test.Error = note
	}
	return test
}

func junitCount(cases []junitCase, ms int64) junitTotals {
	totals := junitTotals{Tests: len(cases), Time: seconds(ms)}
	for _, test := range cases {
		switch {
		case test.Failure != nil:
			totals.Failures++
		case test.Error != nil:
			totals.Errors++
		case test.Skipped != nil:
			totals.Skipped++
		}
	}
	return totals
}

func junitProperties(build api.Build) (properties []junitProperty) {
	add := func(name, value string) {
		if value != "" {
			properties = append(properties, junitProperty{Name: Line(name), Value: Line(value)})
		}
	}
	add("id", build.ID)
	add("status", string(build.Status))
	add("cause", string(build.Cause))
	add("depth", string(build.Evidence.Depth))
	if n := build.Evidence.Sources.Unchecked; n > 0 {
		add("unchecked_sources", fmt.Sprint(n))
	}
	if build.Tests != nil {
		add("proof", string(build.Tests.Proof))
	}
	if build.Tests != nil && build.Tests.Score != nil {
		add("score", fmt.Sprint(*build.Tests.Score))
	}
	if build.Tests != nil && build.Tests.Omitted > 0 {
		add("omitted", fmt.Sprint(build.Tests.Omitted))
	}
	for _, name := range slices.Sorted(maps.Keys(build.Labels)) {
		add("label."+name, build.Labels[name])
	}
	return properties
}

func headline(message string) string {
	const maxHeadlineChars = 300
	first, _, _ := strings.Cut(strings.TrimSpace(Block(message)), "\n")
	return head(first, maxHeadlineChars)
}

func seconds(ms int64) string { return fmt.Sprintf("%.3f", float64(ms)/1000) }
