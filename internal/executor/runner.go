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
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/run/check"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// maxRunnerUses bounds how many jobs follow each other in one sandbox.
const maxRunnerUses = 1000

// runner runs what one job asks for. It lends its session the station's sandboxes, and keeps the evidence of them.
type runner struct {
	*bench
	built   toolchain.Built
	session run.Session
	limits  api.Limits // the sandbox's
	pool    string
	// checker runs the job's checker or script, if it has one.
	checker *runner
	// printed has all the standard output of the last start, if the job keeps that whole.
	printed *bytes.Buffer

	// resets counts the verified resets, and replaced the sandboxes dropped after another. The latest of each kind is kept.
	lastReset, lastDoubt string
	resets, replaced     int
}

// runnerLimits are those of the sandbox that a job's program runs in, given its largest input. The guest enforces a
// smaller memory limit itself, so that such a job still gets a warm sandbox.
func (b *bench) runnerLimits(inputBytes int) api.Limits {
	const guestMB = 48
	limits, launch := b.seen.Limits, b.job.Launch()
	// The guest holds the input while it writes it to a file.
	streamsMB := (3*int64(inputBytes) + launch.OutputBytes) >> 20
	needed := b.job.ProgramMemoryMB() + guestMB + streamsMB - sandbox.ProgramRoom.MemoryMB
	limits.MemoryMB = max(limits.MemoryMB, launch.MemoryMB, needed)
	return limits
}

// newRunner returns a runner, which must be closed. It leaves out the hidden sources, which the program has no need to read.
func (b *bench) newRunner(built toolchain.Built, inputBytes int) *runner {
	program := *built.Program
	program.Files = slices.DeleteFunc(slices.Clone(program.Files), func(f buildgate.File) bool { return f.Hidden && buildgate.IsSource(b.language, f.Path) })
	// Another service's callers get just what the program printed, and a suite's runner reports as it goes.
	program.Interruptible = program.Interruptible && b.job.Foreign == nil && !b.job.RunsSuite()
	r := &runner{bench: b, built: built, pool: runners, limits: b.runnerLimits(inputBytes)}
	r.session = run.Session{Program: &program, Launch: b.job.Launch(), Lender: r}
	r.session.Launch.MemoryMB = b.job.ProgramMemoryMB()
	return r
}

// account says what can be told of a process's end. The crash is nil unless its runtime named a submitted line.
func (r *runner) account(done run.Process) (check.Ended, *buildgate.Crash) {
	if r.printed != nil {
		done = withWholeOutput(done, r.printed.Bytes(), r.job.MaxOutput)
	}
	ended, crash := check.Ended{Process: done, Why: r.stopped(done)}, r.crashOf(done)
	if crash != nil && (r.job.Foreign == nil || !done.Succeeded()) {
		ended.Crash = crash.What
	}
	return ended, crash
}

// stopped says which limit a process ran into, if any.
func (r *runner) stopped(done run.Process) string {
	_, why := judge.Stopped(r.job, r.limits, done.Ending)
	return why
}

// Lend implements run.Lender.
func (r *runner) Lend(ctx context.Context) (run.Stage, error) {
	sharers, keeps := r.sharers()
	box, err := r.pools[r.pool].Get(ctx, sandbox.Need{Tenant: sharers, Limits: r.limits, Unused: sharers == ""})
	if err != nil {
		return nil, err
	}
	if box.Uses > 0 {
		r.reused = true
		r.NoteReset(isolation.Check{Outcome: isolation.Outcome(box.LastReset.Outcome), Detail: box.LastReset.Detail})
	}
	r.noteSandbox(box)
	reusable := keeps && box.Uses < maxRunnerUses && buildgate.SameResources(r.limits, r.defaults)
	return &loan{Box: box, bench: r.bench, pool: r.pools[r.pool], sharers: sharers, reusable: reusable}, nil
}

// sharers names the jobs whose programs may follow each other in a sandbox, and is empty if there are none. It also
// reports whether another may follow this one.
func (r *runner) sharers() (name string, keeps bool) {
	switch {
	case r.reuse == setup.ReuseByTenant:
		return r.job.Tenant, true
	case r.reuse == setup.ReuseByProgram && r.programKey != "":
		return r.programKey, !cmp.Or(r.serves, r.job).HasHiddenData()
	}
	return "", false
}

// NoteReset implements run.Lender.
func (r *runner) NoteReset(check isolation.Check) {
	if check.Outcome == isolation.Held {
		r.lastReset, r.resets = check.Detail, r.resets+1
	} else {
		r.lastDoubt, r.replaced = check.Detail, r.replaced+1
	}
}

// close gives the sandbox back, and adds the resets to the evidence.
func (r *runner) close() {
	r.session.Close()
	if r.resets+r.replaced > 0 && r.seen.Isolation.Claim != api.ClaimNone {
		r.seen.Isolation.Checks = append(r.seen.Isolation.Checks, r.resetEvidence())
	}
}

// closeAfter closes a checker's runner. If its sandbox's claim is the weaker, that is the job's.
func (r *runner) closeAfter(program *runner) {
	r.session.Close()
	if own, jobs := r.seen.Isolation, program.seen.Isolation; own != nil && jobs != nil && own.Claim != api.ClaimVerified {
		jobs.Claim, jobs.Reason = own.Claim, own.Reason
	}
}

// resetEvidence always holds, since nothing starts in a sandbox whose reset did not.
func (r *runner) resetEvidence() api.Check {
	var facts []string
	if r.resets > 0 {
		facts = append(facts, fmt.Sprintf("%d verified: %s", r.resets, r.lastReset))
	}
	if r.replaced > 0 {
		facts = append(facts, fmt.Sprintf("%d not verified, and each of those sandboxes was replaced by a new one: %s", r.replaced, r.lastDoubt))
	}
	return api.Check{Name: isolation.ResetCheck, Outcome: api.OutcomeHeld, Detail: strings.Join(facts, "; ")}
}
