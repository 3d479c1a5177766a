package lanes

import (
	"cmp"
	"encoding/xml"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// trx is the report that VSTest writes as a run ends.
type trx struct {
	Results     []trxResult `xml:"Results>UnitTestResult"`
	Definitions []struct {
		ID     string `xml:"id,attr"`
		Method struct {
			Class string `xml:"className,attr"`
		} `xml:"TestMethod"`
	} `xml:"TestDefinitions>UnitTest"`
	Summary struct {
		Outcome string `xml:"outcome,attr"`
		Notes   []struct {
			Outcome string `xml:"outcome,attr"`
			Text    string
		} `xml:"RunInfos>RunInfo"`
	} `xml:"ResultSummary"`
}

type trxResult struct {
	TestID   string `xml:"testId,attr"`
	Name     string `xml:"testName,attr"`
	Outcome  string `xml:"outcome,attr"`
	Duration string `xml:"duration,attr"`
	Stdout   string `xml:"Output>StdOut"`
	Stderr   string `xml:"Output>StdErr"`
	Message  string `xml:"Output>ErrorInfo>Message"`
	Trace    string `xml:"Output>ErrorInfo>StackTrace"`
	// Rows are those of a data-driven test, where its adapter nests them.
	Rows []trxResult `xml:"InnerResults>UnitTestResult"`
}

// abortNote starts the only sign in a report that the test host ended early. Its summary is that of any failed run.
const abortNote = "The active test run was aborted"

// trxReader reads the reports of a job whose stack traces name sources below root.
type trxReader struct {
	root string
	job  *buildgate.Job
}

func (r trxReader) read(left toolchain.Leavings) toolchain.SuiteReport {
	var run trx
	if xml.Unmarshal(left.Report, &run) != nil {
		return toolchain.SuiteReport{}
	}
	report := toolchain.SuiteReport{Whole: run.Summary.Outcome == "Completed" || run.Summary.Outcome == "Failed"}
	for _, note := range run.Summary.Notes {
		switch {
		case strings.HasPrefix(note.Text, abortNote):
			report.Whole, report.LastWords = false, note.Text+"\n"+report.LastWords
		case note.Outcome == "Error" && report.LastWords == "":
			report.LastWords = note.Text
		}
	}
	report.LastWords = scrub(report.LastWords, r.root)

	classes := map[string]string{}
	for _, test := range run.Definitions {
		classes[test.ID] = test.Method.Class
	}
	// The report's own order changes from run to run.
	slices.SortStableFunc(run.Results, func(a, b trxResult) int {
		return cmp.Or(strings.Compare(classes[a.TestID], classes[b.TestID]), strings.Compare(a.Name, b.Name))
	})
	for _, test := range run.Results {
		for _, row := range test.rows() {
			report.Results = append(report.Results, r.result(row, classes[test.TestID]))
		}
	}
	return report
}

// rows returns a test's rows in its place, and the test too if they do not explain its outcome.
func (t trxResult) rows() []trxResult {
	if slices.ContainsFunc(t.Rows, func(row trxResult) bool { return row.Outcome == t.Outcome }) {
		return t.Rows
	}
	return append(t.Rows, t)
}

var trxOutcomes = map[string]api.TestOutcome{"Passed": api.TestPassed, "NotExecuted": api.TestSkipped, "Inconclusive": api.TestSkipped}

func (r trxReader) result(test trxResult, class string) api.TestResult {
	result := api.TestResult{
		Name: withoutClass(test.Name, class), Outcome: cmp.Or(trxOutcomes[test.Outcome], api.TestFailed),
		Stdout: test.Stdout, Stderr: test.Stderr, Message: strings.TrimSpace(scrub(test.Message, r.root)),
	}
	if clock, err := time.Parse(time.TimeOnly, test.Duration); err == nil {
		result.DurationMS = clock.Sub(clock.Truncate(24 * time.Hour)).Milliseconds()
	}
	if result.Outcome == api.TestFailed {
		r.place(&result, test.Trace+"\n"+test.Message)
	}
	return result
}

// withoutClass takes the namespace and the class off a name, as xunit's have them. A name that its author chose stays.
func withoutClass(name, class string) string {
	// VSTest takes all before a name's last dot for the class, even if that dot is in an argument.
	if method, _, hasArguments := strings.Cut(class, "("); hasArguments {
		class = method[:max(strings.LastIndexByte(method, '.'), 0)]
	}
	ownName := class[strings.LastIndexByte(class, '.')+1:]
	if rest, qualified := strings.CutPrefix(name, class+"."); qualified {
		return rest
	}
	return strings.TrimPrefix(name, ownName+".")
}

var stackFrame = regexp.MustCompile(`(?m)^\s*(?:\d+\)\s*)?at .*? in (/.+):line (\d{1,9})\s*$`)

// place puts a failure at the innermost submitted line of its stack trace, and adds the submitted frames to its message.
func (r trxReader) place(result *api.TestResult, trace string) {
	var frames []string
	for _, frame := range stackFrame.FindAllStringSubmatch(trace, maxFrames) {
		file := strings.TrimPrefix(frame[1], r.root+"/")
		if _, submitted := r.job.File(file); !submitted {
			continue
		}
		if result.Path == "" {
			result.Path = file
			result.Line, _ = strconv.Atoi(frame[2]) // the pattern allows only digits
		}
		if line := scrub(strings.TrimSpace(frame[0]), r.root); !strings.Contains(result.Message, line) {
			frames = append(frames, "\n   "+line)
		}
	}
	result.Message += strings.Join(frames, "")
}

// maxFrames bounds the work on the trace of a deep recursion.
const maxFrames = 50
