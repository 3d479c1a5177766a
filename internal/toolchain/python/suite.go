package python

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// planFile holds the plan, which can be too long for an argument.
const planFile = kit.ReportFile + ".plan"

// plan is what suite.py needs to know of the job.
type plan struct {
	layout
	// Expected are the files that hold tests whatever their names.
	Expected []string `json:"expected"`
	// Guarded are the hidden and protected sources, which may declare skips. Unguarded are all the files that are neither.
	Guarded   []string `json:"guarded"`
	Unguarded []string `json:"unguarded"`
	// Sealed are the hidden sources that come on standard input, and Tests the sources that hold tests.
	Sealed []string `json:"sealed"`
	Tests  []string `json:"tests"`
	// Packages are the well-known and the declared ones, for whose absence a test may be skipped.
	Packages []string `json:"packages"`
	// Trees are the folders of those from the feed.
	Trees []string `json:"trees"`
}

func planOf(b *kit.Build, files []buildgate.File, expected, sealed []string, modules layout) buildgate.File {
	job, p := b.Job, plan{layout: modules, Expected: expected, Sealed: sealed, Tests: b.TestSources, Packages: b.Imports.Real, Trees: b.Packages.Dirs()}
	if modules.environment(job, "") == nil {
		p.PythonPath = nil
	}
	for _, f := range files {
		if !job.Guards(f.Path) {
			p.Unguarded = append(p.Unguarded, f.Path)
		} else if kit.HasExtension(f.Path, basics.Own) {
			p.Guarded = append(p.Guarded, f.Path)
		}
	}
	content, _ := json.Marshal(p) // it holds only strings
	return buildgate.File{Path: planFile, Content: content}
}

func addSuite(program *run.Program, b *kit.Build, modules layout) {
	// pytest's settings can make any file one of tests, so a guarded file counts whatever its name.
	b.TestSources = slices.DeleteFunc(slices.Clone(b.Sources), func(p string) bool {
		hasGuardedTests := b.Job.Guards(p) && kit.Holding(b.Job, testFunction)(p)
		return !testFile.MatchString(p) && !hasGuardedTests
	})
	// A protected file with another name may just be code that has such a function.
	expected := slices.DeleteFunc(kit.InEntry(b.Job, b.TestSources), func(p string) bool {
		isOfTests := testFile.MatchString(p) || b.IsHidden(p) || kit.Named("test", "tests")(p)
		return !isOfTests || !b.Job.Guards(p) || !kit.Holding(b.Job, declaresTests)(p) || path.Base(p) == "conftest.py"
	})
	if b.Job.Tests.Suite.Filter == "" {
		b.MustReport = expected
	}
	sealed := sealedSources(b)
	program.Files = append(program.Files, planOf(b, program.Files, expected, sealed, modules))
	stdin := kit.Seal(program, sealed)
	argv := []string{interpreter, "-B", "/opt/gate/suite.py", path.Join(run.Work, kit.ReportFile), path.Join(run.Work, planFile)}
	if filter := b.Job.Tests.Suite.Filter; filter != "" {
		argv = append(argv, "-k="+filter)
	}
	if entry := b.Job.Launch().Entry; entry != "" {
		argv = append(argv, path.Join(run.Work, entry))
	}
	b.Suite = []toolchain.SuitePart{{
		ReportFile: kit.ReportFile, Read: b.ReadReport, Stdin: stdin,
		Command: run.Command{Argv: argv, Dir: run.Work},
	}}
}

// sealedSources returns the hidden sources that stay off the disk, which is all but those that the tests take as data.
func sealedSources(b *kit.Build) []string {
	isTest := func(p string) bool { return slices.Contains(b.TestSources, p) || path.Base(p) == "conftest.py" }
	mentions := kit.MentionsIn(b.Job, basics.Own, importStatement)
	return slices.DeleteFunc(slices.Clone(b.Sources), func(p string) bool { return !b.IsHidden(p) || !isTest(p) && mentions.IsData(p) })
}

var (
	importStatement = regexp.MustCompile(`(?m)^[ \t]*(?:from[ \t].*import[ \t]*\([^)]*|(?:from|import)[ \t].*)`)
	testFunction    = regexp.MustCompile(`\bdef test`)
	declaresTests   = regexp.MustCompile(`(?ms)^\x{FEFF}?(?:async +)?def test|^class +(?:Test|[^\n]*TestCase).*^\s+(?:async +)?def test`)
)
