package python

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

const interpreter = "/usr/local/bin/python3"

var compiler = kit.Compiler{
	Version:    "3.14.8",
	Tool:       func(api.Limits) []string { return []string{interpreter, "-B", "-E", "-s", "/opt/gate/server.py"} },
	Sample:     basics.Sample(),
	Rehearsals: 1,
	Compile:    compile,
	LacksCode:  lacksCode,
}

var onlyComments = regexp.MustCompile(`^(?:\s|#[^\n\r]*(?:[\n\r]|$))*$`)

// lacksCode passes over the files that do their work just by being there.
func lacksCode(p, source string) bool {
	return path.Base(p) != "__init__.py" && path.Base(p) != "conftest.py" && onlyComments.MatchString(source)
}

var (
	testFile    = regexp.MustCompile(`(^|/)(test_[^/]*|[^/]*_test)\.py$`)
	mainGuard   = regexp.MustCompile(`(?m)^if +__name__ *== *["']__main__["']`)
	outOfMemory = regexp.MustCompile(`\nMemoryError\n$`)
)

func compile(ctx context.Context, b *kit.Build) error {
	b.Sources, b.HowToInclude = basics.Sources(b.Job), "A comment switches the type checker off for this whole file. Remove that"
	// Python would take a compiled file in the place of the source that was checked.
	files := slices.DeleteFunc(slices.Clone(b.Job.Files), func(f buildgate.File) bool {
		return kit.InFolder(f.Path, "__pycache__") && path.Ext(f.Path) == ".pyc"
	})
	if _, err := b.Call(ctx, files, ""); err != nil || !b.Job.Starts() || !b.Passes() {
		return err
	}
	program := &toolchain.Program{Files: kit.Readable(files), Root: guest.WorkDir, RanOutOfMemory: kit.DiesSaying(outOfMemory)}
	if b.Job.RunsSuite() {
		addSuite(program, b)
	} else if !addScript(program, b) {
		return nil
	}
	b.Program = program
	return nil
}

func addScript(program *toolchain.Program, b *kit.Build) (found bool) {
	isNoTest := func(p string) bool { return !testFile.MatchString(p) }
	isMain, hasGuard := kit.Named("main", "__main__"), kit.Holding(b.Job, mainGuard)
	isProgram := func(p string) bool { return b.IsHidden(p) || isMain(p) || hasGuard(p) }
	script := b.Choose(b.Sources, "there is no source", isProgram, isNoTest, isMain, hasGuard, kit.AtTop)
	program.Command = func(work string) toolchain.Command {
		argv := []string{interpreter, "-B", path.Join(work, script)}
		// A module of a package is started by its name, or its relative imports would fail.
		folder := path.Dir(script)
		if _, inPackage := b.Job.File(folder + "/__init__.py"); inPackage && path.Base(script) == "__main__.py" {
			argv = []string{interpreter, "-B", "-m", strings.ReplaceAll(folder, "/", ".")}
		}
		return toolchain.Command{Argv: argv, Dir: work}
	}
	return script != ""
}

func addSuite(program *toolchain.Program, b *kit.Build) {
	// pytest's settings can make any file one of tests, so a guarded file counts whatever its name.
	program.TestSources = slices.DeleteFunc(slices.Clone(b.Sources), func(p string) bool {
		hasGuardedTests := b.Job.Guards(p) && kit.Holding(b.Job, testFunction)(p)
		return !testFile.MatchString(p) && !hasGuardedTests
	})
	// A protected file with another name may just be code that has such a function.
	expected := slices.DeleteFunc(kit.InEntry(b.Job, program.TestSources), func(p string) bool {
		isOfTests := testFile.MatchString(p) || b.IsHidden(p) || kit.Named("test", "tests")(p)
		return !isOfTests || !b.Job.Guards(p) || !kit.Holding(b.Job, declaresTests)(p) || path.Base(p) == "conftest.py"
	})
	if b.Job.Tests.Suite.Filter == "" {
		b.MustReport = expected
	}
	program.Suite = []toolchain.SuitePart{{
		ReportFile: kit.ReportFile, Read: b.ReadReport,
		Command: func(work string) toolchain.Command {
			argv := []string{interpreter, "-B", "/opt/gate/suite.py", path.Join(work, kit.ReportFile), strings.Join(expected, ":")}
			if filter := b.Job.Tests.Suite.Filter; filter != "" {
				argv = append(argv, "-k="+filter)
			}
			if entry := b.Job.Launch().Entry; entry != "" {
				argv = append(argv, path.Join(work, entry))
			}
			return toolchain.Command{Argv: argv, Dir: work}
		},
	}}
}

var (
	testFunction  = regexp.MustCompile(`\bdef test`)
	declaresTests = regexp.MustCompile(`(?ms)^\x{FEFF}?(?:async +)?def test|^class +(?:Test|[^\n]*TestCase).*^\s+(?:async +)?def test`)
)
