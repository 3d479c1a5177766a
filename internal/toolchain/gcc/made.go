package gcc

import (
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// madeFile is a file, or an empty folder, that a project's build has added to the work folder.
type madeFile struct {
	path                 string
	isFile, isExecutable bool
}

// listAll turns each link to a file into a copy, since only files can leave a sandbox. It then prints a letter and a path for
// each executable, other file and empty folder, with what is below a link to a folder.
const listAll = `find . -type l -xtype f -exec sh -c 'cp --remove-destination "$(readlink -f "$0")" "$0"' {} \;
find . -type l -xtype d ! -path './.gate-named/*' -exec sh -c 'to=$(readlink -f "$0"); case $PWD/${0#./} in "$to"/*) ;; *) rm "$0"; cp -rL "$to" "$0";; esac' {} \;
find . -type f -executable -printf 'x%P\0' -o -type f -printf 'f%P\0' -o -type d -empty -printf 'd%P\0'`

func (c *cmake) listMade(ctx context.Context) ([]madeFile, error) {
	printed, _, _, err := c.Run(ctx, run.Command{Argv: []string{"/bin/sh", "-c", listAll}, Dir: guest.WorkDir})
	var made []madeFile
	for line := range strings.SplitSeq(string(printed), "\x00") {
		if line == "" || !filepath.IsLocal(line[1:]) || strings.HasPrefix(line[1:], kit.BinFolder) || strings.Contains(line, "/.cmake/") {
			continue
		}
		if p, submitted := c.Submitted(line[1:]); !submitted {
			made = append(made, madeFile{path: p, isFile: line[0] != 'd', isExecutable: line[0] == 'x'})
		}
	}
	if !c.Stopped() {
		c.Exit = new(0)
	}
	return made, err
}

// isIntermediate reports a file that only the compiler and the linker read. A precompiled header would stand in for a submitted one.
func isIntermediate(p string) bool {
	return kit.HasExtension(p, []string{".o", ".a", ".gch", ".gcm"}) || strings.Contains(p, ".gch/") || strings.HasSuffix(p, ".o.d")
}

var hasMain = regexp.MustCompile(`\bmain\s*\(`)

// takeProgram takes all that was made, since a program may need its shared libraries and the data that was copied for it.
func (c *cmake) takeProgram(ctx context.Context, made []madeFile) error {
	program := &run.Program{Files: c.withoutHiddenSources(), Root: guest.WorkDir, OutOfMemory: outOfMemory}
	var folders []string
	for _, f := range made {
		switch {
		case isIntermediate(f.path), kit.InFolder(f.path, "CMakeFiles") && (!c.Job.RunsSuite() || f.isExecutable):
		case f.isFile:
			program.Executables = append(program.Executables, f.path)
		default:
			folders = append(folders, f.path)
		}
	}
	built := slices.DeleteFunc(slices.Clone(c.targets), func(t cmakeTarget) bool { return !slices.Contains(program.Executables, c.executable(t)) })
	if c.Job.RunsSuite() {
		if err := c.addSuite(ctx, built, folders); err != nil || c.Stopped() || len(c.Suite) == 0 {
			return err
		}
	} else if executable := c.chooseProgram(built); executable != "" {
		program.Command = run.Command{Argv: []string{path.Join(run.Work, executable)}, Dir: run.Work}
	} else {
		return nil
	}
	err := c.Take(ctx, program)
	program.Executables = append(program.Executables, slices.DeleteFunc(scriptsOf(c.Job), c.IsHidden)...)
	return err
}

// chooseProgram goes by the sources that have a main, as a build with no CMake does.
func (c *cmake) chooseProgram(built []cmakeTarget) string {
	executables := map[string]string{}
	var mains []string
	for _, t := range built {
		for _, source := range t.Sources {
			if p, _ := c.Submitted(c.real(inFolder(c.folder, source.Path))); isUnit(p) && executables[p] == "" && hasMain.MatchString(textOf(c.Job, p)) {
				executables[p], mains = c.executable(t), append(mains, p)
			}
		}
	}
	isNoTest := func(p string) bool { return !strings.Contains(strings.ToLower(p), "test") }
	return executables[c.Choose(mains, "CMake built no program", kit.Any, kit.Named("main"), isNoTest)]
}
