package lanes

import (
	"context"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// A compiler is replaced after this many requests, or once it holds this share of its memory limit.
const (
	maxCompilerUses  = 50_000
	maxCompilerShare = 0.55
)

// compile sends one request to a resident compiler. If it returns neither an answer nor an error, the submission hung or
// crashed the compiler, and that was noted.
func (b *build) compile(ctx context.Context, message toolRequest, plan []byte, files []buildgate.File) (*answer, error) {
	body := [][]byte{plan}
	message.PlanSize, message.MaxFindings, message.WantProgram = len(plan), b.job.MaxDiagnostics, b.job.Run != nil
	for _, f := range files {
		message.Files, body = append(message.Files, fileEntry{f.Path, len(f.Content), f.Digest}), append(body, f.Content)
	}
	claim := sandbox.Claim{Tenant: b.job.Tenant, Limits: b.config.Defaults}
	// What needed more memory to build needs it to be confirmed. The other limits were for the submission's own logic.
	claim.Limits.MemoryMB = max(claim.Limits.MemoryMB, b.seen.Limits.MemoryMB)
	for {
		box, err := b.compilers.Get(ctx, claim)
		if err != nil {
			return nil, err
		}
		used := box.Uses > 0
		reply, got, err := b.compileIn(ctx, box, claim, message, body)
		switch {
		case err != nil:
			return nil, err
		case got != nil && got.Crash == nil:
			return got, nil
		case used && !reply.TimedOut: // it may be an earlier build's doing
			claim.Unused = true
		case got != nil:
			b.seen.Ending = buildgate.Ending{Exit: &got.ExitCode}
			b.noteCrash(got)
			return nil, nil
		default:
			b.seen.Ending, b.seen.Crashed, b.seen.LastWords = unanswered(reply), true, string(reply.Stdout.Head)
			return nil, nil
		}
	}
}

// compileIn uses the box, and gives it back to the pool only if it is fit for another build.
func (b *build) compileIn(ctx context.Context, box *sandbox.Box, claim sandbox.Claim, message toolRequest, body [][]byte) (reply guest.Reply, got *answer, err error) {
	defer func() {
		fit := got != nil && got.Crash == nil && ctx.Err() == nil && box.Uses < maxCompilerUses &&
			float64(got.WorkingSet) < maxCompilerShare*float64(claim.Limits.MemoryMB<<20)
		if fit && claim.Limits == b.config.Defaults {
			b.compilers.Put(box, claim.Tenant)
		} else {
			b.compilers.Discard(box)
		}
	}()
	b.noteSandbox(box)
	reply, answerBody, err := b.do(ctx, box, b.config.Tools.request("compiler", message, 0, 1024), body, nil)
	return reply, decodeAnswer(reply, answerBody), err
}
