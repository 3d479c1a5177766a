package gcc

import (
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
	definesMain = regexp.MustCompile(`(?m)^(\S+\.o): *main T `)
	outOfMemory = run.LastWords{Pattern: `terminate called after throwing an instance of 'std::bad_alloc'`}
)

// link makes a program of each unit that has a main, with all those that have none. With no main, there is nothing to link.
func (b *build) link(ctx context.Context) error {
	var objects []string
	for _, unit := range b.units {
		objects = append(objects, b.madeFile(unit, ".o"))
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
	if b.isCPP {
		linker = "g++"
	}
	for _, source := range mains {
		argv := []string{linker, "-pthread", "-no-pie", "-o", b.madeFile(source, ""), b.madeFile(source, ".o"), "/opt/gate/crash.o"}
		argv = slices.Concat(argv, shared, []string{"-lm"})
		printed, _, err := b.Exec(ctx, argv, nil)
		if err == nil && !b.Stopped() && strings.Contains(string(printed), "undefined reference") {
			printed, _, err = b.Exec(ctx, append(argv, libraries), nil)
		}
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

func (b *build) takeProgram(ctx context.Context, mains []string) error {
	if !b.Job.Starts() || !b.Passes() {
		return nil
	}
	source := b.Choose(mains, "no source has a function main", kit.Any, kit.Named("main"))
	if source == "" {
		return nil
	}
	executable := b.madeFile(source, "")
	return b.Take(ctx, &run.Program{
		Files:       slices.DeleteFunc(slices.Clone(b.Job.Files), func(f buildgate.File) bool { return f.Hidden && slices.Contains(b.Sources, f.Path) }),
		Executables: []string{executable}, Root: guest.WorkDir, OutOfMemory: outOfMemory,
		Command: run.Command{Argv: []string{path.Join(run.Work, executable)}, Dir: run.Work},
	})
}
