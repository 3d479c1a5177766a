package lanes

import (
	"context"
	"fmt"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// fast builds in a resident compiler.
func (b *build) fast(ctx context.Context) error {
	p, err := b.plan(ctx)
	if err != nil {
		return err
	}
	message := toolRequest{Op: "build", PlanKey: p.key, AllErrors: b.job.Options.AllErrors, Afresh: !b.job.Options.Cache}
	if p.bytes == nil && !b.asProgram {
		message.ProgramPlanKey = b.bakedPlanName(true)
	}
	got, err := b.compile(ctx, message, p.bytes, b.layout.CompilerFiles())
	if err != nil {
		return err
	}
	if got.Unsure != "" {
		return &buildgate.HandOver{Reason: forCompiler, Detail: diagnostics.Clip(got.Unsure, 200)}
	}
	if got.TopLevel {
		p.key = message.ProgramPlanKey
	}
	if got.InPart {
		b.config.Log.Debug("the compiler took only what had changed")
	}
	b.noteFindings(got, guest.WorkDir)
	b.seen.Exit, b.seen.Complete, b.seen.Compiled = &got.ExitCode, got.Complete, got.Compiled
	b.seen.Output, b.seen.Truncated = diagnostics.Print(b.seen.Diagnostics, b.job.MaxOutput, asPrinted)
	if got.ExitCode == 0 {
		b.noteSuccess(got, guest.WorkDir)
		return nil
	}
	b.noteReached(got)
	return b.advise(ctx, p, b.layout.CompilerFiles())
}

// asPrinted returns what csc would have printed.
func asPrinted(d api.Diagnostic) string {
	line := fmt.Sprintf("%s %s: %s", d.Severity, d.Code, d.Message)
	if d.Path == "" {
		return line
	}
	return fmt.Sprintf("%s(%d,%d): %s", d.Path, d.Line, d.Column, line)
}
