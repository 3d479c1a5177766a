package executor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// bench is one job at a station. It implements toolchain.Bench, for one goroutine.
type bench struct {
	*station
	job      *buildgate.Job
	live     func(string)
	executor *Executor
	seen     buildgate.Observation
	// left is the job's time. Only its own tools use it up: the wait for a sandbox is the gate's.
	left time.Duration
	// hasBuilder says that the sandbox which builds the job has been taken.
	hasBuilder bool
	// reused says that it, or one that ran the program, had served an earlier job.
	reused bool
	// programKey is the same for one tenant's jobs that make the same program. It is empty if that is not known.
	programKey string
	// serves is the job whose checker this one builds, if it does.
	serves *buildgate.Job
}

func (e *Executor) newBench(s *station, job *buildgate.Job, live func(string)) *bench {
	b := &bench{station: s, job: job, live: live, executor: e, left: time.Duration(job.Limits.TimeoutMS) * time.Millisecond}
	b.seen.Limits = e.enforceable(job.Limits)
	b.seen.Language = buildgate.Language{Language: s.language.Profile().Text, Toolchain: s.language.Toolchain}
	return b
}

func (b *bench) EngineUp(ctx context.Context) error { return b.executor.EngineUp(ctx) }
func (b *bench) Job() *buildgate.Job                { return b.job }
func (b *bench) Limits() api.Limits                 { return b.seen.Limits }
func (b *bench) Prime(pool string)                  { b.pools[pool].Prime() }

func (b *bench) Print(text string) {
	if shown := b.job.Unvetted(text); shown != "" && b.live != nil {
		b.live(shown)
	}
}

func (b *bench) Take(ctx context.Context, need toolchain.Need) (toolchain.Sandbox, error) {
	from := b.pools[need.Pool]
	box, err := from.Get(ctx, sandbox.Need{
		Tenant: b.job.Tenant, Limits: need.Limits, Unused: need.Unused || !from.kind.Resident, Lowered: need.Lowered,
	})
	if err != nil {
		return nil, err
	}
	// The fast lane builds in the first resident sandbox that it takes. The full lane builds in one that serves once.
	if from.kind.Resident && !from.kind.Ancillary && b.job.Lane == api.LaneFast && !b.hasBuilder {
		b.hasBuilder, b.reused = true, box.Uses > 0
	}
	b.noteSandbox(box)
	return &timedLoan{loan{Box: box, bench: b, pool: from, sharers: b.job.Tenant, reusable: from.kind.Resident}}, nil
}

// noteSandbox records where the submission was. The weakest claim of any of its sandboxes is the one that stays.
func (b *bench) noteSandbox(box *sandbox.Box) {
	known := b.seen.Isolation
	if known == nil || known.Claim == api.ClaimVerified && box.Isolation.Claim != api.ClaimVerified {
		b.seen.Image, b.seen.Isolation = box.Image, new(box.Isolation)
		b.seen.Isolation.Checks = slices.Clone(box.Isolation.Checks)
	}
	b.seen.Isolation.Reused = b.reused
}

// loan implements run.Stage.
type loan struct {
	*sandbox.Box
	bench *bench
	pool  pool
	// sharers says for whom it is kept, if it is reusable.
	sharers  string
	reusable bool
}

func (l *loan) Folders() (source, work string) { return l.SourceDir, l.WorkDir }

func (l *loan) Uses() int { return l.Box.Uses }

// timedLoan implements toolchain.Sandbox. Its requests use up the job's time.
type timedLoan struct{ loan }

func (l *timedLoan) Do(ctx context.Context, request guest.Request, body [][]byte, live func([]byte)) (guest.Reply, []byte, error) {
	began := time.Now()
	request.Timeout = max(l.bench.left, 1)
	reply, answer, err := l.Box.Do(ctx, request, body, live)
	l.bench.left -= time.Since(began)
	// Only a submission's own logic could keep the guest from reporting the timeout itself.
	if reply.TimedOut && reply.Exit == nil && l.bench.job.BuildLogic == api.LogicGate {
		err = errors.New("the sandbox has stopped answering")
	}
	if err != nil || reply.TimedOut || ctx.Err() != nil {
		l.reusable = false
	}
	return reply, answer, err
}

func (l *loan) Release(fit bool) {
	fit = fit && l.reusable
	if fit && l.pool.kind.Reset {
		fit = wipe(l.Box)
	}
	if fit {
		l.pool.Put(l.Box, l.sharers)
	} else {
		l.pool.Discard(l.Box)
	}
}

// wipe takes a job's files out of a sandbox and resets it, and reports whether it may serve another job. It takes
// milliseconds, so no cancellation reaches it.
func wipe(box *sandbox.Box) bool {
	return box.Reset(context.Background()).Outcome == api.OutcomeHeld && box.Fill(nil) == nil
}
