package lanes

import (
	"context"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/supervisor"
)

// reveal is all_errors for the full lane: the resident compiler goes over the compilations of a build that failed on its
// code, and on past declaration errors. It only adds to that failure. If it is unsure, hangs or crashes, it adds nothing.
func (b *build) reveal(ctx context.Context, failed *answer) error {
	if !b.job.Options.AllErrors || len(failed.body) == 0 || b.seen.Crashed || buildgate.Judge(b.job, b.seen).Cause != api.CauseCode ||
		failed.OmittedErrors > 0 || failed.OmittedWarnings > 0 {
		return nil
	}
	before := b.seen
	got, err := b.compile(ctx, toolRequest{Op: "reveal", AllErrors: true}, failed.body, b.layout.SourceFiles())
	if got == nil || got.Unsure != "" || got.ExitCode == 0 {
		b.seen = before
		return err
	}
	if got.OmittedErrors > 0 || got.OmittedWarnings > 0 { // its counts include what the first compilation listed
		b.seen.Diagnostics = slices.DeleteFunc(b.seen.Diagnostics, func(d api.Diagnostic) bool { return d.Origin == api.OriginCompiler })
	}
	b.noteFindings(got, supervisor.WorkDir)
	b.seen.Compiled = got.Compiled
	// A project that was not reached is not in the plan, and a target that was not reached may have errors of its own.
	b.seen.Complete = got.Complete && len(got.Compiled) == len(b.seen.Sources) && b.job.BuildLogic == api.LogicGate && !failed.PackageCode
	return nil
}
