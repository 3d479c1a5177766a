package lanes

import (
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
)

// outOfMemory recognises the runtime's own abort. It caps its heap below the sandbox's limit, so the kernel often has
// nothing to kill and nothing to count. Its last words are the only sign that it gives.
var outOfMemory = run.LastWords{Exit: 128 + 6, Pattern: `Out of memory\.|System\.OutOfMemoryException`}

// scrub takes the sandbox's folder out of text.
func scrub(text, root string) string { return strings.ReplaceAll(text, root+"/", "") }

// noteFindings adds the tool's findings to what was seen.
func (b *build) noteFindings(got *answer, root string) {
	for _, f := range got.Findings {
		d := api.Diagnostic{
			Severity: api.SeverityWarning, Origin: api.OriginBuild, Code: f.Code, Message: scrub(f.Message, root),
			Path: f.Path, Generated: f.Generated,
		}
		if f.Line > 0 {
			d.Line, d.Column = int(f.Line), int(max(f.Column, 0))
			d.EndLine, d.EndColumn = int(max(f.EndLine, 0)), int(max(f.EndColumn, 0))
		}
		if f.Error {
			d.Severity = api.SeverityError
		}
		if f.Compiler {
			d.Origin = api.OriginCompiler
		}
		b.noteDiagnostic(d)
	}
	b.seen.Omitted.Errors += int(got.OmittedErrors)
	b.seen.Omitted.Warnings += int(got.OmittedWarnings)
}

// noteDiagnostic moves a diagnostic off the file that the gate supplied, which the caller has never seen.
func (b *build) noteDiagnostic(d api.Diagnostic) {
	if d.Path != "" && d.Path == b.layout.Supplied {
		d.Path, d.Generated, d.Line, d.Column, d.EndLine, d.EndColumn = b.layout.StandsFor, false, 0, 0, 0, 0
	}
	b.seen.Diagnostics = append(b.seen.Diagnostics, d)
}

// noteReached records how far a failed build got. A source that several projects compile counts as the least checked.
func (b *build) noteReached(got *answer) {
	b.seen.Reached = map[string]api.Stage{}
	for _, stage := range []api.Stage{api.StageBodies, api.StageDeclarations, api.StageSyntax} {
		for _, step := range got.Reached {
			for _, source := range step.Sources {
				if step.Stage == stage {
					b.seen.Reached[source] = stage
				}
			}
		}
	}
}

// noteCrash records a compiler that threw, if it did.
func (b *build) noteCrash(got *answer) {
	if got.Crash == nil {
		return
	}
	b.seen.Crashed, b.seen.LastWords = true, *got.Crash
	if got.OutOfMemory {
		b.seen.Limit = buildgate.LimitMemory
	}
}
