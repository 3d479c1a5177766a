package python

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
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
	outOfMemory = run.LastWords{Pattern: `\nMemoryError\n$`}
)

const threadCrash = `(?m)^Exception in thread .*:\nTraceback`

// findings is what the tool answers beside its diagnostics.
type findings struct {
	layout
	// LateImports are those below a file's top level, of packages that are nowhere.
	LateImports []api.Diagnostic `json:"late_imports"`
}

// layout says where the submitted modules are, so that they are imported and not the image's of the same names.
type layout struct {
	// Roots are the folders whose modules count as installed, such as src.
	Roots []string `json:"roots"`
	// PythonPath has the standard library's folders, the roots, and the feed's trees. It is empty if there are only the first.
	PythonPath []string `json:"python_path"`
	// Modules are the names that can be imported with no package before them.
	Modules []string `json:"modules"`
}

// environment puts the roots on a program's path, unless the caller has set that path.
func (l layout) environment(job *buildgate.Job, work string) []string {
	if _, isSet := job.Launch().Env["PYTHONPATH"]; isSet || len(l.PythonPath) == 0 {
		return nil
	}
	folders := slices.Clone(l.PythonPath)
	for i, folder := range folders {
		if !path.IsAbs(folder) {
			folders[i] = path.Join(work, folder)
		}
	}
	return []string{"PYTHONPATH=" + strings.Join(folders, ":")}
}

func compile(ctx context.Context, b *kit.Build) error {
	b.Sources, b.HowToInclude = b.Job.Interpreted(basics.Sources(b.Job)), "A comment switches the type checker off for this whole file. Remove that"
	// Python would take a compiled file in the place of the source that was checked.
	files := slices.DeleteFunc(slices.Concat(b.Job.Files, installed(b.Job)), func(f buildgate.File) bool {
		return kit.InFolder(f.Path, "__pycache__") && path.Ext(f.Path) == ".pyc"
	})
	declared := declaredPackages(b.Job)
	b.Imports = importsOf(b.Job, declared)
	answer, err := b.Call(ctx, files, "")
	if err != nil || answer.More == nil {
		return err
	}
	var found findings
	if err := json.Unmarshal(answer.More, &found); err != nil {
		return fmt.Errorf("the compiler's answer: %w", err)
	}
	judgeMissing(b, found.LateImports, declared)
	if b.Unavailable {
		b.Excuse(asideIn(b.Job), nil)
	}
	if variables := found.environment(b.Job, guest.WorkDir); variables != nil {
		b.Shell = "export " + packages.Quoted(variables[0])
	}
	if !b.Job.Starts() || !b.Passes() {
		return nil
	}
	program := &run.Program{
		Files: kit.Readable(files), Root: guest.WorkDir, OutOfMemory: outOfMemory, ThreadCrash: threadCrash, Interruptible: true,
	}
	b.IsMistake = isMistake(b.Imports, declared)
	starts := true
	switch {
	case b.Job.IsScript:
		program.Command = harness(b.Job, "script", layout{}, path.Join(run.Work, b.Sources[0]))
	case b.Job.RunsSuite():
		addSuite(program, b, found.layout)
	case b.Job.Calls():
		starts = addCall(program, b, found.layout)
	default:
		starts = addScript(program, b, found.layout)
	}
	if starts {
		b.Program = program
	}
	return nil
}

func addScript(program *run.Program, b *kit.Build, modules layout) (found bool) {
	isNoTest := func(p string) bool { return !testFile.MatchString(p) }
	isMain, hasGuard := kit.Named("main", "__main__"), kit.Holding(b.Job, mainGuard)
	isProgram := func(p string) bool { return b.IsHidden(p) || isMain(p) || hasGuard(p) }
	script := b.Choose(b.Sources, "there is no source", isProgram, isNoTest, isMain, hasGuard, kit.AtTop)
	argv := []string{interpreter, "-B", path.Join(run.Work, script)}
	// A module of a package is started by its name, or its relative imports would fail.
	folder := path.Dir(script)
	if _, inPackage := b.Job.File(folder + "/__init__.py"); inPackage && path.Base(script) == "__main__.py" {
		argv = []string{interpreter, "-B", "-m", strings.ReplaceAll(folder, "/", ".")}
	}
	program.Command = run.Command{Argv: argv, Dir: run.Work, Env: modules.environment(b.Job, run.Work)}
	program.Command.Forker = forkerOf(b.Job, program.Command)
	return script != ""
}
