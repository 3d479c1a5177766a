package gcc

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// confirm checks the submitted bytes with the project's flags, in a sandbox where nothing of the submission's has run. Only
// this says what was compiled: CMake and Make can change a source, skip it, or ignore its errors. generated are the files
// that they made. isToCome reports a header that they will make later.
func (b *build) confirm(ctx context.Context, commands []command, generated []buildgate.File, isToCome func(header string) bool) error {
	b.Files, b.Diagnostics = slices.Concat(b.Job.Files, generated), nil
	if err := b.Renew(ctx); err != nil {
		return err
	}
	done := map[string]bool{}
	for _, c := range commands {
		p, submitted := b.Submitted(c.source)
		key := fmt.Sprint(c)
		if !c.built || done[key] || !submitted && !slices.ContainsFunc(generated, func(f buildgate.File) bool { return f.Path == p }) {
			continue
		}
		done[key] = true
		printed, used, err := b.check(ctx, c)
		if err != nil || b.Stopped() || b.Crashed {
			return err
		}
		if m := missingHeader.FindStringSubmatch(printed); m != nil && isToCome(m[1]) {
			b.Shallow = append(b.Shallow, p)
			continue
		}
		b.noteDiagnostics(printed, p)
		b.Compiled = append(b.Compiled, used...)
		b.Reach(api.StageDeclarations, used)
	}
	if b.Exit = new(0); diagnostics.HasError(b.Diagnostics) {
		b.failOnce()
		return nil
	}
	b.Reach(api.StageBodies, b.Compiled)
	if embedsSource(b.Job) {
		b.Compiled = slices.DeleteFunc(b.Compiled, func(p string) bool { return !isUnit(p) })
	}
	return b.checkLeftOut(ctx, commands)
}

// check has the compiler read a source, and make nothing. It returns what that printed, and the submitted files that it read.
func (b *build) check(ctx context.Context, c command, more ...string) (printed string, used []string, err error) {
	b.checks++
	rules := fmt.Sprintf("%s/check%d.d", kit.BinFolder, b.checks)
	argv := []string{"gcc", "-xc"}
	if c.isCPP {
		argv = []string{"g++", "-xc++"}
	}
	output, _, err := b.Exec(ctx, slices.Concat(argv, c.flags, more, printFlags, []string{"-fsyntax-only", "-MD", "-MF", rules, c.source}), nil)
	if err != nil || b.Stopped() {
		return "", nil, err
	}
	printed = string(output)
	if b.Crashed = !b.Succeeded() && strings.Contains(printed, crashed); b.Crashed {
		b.LastWords = printed[strings.Index(printed, crashed):]
	}
	used, err = b.Dependencies(ctx, rules)
	return printed, used, err
}

// failOnce ends a build that has errors. Where a library is missing, one error for it says all.
func (b *build) failOnce() {
	if b.Exit = new(1); b.Unavailable {
		b.Diagnostics = slices.DeleteFunc(b.Diagnostics, func(d api.Diagnostic) bool { return d.MissingPackage == "" })
	}
}

// lack ends the build with one error, about something that the image does not have.
func (b *build) lack(d api.Diagnostic, what, name string) {
	d.Message, d.Hint, d.MissingPackage = fmt.Sprintf("%s %s is not available", what, name), b.OfflineHint(), name
	b.Diagnostics, b.Unavailable = nil, true
	b.Fail(d)
}

// buildError is one of a project's own tool.
func (b *build) buildError(file, said string) api.Diagnostic {
	d := b.unplaced(file, said)
	d.Origin = api.OriginBuild
	return d
}

// ending returns the end of what a tool printed, which is where it says what went wrong.
func ending(printed string) string {
	return strings.ToValidUTF8(printed[max(len(printed)-kit.MaxMessage, 0):], "")
}
