package lanes

import (
	"context"
	"fmt"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// fast builds in a resident compiler. It returns the compiler's answer if the build succeeded.
func (b *build) fast(ctx context.Context) (*answer, error) {
	p, err := b.plan(ctx)
	if p == nil {
		return nil, err
	}
	got, err := b.compile(ctx, toolRequest{Op: "build", PlanKey: p.key, AllErrors: b.job.Options.AllErrors}, p.bytes, b.layout.CompilerFiles())
	if got == nil {
		return nil, err
	}
	if got.Unsure != "" {
		return nil, fmt.Errorf("%w: %s", buildgate.ErrHandOver, got.Unsure)
	}
	b.noteFindings(got, guest.WorkDir)
	b.seen.Exit, b.seen.Complete, b.seen.Compiled = &got.ExitCode, got.Complete, got.Compiled
	b.printDiagnostics()
	if got.ExitCode != 0 {
		return nil, nil
	}
	b.seen.SwitchedOff = got.SwitchedOff
	return got, nil
}

// printDiagnostics fills the output with what csc would have printed.
func (b *build) printDiagnostics() {
	var output strings.Builder
	for _, d := range b.seen.Diagnostics {
		line := fmt.Sprintf("%s %s: %s\n", d.Severity, d.Code, d.Message)
		if d.Path != "" {
			line = fmt.Sprintf("%s(%d,%d): %s", d.Path, d.Line, d.Column, line)
		}
		if b.seen.Truncated = output.Len()+len(line) > b.job.MaxOutput; b.seen.Truncated {
			break
		}
		output.WriteString(line)
	}
	b.seen.Output = output.String()
}
