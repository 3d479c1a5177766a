package golang

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// maxProgramBytes bounds the executables of one build together.
const maxProgramBytes = 90 << 20

// memoryVariable makes the collector work harder as a program nears its memory limit.
const memoryVariable = "GOMEMLIMIT"

// link links what the job starts. Unless that is a suite, it links every program, as `go build` does.
func (b *build) link(ctx context.Context) error {
	if b.job.RunsSuite() {
		return b.linkSuite(ctx)
	}
	programs := b.mainPackages()
	chosen := b.inEntry(programs)
	starts := b.job.Starts() && len(chosen) == 1
	if len(programs) > 1 || len(programs) == 1 && !starts {
		if err := b.linkTo(ctx, []string{"build"}, os.DevNull, programs...); err != nil {
			return err
		}
	}
	if !starts || !b.Succeeded() {
		b.NoProgram = b.whyNoProgram(programs)
		return nil
	}
	const program = binFolder + "/program"
	err := b.linkTo(ctx, []string{"build"}, path.Join(guest.WorkDir, program), chosen[0])
	if err != nil || !b.Succeeded() {
		return err
	}
	return b.take(ctx, &toolchain.Program{
		Executables: []string{program}, Root: guest.WorkDir,
		Command: func(work string) toolchain.Command {
			return toolchain.Command{Argv: []string{path.Join(work, program)}, Dir: path.Join(work, b.module.dir), Env: b.programVariables()}
		},
	})
}

// folder returns the package's folder among the submitted files.
func (p listed) folder() string { return path.Join(".", strings.TrimPrefix(p.Dir, guest.WorkDir)) }

// inEntry keeps the package that the entry of the run or the tests names, by its folder or by a file in it.
func (b *build) inEntry(packages []listed) []listed {
	entry := b.job.Launch().Entry
	if _, isFile := b.job.File(entry); isFile {
		entry = path.Dir(entry)
	}
	return slices.DeleteFunc(slices.Clone(packages), func(p listed) bool { return entry != "" && p.folder() != entry })
}

func (b *build) programVariables() []string {
	if limit := b.job.Launch().MemoryMB; limit > 0 {
		return []string{fmt.Sprintf("%s=%d", memoryVariable, limit<<20/10*8)}
	}
	return nil
}

func (b *build) whyNoProgram(programs []listed) string {
	if len(programs) == 0 {
		return "no package is named main"
	}
	var files []string
	for _, p := range programs {
		files = append(files, p.sources()[0])
	}
	return "set the entry of run or tests to one of " + strings.Join(files, ", ")
}

// buildEvent is a line of `go build -json`.
type buildEvent struct{ ImportPath, Output string }

// linkTo runs a go command that links, and notes its errors. Symbols are left out: a stack trace needs none.
func (b *build) linkTo(ctx context.Context, command []string, output string, packages ...listed) error {
	args := append(command, "-json", "-gcflags=-e", "-ldflags=-s", "-o", output)
	for _, p := range packages {
		args = append(args, p.ImportPath)
	}
	printed, _, err := b.runGo(ctx, args...)
	if err != nil || b.Succeeded() {
		return err
	}
	said := map[string]string{}
	for _, event := range decodeAll[buildEvent](printed) {
		said[event.ImportPath] += event.Output
	}
	for _, p := range b.packages {
		if said[p.ImportPath] != "" {
			b.Diagnostics = append(b.Diagnostics, b.diagnoser.read(said[p.ImportPath], p)...)
		}
	}
	return nil
}

// take reads the program's executables out of the sandbox, and makes it the build's program unless they are too large.
func (b *build) take(ctx context.Context, program *toolchain.Program) error {
	request := guest.Request{Op: guest.OpRead, Dir: guest.WorkDir, Paths: program.Executables, MaxOutput: maxProgramBytes}
	reply, body, err := b.sandbox.Do(ctx, request, nil, nil)
	if err != nil {
		return err
	}
	made, ok := toolchain.SplitFiles(reply.Files, body)
	if !ok {
		return errors.New("the sandbox gave a wrong account of the linked files")
	}
	if reply.Partial {
		b.NoProgram = fmt.Sprintf("it is larger than %d MiB", maxProgramBytes>>20)
		return nil
	}
	b.Program, program.Files = program, slices.Concat(b.job.Files, made)
	return nil
}
