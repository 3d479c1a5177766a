package node

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/token"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

const (
	runtime = "/usr/local/bin/node"
	// packageList is a file that the tool makes if a program needs the feed, or imports a submitted package by its name.
	packageList = ".gate-packages.json"
	// stackMB holds a million calls. The collector scans the whole stack, so with more an endless recursion takes seconds to end.
	stackMB = 128
)

// heap leaves a quarter of the memory for what V8 and Node keep outside it.
func heap(memoryMB int64) string { return fmt.Sprint("--max-old-space-size=", max(memoryMB*3/4, 16)) }

func tool(limits api.Limits) []string {
	return []string{runtime, heap(limits.MemoryMB), "--experimental-vm-modules", "--no-warnings", "/opt/gate/server.cjs"}
}

var (
	// testName has node:test's own patterns.
	testName = regexp.MustCompile(`(^|/)(test/.*|test(-[^/]*)?\.\w+|[^/]*[._-]test\.\w+)$`)
	// otherTestName has those of other runners. Such a file is never left out if it is guarded.
	otherTestName = regexp.MustCompile(`(^|[/._-])(spec|tests)\.\w+$|(^|/)test_[^/]*$`)
	usesRunner    = regexp.MustCompile(`["']node:test["']`)
	declaration   = regexp.MustCompile(`\.d\.[cm]?ts$`)
	outOfMemory   = run.LastWords{Pattern: `(?m)^FATAL ERROR: .*Allocation failed|^RangeError: Array buffer allocation failed`}
)

func (l language) compile(ctx context.Context, b *kit.Build) error {
	b.Sources, b.HowToInclude = l.Sources(b.Job), "Remove its @ts-nocheck"
	if !l.isTyped() {
		b.Sources = b.Job.Interpreted(b.Sources)
	}
	b.Sources, b.PassedOver = withoutFlow(b.Job, b.Sources)
	config, _ := l.configOf(b.Job) // it was admitted
	imports := importsOf(b.Job)
	b.Imports = imports.Imports
	r, runs := runnerOf(b.Job), scriptOf
	hasRunner := b.Job.RunsSuite() && r.name != ""
	if hasRunner {
		runs = func(source string) string { return source }
	}
	files := slices.Concat(b.Job.Files, standIns(b.Job, runs))
	answer, err := b.Call(ctx, files, config, l.types(b, r)...)
	b.Shell = "node /opt/gate/links.cjs " + strings.Join(b.Packages.Dirs(), " ") + "; export PATH=$PWD/node_modules/.bin:/node_modules/.bin:$PATH"
	imports.blameOwn(b)
	l.excuse(b, answer, r, hasRunner)
	if b.Crashed && outOfMemory.Match(1, b.LastWords) {
		b.Crashed, b.Limit = false, buildgate.LimitMemory
	}
	if err != nil || !b.Job.Starts() || !b.Passes() {
		return err
	}
	program := &run.Program{Files: kit.Readable(files), Root: guest.WorkDir, OutOfMemory: outOfMemory, StackMB: stackMB}
	if b.IsMistake = imports.isMistake; hasRunner {
		l.addRunner(b, r, program, answer.Made)
		return nil
	}
	program.Files = append(slices.DeleteFunc(program.Files, func(f buildgate.File) bool {
		return slices.ContainsFunc(answer.Made, func(made buildgate.File) bool { return made.Path == f.Path })
	}), answer.Made...)
	var tests, others []string
	for _, p := range b.Sources {
		switch {
		case declaration.MatchString(p), kit.InFolder(p, "node_modules"):
		case testName.MatchString(p), kit.Holding(b.Job, usesRunner)(p), b.Job.Guards(p) && otherTestName.MatchString(p):
			tests = append(tests, p)
		default:
			others = append(others, p)
		}
	}
	switch {
	case b.Job.RunsSuite():
		l.addSuite(b, program, kit.InEntry(b.Job, r.withoutHelpers(b.Job, tests)))
	case b.Job.Calls():
		l.addCall(b, program, slices.Concat(others, tests))
	default:
		l.addScript(b, program, tests, others)
	}
	return nil
}

// types names the packages of global types that the project's own compiler would load unasked.
func (l language) types(b *kit.Build, r runner) (names []string) {
	if !l.isTyped() && !b.Job.Options.TypeCheck {
		return nil
	}
	for _, declared := range []map[string]any{r.manifest.Dependencies, r.manifest.DevDependencies} {
		for name := range declared {
			if types, isTypes := strings.CutPrefix(name, "@types/"); isTypes && b.Packages.Provides(name) {
				names = append(names, types)
			}
		}
	}
	if types := r.types(); types != "" {
		names = append(names, types)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

var compiledExtensions = map[string]string{".ts": ".js", ".tsx": ".js", ".mts": ".mjs", ".cts": ".cjs"}

// scriptOf returns the file that Node runs for a source.
func scriptOf(source string) string {
	if extension, isCompiled := compiledExtensions[path.Ext(source)]; isCompiled {
		return withoutExtension(source) + extension
	}
	return source
}

func (l language) command(b *kit.Build, program *run.Program, arguments ...string) run.Command {
	// V8 must find its stack full before the system does.
	argv := []string{runtime, heap(b.Job.ProgramMemoryMB()), fmt.Sprint("--stack-size=", b.StackMB(stackMB)*1024*7/8)}
	if !b.Job.RunsSuite() {
		argv = append(argv, "--snapshot-blob=/opt/gate/start.blob")
	}
	if l.isTyped() {
		argv = append(argv, "--enable-source-maps", "--require=/opt/gate/resolve.cjs")
	}
	if slices.ContainsFunc(program.Files, func(f buildgate.File) bool { return f.Path == packageList }) {
		argv = append(argv, "--require=/opt/gate/packages.cjs")
	}
	return run.Command{Argv: append(argv, arguments...), Dir: run.Work}
}

func (l language) addScript(b *kit.Build, program *run.Program, tests, others []string) {
	file, _ := b.Job.File(manifestFile)
	main := path.Clean(readManifest(file).Main)
	source := b.Choose(slices.Concat(others, tests), "there are only declarations",
		func(p string) bool { return b.IsHidden(p) || kit.Named("main")(p) },
		func(p string) bool { return scriptOf(p) == scriptOf(main) },
		func(p string) bool { return slices.Contains(others, p) },
		kit.Named("main"), kit.Named("index", "app"), kit.AtTop,
		func(p string) bool { return kit.HasExtension(p, l.Own) })
	if source != "" {
		program.Command = l.command(b, program, path.Join(run.Work, scriptOf(source)))
		b.Program = program
	}
}

// lookUp ends the function's file, and lets the harness see names that the file does not export.
const lookUp = `;globalThis[Symbol.for("gate.lookUp")] = (gateName) => eval(gateName);`

func (l language) addCall(b *kit.Build, program *run.Program, sources []string) {
	callee := kit.FindCallee(b.Job, sourceText.Grammar, sources)
	if b.NoFunction = callee.Path == ""; b.NoFunction {
		return
	}
	class, name := b.Job.Callee()
	program.Files, program.Function = kit.Appended(program.Files, scriptOf(callee.Path), lookUp), &run.Function{Parameters: callee.Names(true)}
	program.Command = l.command(b, program, "/opt/gate/call.cjs", path.Join(run.Work, scriptOf(callee.Path)), class, name, callee.Owner, declaredTypes(callee))
	b.Program = program
}

// declaredTypes has the first name of each parameter's type, with commas between.
func declaredTypes(callee kit.Callee) string {
	names := make([]string, len(callee.Parameters))
	for i, parameter := range callee.Parameters {
		names[i] = parameter.At(slices.IndexFunc(parameter, func(t token.Token) bool { return t.Is(":") }) + 1).Text
	}
	return strings.Join(names, ",")
}

func (l language) addSuite(b *kit.Build, program *run.Program, tests []string) {
	if len(tests) == 0 {
		b.NoProgram = "no file imports node:test, or is named as a test is"
		return
	}
	arguments := []string{"/opt/gate/suite.cjs", path.Join(run.Work, kit.ReportFile), b.Job.Tests.Suite.Filter}
	for _, test := range tests {
		if script := path.Join(run.Work, scriptOf(test)); !slices.Contains(arguments, script) {
			arguments = append(arguments, script)
		}
	}
	command := l.command(b, program, arguments...)
	b.TestSources, b.Suite = tests, []toolchain.SuitePart{{Command: command, ReportFile: kit.ReportFile, Read: b.ReadReport}}
	b.Suite[0].Stdin = l.seal(b, program, tests)
	b.Program = program
}
