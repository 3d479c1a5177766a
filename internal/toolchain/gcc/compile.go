package gcc

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/skips"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

type build struct {
	*kit.Build
	language kit.Basics
	isCPP    bool
	dialect  dialect
	// units are the sources that the compiler is started on.
	units []string
	// includes are the flags for the folders that a Makefile names.
	includes []string
	// checks counts the sources that were only checked.
	checks int
	skips  *skips.Suite
}

// madeFile names what is made from a unit.
func (b *build) madeFile(unit, extension string) string {
	return fmt.Sprintf("%s/%d%s", kit.BinFolder, slices.Index(b.Sources, unit), extension)
}

func (l language) compile(ctx context.Context, job *kit.Build) error {
	b := &build{Build: job, language: l.Basics, isCPP: l.isCPP()}
	b.Imports = importsOf(b.Job)
	if p := projectOf(b.Job); p != (project{}) {
		b.Sources, b.HowToInclude = l.Sources(b.Job), "Add it to a target that the project builds"
		if p.makefile != "" {
			return b.buildWithMake(ctx, p)
		}
		return b.buildWithCMake(ctx, p.cmake)
	}
	b.includes = includeFolders(b.Job)
	var best buildgate.Compilation
	for i, next := range dialects(b.Job.Options.Standard) {
		b.dialect, b.Compilation = next, buildgate.Compilation{Sources: l.Sources(b.Job), HowToInclude: "Have a source #include it"}
		if err := b.compileUnits(ctx); err != nil || b.Stopped() || b.Crashed {
			return err
		}
		if !diagnostics.HasError(b.Diagnostics) {
			return b.finish(ctx)
		}
		if i == 0 || countErrors(b.Compilation) < countErrors(best) { // the code was more likely written for this one
			best = b.Compilation
		}
	}
	b.Compilation = best
	b.Exit = new(1)
	return nil
}

func countErrors(built buildgate.Compilation) int {
	_, counts := diagnostics.Tidy(built.Diagnostics, 0)
	return counts.Errors
}

// finish is for units that have all compiled.
func (b *build) finish(ctx context.Context) error {
	if embedsSource(b.Job) {
		b.Compiled, b.HowToInclude = b.units, "Beside an #embed that could name a source, a header cannot be confirmed. Name data there"
	}
	b.Reach(api.StageBodies, b.Sources)
	return b.link(ctx)
}

func (b *build) compileUnits(ctx context.Context) error {
	b.Exit = new(0)
	if err := b.findUnits(ctx); err != nil || b.Stopped() {
		return err
	}
	var otherPlatforms []string
	for _, unit := range b.units {
		before := b.Compilation
		if err := b.compileUnit(ctx, unit); err != nil || b.Stopped() || b.Crashed {
			return err
		}
		if b.isOtherPlatforms(unit, b.Diagnostics[len(before.Diagnostics):]) {
			b.Compilation, otherPlatforms = before, append(otherPlatforms, unit)
		}
	}
	b.setAside(otherPlatforms)
	return nil
}

// findUnits leaves out the headers, and the sources that another includes as if they were headers. Only the preprocessor
// knows which those are. It is asked if any source's name occurs in another file.
func (b *build) findUnits(ctx context.Context) error {
	all := slices.DeleteFunc(slices.Clone(b.Sources), func(p string) bool { return kit.HasExtension(p, headers) })
	b.units = all
	if !slices.ContainsFunc(all, b.isNamedElsewhere) {
		return nil
	}
	included := map[string]bool{}
	for _, source := range all {
		if included[source] { // of two that include each other, the first stays
			continue
		}
		rules := b.madeFile(source, ".d")
		if _, _, err := b.Exec(ctx, append(b.flags(source), "-w", "-MM", "-MG", "-MF", rules, "./"+source), nil); err != nil || b.Stopped() {
			return err
		}
		used, err := b.Dependencies(ctx, rules)
		if err != nil {
			return err
		}
		for _, p := range used {
			included[p] = included[p] || p != source
		}
	}
	b.units = slices.DeleteFunc(all, func(p string) bool { return included[p] })
	return nil
}

func (b *build) isNamedElsewhere(source string) bool {
	name := path.Base(source)
	quoted, bracketed := []byte(name+`"`), []byte(name+">")
	return slices.ContainsFunc(b.Job.Files, func(f buildgate.File) bool {
		return f.Path != source && (bytes.Contains(f.Content, quoted) || bytes.Contains(f.Content, bracketed))
	})
}

// flags, with those of extras, must agree with the Dockerfile's, or the precompiled header is passed over.
func (b *build) flags(source string) []string {
	flags := []string{"gcc", "-xc", "-std=" + b.dialect.c}
	if kit.HasExtension(source, cppSources) {
		flags = []string{"g++", "-xc++", "-std=" + b.dialect.cpp, "-I/opt/gate/include"}
	}
	for _, macro := range b.Job.Options.Defines {
		flags = append(flags, "-D"+macro)
	}
	flags = append(flags, "-pthread", "-fno-pie", fmt.Sprint("-O", b.Optimisation()), "-pipe", "-iquote", ".", "-Iinclude")
	if b.Job.Foreign != nil {
		flags = append(flags, b.Job.Foreign.Flags...)
	}
	return append(flags, b.includes...)
}

// extras are the flags that the gate adds for its own sake: for warnings, for a crash's lines, and for speed.
func (b *build) extras(source string) []string {
	extras := []string{"-g1", "-Wall"}
	if b.Job.Foreign != nil { // with the caller's -Werror, a warning that it did not ask for would fail the code
		extras = extras[:1]
	}
	if kit.HasExtension(source, cppSources) && kit.Holding(b.Job, startsWithEverything)(source) {
		return append(extras, "-include", "bits/stdc++.h")
	}
	return extras
}

const crashed = "internal compiler error"

func (b *build) compileUnit(ctx context.Context, source string) error {
	rules := b.madeFile(source, ".d")
	argv := slices.Concat(b.flags(source), printFlags, []string{"-MMD", "-MF", rules, "-c", "./" + source, "-o", b.madeFile(source, ".o")})
	var printed string
	// If the compiler crashes, the gate's extras may be why.
	for _, extras := range [][]string{b.extras(source), {"-w"}} {
		output, _, err := b.Exec(ctx, slices.Concat(argv, extras), nil)
		if err != nil || b.Stopped() {
			return err
		}
		printed = string(output)
		if b.Crashed = !b.Succeeded() && strings.Contains(printed, crashed); !b.Crashed {
			break
		}
	}
	if b.Crashed {
		b.LastWords = printed[strings.Index(printed, crashed):]
		return nil
	}
	b.noteDiagnostics(printed, source)
	used, err := b.Dependencies(ctx, rules)
	b.Compiled = append(b.Compiled, used...)
	if !strings.Contains(printed, "compilation terminated") {
		b.Reach(api.StageDeclarations, append(used, source))
	}
	return err
}

func (b *build) noteDiagnostics(printed, source string) {
	found := b.readDiagnostics(printed, source)
	switch {
	case b.Succeeded(): // then an error is text of the code's own that poses as one
		found = slices.DeleteFunc(found, func(d api.Diagnostic) bool { return d.Severity == api.SeverityError })
	case !diagnostics.HasError(found): // the assembler has another form
		found = append(found, b.unplaced(source, printed))
	}
	for i := range found {
		b.noteMissingHeader(&found[i])
	}
	b.Diagnostics = append(b.Diagnostics, found...)
}
