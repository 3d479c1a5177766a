package gcc

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

type build struct {
	*kit.Build
	language kit.Basics
	// units are the sources that the compiler is started on.
	units  []string
	isOldC bool
}

// madeFile names what is made from a unit.
func madeFile(unit int, extension string) string {
	return fmt.Sprintf("%s/%d%s", kit.BinFolder, unit, extension)
}

func (l language) compile(ctx context.Context, job *kit.Build) error {
	b := build{Build: job, language: l.Basics}
	b.Sources, b.HowToInclude = l.Sources(b.Job), "Have a source #include it"
	b.units, b.ReadsFiles = unitsOf(b.Job, b.Sources), couldQuoteHidden(b.Job)
	b.isOldC = slices.ContainsFunc(b.Sources, kit.Holding(b.Job, ownBool))
	for unit := range b.units {
		if err := b.compileUnit(ctx, unit); err != nil || b.Stopped() {
			return err
		}
	}
	if diagnostics.HasError(b.Diagnostics) {
		b.Exit = new(1)
		return nil
	}
	if embedsSource(b.Job) {
		b.Compiled, b.HowToInclude = b.units, "Beside an #embed that could name a source, a header cannot be confirmed. Name data there"
	}
	b.Reach(api.StageBodies, b.Sources)
	return b.link(ctx)
}

// flags must agree with the Dockerfile's, or the precompiled header is passed over.
func (b build) flags(source string) []string {
	flags := []string{"gcc", "-xc"}
	if kit.HasExtension(source, cppSources) {
		flags = []string{"g++", "-xc++", "-I/opt/gate/include"}
		if kit.Holding(b.Job, startsWithEverything)(source) {
			flags = append(flags, "-include", "bits/stdc++.h")
		}
	} else if b.isOldC {
		flags = append(flags, "-std=gnu17")
	}
	return append(flags, "-pthread", "-fno-pie", "-g1", fmt.Sprint("-O", b.Optimisation()), "-Wall", "-pipe", "-iquote", ".", "-Iinclude")
}

func (b build) compileUnit(ctx context.Context, unit int) error {
	source, log, rules := b.units[unit], madeFile(unit, ".sarif"), madeFile(unit, ".d")
	printed, _, err := b.Exec(ctx, append(b.flags(source),
		"-fdiagnostics-plain-output", "-fdiagnostics-add-output=sarif:file="+log, "-fmax-errors=100",
		"-MMD", "-MF", rules, "-c", "./"+source, "-o", madeFile(unit, ".o")), nil)
	if err != nil || b.Stopped() {
		return err
	}
	logs, _, err := b.Read(ctx, []string{log})
	if err != nil {
		return err
	}
	found, isRead := b.readLog(logs, string(printed), source)
	if !b.Succeeded() && !diagnostics.HasError(found) || !isRead { // the assembler and the driver write no log
		found = append(found, b.unplaced(source, string(printed)))
	}
	b.Diagnostics = append(b.Diagnostics, found...)
	if !strings.Contains(string(printed), "compilation terminated") {
		b.Reach(api.StageDeclarations, []string{source})
	}
	used, err := b.Dependencies(ctx, rules)
	b.Compiled = append(b.Compiled, used...)
	if b.Reached[source] != "" {
		b.Reach(api.StageDeclarations, used)
	}
	return err
}

var (
	definesMain = regexp.MustCompile(`(?m)^(\S+\.o): *main T `)
	outOfMemory = regexp.MustCompile(`terminate called after throwing an instance of 'std::bad_alloc'`)
)

// link makes a program of each unit that has a main, with all those that have none. With no main, there is nothing to link.
func (b build) link(ctx context.Context) error {
	var objects []string
	for unit := range b.units {
		objects = append(objects, madeFile(unit, ".o"))
	}
	symbols, _, err := b.Exec(ctx, append([]string{"nm", "--portability", "--print-file-name", "--extern-only", "--defined-only"}, objects...), nil)
	if err != nil || !b.Succeeded() {
		return err
	}
	var mains []string
	shared := slices.Clone(objects)
	for _, m := range definesMain.FindAllStringSubmatch(string(symbols), -1) {
		if unit := slices.Index(objects, m[1]); unit >= 0 {
			mains, shared = append(mains, b.units[unit]), slices.DeleteFunc(shared, func(object string) bool { return object == m[1] })
		}
	}
	linker := "gcc"
	if b.language.Over != "" {
		linker = "g++"
	}
	for _, source := range mains {
		unit := slices.Index(b.units, source)
		argv := []string{linker, "-pthread", "-no-pie", "-o", madeFile(unit, ""), objects[unit], "/opt/gate/crash.o"}
		printed, _, err := b.Exec(ctx, slices.Concat(argv, shared, []string{"-lm"}), nil)
		if err != nil || b.Stopped() {
			return err
		}
		if !b.Succeeded() {
			b.Fail(b.linkErrors(string(printed), source)...)
			return nil
		}
	}
	return b.takeProgram(ctx, mains)
}

func (b build) takeProgram(ctx context.Context, mains []string) error {
	if !b.Job.Starts() || !b.Passes() {
		return nil
	}
	source := b.Choose(mains, "no source has a function main", kit.Any, kit.Named("main"))
	if source == "" {
		return nil
	}
	executable := madeFile(slices.Index(b.units, source), "")
	return b.Take(ctx, &toolchain.Program{
		Files:       slices.DeleteFunc(slices.Clone(b.Job.Files), func(f buildgate.File) bool { return f.Hidden && slices.Contains(b.Sources, f.Path) }),
		Executables: []string{executable}, Root: guest.WorkDir, RanOutOfMemory: kit.DiesSaying(outOfMemory),
		Command: func(work string) toolchain.Command {
			return toolchain.Command{Argv: []string{path.Join(work, executable)}, Dir: work}
		},
	})
}
