package node

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/semver"
	"go.yaml.in/yaml/v3"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// overridesFile holds the top manifest's overrides, for the one that a fetch makes.
const overridesFile = "overrides.json"

// fromRegistry matches a range, a tag or an alias, and not a path, a URL or a workspace.
var fromRegistry = regexp.MustCompile(`^(npm:(@[\w.-]+/)?[\w.-]+@?)?[\w\s<>=^~*|+-][\w\s<>=^~*|.+-]*$|^$`)

// ownManifests returns those of the project and its workspaces, the shallowest first.
func ownManifests(job *buildgate.Job) (all []buildgate.File) {
	for _, f := range job.Files {
		if path.Base(f.Path) == manifestFile && !kit.InFolder(f.Path, "node_modules") {
			all = append(all, f)
		}
	}
	slices.SortStableFunc(all, func(a, b buildgate.File) int { return strings.Count(a.Path, "/") - strings.Count(b.Path, "/") })
	if len(all) == 0 {
		return nil
	}
	return append(all[:1], slices.DeleteFunc(all[1:], func(f buildgate.File) bool { return buildgate.IsTooling(f.Path) || inTestFolder.MatchString(f.Path) })...)
}

var inTestFolder = regexp.MustCompile(`(^|/)(tests?|__tests__|specs?|fixtures?|__fixtures__)/`)

// needsOf takes the workspaces' packages for the project's own. Where two ask for one package, the first decides.
func needsOf(job *buildgate.Job) (needs packages.Needs) {
	manifests := ownManifests(job)
	if len(manifests) == 0 {
		return needs
	}
	var own []string
	for _, f := range manifests[1:] {
		own = append(own, readManifest(f).Name)
	}
	locked, pins, lock := locksOf(job, path.Dir(manifests[0].Path))
	isTyped := slices.ContainsFunc(job.Files, func(f buildgate.File) bool { return kit.HasExtension(f.Path, typeScript.Own) })
	for _, f := range manifests {
		m := readManifest(f)
		for kind, declared := range []map[string]any{m.Dependencies, m.DevDependencies, m.PeerDependencies, m.OptionalDependencies} {
			for _, name := range slices.Sorted(maps.Keys(declared)) {
				wanted, isText := declared[name].(string)
				if version := locked[name]; pins && version != "" {
					wanted = version
				}
				isKnown := slices.ContainsFunc(needs.Wants, func(w packages.Want) bool { return w.Name == name })
				if !isText || isKnown || !fromRegistry.MatchString(wanted) || !packageName.MatchString(name) || slices.Contains(own, name) {
					continue
				}
				w := packages.Want{Name: name, Range: wanted, Text: wanted, Path: f.Path}
				// No source imports types by their package's name.
				w.Optional = kind > 0 && (!isTyped || !strings.HasPrefix(name, "@types/") || name == "@types/node")
				if version := locked[name]; version != "" && packages.InRange(semver.NPM)(version, wanted) {
					w.Range = version
				}
				needs.Wants = append(needs.Wants, w)
			}
		}
	}
	needs.Files = lock
	if overrides := readManifest(manifests[0]).Overrides; len(overrides) > 0 {
		needs.Files = append(needs.Files, buildgate.File{Path: overridesFile, Content: overrides})
	}
	return needs
}

// locksOf returns the locked versions of the project's own dependencies, and the lock file that npm reads. If npm cannot
// read it, those versions must be pinned.
func locksOf(job *buildgate.Job, folder string) (locked map[string]string, pins bool, lock []buildgate.File) {
	type entry struct{ Version string }
	locked = map[string]string{}
	for _, name := range []string{"npm-shrinkwrap.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock"} {
		f, found := job.File(path.Join(folder, name))
		if !found {
			continue
		}
		content := text.String(f.Content)
		switch path.Ext(name) {
		case ".json":
			var read struct{ Packages, Dependencies map[string]entry }
			_ = json.Unmarshal([]byte(content), &read) // npm says what is wrong with it
			for key, e := range read.Dependencies {
				locked[key] = e.Version
			}
			for key, e := range read.Packages {
				locked[strings.TrimPrefix(key, "node_modules/")] = e.Version
			}
		case ".yaml":
			for documents := yaml.NewDecoder(strings.NewReader(content)); ; {
				var read struct {
					Importers map[string]map[string]map[string]entry
				}
				if documents.Decode(&read) != nil {
					break
				}
				for _, importer := range slices.Backward(slices.Sorted(maps.Keys(read.Importers))) {
					for _, kind := range read.Importers[importer] {
						for key, e := range kind {
							if version, _, _ := strings.Cut(e.Version, "("); !strings.ContainsAny(version, ":@/") {
								locked[key] = version
							}
						}
					}
				}
			}
			return locked, true, nil
		default:
			for _, m := range yarnEntry.FindAllStringSubmatch(content, -1) {
				if _, seen := locked[m[1]]; seen {
					m[2] = "" // npm tells which of them is the project's
				}
				locked[m[1]] = m[2]
			}
			if strings.Contains(content, "\n__metadata:") { // it is Yarn 2's or a later one's
				return locked, true, nil
			}
		}
		return locked, false, []buildgate.File{{Path: name, Content: []byte(content)}}
	}
	return locked, false, nil
}

var (
	yarnEntry = regexp.MustCompile(`(?m)^"?(@?[^@"\s]+)@.*:\r?\n  version:? "?(\d[^"\s]*)`)
	// importedName matches an import, with its specifier in a group.
	importedName = regexp.MustCompile("\\b(?:from|import|require|mock)[\\s(]*[\"'`]([^\"'`\\n]+)")
	quotedName   = regexp.MustCompile("[\"'`\\s]((?:@[\\w.-]+/)?\\w[\\w.-]*)")
	packageStart = regexp.MustCompile(`^(@[\w-][\w.-]*/)?\w[\w.-]*`)
)

// importedPackages returns what the sources import, but for those that are aside, and what the settings of the compiler
// and of the test runner name. With each goes the package of its types.
func importedPackages(job *buildgate.Job) (names []string) {
	for _, f := range job.Files {
		isConfig := strings.HasPrefix(path.Base(f.Path), "tsconfig") && path.Ext(f.Path) == ".json"
		if isConfig {
			names = append(names, namesIn(f.Content)...)
		} else if buildgate.Compiles(typeScript, f.Path) && !isAside(f.Path) {
			for _, m := range importedName.FindAllSubmatch(f.Content, -1) {
				names = append(names, packageStart.FindString(string(m[1])))
			}
		}
	}
	if r := runnerOf(job); r.name != "" {
		names = append(append(names, r.name), r.packages(job)...)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for _, name := range names {
		names = append(names, "@types/"+strings.Replace(strings.TrimPrefix(name, "@"), "/", "__", 1))
	}
	return names
}

// namesIn returns each word of some settings that could be a package's name.
func namesIn(settings []byte) (names []string) {
	for _, m := range quotedName.FindAllSubmatch(settings, -1) {
		names = append(names, string(m[1]))
	}
	return names
}
