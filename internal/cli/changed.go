package cli

import (
	"context"
	"strings"

	"github.com/buildgate/buildgate/internal/cli/folder"
	"github.com/buildgate/buildgate/internal/report"
)

// buildChanged builds the projects that own these files. One language's projects are one build where it can join them.
func (b oneBuild) buildChanged(ctx context.Context, files []string) error {
	trees, notes, err := folder.Changed(ctx, files, b.gate.executor.Served(), b.readOptions())
	if err != nil {
		return usageError{err}
	}
	b.sayNotes(notes)
	if len(trees) == 0 {
		b.console.say("nothing is built, since no project owns a changed file")
		return b.printer.builds()
	}
	return b.withBuilder(ctx, func(g builder) error {
		var all []answer
		for _, tree := range trees {
			b.console.say("building %s", report.Line(strings.Join(tree.Subjects, ", ")))
			d, err := b.draftOf(tree)
			var got answer
			if err == nil {
				got, err = b.buildDraft(ctx, g, d)
			}
			if err != nil {
				if len(all) > 0 && ctx.Err() == nil {
					_ = b.printer.builds(all...) // their exit code is below that of the error
				}
				return err
			}
			all = append(all, got)
		}
		return b.printer.builds(all...)
	})
}
