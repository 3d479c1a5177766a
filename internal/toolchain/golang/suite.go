package golang

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// test2json is the converter that `go test -json` has built in. The image has it as a program.
const test2json = "/opt/gate/test2json"

// linkSuite links each package's tests. They run as `go test -vet=off` would run them, but where nothing can compile.
func (b *build) linkSuite(ctx context.Context) error {
	if b.refuseReaders(); !b.Succeeded() {
		return nil
	}
	program := &run.Program{Files: b.Job.Files}
	for _, p := range b.inEntry(b.packages) {
		testFiles := b.testFiles(p)
		if len(testFiles) == 0 {
			continue
		}
		binary := fmt.Sprintf("%s/%d.test", kit.BinFolder, len(program.Executables))
		err := b.linkTo(ctx, []string{"test", "-c", "-vet=off"}, path.Join(guest.WorkDir, binary), p)
		if err != nil || !b.Succeeded() {
			return err
		}
		program.Executables = append(program.Executables, binary)
		b.TestSources = append(b.TestSources, testFiles...)
		b.Suite = append(b.Suite, b.suitePart(p, binary, testFiles))
	}
	return b.Take(ctx, program)
}

// testFiles returns the compiled test files of one of the module's own packages.
func (b *build) testFiles(p listed) []string {
	if p.DepOnly || p.ForTest != "" {
		return nil
	}
	var files []string
	for _, variant := range b.packages {
		if variant.ForTest == p.ImportPath && variant.Dir == p.Dir {
			files = append(files, variant.sources()...)
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return !strings.HasSuffix(file, "_test.go") })
}

func (b *build) suitePart(p listed, binary string, testFiles []string) toolchain.SuitePart {
	flags := []string{"-test.v=test2json", "-test.paniconexit0", "-test.fullpath"}
	declared := b.declaredTests(testFiles)
	if filter := b.Job.Tests.Suite.Filter; filter != "" {
		flags, declared = append(flags, "-test.run="+filter), selected(declared, filter)
	}
	return toolchain.SuitePart{
		Command: run.Command{
			Argv: append([]string{test2json, path.Join(run.Work, binary)}, flags...),
			Dir:  path.Join(run.Work, p.folder()), Env: b.programVariables(),
		},
		Read: func(left toolchain.Leavings) toolchain.SuiteReport { return readEvents(left.Stdout, declared) },
	}
}
