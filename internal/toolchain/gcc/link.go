package gcc

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// libraries is a linker script that names the image's other libraries, such as OpenSSL and GMP. Searching them takes
// time, so they are linked only if a symbol is missing.
const libraries = "/opt/gate/libraries.ld"

var (
	definesMain    = regexp.MustCompile(`(?m)^(\S+\.o): *main T `)
	missingLibrary = regexp.MustCompile(`cannot find -l([\w+.-]*[\w+])`)
	outOfMemory    = run.LastWords{Pattern: `terminate called after throwing an instance of 'std::bad_alloc'`}
)

// objects names the units by what their objects have: a main, and tests for GoogleTest.
type objects struct{ mains, tests []string }

func (b *build) objectsOf(units []string) []string {
	files := make([]string, len(units))
	for i, unit := range units {
		files[i] = b.madeFile(unit, ".o")
	}
	return files
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(p string) bool { return slices.Contains(some, p) })
}

// link makes a program of each unit that has a main, with all those that have none. With no main, there is nothing to link.
func (b *build) link(ctx context.Context) error {
	all := b.objectsOf(b.units)
	symbols, _, err := b.Exec(ctx, append([]string{"nm", "--portability", "--print-file-name", "--extern-only", "--defined-only"}, all...), nil)
	if err != nil || !b.Succeeded() {
		return err
	}
	having := func(symbol *regexp.Regexp) (units []string) {
		for _, m := range symbol.FindAllStringSubmatch(string(symbols), -1) {
			if unit := slices.Index(all, m[1]); unit >= 0 {
				units = append(units, b.units[unit])
			}
		}
		return slices.Compact(units)
	}
	parts := objects{mains: having(definesMain)}
	if bytes.Contains(symbols, []byte("_ZN7testing")) || bytes.Contains(symbols, []byte("RUN_ALL_TESTS")) {
		parts.tests = having(usesGTest)
	}
	if b.Job.Calls() && b.Passes() {
		return b.linkCall(ctx, b.objectsOf(without(b.units, slices.Concat(parts.mains, parts.tests))))
	}
	linker := "gcc"
	if b.isCPP {
		linker = "g++"
	}
	for _, source := range parts.mains {
		shared := without(b.units, parts.mains)
		if !slices.Contains(parts.tests, source) {
			shared = without(shared, parts.tests)
		} else if b.Job.RunsSuite() {
			continue
		}
		printed, err := b.linkObjects(ctx, linker, b.madeFile(source, ""), b.objectsOf(append([]string{source}, shared...)))
		if err != nil || b.Stopped() {
			return err
		}
		if !b.Succeeded() {
			b.Fail(b.linkErrors(string(printed), source)...)
			return nil
		}
	}
	if b.Job.RunsSuite() && b.Passes() {
		return b.linkSuite(ctx, parts)
	}
	return b.takeProgram(ctx, parts.mains)
}

func (b *build) linkObjects(ctx context.Context, linker, executable string, objects []string) (printed []byte, err error) {
	argv := slices.Concat([]string{linker, "-pthread", "-no-pie", "-o", executable}, objects, []string{"/opt/gate/crash.o", "-lm"})
	printed, _, err = b.Exec(ctx, argv, nil)
	if err == nil && !b.Stopped() && strings.Contains(string(printed), "undefined reference") {
		printed, _, err = b.Exec(ctx, append(argv, libraries), nil)
	}
	return printed, err
}

func (b *build) takeProgram(ctx context.Context, mains []string) error {
	if !b.Job.Starts() || !b.Passes() {
		return nil
	}
	source := b.Choose(mains, "no source has a function main", kit.Any, kit.Named("main"))
	if source == "" {
		return nil
	}
	return b.take(ctx, b.madeFile(source, ""), nil)
}

func (b *build) take(ctx context.Context, executable string, function *run.Function) error {
	return b.Take(ctx, &run.Program{
		Function:    function,
		Files:       b.withoutHiddenSources(),
		Executables: []string{executable}, Root: guest.WorkDir, OutOfMemory: outOfMemory,
		Command: run.Command{Argv: []string{path.Join(run.Work, executable)}, Dir: run.Work},
	})
}

func (b *build) withoutHiddenSources() []buildgate.File {
	return slices.DeleteFunc(slices.Clone(b.Job.Files), func(f buildgate.File) bool { return f.Hidden && slices.Contains(b.Sources, f.Path) })
}
