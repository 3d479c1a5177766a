package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
	"github.com/buildgate/buildgate/internal/toolchain"
)

const (
	usualStackMB = 8
	// guestRoomMB is for the guest and the program's files, in a sandbox that is sized for the program.
	guestRoomMB = 64
	// maxRunnerUses bounds how many jobs follow each other in one sandbox.
	maxRunnerUses = 1000
)

// runner starts a job's program, once or many times. The starts share a sandbox for as long as it can be reset.
type runner struct {
	*bench
	program *toolchain.Program
	files   []buildgate.File
	limits  api.Limits // the sandbox's

	box *sandbox.Box // nil if it has none
	// resets counts the resets that held, and replaced the others. The latest of each kind is kept.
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
func (b *bench) newRunner(program *toolchain.Program) *runner {
	isHiddenSource := func(f buildgate.File) bool { return f.Hidden && buildgate.IsSource(b.language, f.Path) }
	return &runner{bench: b, program: program, files: slices.DeleteFunc(slices.Clone(program.Files), isHiddenSource), limits: b.runnerLimits()}
}

// start is one start of the program.
type start struct {
	command func(work string) toolchain.Command
	args    []string
	stdin   []byte
	timeout time.Duration
	// keep is how much of each stream the execution has.
	keep int
	// stdout, if not nil, returns a writer for the first stream bytes of standard output. It is called for each try.
	stdout func() io.Writer
	stream int64
}

// execution is what came of a start. With no Exit, no limit and no timeout, the program ended its own sandbox.
type execution struct {
	buildgate.Ending
	guest.Measures
	stdout, stderr guest.Output
	work, dir      string // the work folder, and the one that it started in
	notStarted     bool   // then the exit code is the guest's
}

// exitCode stands in for the code of a program that the gate ended.
func (e execution) exitCode() int {
	const killed = 128 + 9
	return *cmp.Or(e.Exit, new(killed))
}

func (e execution) truncated() bool { return e.stdout.Dropped > 0 || e.stderr.Dropped > 0 }

// exec starts the program in a sandbox that holds nothing of an earlier start. If the guest does not report how it
// ended, a new sandbox gets a try. An engine in trouble cannot start that, so a second silence is the program's doing.
func (r *runner) exec(ctx context.Context, s start) (done execution, err error) {
	for range 2 {
		if err := r.prepare(ctx); err != nil {
			return execution{}, err
		}
		done, err = r.try(ctx, s)
		reported := r.box != nil
		if reported || err != nil && !errors.Is(err, sandbox.ErrLost) {
			return done, err
		}
	}
	return done, r.engineUp(ctx)
}

// prepare resets the sandbox that the last start used, or else takes another.
func (r *runner) prepare(ctx context.Context) error {
	if r.box != nil {
		if r.noteReset(r.box.Reset(ctx)) {
			return nil
		}
		r.discard()
	}
	box, err := r.pools[runners].Get(ctx, sandbox.Claim{Tenant: r.job.Tenant, Limits: r.limits, Unused: !r.reusesRunners})
	if err != nil {
		return err
	}
	r.box = box
	if box.Uses > 0 {
		r.reused = true
		r.noteReset(box.LastReset)
	}
	r.noteSandbox(box)
	return box.Fill(r.files)
}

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

func (r *runner) try(ctx context.Context, s start) (execution, error) {
	launch, command := r.job.Launch(), s.command(r.box.WorkDir)
	request := guest.Request{
		Op: guest.OpExec, Load: len(r.files), Executables: r.program.Executables,
		Argv: append(command.Argv, s.args...), Dir: command.Dir, Env: command.Env, Timeout: s.timeout, MaxOutput: s.keep,
		Limits: guest.Limits{
			CPU: time.Duration(launch.CPUMS) * time.Millisecond, MemoryKB: launch.MemoryMB << 10,
			StackBytes: cmp.Or(launch.StackMB, usualStackMB) << 20, OutputBytes: launch.OutputBytes,
		},
	}
	if r.job.KeepsWholeOutput() {
		request.MaxOutput = 2 * buildgate.MaxWholeOutput // half of it is for the start
	}
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		request.Env = append(request.Env, name+"="+launch.Env[name])
	}
	var live func([]byte)
	if s.stdout != nil {
		sink := s.stdout()
		request.Stream, live = s.stream, func(chunk []byte) { _, _ = sink.Write(chunk) } // these are in memory, and never fail
	}
	began := time.Now()
	reply, _, err := r.box.Do(ctx, request, [][]byte{s.stdin}, live)
	done := execution{toolchain.Ending(reply), reply.Measures, reply.Stdout, reply.Stderr, r.box.WorkDir, command.Dir, reply.NotStarted}
	if err != nil || reply.Exit == nil { // the guest is gone, or the program has kept it from answering
		r.discard()
		done.Wall = time.Since(began)
	}
	if ranOut := r.program.RanOutOfMemory; done.Limit == "" && ranOut != nil && ranOut(done.exitCode(), done.stderr.Text()) {
		done.Limit = buildgate.LimitMemory
	}
	if r.job.KeepsWholeOutput() && done.Exit == nil { // nobody compares what an endless loop printed
		done.stdout, done.stderr = startOf(done.stdout, r.job.MaxOutput), startOf(done.stderr, r.job.MaxOutput)
	}
	return done, err
}

// startOf keeps the first bytes of an output.
func startOf(output guest.Output, bytes int) guest.Output {
	kept := min(len(output.Head), bytes)
	return guest.Output{Head: output.Head[:kept], Dropped: int64(len(output.Head)-kept+len(output.Tail)) + output.Dropped}
}

// ask sends a request about the files that the last start left. With the sandbox gone, there are none.
func (r *runner) ask(ctx context.Context, request guest.Request) (guest.Reply, []byte, error) {
	if r.box != nil {
		request.Timeout = filesTimeout
		reply, body, err := r.box.Do(ctx, request, nil, nil)
		if err == nil && !reply.TimedOut {
			return reply, body, nil
		}
		r.discard()
	}
	return guest.Reply{Partial: true}, nil, cmp.Or(ctx.Err(), r.engineUp(ctx))
}

// filesTimeout bounds the listing or reading of what a program left.
const filesTimeout = 10 * time.Second

// read returns those of the named files below dir that fit limit bytes together, and reports whether that is all of them.
func (r *runner) read(ctx context.Context, dir string, names []string, limit int) (files []buildgate.File, all bool, err error) {
	reply, body, err := r.ask(ctx, guest.Request{Op: guest.OpRead, Dir: dir, Paths: names, MaxOutput: limit})
	files, sound := toolchain.SplitFiles(reply.Files, body)
	return files, sound && !reply.Partial, err
}

func (r *runner) discard() {
	r.pools[runners].Discard(r.box)
	r.box = nil
}

// close gives the sandbox back, and adds the resets to the evidence.
func (r *runner) close() {
	switch {
	case r.box == nil:
	case r.reusesRunners && r.box.Uses < maxRunnerUses && buildgate.SameResources(r.limits, r.defaults) && wipe(r.box):
		r.pools[runners].Put(r.box, r.job.Tenant)
	default:
		r.discard()
	}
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
