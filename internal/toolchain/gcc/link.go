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
	if b.Job.Calls() && b.Passes() {
		return b.linkCall(ctx, shared)
	}
	linker := "gcc"
	if b.isCPP {
		linker = "g++"
	}
	for _, source := range mains {
		printed, err := b.linkObjects(ctx, linker, b.madeFile(source, ""), append([]string{b.madeFile(source, ".o")}, shared...))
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
		Files:       slices.DeleteFunc(slices.Clone(b.Job.Files), func(f buildgate.File) bool { return f.Hidden && slices.Contains(b.Sources, f.Path) }),
		Executables: []string{executable}, Root: guest.WorkDir, OutOfMemory: outOfMemory,
		Command: run.Command{Argv: []string{path.Join(run.Work, executable)}, Dir: run.Work},
	})
}
