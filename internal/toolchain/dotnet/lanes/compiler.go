package lanes

import (
	"cmp"
	"context"
	"errors"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// A compiler is replaced after this many requests, or once it holds this share of its memory limit.
const (
	maxCompilerUses  = 50_000
	maxCompilerShare = 0.55
)

// compile sends one request to a resident compiler. It returns errNoted if the submission hung or crashed the compiler.
func (b *build) compile(ctx context.Context, message toolRequest, plan []byte, files []buildgate.File) (*answer, error) {
	message.PlanSize, message.MaxFindings, message.MaxWorkingSet = len(plan), b.job.MaxDiagnostics, b.maxWorkingSet()
	message.WantProgram, message.WantTests = b.startsProgram(), b.job.RunsSuite()
	for _, f := range files {
		if b.job.Guards(f.Path) {
			message.Guarded = append(message.Guarded, f.Path)
		}
		if f.Hidden {
			message.Hidden = append(message.Hidden, f.Path)
		}
	}
	need, own := b.compilerNeeds()
	for {
		said, err := b.askCompiler(ctx, need, message, plan, files)
		switch got := said.answer; {
		case err != nil:
			return nil, err
		case got != nil && got.isSound():
			return got, nil
		case (said.wasUsed || need.Lowered) && !said.reply.TimedOut: // it may be an earlier build's doing, or the sharing's
			need = own
		case got != nil && got.Fault != "":
			return nil, b.toolFault(got)
		case got != nil:
			b.seen.Ending = buildgate.Ending{Exit: &got.ExitCode}
			b.noteCrash(got)
			return nil, errNoted
		default:
			b.seen.Ending, b.seen.Crashed, b.seen.LastWords = run.Unanswered(said.reply, outOfMemory), true, string(said.reply.Stdout.Head)
			return nil, errNoted
		}
	}
}

// compilerNeeds is [toolchain.CompilerNeeds] for this job.
func (b *build) compilerNeeds() (warm, own toolchain.Need) {
	limits, usual := b.bench.Limits(), b.config.Defaults
	if b.job.Lane == api.LaneFull {
		// The job's limits were MSBuild's. Here it only gets the memory that it asked for.
		limits.MemoryMB, limits.CPUs, limits.Pids = max(limits.MemoryMB, usual.MemoryMB), usual.CPUs, usual.Pids
	}
	return toolchain.CompilerNeeds(compilers, limits, usual)
}

// compilerReply is what came of one request to a resident compiler.
type compilerReply struct {
	reply   guest.Reply
	answer  *answer // nil if the compiler did not live to give one
	wasUsed bool
}

func (b *build) askCompiler(ctx context.Context, need toolchain.Need, message toolRequest, plan []byte, files []buildgate.File) (compilerReply, error) {
	sandbox, err := b.bench.Take(ctx, need)
	if err != nil {
		return compilerReply{}, err
	}
	fit := false
	defer func() { sandbox.Release(fit) }()
	ask := func(all bool) (guest.Reply, *answer, error) {
		var contents [][]byte
		message.Files, contents = b.sent.pack(b.job.Tenant, files, all)
		reply, body, err := sandbox.Do(ctx, b.tools.request("compiler", message, 1024), append([][]byte{plan}, contents...), nil)
		return reply, decodeAnswer(reply, body), err
	}
	reply, got, err := ask(sandbox.Uses() == 0)
	if got != nil && got.LacksContents {
		reply, got, err = ask(true)
	}
	if got != nil && got.isSound() {
		fit = sandbox.Uses() < maxCompilerUses && b.isLean(got)
	}
	return compilerReply{reply, got, sandbox.Uses() > 0}, err
}

// isLean reports whether the process that answered has room for more work.
func (b *build) isLean(got *answer) bool { return got.WorkingSet < b.maxWorkingSet() }

func (b *build) maxWorkingSet() int64 {
	return int64(maxCompilerShare * float64(b.config.Defaults.MemoryMB<<20))
}

// toolFault is for an exception in the gate's own tool, which is never the code's fault. In the fast lane, real MSBuild
// and the real compiler get their turn.
func (b *build) toolFault(got *answer) error {
	detail := "the gate's tool threw " + cmp.Or(b.job.Unvetted(diagnostics.Clip(got.Fault, 200)), "an exception")
	if b.job.Lane == api.LaneFast {
		return &buildgate.HandOver{Reason: forToolFault, Detail: detail}
	}
	return errors.New(detail)
}
