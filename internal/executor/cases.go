package executor

import (
	"context"
	"slices"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/run/check"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

const (
	// seriesBytes bounds the input of the cases that are sent together, since some may have to be sent again.
	seriesBytes = 128 << 10
	// oftenCases is how many starts pay for a forker.
	oftenCases = 3
)

// runCases starts the program once for each case. The expected output stays here, and is compared as the output arrives.
func (r *runner) runCases(ctx context.Context, cases []buildgate.Case) error {
	tests := r.job.Tests
	seen, kept := &buildgate.TestsObservation{Cases: cases}, newAllowance(r.job)
	r.seen.Tests, r.session.Often = seen, len(cases) >= oftenCases
	each, left := time.Duration(tests.TimeoutMS)*time.Millisecond, time.Duration(tests.Budget())*time.Millisecond
	// A checker's time is not the program's, but the operator's bound covers it.
	checkerDeadline := time.Now().Add(time.Duration(tests.TotalMS) * time.Millisecond)
	for stopped, most := false, guest.MaxSeries; len(cases) > 0 && !stopped && !seen.OutOfTime; {
		buildgate.TellProgress(ctx, api.Progress{Phase: api.PhaseTesting, Done: len(seen.Results), Total: len(seen.Cases)})
		next := cases[:seriesLength(cases, most)]
		if left < each+time.Second { // the later ones of a series could not be held to what is left
			next = next[:1]
		}
		timeout := min(each, left)
		ran, err := r.runSome(ctx, next, timeout)
		if err != nil {
			return err
		}
		if ran[0].missing && len(seen.Results) == 0 {
			r.seen.NoFunction, r.seen.Tests = true, nil
			return nil
		}
		for _, one := range ran {
			// A case that did not get its whole time has not been judged.
			if seen.OutOfTime = one.TimedOut && timeout < each; seen.OutOfTime || stopped {
				break
			}
			seen.Results, cases = append(seen.Results, kept.trim(one.result, cases[0])), cases[1:]
			left, stopped = left-one.Time, tests.StopOnFailure && one.result.Outcome.Failed()
		}
		most = min(2*len(ran), guest.MaxSeries)
		spent := left <= 0 || tests.Checker != nil && time.Now().After(checkerDeadline)
		seen.OutOfTime = seen.OutOfTime || spent && len(cases) > 0 && !stopped
	}
	for _, c := range cases {
		seen.Results = append(seen.Results, api.TestResult{Name: c.Name, Outcome: api.TestNotRun, Hidden: c.Hidden})
	}
	return nil
}

// seriesLength is how many of the cases are sent together: at least one, and at most that many.
func seriesLength(cases []buildgate.Case, most int) int {
	size := 0
	for i, c := range cases[:min(len(cases), most)] {
		if size += len(c.Stdin); size > seriesBytes {
			return max(i, 1)
		}
	}
	return min(len(cases), most)
}

// judged is a case that has run.
type judged struct {
	run.Process
	result api.TestResult
	// missing says that there was no function to call.
	missing bool
}

// runSome runs the first of the cases, and perhaps some of the next.
func (r *runner) runSome(ctx context.Context, cases []buildgate.Case, timeout time.Duration) ([]judged, error) {
	tests := r.job.Tests
	start := run.Start{Command: r.built.Program.Command, Timeout: timeout, Keep: keptForOne(r.job), Tentative: tests.StopOnFailure}
	if tests.Checker != nil {
		one, err := r.runChecked(ctx, cases[0], start)
		return []judged{one}, err
	}
	starts, checks := slices.Repeat([]run.Start{start}, len(cases)), make([]check.Check, len(cases))
	for i, c := range cases {
		if checks[i] = check.Output(tests, c); r.job.Calls() {
			checks[i] = &check.Call{Function: *r.built.Program.Function, Tests: tests, Case: c}
		}
		checks[i].Prepare(&starts[i])
		r.collectOutput(&starts[i])
	}
	all, err := r.session.RunSome(ctx, starts)
	ran := make([]judged, len(all))
	for i, done := range all {
		ran[i] = r.judge(cases[i], done, checks[i].Judge)
		if call, isCall := checks[i].(*check.Call); isCall {
			ran[i].result.Returned, ran[i].missing = call.Returned, call.Missing
			r.placeRaised(&ran[i], call.Raised)
		}
	}
	return ran, err
}

// judge gives a case its outcome, and the place of its crash.
func (r *runner) judge(c buildgate.Case, done run.Process, outcomeOf func(check.Ended) (api.TestOutcome, string)) judged {
	ended, crash := r.account(done)
	one := judged{Process: done, result: resultOf(c, ended.Process)}
	one.result.Outcome, one.result.Message = outcomeOf(ended)
	if one.result.Outcome == api.TestCrashed || one.result.Outcome == api.TestTimedOut {
		one.place(crash)
	}
	return one
}

// placeRaised is for an exception that the harness caught, and reported as the runtime would have.
func (r *runner) placeRaised(one *judged, raised bool) {
	if !raised {
		return
	}
	one.place(r.readCrash(one.Process))
	if r.built.Program.OutOfMemory.Match(1, one.Stderr.Text()) {
		one.result.Outcome = api.TestOutOfMemory
	}
}

func (j *judged) place(crash *buildgate.Crash) {
	if crash != nil {
		j.result.Path, j.result.Line, j.result.MissingPackage = crash.Frames[0].Path, crash.Frames[0].Line, crash.MissingPackage
		j.result.SetFrames(crash.Frames)
	}
}

func resultOf(c buildgate.Case, done run.Process) api.TestResult {
	return api.TestResult{
		Name: c.Name, Hidden: c.Hidden, ExitCode: new(done.ExitCode()),
		Stdout: done.Stdout.Text(), Stderr: done.Stderr.Text(), Truncated: done.Truncated(),
		CPUMS: done.CPU.Milliseconds(), MemoryKB: done.MemoryKB, DurationMS: done.Time.Milliseconds(),
	}
}
