package executor

import (
	"context"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/run/check"
)

// runCases starts the program once for each case. The expected output stays here, and is compared as the output arrives.
func (r *runner) runCases(ctx context.Context) error {
	tests := r.job.Tests
	cases, err := tests.Cases()
	if err != nil {
		return err
	}
	seen, kept := &buildgate.TestsObservation{}, newAllowance(r.job)
	r.seen.Tests = seen
	each := time.Duration(tests.TimeoutMS) * time.Millisecond
	deadline := time.Now().Add(time.Duration(tests.TotalMS) * time.Millisecond)
	stopped := false
	for i, c := range cases {
		result := api.TestResult{Name: c.Name, Outcome: api.TestNotRun, Hidden: c.Hidden}
		timeout := each
		if i > 0 {
			timeout = min(each, time.Until(deadline))
		}
		seen.OutOfTime = seen.OutOfTime || !stopped && timeout <= 0
		if !stopped && !seen.OutOfTime {
			ran, cutShort, err := r.runCase(ctx, c, timeout)
			if err != nil {
				return err
			}
			// A case that did not get its whole time has not been judged.
			seen.OutOfTime = cutShort && timeout < each
			if !seen.OutOfTime {
				result = kept.trim(ran, c)
			}
		}
		seen.Results = append(seen.Results, result)
		stopped = stopped || tests.StopOnFailure && result.Outcome.Failed()
	}
	return nil
}

// runCase also reports whether the case's time ran out.
func (r *runner) runCase(ctx context.Context, c buildgate.Case, timeout time.Duration) (api.TestResult, bool, error) {
	start, expected := run.Start{Command: r.built.Program.Command, Timeout: timeout, Keep: keptForOne(r.job)}, check.For(r.job.Tests, c)
	expected.Prepare(&start)
	done, err := r.exec(ctx, start)
	if err != nil {
		return api.TestResult{}, false, err
	}
	result := api.TestResult{
		Name: c.Name, Hidden: c.Hidden, ExitCode: new(done.ExitCode()),
		Stdout: done.Stdout.Text(), Stderr: done.Stderr.Text(), Truncated: done.Truncated(),
		CPUMS: done.CPU.Milliseconds(), MemoryKB: done.MemoryKB, DurationMS: done.Wall.Milliseconds(),
	}
	result.Outcome, result.Message = expected.Judge(done, r.stopped(done))
	if result.Outcome == api.TestCrashed {
		if crash := r.crashOf(done); crash != nil {
			result.Path, result.Line, result.MissingPackage = crash.Frames[0].Path, crash.Frames[0].Line, crash.MissingPackage
		}
	}
	return result, done.TimedOut, nil
}
