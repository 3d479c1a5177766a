package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/run/check"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// maxMessageBytes bounds the files in which a checker explains itself.
const maxMessageBytes = 1 << 20

// builtChecker is a job's checker or script, compiled at its own toolchain's station.
type builtChecker struct {
	*bench
	built toolchain.Built
}

// buildChecker returns nil for a job that has none. One that does not compile is a fault that says nothing about the code.
func (b *bench) buildChecker(ctx context.Context) (*builtChecker, error) {
	if b.job.Tests == nil || b.job.Tests.Checker == nil {
		return nil, nil
	}
	job, who := new(*b.job.Tests.Checker.Job), "checker"
	if job.IsScript {
		who = "script"
	}
	s, err := b.executor.station(ctx, job.Toolchain)
	if err != nil {
		return nil, fmt.Errorf("the %s needs the toolchain %s: %w", who, job.Toolchain, err)
	}
	second := b.executor.newBench(s, job, nil)
	second.serves = b.job
	built, err := b.executor.compilations.compile(ctx, second)
	if _, handedOver := errors.AsType[*buildgate.HandOver](err); handedOver {
		job.Lane = api.LaneFull
		built, err = b.executor.compilations.compile(ctx, second)
	}
	if err == nil && (built.Program == nil || judge.BuildFailure(job, built.Compilation) != "") {
		err = &buildgate.Fault{Code: api.CodeBadChecker, Message: whyNotBuilt(who, built.Compilation)}
	}
	return &builtChecker{second, built}, err
}

// whyNotBuilt gives only the first error's place and code, since its message could quote the source.
func whyNotBuilt(who string, built buildgate.Compilation) string {
	why := "it has no one program to start, or its build hit a limit"
	if i := slices.IndexFunc(built.Diagnostics, func(d api.Diagnostic) bool { return d.Severity == api.SeverityError }); i >= 0 {
		first := built.Diagnostics[i]
		why = fmt.Sprintf("its first error is at %s:%d (%.60s)", first.Path, first.Line, first.Code)
	}
	return fmt.Sprintf("The %s does not compile, which says nothing about the code: %s. Submit it by itself to see the errors.", who, why)
}

// startChecker returns the runner of a checker, which must be closed. A case's files are in its work folder, and so need
// room there.
func (r *runner) startChecker(built *builtChecker, cases []buildgate.Case) *runner {
	bytes := int(r.job.Tests.OutputBytes)
	for _, c := range cases {
		bytes = max(bytes, int(r.job.Tests.OutputBytes)+len(c.Stdin)+len(c.Stdout))
	}
	checker := built.newRunner(built.built, bytes)
	checker.limits = built.seen.Limits
	if megabytes := int64(bytes >> 20); megabytes > checker.limits.MemoryMB/8 {
		checker.limits.MemoryMB += 4 * megabytes
	}
	checker.pool, checker.session.Often = checkers, len(cases) >= oftenCases
	checker.session.Launch.OutputBytes = max(checker.session.Launch.OutputBytes, r.job.Tests.OutputBytes+int64(bytes))
	checker.session.Program.Interruptible = false
	return checker
}

// runChecked runs one case of tests that have a checker or a script.
func (r *runner) runChecked(ctx context.Context, c buildgate.Case, start run.Start) (judged, error) {
	tests := r.job.Tests
	second := run.Start{
		Command: r.checker.built.Program.Command, Keep: keptForOne(r.job),
		Timeout: time.Duration(max(tests.TimeoutMS, r.checker.job.Tests.TimeoutMS)) * time.Millisecond,
	}
	switch {
	case tests.HasScript():
		return r.runScript(ctx, c, start, second)
	case tests.Checker.Interactive:
		return r.runInteractive(ctx, c, start, second)
	}
	kept := &check.Kept{Tests: tests, Case: c}
	kept.Prepare(&start)
	done, err := r.session.Run(ctx, start)
	one := r.judge(c, done, kept.Judge)
	if err != nil || one.result.Outcome != api.TestPassed {
		return one, err
	}
	check.PrepareChecker(&second, tests.Checker, c, kept.Output.Bytes())
	checked, err := r.checker.session.Run(ctx, second)
	if err != nil {
		return one, err
	}
	return one, r.takeVerdict(ctx, &one, checked)
}

// takeVerdict gives a case the outcome that its checker has ended with.
func (r *runner) takeVerdict(ctx context.Context, one *judged, checked run.Process) (err error) {
	checker, said := r.job.Tests.Checker, checked.Stderr.Text()
	if checker.Protocol == api.ProtocolKattis && !check.Accepts(checker, checked) {
		var files []buildgate.File
		files, _, err = r.checker.session.Read(ctx, checked.Work, check.MessageFiles, maxMessageBytes)
		said = ""
		for _, f := range files {
			said = cmp.Or(said, guest.Output{Head: f.Content}.Text())
		}
	}
	ended := check.Ended{Process: checked, Why: r.checker.stopped(checked)}
	if crash, found := r.checker.language.ReadCrash(checked.Stderr.Text(), r.checker.built.Program.Root); found {
		ended.Crash = cmp.Or(crash.What, "crash")
	}
	one.result.Outcome, one.result.Message = check.Checked(checker, ended, said)
	return err
}

// runInteractive lets the side that goes wrong first decide, as the judges do. A program often crashes once it has been rejected.
func (r *runner) runInteractive(ctx context.Context, c buildgate.Case, start, second run.Start) (judged, error) {
	checker := r.job.Tests.Checker
	start.Args = c.Args
	check.PrepareChecker(&second, checker, c, nil)
	accepts := func(done run.Process) bool { return check.Accepts(checker, done) }
	talked, err := run.Talk{
		Program: run.Side{Session: &r.session, Start: start, GoesOn: func(done run.Process) bool { return check.Exited(done, c.ExitCode) }},
		Leader:  run.Side{Session: &r.checker.session, Start: second, GoesOn: accepts},
	}.Run(ctx)
	one := r.judge(c, talked.Program, (&check.Kept{Case: c}).Judge)
	rejectedFirst := talked.LeaderFirst && !accepts(talked.Leader)
	if err != nil || !rejectedFirst && one.result.Outcome != api.TestPassed {
		return one, err
	}
	one.result.Path, one.result.Line, one.result.MissingPackage = "", 0, ""
	return one, r.takeVerdict(ctx, &one, talked.Leader)
}

func (r *runner) runScript(ctx context.Context, c buildgate.Case, start, second run.Start) (judged, error) {
	script := &check.Script{Function: *r.built.Program.Function}
	_, name := r.job.Callee()
	start.Channel, start.Args = true, []string{toolchain.ForScript}
	second.Channel, second.Args = true, script.Args(name)
	talked, err := run.Talk{
		Program: run.Side{Session: &r.session, Start: start, GoesOn: func(done run.Process) bool { return done.Succeeded() }},
		Leader:  run.Side{Session: &r.checker.session, Start: second, GoesOn: func(run.Process) bool { return script.Passed() }},
		Relay:   script.Relay,
	}.Run(ctx)
	one := r.judge(c, talked.Program, func(program check.Ended) (api.TestOutcome, string) {
		return script.Judge(program, check.Ended{Process: talked.Leader, Why: r.checker.stopped(talked.Leader)})
	})
	if talked.Program.Stopped {
		one.result.ExitCode = nil
	}
	one.missing = script.Missing()
	r.placeRaised(&one, script.Raised())
	return one, err
}
