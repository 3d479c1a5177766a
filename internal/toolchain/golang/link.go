package golang

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// memoryVariable makes the collector work harder as a program nears its memory limit.
const memoryVariable = "GOMEMLIMIT"

// link links what the job starts. Unless that is a suite, it links every program, as `go build` does.
func (b *build) link(ctx context.Context) error {
	if b.Job.RunsSuite() {
		return b.linkSuite(ctx)
	}
	if b.Job.Calls() {
		return b.linkCall(ctx)
	}
	programs := b.mainPackages()
	chosen := b.inEntry(programs)
	starts := b.Job.Starts() && len(chosen) == 1
	if len(programs) > 1 || len(programs) == 1 && !starts {
		if err := b.linkTo(ctx, []string{"build"}, os.DevNull, programs...); err != nil {
			return err
		}
	}
	if !starts || !b.Succeeded() {
		b.NoProgram = b.whyNoProgram(programs)
		return nil
	}
	err := b.linkTo(ctx, []string{"build"}, path.Join(guest.WorkDir, program), chosen[0])
	if err != nil || !b.Succeeded() {
		return err
	}
	return b.takeProgram(ctx, nil)
}

const program = kit.BinFolder + "/program"

func (b *build) takeProgram(ctx context.Context, function *run.Function) error {
	return b.Take(ctx, &run.Program{
		Function: function, Files: b.Job.Files, Executables: []string{program}, Root: guest.WorkDir,
		Command: run.Command{Argv: []string{path.Join(run.Work, program)}, Dir: path.Join(run.Work, b.module.dir), Env: b.programVariables()},
	})
}

// folder returns the package's folder among the submitted files.
func (p listed) folder() string { return path.Join(".", strings.TrimPrefix(p.Dir, guest.WorkDir)) }

// inEntry keeps the package that the entry of the run or the tests names, by its folder or by a file in it.
func (b *build) inEntry(packages []listed) []listed {
	entry := b.Job.Launch().Entry
	if _, isFile := b.Job.File(entry); isFile {
		entry = path.Dir(entry)
	}
	return slices.DeleteFunc(slices.Clone(packages), func(p listed) bool { return entry != "" && p.folder() != entry })
}

func (b *build) programVariables() []string {
	return []string{fmt.Sprintf("%s=%d", memoryVariable, b.Job.ProgramMemoryMB()<<20/10*8)}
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
	for event := range kit.Lines[buildEvent](printed) {
		said[event.ImportPath] += event.Output
	}
	for _, p := range b.packages {
		if said[p.ImportPath] != "" {
			b.Diagnostics = append(b.Diagnostics, b.diagnoser.read(said[p.ImportPath], p)...)
		}
	}
	return nil
}
