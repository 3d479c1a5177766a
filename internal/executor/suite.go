package executor

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/run/check"
	"github.com/buildgate/buildgate/internal/toolchain"
)

const (
	// maxReportBytes bounds what a runner prints, and the file that it writes. Both are held in memory.
	maxReportBytes   = 32 << 20
	maxTestNameBytes = 256
)

// runSuite starts each of the program's runners in turn. They share the suite's time.
func (r *runner) runSuite(ctx context.Context) error {
	seen, kept := &buildgate.TestsObservation{Sources: r.built.TestSources}, newAllowance(r.job)
	r.seen.Tests = seen
	tracer := tracer{job: r.job}
	left := time.Duration(r.job.Tests.TimeoutMS) * time.Millisecond
	for _, part := range r.built.Suite {
		if left <= 0 {
			seen.Runners = append(seen.Runners, buildgate.RunnerObservation{Ending: buildgate.Ending{TimedOut: true}})
			break
		}
		buildgate.TellProgress(ctx, api.Progress{Phase: api.PhaseTesting, Done: len(seen.Results)})
		done, report, err := r.runPart(ctx, part, left)
		if err != nil {
			return err
		}
		left -= done.Time
		for _, result := range report.Results {
			seen.Results = append(seen.Results, kept.fit(r.vet(result, done, &tracer)))
		}
		seen.Runners = append(seen.Runners, buildgate.RunnerObservation{
			Ending: done.Ending, Whole: report.Whole, LastWords: cmp.Or(report.LastWords, done.Stderr.Text()),
			SawFailure: slices.ContainsFunc(report.Results, func(r api.TestResult) bool { return r.Outcome == api.TestFailed }),
		})
	}
	profile := r.language.Profile()
	if profile.Equality != nil {
		seen.Results = append(seen.Results, judge.Wildcards(r.job, r.seen.Language, *profile.Equality, seen.Sources)...)
	}
	if profile.Skips != nil {
		judge.MarkDeclaredSkips(r.job, r.seen.Language, *profile.Skips, seen.Results)
	}
	return nil
}

func (r *runner) runPart(ctx context.Context, part toolchain.SuitePart, timeout time.Duration) (run.Process, toolchain.SuiteReport, error) {
	var printed bytes.Buffer
	done, err := r.session.Run(ctx, run.Start{
		Command: part.Command, Stdin: part.Stdin, Timeout: timeout, Keep: keptForOne(r.job), Stream: maxReportBytes,
		Stdout: func() io.Writer {
			printed.Reset()
			return &printed
		},
	})
	if err != nil {
		return done, toolchain.SuiteReport{}, err
	}
	if r.job.RunsCommand() {
		report, err := r.readCommand(ctx, done)
		return done, report, err
	}
	left := toolchain.Leavings{Work: done.Work, Stdout: printed.Bytes()}
	if part.ReportFile != "" {
		files, _, err := r.session.Read(ctx, done.Work, []string{part.ReportFile}, maxReportBytes)
		if err != nil {
			return done, toolchain.SuiteReport{}, err
		}
		if len(files) == 1 {
			left.Report = files[0].Content
		}
	}
	return done, part.Read(left), nil
}

// vet bounds a result that the code could have forged. A test that was under way shares its runner's fate.
func (r *runner) vet(result api.TestResult, done run.Process, tracer *tracer) api.TestResult {
	if result.Outcome == "" {
		outcome, why := check.Explain(check.Ended{Process: done, Why: r.stopped(done)}, 0)
		if done.Succeeded() {
			why = "the program exited while this test was running"
		}
		result.Outcome, result.Message = outcome, strings.TrimSpace(why+"\n"+result.Message)
	}
	if _, submitted := r.job.File(result.Path); !submitted || result.Line < 0 {
		result.Path, result.Line = "", 0
	}
	if result.Outcome.Failed() {
		result.SetFrames(tracer.trace(result))
	} else {
		result.Trace = nil
	}
	keep := keptForOne(r.job)
	result.Truncated = len(result.Stdout) > keep || len(result.Stderr) > keep
	result.Name, result.Message = diagnostics.Clip(result.Name, maxTestNameBytes), diagnostics.Clip(result.Message, keep)
	result.Stdout, result.Stderr = diagnostics.Clip(result.Stdout, keep), diagnostics.Clip(result.Stderr, keep)
	return result
}
