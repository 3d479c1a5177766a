package lanes

import (
	"context"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
)

// Bounds on advice. No one file may take all of it.
const (
	maxAdvised       = 100
	maxAdvisedInFile = 20
	maxHintBytes     = 1500
)

// advise has the resident compiler add hints and related places to a build that failed on its code. It is a request of
// its own, so that if it hangs or crashes, the verdict stands as it is.
func (b *build) advise(ctx context.Context, p plan, files []buildgate.File) error {
	if b.seen.Crashed || judge.BuildFailure(b.job, b.seen.Compilation) != api.CauseCode {
		return nil
	}
	message := toolRequest{Op: "advise", PlanKey: p.key}
	message.Projects = slices.DeleteFunc(slices.Clone(b.layout.Projects), func(project string) bool { return project == b.layout.Supplied })
	advised := b.worthAdvice()
	for _, d := range advised {
		message.Errors = append(message.Errors, finding{
			Error: true, Code: d.Code, Message: diagnostics.Clip(d.Message, maxHintBytes), Path: d.Path,
			Line: int32(d.Line), Column: int32(d.Column), EndLine: int32(d.EndLine), EndColumn: int32(d.EndColumn), //nolint:gosec // they came as these
		})
	}
	if len(advised) == 0 && b.seen.Reached != nil {
		return nil
	}
	before := b.seen
	got, err := b.compile(ctx, message, p.bytes, files)
	if err != nil || got.Unsure != "" {
		b.config.Log.Debug("the compiler gave no advice", "error", err)
		b.seen = before
		return ctx.Err()
	}
	if b.seen.Reached == nil {
		b.noteReached(got)
	}
	for i, tip := range got.Tips[:min(len(got.Tips), len(advised))] {
		advised[i].Hint = diagnostics.Clip(tip.Hint, maxHintBytes)
		advised[i].SetPlaces(tip.Related)
	}
	return nil
}

// worthAdvice returns the first of the compiler's errors that symbols could explain.
func (b *build) worthAdvice() []*api.Diagnostic {
	type identity struct {
		path, message string
		line, column  int
	}
	var list []*api.Diagnostic
	inFile, seen := map[string]int{}, map[identity]bool{}
	for i, d := range b.seen.Diagnostics {
		key := identity{d.Path, d.Message, d.Line, d.Column}
		placed := d.Severity == api.SeverityError && d.Origin == api.OriginCompiler && d.Line > 0
		if placed && !(dotnet.Toolchain{}).IsSyntaxError(d) && !seen[key] && inFile[d.Path] < maxAdvisedInFile && len(list) < maxAdvised {
			list, seen[key] = append(list, &b.seen.Diagnostics[i]), true
			inFile[d.Path]++
		}
	}
	return list
}
