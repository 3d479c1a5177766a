package rust

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

var (
	declaredTest = regexp.MustCompile(`(?m)^[ \t]*((?:#\[.*\]\s*)*#\[test\]\s*(?:#\[.*\]\s*)*)(?:pub\s+)?fn\s+(\w+)`)
	// startsProgram matches a test that may start one of the package's programs.
	startsProgram = regexp.MustCompile(`CARGO_BIN_EXE_|cargo_bin|current_exe`)
	comment       = regexp.MustCompile(`(?s)/\*.*?\*/`)
)

// declaredIn returns the tests of a source that have no condition of their own.
func (b *build) declaredIn(source string) []string {
	f, _ := b.Job.File(source)
	var names []string
	for _, m := range declaredTest.FindAllStringSubmatch(comment.ReplaceAllString(text.String(f.Content), ""), -1) {
		if !strings.Contains(m[1], "cfg") {
			names = append(names, m[2])
		}
	}
	return names
}

func (b *build) takeSuite(ctx context.Context, compileDoctests func(context.Context) ([]byte, error)) error {
	if b.refuseReaders(); !b.Succeeded() {
		return nil
	}
	made := &run.Program{Files: b.Job.Files, OutOfMemory: outOfMemory, ThreadCrash: panicked.String()}
	b.addTesters(made)
	if err := b.addDoctests(ctx, made, compileDoctests); err != nil || !b.Succeeded() {
		return err
	}
	return b.Take(ctx, made)
}

// testCommand starts in the package's folder, as Cargo does.
func testCommand(l linked, argv ...string) run.Command {
	return run.Command{Argv: argv, Env: append([]string{"RUSTC_BOOTSTRAP=1", "RUST_BACKTRACE=1"}, l.env...), Dir: path.Join(run.Work, l.folder)}
}

func (b *build) addTesters(made *run.Program) {
	if slices.ContainsFunc(b.Sources, kit.Holding(b.Job, startsProgram)) {
		for _, l := range b.programs {
			made.Executables = append(made.Executables, l.file)
		}
	}
	b.TestSources = slices.DeleteFunc(slices.Clone(b.Sources), func(p string) bool { return len(b.declaredIn(p)) == 0 })
	// Visible code decides where a module goes, and so could keep a guarded one's tests from the runner.
	expected := slices.DeleteFunc(kit.InEntry(b.Job, b.TestSources), func(p string) bool { return !b.Job.Guards(p) || slices.Contains(b.excused, p) })
	testers := slices.DeleteFunc(slices.Clone(b.testers), func(t linked) bool { return len(kit.InEntry(b.Job, t.sources)) == 0 })
	for _, tester := range testers {
		if tester.hasOwnMain && strings.Contains(tester.name, b.Job.Tests.Suite.Filter) {
			b.addPlainTests(made, tester, []plainTest{{file: tester.file, result: api.TestResult{Name: tester.name, Path: tester.root}}})
		}
	}
	testers = slices.DeleteFunc(testers, func(t linked) bool { return t.hasOwnMain })
	for i, tester := range testers {
		var own []string
		expected = slices.DeleteFunc(expected, func(p string) bool {
			isOwn := slices.Contains(tester.sources, p) || i == len(testers)-1
			if isOwn {
				own = append(own, p)
			}
			return isOwn
		})
		made.Executables = append(made.Executables, tester.file)
		// The runner gives JSON only to those who say that they know it to be unstable.
		argv := []string{path.Join(run.Work, tester.file), "-Zunstable-options", "--format=json", "--report-time", "--test-threads=1"}
		if b.Job.Tests.Suite.IncludeIgnored {
			argv = append(argv, "--include-ignored")
		}
		b.Suite = append(b.Suite, toolchain.SuitePart{
			Read:    func(left toolchain.Leavings) toolchain.SuiteReport { return b.readEvents(left.Stdout, tester, own) },
			Command: testCommand(tester, append(argv, "--", b.Job.Tests.Suite.Filter)...),
		})
	}
}

type event struct {
	Type, Event, Name, Stdout, Message string
	Seconds                            float64 `json:"exec_time"`
}

var outcomes = map[string]api.TestOutcome{"ok": api.TestPassed, "failed": api.TestFailed, "ignored": api.TestSkipped}

// readEvents reads what one runner printed. It must have reported the tests of the expected sources.
func (b *build) readEvents(printed []byte, tester linked, expected []string) toolchain.SuiteReport {
	var report toolchain.SuiteReport
	places := map[string]int{}
	// What a test writes past the runner's capture may end in no line feed.
	for e := range kit.Lines[event](bytes.ReplaceAll(printed, []byte(`{ "type": "`), []byte("\n"+`{ "type": "`))) {
		if report.Whole = e.Type == "suite" && e.Event != "started"; e.Type != "test" || e.Event == "timeout" {
			continue
		}
		if _, known := places[e.Name]; !known {
			places[e.Name], report.Results = len(report.Results), append(report.Results, api.TestResult{})
		}
		report.Results[places[e.Name]] = b.resultOf(e, tester)
	}
	report.Whole = report.Whole && !slices.ContainsFunc(report.Results, func(r api.TestResult) bool { return r.Outcome == "" })
	for _, source := range expected {
		for _, name := range b.declaredIn(source) {
			ran := slices.Contains(tester.sources, source) && reports(places, name) // another file's test may have that name
			if report.Whole && strings.Contains(name, b.Job.Tests.Suite.Filter) && !ran {
				report.Results = append(report.Results, api.TestResult{Name: name, Outcome: api.TestNotRun, Path: source})
			}
		}
	}
	return report
}

func reports(places map[string]int, name string) bool {
	for full := range places {
		if strings.HasSuffix("::"+full, "::"+name) {
			return true
		}
	}
	return false
}

// resultOf names a test without its modules, unless it is required with them.
func (b *build) resultOf(e event, tester linked) api.TestResult {
	result := api.TestResult{Name: e.Name, Outcome: outcomes[e.Event], Message: e.Message, Stdout: e.Stdout, DurationMS: int64(e.Seconds * 1000)}
	if !slices.Contains(b.Job.Tests.Suite.Require, e.Name) {
		result.Name = e.Name[strings.LastIndex(e.Name, ":")+1:]
	}
	crash, found := language{}.ReadCrash(e.Stdout, "")
	if !found {
		return result
	}
	result.Message, result.Stdout = strings.TrimSpace(e.Message+"\n"+crash.What), strings.TrimSuffix(e.Stdout[:crash.Start], "\n")
	// A backtrace names files from the folder in which the test ran, and a panic's own place from the compiler's.
	at := crash.Frames[0]
	if result.Path, result.Line = path.Join(tester.folder, at.Path), at.Line; at.Message == panicPlace {
		result.Path, _ = b.submitted(at.Path)
	}
	return result
}
