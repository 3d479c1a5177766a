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
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

type build struct {
	*kit.Build
	*plan
	// extern gives the other crates the library, once that is built.
	extern []string
	// programs and testers are what has been linked.
	programs, testers []linked
	library           linked
}

type linked struct {
	crate
	file    string
	sources []string
}

var (
	mentionsTests = regexp.MustCompile(`#!?\s*\[[^\]]*\btest\b`)
	// switchedOff matches a file that is only parsed, unless its condition is one that holds here.
	switchedOff = regexp.MustCompile(`(?m)^[\s\x{FEFF}]*#\s*!\s*\[\s*cfg\s*\((.*)`)
	holdsHere   = regexp.MustCompile(`^\s*(test|unix|target_os\s*=\s*"linux")\s*\)`)
	// asData matches what takes a file as data. Its group is the extension, if the call ends in a plain one.
	asData      = regexp.MustCompile(`debugger_visualizer|\binclude_(?:str|bytes)\b(?:\s*!\s*\(\s*(?:concat!\(env!\("\w+"\),\s*)?"[^"\\]*(\.\w+)"\s*\))?`)
	outOfMemory = run.LastWords{Pattern: `(?m)^memory allocation of \d+ bytes failed`}
)

func compile(ctx context.Context, job *kit.Build) error {
	p, _ := planOf(job.Job) // it was admitted
	b := &build{Build: job, plan: p}
	b.Sources, b.HowToInclude = basics.Sources(b.Job), "Name it in a `mod` that no `cfg` switches off"
	b.Imports = importsOf(b.Sources)
	if b.Exit = new(0); len(p.errors) > 0 {
		b.Unavailable = p.unavailable
		b.Fail(p.errors...)
		return nil
	}
	var callee kit.Callee
	if b.Job.Calls() {
		callee = b.prepareCall()
	}
	withTests := b.Job.RunsSuite() || slices.ContainsFunc(b.Sources, kit.Holding(b.Job, mentionsTests))
	for _, asTests := range []bool{false, true} {
		for i, c := range p.crates {
			if asTests && c.kind != tests && (!withTests || c.kind == example) || !asTests && c.kind == tests {
				continue
			}
			if err := b.compileCrate(ctx, i, asTests); err != nil || !b.Succeeded() {
				return err
			}
		}
	}
	b.discount()
	if !b.Job.Starts() || !b.Passes() {
		return nil
	}
	if b.Job.Calls() {
		return b.linkCall(ctx, callee)
	}
	return b.takeProgram(ctx)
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
	if strings.HasPrefix(c.root, "-") || strings.HasPrefix(c.root, "@") {
		return append(argv, "./"+c.root)
	}
	return append(argv, c.root)
}

func (b *build) compileCrate(ctx context.Context, index int, asTests bool) error {
	c := b.crates[index]
	file, what := fmt.Sprintf("%s/%d", kit.BinFolder, index), "--crate-type=bin"
	if asTests {
		file, what = file+"-tests", "--test"
	} else if c.kind == library {
		file, what = fmt.Sprintf("%s/lib%s.rlib", kit.BinFolder, c.name), "--crate-type=lib"
	}
	printed, _, err := b.Exec(ctx, b.command(c, what, file, b.Optimisation()), b.env)
	if err != nil || b.Stopped() {
		return err
	}
	found := b.diagnose(printed, c.root)
	b.Diagnostics, b.LastWords = append(b.Diagnostics, found...), diagnostics.Clip(string(printed), kit.MaxMessage)
	b.Crashed = *b.Exit > 1
	sources, err := b.Dependencies(ctx, file+".d")
	b.Compiled = append(b.Compiled, sources...)
	b.Reach(stageOf(found), append(sources, c.root))
	switch made := (linked{c, file, sources}); {
	case asTests:
		b.testers = append(b.testers, made)
	case c.kind == library:
		b.extern, b.library = []string{"--extern=" + c.name + "=" + file}, made
	default:
		b.programs = append(b.programs, made)
	}
	return err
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

// discount takes back the files that rustc read, but may not have checked.
func (b *build) discount() {
	takesSource := func(f buildgate.File) bool {
		return slices.ContainsFunc(asData.FindAllSubmatch(f.Content, -1), func(m [][]byte) bool { return len(m[1]) == 0 || kit.HasExtension(string(m[1]), basics.Own) })
	}
	inDoubt := slices.ContainsFunc(b.Job.Files, func(f buildgate.File) bool { return slices.Contains(b.Compiled, f.Path) && takesSource(f) })
	if inDoubt {
		b.HowToInclude = "Beside an include_str! or include_bytes! that could name a source, a module cannot be confirmed. Name data there"
	}
	b.Compiled = slices.DeleteFunc(b.Compiled, func(p string) bool {
		f, _ := b.Job.File(p)
		isOff := slices.ContainsFunc(switchedOff.FindAllSubmatch(f.Content, -1), func(m [][]byte) bool { return !holdsHere.Match(m[1]) })
		return isOff || inDoubt && !slices.ContainsFunc(b.crates, func(c crate) bool { return c.root == p })
	})
}

func (b *build) takeProgram(ctx context.Context) error {
	made := &run.Program{Files: b.Job.Files, OutOfMemory: outOfMemory, ThreadCrash: panicked.String()}
	if b.Job.RunsSuite() {
		b.addSuite(made)
		return b.Take(ctx, made)
	}
	byRoot := map[string]linked{}
	var roots []string
	for _, l := range b.programs {
		byRoot[l.root], roots = l, append(roots, l.root)
	}
	root := b.Choose(roots, "no crate has a function main", kit.Any, func(p string) bool { return byRoot[p].kind == program }, kit.Named("main"))
	if root == "" {
		return nil
	}
	made.Executables = []string{byRoot[root].file}
	made.Command = run.Command{Argv: []string{path.Join(run.Work, byRoot[root].file)}, Env: []string{"RUST_BACKTRACE=1"}, Dir: run.Work}
	return b.Take(ctx, made)
}
