package golang

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// test2json is the converter that `go test -json` has built in. The image has it as a program.
const test2json = "/opt/gate/test2json"

// linkSuite links each package's tests. They run as `go test -vet=off` would run them, but where nothing can compile.
func (b *build) linkSuite(ctx context.Context) error {
	program := &toolchain.Program{}
	for _, p := range b.inEntry(b.packages) {
		testFiles := b.testFiles(p)
		if len(testFiles) == 0 {
			continue
		}
		binary := fmt.Sprintf("%s/%d.test", binFolder, len(program.Executables))
		err := b.linkTo(ctx, []string{"test", "-c", "-vet=off"}, path.Join(guest.WorkDir, binary), p)
		if err != nil || !b.Succeeded() {
			return err
		}
		program.Executables = append(program.Executables, binary)
		program.TestSources = append(program.TestSources, testFiles...)
		program.Suite = append(program.Suite, b.suitePart(p, binary, testFiles))
	}
	return b.take(ctx, program)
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
	var declared []string
	if filter := b.job.Tests.Suite.Filter; filter != "" {
		flags = append(flags, "-test.run="+filter)
	} else {
		declared = b.declaredTests(testFiles)
	}
	return toolchain.SuitePart{
		Command: func(work string) toolchain.Command {
			return toolchain.Command{
				Argv: append([]string{test2json, path.Join(work, binary)}, flags...),
				Dir:  path.Join(work, p.folder()), Env: b.programVariables(),
			}
		},
		Read: func(left toolchain.Leavings) toolchain.SuiteReport { return readEvents(left.Stdout, declared) },
	}
}

// declaredTests names the test functions in the files, so that code which keeps one from running is noticed.
func (b *build) declaredTests(files []string) []string {
	var names []string
	for _, file := range files {
		content, _ := b.module.content(file)
		parsed, err := parser.ParseFile(token.NewFileSet(), file, content, parser.SkipObjectResolution)
		if err != nil {
			continue // it has compiled, so its syntax is newer than this binary's parser
		}
		for _, declaration := range parsed.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && isTestName(f.Name.Name) {
				names = append(names, f.Name.Name)
			}
		}
	}
	return names
}

func isTestName(name string) bool {
	rest, ok := strings.CutPrefix(name, "Test")
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && name != "TestMain" && !unicode.IsLower(next)
}
