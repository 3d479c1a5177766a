package executor

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/run/junit"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// compile builds the job. One that has a test command of its own is built as if it had no tests, and its program is
// then that command among the files as they were submitted.
func (b *bench) compile(ctx context.Context) (toolchain.Built, error) {
	job := b.job
	if !job.RunsCommand() {
		return b.executor.compilations.compile(ctx, b)
	}
	plain := *job
	plain.Tests = nil
	b.job = &plain
	built, err := b.driver.Compile(ctx, b)
	b.job = job
	suite := job.Tests.Suite
	built.Program = &run.Program{}
	for _, f := range job.Files {
		if suite.Report != "" && buildgate.Covers([]string{suite.Report}, f.Path) { // it would pass for what the command wrote
			continue
		}
		f.Hidden = false
		if built.Program.Files = append(built.Program.Files, f); bytes.HasPrefix(f.Content, []byte("#!")) {
			built.Program.Executables = append(built.Program.Executables, f.Path)
		}
	}
	argv := append([]string{"/bin/sh", "-c", cmp.Or(built.Shell, ":") + "\nexec \"$@\" >&2", "command"}, suite.Command...)
	built.Suite = []toolchain.SuitePart{{Command: run.Command{Argv: argv, Dir: run.Work}}}
	return built, err
}

// maxReportFiles allows for one for each class of a large project.
const maxReportFiles = 2000

// readCommand returns the tests in the command's reports or, if it writes none, the command itself as the one test.
func (r *runner) readCommand(ctx context.Context, done run.Process) (report toolchain.SuiteReport, err error) {
	suite := r.job.Tests.Suite
	said := strings.ReplaceAll(done.Stderr.Text(), done.Work+"/", "")
	ending := strings.ToValidUTF8(said[max(len(said)-2000, 0):], "")
	if suite.Report == "" {
		result := api.TestResult{Name: strings.Join(suite.Command, " "), DurationMS: done.Time.Milliseconds(), Stdout: said}
		if done.Succeeded() {
			result.Outcome = api.TestPassed
		} else if done.Exit != nil && done.Limit == "" {
			result.Outcome, result.Message = api.TestFailed, fmt.Sprintf("it exited with code %d\n%s", *done.Exit, ending)
		}
		return toolchain.SuiteReport{Results: []api.TestResult{result}, Whole: result.Outcome != ""}, nil
	}
	names, allListed, err := r.matching(ctx, done.Work, []string{suite.Report})
	if err != nil {
		return report, err
	}
	slices.Sort(names)
	files, all, err := r.session.Read(ctx, done.Work, names[:min(len(names), maxReportFiles)], maxReportBytes)
	switch {
	case !allListed || !all || len(names) > maxReportFiles:
		report.LastWords = "The command left too many files, or reports that are too large."
	case len(files) == 0:
		report.LastWords = fmt.Sprintf("The command wrote no file that matches %q.\n%s", suite.Report, ending[max(len(ending)-450, 0):])
	}
	for _, f := range files {
		results, readErr := junit.Read(f.Content, done.Work)
		if report.Results = append(report.Results, results...); readErr != nil {
			report.LastWords = fmt.Sprintf("%s is not JUnit XML: %v", f.Path, readErr)
		}
	}
	report.Whole, report.LastWords = report.LastWords == "", strings.ToValidUTF8(cmp.Or(report.LastWords, ending[max(len(ending)-550, 0):]), "")
	return report, err
}
