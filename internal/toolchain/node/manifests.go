package node

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

const (
	configFile   = "tsconfig.json"
	manifestFile = "package.json"
)

// configOf returns the tsconfig.json to build with, which is empty if there is none.
func (l language) configOf(job *buildgate.Job) (string, *api.Refusal) {
	switch {
	case !l.isTyped():
		return "", nil
	case path.Ext(job.Entry) == ".json" && path.Base(job.Entry) != manifestFile:
		return job.Entry, nil
	}
	return kit.Manifest(job, configFile)
}

type manifest struct {
	Name, Type, Main, Module, Types, Typings, Source string
	Exports                                          any
	Scripts                                          map[string]any
	// These are as they were written.
	Overrides, Jest, Mocha, Babel json.RawMessage

	Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]any
}

// readManifest leaves it to the compiler to say what is wrong with one.
func readManifest(f buildgate.File) (m manifest) {
	_ = json.Unmarshal([]byte(text.String(f.Content)), &m)
	return m
}

func withoutExtension(p string) string { return strings.TrimSuffix(p, path.Ext(p)) }

// runnersData matches what a runner takes in the place of a module or of an expected value, and the lock files, which
// choose its version.
var runnersData = regexp.MustCompile(`(^|/)(__mocks__/|__snapshots__/|(package-lock|npm-shrinkwrap)\.json$|pnpm-lock\.yaml$|yarn\.lock$)`)

// setUpOption matches an option that has a runner load files before the tests, with its value in a group.
var setUpOption = regexp.MustCompile(`(?i)(?:\b(?:setupFiles\w*|global(?:Setup|Teardown)|testEnvironment|environment|resolver|\w*runner|` +
	`transform|preset|reporters?|snapshot\w+|testSequencer|require|file|import|loader|extends|config)["']?\s*[:=]|\s--?(?:r|require|file|import|config|c)\s)` +
	`\s*(\[[^\]]*|\{[^}]*|(?:-\s+\S+\s*)+|\S+)|\b(?:require\(|from\s)\s*(["']\.\S+)`)

// isSetUp reports a file that the runner's settings have it load.
func isSetUp(p string, settings []byte) bool {
	stem := kit.Stem(p)
	if len(stem) == 0 || !bytes.Contains(settings, []byte(stem)) {
		return false
	}
	named := regexp.MustCompile(`(^|[/"'\s])` + regexp.QuoteMeta(strings.ToValidUTF8(stem, "")) + `(\.\w+)?($|["'\s,\]])`)
	return slices.ContainsFunc(setUpOption.FindAllSubmatch(settings, -1), func(m [][]byte) bool { return named.Match(m[1]) || named.Match(m[2]) })
}

// steering returns the files that decide how others are checked, or what an import of them gets.
func steering(job *buildgate.Job) []string {
	var configs []byte
	guarded := map[string]bool{}
	for _, f := range job.Files {
		if strings.HasPrefix(path.Base(f.Path), "tsconfig") && path.Ext(f.Path) == ".json" {
			configs = append(configs, f.Content...)
		}
		if stem := withoutExtension(f.Path); job.Guards(f.Path) {
			guarded[stem], guarded[strings.TrimSuffix(stem, "/index")] = true, true
		}
	}
	var settings []byte
	if job.RunsSuite() {
		settings = runnerOf(job).settings(job)
	}
	return kit.Paths(job, func(f buildgate.File) bool {
		if runnersSettings.MatchString(f.Path) || runnersData.MatchString(f.Path) || isSetUp(f.Path, settings) {
			return job.RunsSuite()
		}
		isExtended := path.Ext(f.Path) == ".json" && bytes.Contains(configs, []byte("/"+kit.Stem(f.Path)))
		isSettings := slices.Contains([]string{configFile, manifestFile, ".flowconfig"}, path.Base(f.Path)) || f.Path == job.Entry && path.Ext(f.Path) == ".json"
		shadows := !job.Guards(f.Path) && (guarded[f.Path] || guarded[withoutExtension(f.Path)]) || kit.InFolder(f.Path, "node_modules")
		return isSettings || isExtended || shadows && job.RunsSuite()
	})
}
