package lanes

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
	"github.com/buildgate/buildgate/internal/workspace"
)

// maxProgramPathBytes keeps a name that the build chose within what a file system takes.
const maxProgramPathBytes = 2048

// noteSuccess takes what the resident compiler made of a build with no error. A program starts in its project's folder.
func (b *build) noteSuccess(built *answer, root string) {
	b.seen.SwitchedOff, b.seen.NoProgram = built.SwitchedOff, built.NoProgram
	b.noteDisplaced(built.Displaced)
	if built.MissingRuntime != "" {
		b.noteDiagnostic(dotnet.MissingRuntime(built.MissingRuntime))
		b.seen.Unavailable = true
	}
	if built.Program == "" {
		return
	}
	output := path.Join(built.ProgramFolder, "bin") // the one folder that holds no submitted file
	files, ok := withOutput(b.layout.Files, output, built)
	if !ok {
		b.seen.NoProgram = "its output folder has a file whose name cannot be used"
		return
	}
	b.seen.Program = &run.Program{
		Files: files, Root: root, OutOfMemory: outOfMemory, StackMB: stackMB,
		Command: run.Command{
			Argv: []string{b.tools.dotnet, "exec", "--roll-forward", "Major", path.Join(run.Work, output, built.Program)},
			Dir:  path.Join(run.Work, built.ProgramFolder), Env: b.programVariables(),
		},
	}
	if b.job.Calls() {
		callee, command := b.layout.Callee(b.job), &b.seen.Program.Command
		class, name := b.job.Callee()
		if b.job.Guards(callee.Path) {
			class = cmp.Or(callee.Owner, class)
		}
		assembly := path.Join(run.Work, output, built.Program)
		settings := strings.TrimSuffix(assembly, path.Ext(assembly)) + ".runtimeconfig.json"
		command.Argv = []string{b.tools.dotnet, "exec", "--roll-forward", "Major", "--runtimeconfig", settings, b.tools.gate, "call", assembly, class, name}
		b.seen.Program.Function = &run.Function{Parameters: callee.Names(false)}
	}
}

// stackMB holds about a million calls. The runtime walks every frame to report an overflow, which with more takes seconds.
const stackMB = 64

// runtimeMB is about what the runtime holds besides its heap.
const runtimeMB = 32

func (b *build) programVariables() []string {
	limit := b.job.ProgramMemoryMB()
	// With a smaller heap the runtime cannot start, which would look like a crash.
	const leastHeapMB = 16
	return []string{fmt.Sprintf("%s=%x", dotnet.HeapVariable, max(limit-runtimeMB, limit/2, leastHeapMB)<<20)}
}

// noteDisplaced fails a build whose hidden or protected entry point is not the program's. The compiler only warns of
// that, and a setting can silence it.
func (b *build) noteDisplaced(places []finding) {
	for _, at := range places {
		d := api.Diagnostic{
			Severity: api.SeverityError, Code: "CS7022", Origin: api.OriginCompiler,
			Message: "This entry point is hidden or protected, but the program would start at another, in " + at.Message + ".",
			Hint:    "Remove the top-level statements, or the other Main, from that file.",
			Path:    at.Path, Line: int(at.Line), Column: int(at.Column), EndLine: int(at.EndLine), EndColumn: int(at.EndColumn),
		}
		d.SetPlaces(at.Related)
		isWarning := func(other api.Diagnostic) bool {
			return other.Code == d.Code && other.Path == d.Path && other.Line == d.Line
		}
		b.seen.Diagnostics = append(slices.DeleteFunc(b.seen.Diagnostics, isWarning), d)
	}
}

// withOutput adds the program's files, below output, to the submitted ones. Their names come from the build, so it
// reports whether all of them can be used.
func withOutput(submitted []buildgate.File, output string, built *answer) ([]buildgate.File, bool) {
	made, ok := run.SplitFiles(built.ProgramFiles, built.body)
	var paths workspace.PathSet
	for _, f := range submitted {
		_ = paths.Add(f.Path) // they were admitted together
	}
	for i := range made {
		name := output + "/" + made[i].Path
		if !addOutputPath(&paths, name) {
			return nil, false
		}
		made[i].Path = name
	}
	return slices.Concat(submitted, made), ok
}

// addOutputPath reports whether a name that the build chose can be used beside the others.
func addOutputPath(paths *workspace.PathSet, name string) bool {
	clean, err := workspace.CleanPath(name)
	return err == nil && clean == name && len(name) <= maxProgramPathBytes && paths.Add(name) == nil
}
