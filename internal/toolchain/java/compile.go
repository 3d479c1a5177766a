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
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

const (
	classFolder = kit.BinFolder + "/classes"
	classList   = kit.BinFolder + "/classes.tsv"
	ownClasses  = "/opt/gate/gate.jar"
)

var compiler = kit.Compiler{Version: "25.0.2", Tool: tool, Sample: basics.Sample(), Rehearsals: 72, Compile: compile}

// jvm leaves a quarter of the memory for what is not the heap.
func jvm(memoryMB, stackMB int64, arguments ...string) []string {
	return append([]string{
		"/opt/gate/jdk/bin/java", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xlog:disable", "-XX:+DisplayVMOutputToStderr",
		"-Xms8m", fmt.Sprintf("-Xmx%dm", max(memoryMB*3/4, 8)), fmt.Sprintf("-Xss%dm", stackMB),
	}, arguments...)
}

// tool has the frames on its standard streams, since Java can open no descriptor by its number.
func tool(limits api.Limits) []string {
	return append([]string{"/bin/sh", "-c", `exec "$@" <&3 >&4`, "sh"}, jvm(limits.MemoryMB, 8,
		"-XX:TieredStopAtLevel=1", "-XX:+ExitOnOutOfMemoryError", "-XX:SharedArchiveFile=/opt/gate/compiler.jsa", "-cp", ownClasses, "gate.Server")...)
}

// class is one that the compiler made from the file at Path.
type class struct {
	Name, Path   string
	Main, Public bool
}

var outOfMemory = regexp.MustCompile(`Exception in thread "main" java\.lang\.OutOfMemoryError(: [^uU]|\n)|Exception: java\.lang\.OutOfMemoryError thrown`)

func compile(ctx context.Context, b *kit.Build) error {
	b.Sources, b.HowToInclude = basics.Sources(b.Job), "The gate compiles files that end in .java, but for module-info.java. Rename it"
	// The gate has no module path, so all is compiled as if there were no modules.
	isLeftOut := func(f buildgate.File) bool {
		return path.Ext(f.Path) != ".java" || path.Base(f.Path) == "module-info.java"
	}
	files := slices.DeleteFunc(slices.Clone(b.Job.Files), isLeftOut)
	if len(files) == 0 {
		b.Exit, b.NoProgram = new(0), "no file was compiled"
		return nil
	}
	answer, err := b.Call(ctx, files, "")
	if err != nil || !b.Job.Starts() || !b.Passes() {
		return err
	}
	var classes []class
	if err := json.Unmarshal(answer.More, &classes); err != nil {
		return fmt.Errorf("the compiler's classes: %w", err)
	}
	program := &toolchain.Program{Files: slices.Clone(b.Job.Files), Sources: map[string]string{}, RanOutOfMemory: kit.DiesSaying(outOfMemory)}
	for _, made := range answer.Made {
		program.Files = append(program.Files, buildgate.File{Path: path.Join(classFolder, made.Path), Content: made.Content})
	}
	for _, c := range classes {
		program.Sources[c.Name] = c.Path
	}
	if b.Job.RunsSuite() {
		addSuite(b, program, classes)
	} else {
		addMain(b, program, classes)
	}
	return nil
}

// command's class path has the image's classes first, so that none of the submission's can stand in for one.
func command(b *kit.Build, work string, arguments ...string) toolchain.Command {
	classPath := []string{ownClasses, "/opt/packages/*", path.Join(work, classFolder), "src/test/resources", "src/main/resources"}
	return toolchain.Command{Argv: append(jvm(b.MemoryMB(), b.StackMB(), "-ea", "-cp", strings.Join(classPath, ":")), arguments...), Dir: work}
}

func addMain(b *kit.Build, program *toolchain.Program, classes []class) {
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
		program.Command = func(work string) toolchain.Command { return command(b, work, mains[file].Name) }
		b.Program = program
	}
}

func (c class) isTopPublic() bool { return c.Public && !strings.Contains(c.Name, "$") }

func simpleName(c class) string { return c.Name[strings.LastIndex(c.Name, ".")+1:] }

var (
	usesJUnit = regexp.MustCompile(`org\.junit\.`)
	// junitNames are those that a test takes from JUnit with a star, and that a class in its own package would hide.
	junitNames = strings.Fields(`Assertions Assumptions Test TestFactory TestTemplate RepeatedTest ParameterizedTest Nested Timeout
		DynamicTest BeforeEach BeforeAll AfterEach AfterAll Assert`)
)

func addSuite(b *kit.Build, program *toolchain.Program, classes []class) {
	program.TestSources = slices.DeleteFunc(slices.Clone(b.Sources), func(p string) bool { return !kit.Holding(b.Job, usesJUnit)(p) })
	isGuarded, chosen := slices.ContainsFunc(program.TestSources, b.Job.Guards), kit.InEntry(b.Job, b.Sources)
	var list []byte
	for _, c := range classes {
		list = fmt.Appendf(list, "%s\t%s\t%t\n", c.Name, c.Path, slices.Contains(chosen, c.Path))
		if name := simpleName(c); isGuarded && !b.Job.Guards(c.Path) && slices.Contains(junitNames, name[strings.LastIndex(name, "$")+1:]) {
			b.Fail(api.Diagnostic{
				Severity: api.SeverityError, Code: basics.ID, Origin: api.OriginBuild, Path: c.Path, Hint: "Give it another name.",
				Message: fmt.Sprintf("The class %s could stand in for JUnit's own in a hidden or protected test.", c.Name),
			})
		}
	}
	program.Files = append(program.Files, buildgate.File{Path: classList, Content: list})
	program.Suite = []toolchain.SuitePart{{
		ReportFile: kit.ReportFile, Read: b.ReadReport,
		Command: func(work string) toolchain.Command {
			return command(b, work, "gate.Suite", kit.ReportFile, classList, b.Job.Tests.Suite.Filter)
		},
	}}
	b.Program = program
}
