package node

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/shlex"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// The test runners that the gate has an adapter for, besides Node's own.
const (
	jest   = "jest"
	vitest = "vitest"
	mocha  = "mocha"
)

// runner is the one that a project's tests are written for. Its name is empty for Node's own.
type runner struct {
	name string
	// folder is the project's, and script the words after the runner's name in the script that starts it.
	folder string
	script []string
	// asModules says that the script has Jest load ES modules as they are.
	asModules bool
	// takesAll says that every file in a folder named test is one, as for a bare `node --test`.
	takesAll bool
	manifest manifest
}

var (
	runnersCommand = regexp.MustCompile(`(?:^|[\s/])_?(jest|vitest|mocha|ava|jasmine|karma)(?:\.js)?(?:\s+([^&|;]*)|$|[&|;])`)
	nodesCommand   = regexp.MustCompile(`\b(?:node|tsx)\b[^&|;]*\s--test(\s[^&|;]*|$)`)
	// startsScripts matches a command whose words are the names of other scripts.
	startsScripts = regexp.MustCompile(`\b(npm-run-all|run-[sp]|concurrently|(npm|pnpm|yarn) run(-script)?)\s[^&|;]*`)
	onlyFlags     = regexp.MustCompile(`^(\s+-\S+)*\s*$`)

	importsRunner = regexp.MustCompile(`["'](?:node:test|(vitest|mocha)|@(jest)/globals)["']`)
	// usesGlobals matches a file that declares tests with functions which it takes from nowhere.
	usesGlobals   = regexp.MustCompile(`(?m)^(?:describe|it|test|suite)(?:\.\w+)*\s*\(`)
	definesGlobal = regexp.MustCompile(`\b(?:function|const|let|var|import|as)\s+(?:\{[^}]*\b)?(?:describe|it|test|suite)\b`)
	usesJest      = regexp.MustCompile(`\b(?:expect|jest|test|beforeAll|afterAll)[.(]`)
	namedAsTest   = regexp.MustCompile(`\.(test|spec)\.[cm]?[jt]sx?$`)
	// runnersTest has the names by which those runners know a test.
	runnersTest = regexp.MustCompile(`(^|/)(__tests__/.*|([^/]*\.)?(test|spec)\.\w+)$`)
)

// runnerOf returns the project's runner, unless all the hidden tests import another.
func runnerOf(job *buildgate.Job) runner {
	r := projectsRunner(job)
	var names []string
	for _, f := range job.Files {
		if !f.Hidden || !namedAsTest.MatchString(f.Path) {
			continue
		}
		m := importsRunner.FindSubmatch(f.Content)
		if m == nil {
			return r
		}
		names = append(names, string(m[1])+string(m[2]))
	}
	if names = slices.Compact(names); len(names) == 1 && names[0] != r.name {
		return runner{name: names[0], folder: r.folder, manifest: r.manifest}
	}
	return r
}

// projectsRunner goes by the script test, then by the other scripts and the dependencies, and then by the tests themselves.
func projectsRunner(job *buildgate.Job) runner {
	r := runner{folder: ".", takesAll: true}
	if manifests := ownManifests(job); len(manifests) > 0 {
		r.folder, r.manifest = path.Dir(manifests[0].Path), readManifest(manifests[0])
	}
	scripts := slices.DeleteFunc(slices.Sorted(maps.Keys(r.manifest.Scripts)), func(name string) bool {
		return !strings.Contains(name, "test") && !slices.Contains([]string{jest, vitest, mocha, "unit", "spec", "specs"}, name)
	})
	if _, isGiven := r.manifest.Scripts["test"]; isGiven {
		scripts = append([]string{"test"}, scripts...)
	}
	for _, name := range scripts {
		script, _ := r.manifest.Scripts[name].(string)
		script = startsScripts.ReplaceAllString(script, "")
		if m := nodesCommand.FindStringSubmatch(script); m != nil {
			r.takesAll = onlyFlags.MatchString(m[1])
			return r
		}
		if m := runnersCommand.FindStringSubmatch(script); m != nil {
			r.name, r.asModules = m[1], strings.Contains(script, "--experimental-vm-modules")
			r.script, _ = shlex.Split(m[2]) // with a stray quote, it has no arguments
			return r
		}
		r.takesAll = r.takesAll && strings.Contains(script, "no test specified")
	}
	imported, byGlobals := writtenFor(job)
	declared := slices.IndexFunc([]string{vitest, jest, mocha}, func(name string) bool { return r.manifest.DevDependencies[name] != nil })
	switch {
	case imported != nil:
		r.name = *imported
	case declared >= 0:
		r.name = []string{vitest, jest, mocha}[declared]
	default:
		r.name = byGlobals
	}
	return r
}

// writtenFor returns the runner that the tests import, if they do, and else the one whose globals they use. If any test
// is guarded, no other has a say.
func writtenFor(job *buildgate.Job) (imported *string, byGlobals string) {
	tests := slices.DeleteFunc(slices.Clone(job.Files), func(f buildgate.File) bool {
		return !isTestName(f.Path) || !buildgate.Compiles(typeScript, f.Path) || kit.InFolder(f.Path, "node_modules")
	})
	if guarded := slices.DeleteFunc(slices.Clone(tests), func(f buildgate.File) bool { return !job.Guards(f.Path) }); len(guarded) > 0 {
		tests = guarded
	}
	for _, f := range tests {
		switch m := importsRunner.FindSubmatch(f.Content); {
		case m != nil:
			return new(string(m[1]) + string(m[2])), ""
		case !usesGlobals.Match(f.Content) || definesGlobal.Match(f.Content):
		case usesJest.Match(f.Content) && runnersTest.MatchString(f.Path):
			byGlobals = jest
		case byGlobals == "":
			byGlobals = mocha
		}
	}
	return nil, byGlobals
}

func isTestName(p string) bool {
	return testName.MatchString(p) || otherTestName.MatchString(p) || runnersTest.MatchString(p)
}

// runnersSettings matches the files from which any of the runners takes its settings.
var runnersSettings = regexp.MustCompile(`(^|/)((jest|vitest|vite|babel)(\.[\w-]+)?\.(config|workspace|projects)(\.[\w-]+)*\.\w+|\.(mocharc|babelrc|swcrc)(\.\w+)?|mocha\.opts)$`)

// settings returns all the text that steers the runner.
func (r runner) settings(job *buildgate.Job) []byte {
	all := slices.Concat([]byte(" "+strings.Join(r.script, " ")+" "), r.manifest.Jest, r.manifest.Mocha, r.manifest.Babel)
	for _, f := range job.Files {
		if runnersSettings.MatchString(f.Path) && !buildgate.IsTooling(f.Path) {
			all = append(all, f.Content...)
		}
	}
	return all
}

// packages returns those that its settings may name.
func (r runner) packages(job *buildgate.Job) []string {
	names := namesIn(r.settings(job))
	for _, name := range names {
		names = append(names, "jest-environment-"+name)
	}
	return names
}

// types names the package that declares its globals, if it has any.
func (r runner) types() string { return map[string]string{jest: jest, mocha: mocha}[r.name] }

// option returns the value that the script gives one of these options.
func (r runner) option(names ...string) string {
	for i, word := range r.script {
		name, value, isJoined := strings.Cut(word, "=")
		if slices.Contains(names, name) && isJoined {
			return value
		} else if slices.Contains(names, name) && i+1 < len(r.script) {
			return r.script[i+1]
		}
	}
	return ""
}
