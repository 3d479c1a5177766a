package executor

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/executor/compare"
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
	tests := r.job.Tests
	var comparison compare.Comparison
	s := start{command: r.program.Command, args: c.Args, stdin: c.Stdin, timeout: timeout, keep: keptForOne(r.job)}
	if c.Compared {
		s.stream, s.stdout = tests.OutputBytes, func() io.Writer {
			comparison = compare.New(tests.Compare, tests.Tolerance, c.Stdout)
			return comparison
		}
	}
	done, err := r.exec(ctx, s)
	if err != nil {
		return api.TestResult{}, false, err
	}
	result := api.TestResult{
		Name: c.Name, Outcome: api.TestPassed, Hidden: c.Hidden, ExitCode: new(done.exitCode()),
		Stdout: done.stdout.Text(), Stderr: done.stderr.Text(), Truncated: done.truncated(),
		CPUMS: done.CPU.Milliseconds(), MemoryKB: done.MemoryKB, DurationMS: done.Wall.Milliseconds(),
	}
	// A program that a limit has killed or kept from starting has not chosen its exit code, even if that is the expected one.
	chosen := done.Exit != nil && !done.notStarted && (*done.Exit == 0 || done.Limit != buildgate.LimitMemory)
	asExpected := chosen && *done.Exit == c.ExitCode
	switch {
	case !asExpected:
		result.Outcome, result.Message = r.explain(done, c.ExitCode)
		if crash := r.crashOf(done); crash != nil && result.Outcome == api.TestCrashed {
			result.Path, result.Line, result.MissingPackage = crash.Frames[0].Path, crash.Frames[0].Line, crash.MissingPackage
		}
	case c.Compared && comparison.Difference() != "":
		result.Outcome, result.Message = api.TestWrongOutput, comparison.Difference()
	}
	return result, done.TimedOut, nil
}

// explain gives the outcome of a program that did not exit with the expected code.
func (r *runner) explain(done execution, expectedExit int) (api.TestOutcome, string) {
	_, why := buildgate.Stopped(r.job, r.limits, done.Ending)
	switch {
	case done.Limit == buildgate.LimitOutput:
		return api.TestOutputLimit, why
	case done.Limit == buildgate.LimitMemory:
		return api.TestOutOfMemory, why
	case done.Limit == buildgate.LimitCPU, done.TimedOut:
		return api.TestTimedOut, why
	case why != "":
		return api.TestCrashed, why
	case done.Exit == nil:
		return api.TestCrashed, "The program ended its own sandbox."
	case done.notStarted:
		return api.TestCrashed, "The program could not start: " + done.stderr.Text() + "."
	}
	why = fmt.Sprintf("exit code %d, expected %d", *done.Exit, expectedExit)
	if said := strings.TrimSpace(done.stderr.Text()); said != "" {
		firstLine, _, _ := strings.Cut(said, "\n")
		why += ": " + diagnostics.Clip(firstLine, 200)
	}
	return api.TestCrashed, why
}
