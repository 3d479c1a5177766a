package kit

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// ReportFile is where one of the gate's own adapters to a test runner writes its report, below the work folder.
const ReportFile = ownPrefix + "report.jsonl"

// event is a line of that report. It has a test's latest state: not_run once it is known, no outcome while it runs, and
// then its outcome. The last line has only End.
type event struct {
	ID string
	// File is the one that declares the test. Module, if it is another, is the one in which the runner found it.
	File, Module string
	api.TestResult
	End bool
	// Repeats marks a failure of a file in which a test has failed already. It counts only if that test may be one that may fail.
	Repeats bool
}

// ReadReport is the Read of a toolchain.SuitePart that writes ReportFile. The report is whole if the runner came to its
// end, and so did every test that it knew of.
func (b *Build) ReadReport(left toolchain.Leavings) toolchain.SuiteReport {
	var report toolchain.SuiteReport
	scrub := strings.NewReplacer("file://"+left.Work+"/", "", left.Work+"/", "").Replace
	places := map[string]int{}
	unseen := slices.Clone(b.MustReport)
	for e := range Lines[event](left.Report) {
		report.Whole = e.End
		unseen = slices.DeleteFunc(unseen, func(p string) bool { return p == scrub(e.File) || p == scrub(e.Module) })
		if e.End || e.Repeats && len(b.Job.Tests.Suite.MayFail) == 0 {
			continue
		}
		result := api.TestResult{
			Name: e.Name, Outcome: e.Outcome, Message: scrub(e.Message), Path: scrub(e.Path), Line: e.Line,
			Stdout: e.Stdout, Stderr: e.Stderr, DurationMS: e.DurationMS, Declared: e.Declared,
		}
		frames := e.Frames()
		for i := range frames {
			frames[i].Path = scrub(frames[i].Path)
		}
		result.SetFrames(frames)
		i, known := places[e.ID]
		if !known {
			i, places[e.ID], report.Results = len(report.Results), len(report.Results), append(report.Results, api.TestResult{})
		}
		if report.Results[i].Outcome != api.TestFailed {
			report.Results[i] = result
		}
	}
	for i, result := range report.Results {
		switch result.Outcome {
		case api.TestPassed, api.TestFailed, api.TestSkipped:
		case api.TestNotRun:
			report.Whole = false
		default:
			report.Results[i].Outcome, report.Whole = "", false
		}
	}
	if report.Whole {
		for _, p := range unseen {
			report.Results = append(report.Results, api.TestResult{Name: p, Path: p, Outcome: api.TestNotRun, Message: "the runner found no test in this file"})
		}
	}
	return report
}

// Lines yields each line that is a JSON object of that type.
func Lines[T any](printed []byte) func(yield func(T) bool) {
	return func(yield func(T) bool) {
		for line := range bytes.Lines(printed) {
			var value T
			if bytes.HasPrefix(line, []byte("{")) && json.Unmarshal(line, &value) == nil && !yield(value) {
				return
			}
		}
	}
}
