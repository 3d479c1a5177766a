package node

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// planFile holds the plan, for the image's runners.cjs.
const planFile = kit.ReportFile + ".plan"

type plan struct {
	Runner string `json:"runner"`
	// Script has the arguments that the project's own script gives it, and Config the file of settings that those name.
	Script []string `json:"script"`
	Config string   `json:"config"`
	// AsModules is the runner's.
	AsModules bool `json:"as_modules"`
	// Files, if there are any, are the only ones to run. Tests are those that look like tests, for where nothing says which are.
	Files          []string `json:"files"`
	Tests          []string `json:"tests"`
	Filter         string   `json:"filter"`
	IncludeIgnored bool     `json:"include_ignored"`
	// Skipping are the guarded files that declare a skip. Guards says that there are guarded tests.
	Skipping []string `json:"skipping"`
	Guards   bool     `json:"guards"`
}

var (
	declaresSkip = regexp.MustCompile(`\.(skip|skipIf|runIf|todo|only)\b|\b[xf](it|test|describe)\b|\b(skip|todo)\s*:`)
	declaresTest = regexp.MustCompile(`(?m)^\s*(describe|it|test|suite)\b[.(]`)
	// replaceable matches a package without which the gate still runs the tests: it compiles, or it only measures or reports.
	replaceable = regexp.MustCompile(`^(ts-jest|ts-node|tsx|esm|typescript|core-js|nyc|c8|@swc.*|@esbuild.*|esbuild.*|.*babel.*|.*coverage.*|.*report.*|jest-junit|jest-watch.*)$`)
)

// emittedFolder holds TypeScript's output, under names that no pattern for tests matches.
const emittedFolder = kit.BinFolder + "/emitted"

// addRunner has a runner other than Node's own find and run the tests, as the project's settings say.
func (l language) addRunner(b *kit.Build, r runner, program *run.Program, made []buildgate.File) {
	suite := b.Job.Tests.Suite
	if !slices.Contains([]string{jest, vitest, mocha}, r.name) {
		b.NoProgram = fmt.Sprintf("the gate has no adapter for %s; start it with tests.suite.command", r.name)
		return
	}
	if r.lacksPackage(b) {
		return
	}
	for _, f := range made {
		if f.Path == packageList {
			program.Files = append(program.Files, f)
		} else if r.name == mocha { // the others compile for themselves
			program.Files = append(program.Files, buildgate.File{Path: path.Join(emittedFolder, f.Path+".txt"), Content: f.Content})
		}
	}
	b.TestSources = slices.DeleteFunc(slices.Clone(b.Sources), func(p string) bool {
		return !isTestName(p) || kit.InFolder(p, "node_modules") || !kit.Holding(b.Job, declaresTest)(p) && (!b.IsHidden(p) || !namedAsTest.MatchString(p))
	})
	p := plan{
		Runner: r.name, Script: r.script, Config: r.option("--config", "-c"), AsModules: r.asModules, Tests: b.TestSources,
		Filter: suite.Filter, IncludeIgnored: suite.IncludeIgnored, Guards: slices.ContainsFunc(b.TestSources, b.Job.Guards),
	}
	chosen := kit.InEntry(b.Job, b.TestSources)
	if b.Job.Launch().Entry != "" {
		p.Files = chosen
	}
	for _, test := range chosen {
		if b.Job.Guards(test) && kit.Holding(b.Job, declaresSkip)(test) {
			p.Skipping = append(p.Skipping, test)
		}
		// The project's settings may leave a protected test out, and are pinned. A hidden one is there to be run.
		if b.IsHidden(test) && suite.Filter == "" {
			b.MustReport = append(b.MustReport, test)
		}
	}
	content, _ := json.Marshal(p) // it holds only strings and flags
	program.Files = append(program.Files, buildgate.File{Path: planFile, Content: content})
	argv := []string{runtime, "/opt/gate/runners.cjs", run.Work, planFile, kit.ReportFile, heap(b.Job.ProgramMemoryMB())}
	b.Suite = []toolchain.SuitePart{{Command: run.Command{Argv: argv, Dir: path.Join(run.Work, r.folder)}, ReportFile: kit.ReportFile, Read: b.ReadReport}}
	b.Program = program
}

// lacksPackage fails the build if the runner's settings name a declared package that is not there.
func (r runner) lacksPackage(b *kit.Build) bool {
	named := r.packages(b.Job)
	for _, w := range b.Packages.Missing {
		if slices.Contains(named, w.Name) && !replaceable.MatchString(w.Name) {
			b.Unavailable = true
			b.Fail(api.Diagnostic{
				Severity: api.SeverityError, Code: "ERR_MODULE_NOT_FOUND", Origin: api.OriginBuild, Path: w.Path, MissingPackage: w.Name,
				Message: fmt.Sprintf("Cannot find package '%s', which the settings of %s name", w.Name, r.name), Hint: b.OfflineHint(),
			})
		}
	}
	return b.Unavailable
}
