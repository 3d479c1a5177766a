package lanes

import (
	"context"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// reveal is all_errors for the full lane: the resident compiler goes over the compilations of a build that failed on its
// code, and on past declaration errors. It only adds to that failure. If it is unsure or fails in any way, it adds nothing.
func (b *build) reveal(ctx context.Context, failed *answer) error {
	allListed := failed.OmittedErrors == 0 && failed.OmittedWarnings == 0
	if !b.job.Options.AllErrors || len(failed.body) == 0 || b.seen.Crashed || !allListed {
		return nil
	}
	if judge.BuildFailure(b.job, b.seen.Compilation) != api.CauseCode {
		return nil
	}
	before := b.seen
	got, err := b.compile(ctx, toolRequest{Op: "reveal", AllErrors: true}, failed.body, b.layout.SourceFiles())
	if err != nil || got.Unsure != "" || got.ExitCode == 0 {
		b.seen = before
		return ctx.Err()
	}
	logic := b.job.BuildLogic != api.LogicGate || failed.PackageCode
	if logic { // MSBuild may have been told to promote or hide warnings, which the compiler does not know
		got.Findings, got.OmittedWarnings = slices.DeleteFunc(got.Findings, func(f finding) bool { return !f.Error }), 0
	}
	// A count of omitted diagnostics includes those that the first compilation listed, so drop those or they count twice.
	omitted := map[api.Severity]uint32{api.SeverityError: got.OmittedErrors, api.SeverityWarning: got.OmittedWarnings}
	b.seen.Diagnostics = slices.DeleteFunc(b.seen.Diagnostics, func(d api.Diagnostic) bool {
		return d.Origin == api.OriginCompiler && omitted[d.Severity] > 0
	})
	b.noteFindings(got, guest.WorkDir)
	b.noteReached(got)
	// The list is not known to be complete with several projects, since one that waited for a failed project is not in
	// the plan, or with build logic, since a target that was never reached may have errors.
	b.seen.Compiled, b.seen.Complete = got.Compiled, got.Complete && len(b.layout.Projects) <= 1 && !logic
	return nil
}
