package lanes

import (
	"path"
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/workspace"
)

// maxProgramPathBytes keeps a name that the build chose within what a file system takes.
const maxProgramPathBytes = 2048

// noteSuccess takes what the resident compiler made of a build with no error. A program starts in its project's folder.
func (b *build) noteSuccess(built *answer) {
	b.seen.SwitchedOff, b.seen.NoProgram = built.SwitchedOff, built.NoProgram
	if built.Program == "" {
		return
	}
	output := path.Join(built.ProgramFolder, "bin") // the one folder that holds no submitted file
	files, ok := withOutput(b.layout.Files, output, built)
	if !ok {
		b.seen.NoProgram = "its output folder has a file whose name cannot be used"
		return
	}
	b.seen.Program = &toolchain.Program{
		Files: files, RanOutOfMemory: ranOutOfMemory,
		Command: func(work string) toolchain.Command {
			return toolchain.Command{
				Argv: []string{b.tools.dotnet, "exec", "--roll-forward", "Major", path.Join(work, output, built.Program)},
				Dir:  path.Join(work, built.ProgramFolder),
			}
		},
	}
}

// withOutput adds the program's files, below output, to the submitted ones. Their names come from the build, so it
// reports whether all of them can be used.
func withOutput(submitted []buildgate.File, output string, built *answer) ([]buildgate.File, bool) {
	made, ok := toolchain.SplitFiles(built.ProgramFiles, built.body)
	var paths workspace.PathSet
	for _, f := range submitted {
		_ = paths.Add(f.Path) // they were admitted together
	}
	for i := range made {
		name := output + "/" + made[i].Path
		clean, err := workspace.CleanPath(name)
		if err != nil || clean != name || len(name) > maxProgramPathBytes || paths.Add(name) != nil {
			return nil, false
		}
		made[i].Path = name
	}
	return slices.Concat(submitted, made), ok
}
