package rust

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

type build struct {
	*kit.Build
	*plan
	// root is the folder from which the compiler names files.
	root string
	// extern gives the other crates the library, once that is built.
	extern []string
	// libraries, programs and testers are what has been linked.
	libraries, programs, testers []linked
	// dropped are the dependencies that the gate lacks, and that the build is tried without, by their names in the code.
	dropped map[string]string
	// excused are the guarded sources that only the manifest or other guarded ones leave out.
	excused []string
}

type linked struct {
	crate
	file    string
	sources []string
	// folder is its package's, and env has the package's variables.
	folder string
	env    []string
	// hasOwnMain says that it is a test with no harness, whose exit code is its one result.
	hasOwnMain bool
}

var (
	mentionsTests = regexp.MustCompile(`#!?\s*\[[^\]]*\btest\b`)
	// otherVariable matches the name of a variable of Cargo's that a plan does not have.
	otherVariable = regexp.MustCompile(`"CARGO(_(BIN_|CRATE_|TARGET_|MANIFEST_PATH|PRIMARY_|PKG_([^NV]|VERSION_))|")`)
	// asData matches what takes a file as data. Its group is the extension, if the call ends in a plain one.
	asData      = regexp.MustCompile(`debugger_visualizer|\binclude_(?:str|bytes)\b(?:\s*!\s*\(\s*(?:concat!\(env!\("\w+"\),\s*)?"[^"\\]*(\.\w+)"\s*\))?`)
	outOfMemory = run.LastWords{Pattern: `(?m)^memory allocation of \d+ bytes failed`}
)

func compile(ctx context.Context, job *kit.Build) error {
	p, _ := planOf(job.Job) // it was admitted
	b := &build{Build: job, plan: p, root: "."}
	b.Sources, b.HowToInclude = basics.Sources(b.Job), "Name it in a `mod` that no `cfg` switches off"
	b.Imports, b.Shell = importsOf(b.Sources), b.shell()
	// Cargo takes no version that a manifest rules out. Where only a lock file does, resolve says so.
	b.Packages.Missing, b.Packages.Replaced = slices.Concat(b.Packages.Missing, b.Packages.Replaced), nil
	if p.manifest == nil && len(b.Packages.Trees) > 0 {
		if b.Job.Lane == api.LaneFast {
			return &buildgate.HandOver{Reason: "packages", Detail: "the feed's crates may have build scripts"}
		}
		b.supplyManifest()
	}
	if b.Exit = new(0); p.manifest != nil && p.manifest.broken != nil {
		b.Fail(*p.manifest.broken)
		return nil
	}
	var callee kit.Callee
	if b.Job.Calls() {
		callee = b.prepareCall()
	}
	var compiler interface {
		compileAll(context.Context) error
		compileDoctests(context.Context) ([]byte, error)
	} = direct{b}
	if b.usesCargo() {
		compiler = &cargo{build: b, callee: callee.Path}
	}
	if err := compiler.compileAll(ctx); err != nil || !b.Succeeded() {
		return err
	}
	if err := b.checkLeftOut(ctx); err != nil || !b.Job.Starts() || !b.Passes() {
		return err
	}
	switch {
	case b.Job.Calls():
		return b.linkCall(ctx, callee)
	case b.Job.RunsSuite():
		return b.takeSuite(ctx, compiler.compileDoctests)
	}
	return b.takeProgram(ctx)
}

func (b *build) usesCargo() bool {
	return b.needsCargo || b.manifest != nil && (usedBeyondBenchmarks(b.Job, b.testDependencies()) || slices.ContainsFunc(b.Sources, kit.Holding(b.Job, otherVariable)))
}

// uses returns a test for the sources that seem to use one of these crates.
func uses(job *buildgate.Job, crates []string) func(source string) bool {
	if len(crates) == 0 {
		return func(string) bool { return false }
	}
	names := make([]string, len(crates))
	for i, name := range crates {
		names[i] = notInName.ReplaceAllString(name, "_")
	}
	return kit.Holding(job, regexp.MustCompile(fmt.Sprintf(`\b(%[1]s)\s*::|\b(use|crate)\s+(%[1]s)\b`, strings.Join(names, "|"))))
}

func usedBeyondBenchmarks(job *buildgate.Job, crates []string) bool {
	isUser := uses(job, crates)
	return slices.ContainsFunc(basics.Sources(job), func(p string) bool { return !kit.InFolder(p, "benches") && isUser(p) })
}

// command compiles one crate to a file. Optimised code, which is for cases, wraps on overflow as it does on a judge. Any
// other panics. To link the standard library in would take longer than all the rest, and the program runs in this same image.
func (b *build) command(c crate, what, file string, optimisation int, more ...string) []string {
	argv := slices.Concat([]string{
		"/opt/gate/rustc", what, "--crate-name=" + c.name, "--edition=" + b.edition, "--error-format=json", "--json=diagnostic-short",
		"--emit=link=" + file + ",dep-info=" + file + ".d", "--out-dir=" + kit.BinFolder,
		fmt.Sprint("-Copt-level=", optimisation), "-Cdebuginfo=line-tables-only", "-Ccodegen-units=1",
		"-Cprefer-dynamic", "-Clink-arg=-Wl,-rpath,/opt/gate/lib",
	}, b.flags, more)
	if c.kind != library {
		argv = append(argv, b.extern...)
	}
	return append(argv, asArgument(c.root))
}

// asArgument keeps a path from being read as an option.
func asArgument(file string) string {
	if strings.HasPrefix(file, "-") || strings.HasPrefix(file, "@") {
		return "./" + file
	}
	return file
}

// stageOf allows for the checks that rustc leaves out after an error: those of types after one of names, and of borrows
// after one of types.
func stageOf(found []api.Diagnostic) api.Stage {
	stage := api.StageBodies
	for _, d := range found {
		switch {
		case d.Severity != api.SeverityError:
		case basics.IsSyntaxError(d):
			return api.StageSyntax
		case !borrowError.MatchString(d.Code):
			stage = api.StageDeclarations
		}
	}
	return stage
}

var borrowError = regexp.MustCompile(`^E0(004|373|38[124]|499|50\d|515|59[467]|716)$|^\w+_\w+$`)

func (b *build) takeProgram(ctx context.Context) error {
	made := &run.Program{Files: b.Job.Files, OutOfMemory: outOfMemory, ThreadCrash: panicked.String()}
	byRoot := map[string]linked{}
	var roots []string
	for _, l := range b.programs {
		byRoot[l.root], roots = l, append(roots, l.root)
	}
	isProgram := func(p string) bool { return byRoot[p].kind == program }
	isDefault := func(p string) bool {
		return b.manifest != nil && byRoot[p].name == get[string](b.manifest.about("default-run"))
	}
	root := b.Choose(roots, "no crate has a function main", kit.Any, isProgram, isDefault, kit.Named("main"))
	if root == "" {
		return nil
	}
	made.Executables = []string{byRoot[root].file}
	made.Command = run.Command{Argv: []string{path.Join(run.Work, byRoot[root].file)}, Env: []string{"RUST_BACKTRACE=1"}, Dir: run.Work}
	return b.Take(ctx, made)
}
