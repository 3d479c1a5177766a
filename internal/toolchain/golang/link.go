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

// link links every program, as `go build` does, and takes the one to run if the job runs one.
func (b *build) link(ctx context.Context) error {
	programs := b.mainPackages()
	if len(programs) > 1 || len(programs) == 1 && b.job.Run == nil {
		if err := b.linkTo(ctx, []string{"build"}, os.DevNull, programs...); err != nil {
			return err
		}
	}
	if b.job.Run == nil || !b.Succeeded() {
		return nil
	}
	if len(programs) != 1 {
		b.NoProgram = b.whyNoProgram(programs)
		return nil
	}
	const program = binFolder + "/program"
	err := b.linkTo(ctx, []string{"build"}, path.Join(guest.WorkDir, program), programs[0])
	if err != nil || !b.Succeeded() {
		return err
	}
	return b.take(ctx, &toolchain.Program{
		Executables: []string{program},
		Command: func(work string) toolchain.Command {
			return toolchain.Command{Argv: []string{path.Join(work, program)}, Dir: path.Join(work, b.module.dir)}
		},
	})
}

func (b *build) whyNoProgram(programs []listed) string {
	if len(programs) == 0 {
		return "no package is named main"
	}
	var folders []string
	for _, p := range programs {
		folders = append(folders, path.Dir(p.sources()[0]))
	}
	return "there are several programs: " + strings.Join(folders, ", ")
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
