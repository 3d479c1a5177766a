package executor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
	"github.com/buildgate/buildgate/internal/toolchain"
)

const (
	// guestRoomMB is for the guest and the program's files, in a sandbox that is sized for the program.
	guestRoomMB = 64
	// maxRunnerUses bounds how many jobs follow each other in one sandbox.
	maxRunnerUses = 1000
)

// runner runs what one job asks for. It lends its session the station's sandboxes, and keeps the evidence of them.
type runner struct {
	*bench
	built   toolchain.Built
	session run.Session
	limits  api.Limits   // the sandbox's
	box     *sandbox.Box // the last that it lent

	// resets counts the verified resets, and replaced the sandboxes dropped after another. The latest of each kind is kept.
	lastReset, lastDoubt api.Check
	resets, replaced     int
}

// runnerLimits are those of the sandbox that a job's program runs in. The guest enforces a smaller memory limit itself,
// so that such a job still gets a warm sandbox.
func (b *bench) runnerLimits() api.Limits {
	limits := b.seen.Limits
	if asked := b.job.Launch().MemoryMB; asked > limits.MemoryMB {
		limits.MemoryMB = asked + guestRoomMB
	}
	return limits
}

// newRunner returns a runner, which must be closed. It leaves out the hidden sources, which the program has no need to read.
func (b *bench) newRunner(built toolchain.Built) *runner {
	program := *built.Program
	program.Files = slices.DeleteFunc(slices.Clone(program.Files), func(f buildgate.File) bool { return f.Hidden && buildgate.IsSource(b.language, f.Path) })
	r := &runner{bench: b, built: built, limits: b.runnerLimits()}
	r.session = run.Session{Program: &program, Launch: b.job.Launch(), Lender: r}
	return r
}

func (r *runner) exec(ctx context.Context, start run.Start) (run.Process, error) {
	if r.job.KeepsWholeOutput() {
		start.Keep = 2 * buildgate.MaxWholeOutput // the guest keeps half from the start of a stream, and half from its end
	}
	done, err := r.session.Run(ctx, start)
	if r.job.KeepsWholeOutput() && done.Exit == nil { // nobody compares what an endless loop printed
		done.Stdout, done.Stderr = startOf(done.Stdout, r.job.MaxOutput), startOf(done.Stderr, r.job.MaxOutput)
	}
	return done, err
}

// stopped says which limit a process ran into, if any.
func (r *runner) stopped(done run.Process) string {
	_, why := judge.Stopped(r.job, r.limits, done.Ending)
	return why
}

func (r *runner) Lend(ctx context.Context) (run.Sandbox, error) {
	box, err := r.pools[runners].Get(ctx, sandbox.Need{Tenant: r.job.Tenant, Limits: r.limits, Unused: !r.reusesRunners})
	if err != nil {
		return nil, err
	}
	if box.Uses > 0 {
		r.reused = true
		r.noteReset(box.LastReset)
	}
	r.noteSandbox(box)
	reusable := r.reusesRunners && box.Uses < maxRunnerUses && buildgate.SameResources(r.limits, r.defaults)
	r.box = box
	return &loan{Box: box, bench: r.bench, pool: r.pools[runners], reusable: reusable}, nil
}

func (r *runner) Reset(ctx context.Context) bool { return r.noteReset(r.box.Reset(ctx)) }

func (r *runner) noteReset(check api.Check) (held bool) {
	if check.Outcome != api.OutcomeHeld {
		r.lastDoubt = check
		r.replaced++
		return false
	}
	r.lastReset = check
	r.resets++
	return true
}

// startOf keeps the first bytes of an output.
func startOf(output guest.Output, bytes int) guest.Output {
	kept := min(len(output.Head), bytes)
	return guest.Output{Head: output.Head[:kept], Dropped: int64(len(output.Head)-kept+len(output.Tail)) + output.Dropped}
}

// close gives the sandbox back, and adds the resets to the evidence.
func (r *runner) close() {
	r.session.Close()
	if r.resets+r.replaced > 0 && r.seen.Isolation.Claim != api.ClaimNone {
		r.seen.Isolation.Checks = append(r.seen.Isolation.Checks, r.resetEvidence())
	}
}

// resetEvidence always holds, since nothing starts in a sandbox whose reset did not.
func (r *runner) resetEvidence() api.Check {
	var facts []string
	if r.resets > 0 {
		facts = append(facts, fmt.Sprintf("%d verified: %s", r.resets, r.lastReset.Detail))
	}
	if r.replaced > 0 {
		facts = append(facts, fmt.Sprintf("%d not verified, and each of those sandboxes was replaced by a new one: %s", r.replaced, r.lastDoubt.Detail))
	}
	return api.Check{Name: isolation.ResetCheck, Outcome: api.OutcomeHeld, Detail: strings.Join(facts, "; ")}
}
