package java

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
	"github.com/buildgate/buildgate/internal/buildgate/token"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

const (
	classFolder = kit.BinFolder + "/classes"
	classList   = kit.BinFolder + "/classes.tsv"
	ownClasses  = "/opt/gate/gate.jar"
)

var compiler = kit.Compiler{Version: "25.0.2", Tool: tool, Sample: basics.Sample(), Rehearsals: 72, Compile: compile}

// stackMB holds about a million calls. With more, an endless recursion takes seconds to end.
const stackMB = 64

func jvm(heapMB, stackMB int64, arguments ...string) []string {
	return append([]string{
		"/opt/gate/jdk/bin/java", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xlog:disable", "-XX:+DisplayVMOutputToStderr",
		fmt.Sprintf("-Xmx%dm", max(heapMB, 8)), fmt.Sprintf("-Xss%dm", stackMB),
	}, arguments...)
}

// programJVM leaves only what the runtime itself needs outside the heap. The young generation is small, since one large
// array must fit the old one.
func programJVM(memoryMB, stackMB int64, arguments ...string) []string {
	heapMB := max(memoryMB-runtimeMB-memoryMB/64, memoryMB/2, 8)
	young := fmt.Sprintf("-XX:MaxNewSize=%dm", max(heapMB/16, 2))
	return jvm(heapMB, stackMB, append([]string{young, "-XX:AOTCache=/opt/gate/programs.aot"}, arguments...)...)
}

const runtimeMB = 52

// tool has the frames on its standard streams, since Java can open no descriptor by its number.
func tool(limits api.Limits) []string {
	return append([]string{"/bin/sh", "-c", `exec "$@" <&3 >&4`, "sh"}, jvm(limits.MemoryMB*3/4, 8,
		"-Xms8m", "-XX:TieredStopAtLevel=1", "-XX:+ExitOnOutOfMemoryError", "-XX:SharedArchiveFile=/opt/gate/compiler.jsa", "-cp", ownClasses, "buildgate.tool.Server")...)
}

// class is one that the compiler made from the file at Path.
type class struct {
	Name, Path   string
	Main, Public bool
}

var outOfMemory = run.LastWords{Pattern: `Exception in thread "main" java\.lang\.OutOfMemoryError(: [^uU]|\n)|Exception: java\.lang\.OutOfMemoryError thrown`}

func compile(ctx context.Context, b *kit.Build) error {
	b.Sources, b.HowToInclude = basics.Sources(b.Job), "The gate compiles files that end in .java. Rename it"
	b.Shell = "export CLASSPATH=" + packages.Quoted(strings.Join(append([]string{"."}, libraries(b)...), ":"))
	files := slices.DeleteFunc(slices.Clone(b.Job.Files), func(f buildgate.File) bool { return path.Ext(f.Path) != ".java" })
	if len(files) == 0 {
		b.Exit, b.NoProgram = new(0), "no file was compiled"
		return nil
	}
	b.Imports = importsOf(files)
	var callee kit.Callee
	if b.Job.Calls() {
		callee = kit.FindCallee(b.Job, sourceText.Grammar, b.Sources)
		files = withMains(files)
	}
	p := projectOf(b.Job)
	answer, err := check(ctx, b, p, files)
	if err != nil || !b.Job.Starts() || !b.Passes() {
		return err
	}
	var classes []class
	if err := json.Unmarshal(answer.More, &classes); err != nil {
		return fmt.Errorf("the compiler's classes: %w", err)
	}
	program := &run.Program{Files: slices.Clone(b.Job.Files), Sources: map[string]string{}, OutOfMemory: outOfMemory, ThreadCrash: uncaught.String()}
	for _, made := range answer.Made {
		program.Files = append(program.Files, buildgate.File{Path: path.Join(classFolder, made.Path), Content: made.Content})
	}
	for _, c := range classes {
		program.Sources[c.Name] = c.Path
	}
	switch {
	case b.Job.RunsSuite():
		addSuite(b, program, classes, p.level)
	case b.Job.Calls():
		addCall(b, program, classes, callee)
	default:
		addMain(b, program, classes)
	}
	return nil
}

// command's class path starts as the one that the image's cache was made with. It has the submission's classes before the image's packages, as the compiler had them.
func command(b *kit.Build, arguments ...string) run.Command {
	classPath := slices.Concat([]string{ownClasses, path.Join(run.Work, classFolder)}, libraries(b), resourceFolders(b.Job))
	return run.Command{Argv: append(programJVM(b.Job.ProgramMemoryMB(), b.StackMB(stackMB), "-ea", "-cp", strings.Join(classPath, ":")), arguments...), Dir: run.Work}
}

func libraries(b *kit.Build) (jars []string) {
	for _, folder := range append(b.Packages.Dirs(), "/opt/packages") {
		jars = append(jars, folder+"/*")
	}
	return jars
}

var resourceFolder = regexp.MustCompile(`^([^:]*?/)??src/(test|main)/resources/`)

// resourceFolders has those of every module, with the tests' first.
func resourceFolders(job *buildgate.Job) (folders []string) {
	for _, f := range slices.Backward(job.Files) {
		if folder := resourceFolder.FindString(f.Path); folder != "" && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// withMains completes each file of bare methods, which compiles only if one of them is main.
func withMains(files []buildgate.File) []buildgate.File {
	for _, f := range files {
		code, _ := sourceText.Scan(string(f.Content))
		isBare := func(method token.Function) bool { return method.Owner == "" && !method.Nested }
		if _, hasMain := kit.Declares(code, "main"); !hasMain && slices.ContainsFunc(code.Functions(), isBare) {
			files = kit.Appended(files, f.Path, "void main() {}")
		}
	}
	return files
}

func addCall(b *kit.Build, program *run.Program, classes []class, callee kit.Callee) {
	wanted, name := b.Job.Callee()
	var likely, others []string
	for _, c := range classes {
		simple := simpleName(c)
		switch simple = simple[strings.LastIndex(simple, "$")+1:]; {
		case simple == wanted && (c.Path == callee.Path || !b.Job.Guards(callee.Path)):
			likely = append(likely, c.Name)
		case c.Path == callee.Path:
			others = append(others, c.Name)
		}
	}
	program.Command = command(b, "buildgate.tool.Call", name, strings.Join(slices.Concat(likely, others), ","))
	program.Function, b.Program = &run.Function{Parameters: callee.Names(false)}, program
}

func addMain(b *kit.Build, program *run.Program, classes []class) {
	mains := map[string]class{} // by file; the public class, or else the one that is named Main or as its file is, or else the first
	var files []string
	for _, c := range classes {
		if !c.Main {
			continue
		}
		earlier, seen := mains[c.Path]
		if name := simpleName(c); !seen || c.isTopPublic() || !earlier.isTopPublic() && (name == "Main" || name == kit.Stem(c.Path)) {
			mains[c.Path] = c
		}
		if !seen {
			files = append(files, c.Path)
		}
	}
	if file := b.Choose(files, "no class has a method main", kit.Any, kit.Named("main")); file != "" {
		program.Command = command(b, mains[file].Name)
		b.Program = program
	}
}

func (c class) isTopPublic() bool { return c.Public && !strings.Contains(c.Name, "$") }

func simpleName(c class) string { return c.Name[strings.LastIndex(c.Name, ".")+1:] }

var packageLine = regexp.MustCompile(`(?m)^\s*package\s+([\w.]+)`)

func importsOf(files []buildgate.File) kit.Imports {
	imports := kit.Imports{Standard: strings.Fields(`java.io java.lang java.math java.text java.time java.util java.util.concurrent
		java.util.function java.util.regex java.util.stream org.junit org.junit.jupiter.api org.junit.jupiter.params org.javatuples`)}
	for _, f := range files {
		if m := packageLine.FindSubmatch(f.Content); m != nil {
			imports.Own = append(imports.Own, string(m[1]))
		}
	}
	return imports
}
