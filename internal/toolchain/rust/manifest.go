package rust

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
)

const (
	manifestFile = "Cargo.toml"
	lockFile     = "Cargo.lock"
)

// table is one of TOML's. Manifests are not read into structs, which would match keys in any letter case, as Cargo does not.
type table = map[string]any

// get returns the value below these keys, or the zero value if there is none of that type.
func get[T any](value any, keys ...string) T {
	for _, key := range keys {
		parent, _ := value.(table)
		value = parent[key]
	}
	typed, _ := value.(T)
	return typed
}

// manifest is one Cargo.toml.
type manifest struct {
	path, folder string
	data         table
	// broken is the error in its syntax, if it has one.
	broken *api.Diagnostic
}

func manifestsOf(files []buildgate.File) []*manifest {
	var all []*manifest
	for _, f := range files {
		if path.Base(f.Path) != manifestFile {
			continue
		}
		m := &manifest{path: f.Path, folder: path.Dir(f.Path)}
		if err := toml.Unmarshal([]byte(text.String(f.Content)), &m.data); err != nil {
			m.data, m.broken = nil, new(buildError(f.Path, err.Error()))
			if wrong, isPlaced := errors.AsType[*toml.DecodeError](err); isPlaced {
				m.broken.Line, _ = wrong.Position()
			}
		}
		all = append(all, m)
	}
	return all
}

func buildError(file, message string) api.Diagnostic {
	return api.Diagnostic{Severity: api.SeverityError, Code: basics.ID, Origin: api.OriginBuild, Path: file, Message: message}
}

// about returns a field of [package], which older manifests call [project].
func (m *manifest) about(key string) any {
	if m.data["package"] != nil {
		return get[any](m.data, "package", key)
	}
	return get[any](m.data, "project", key)
}

// targets returns the tables of one kind of target. There is at most one library.
func (m *manifest) targets(k kind) []table {
	if one, is := m.data[targetKeys[k]].(table); is {
		return []table{one}
	}
	var all []table
	for _, target := range get[[]any](m.data, targetKeys[k]) {
		all = append(all, get[table](target))
	}
	return all
}

// buildScript returns the path of the package's build script, or "".
func (m *manifest) buildScript(job *buildgate.Job) string {
	named, usual := m.about("build"), path.Join(m.folder, "build.rs")
	if file, is := named.(string); is {
		return path.Join(m.folder, file)
	}
	if _, submitted := job.File(usual); named != false && m.about("name") != nil && (submitted || named != nil) {
		return usual
	}
	return ""
}

func (m *manifest) isProcMacro() bool {
	lib := m.data["lib"]
	types := slices.Concat(get[[]any](lib, "crate-type"), get[[]any](lib, "crate_type"))
	return get[bool](lib, "proc-macro") || get[bool](lib, "proc_macro") || slices.ContainsFunc(types, func(t any) bool { return t == "proc-macro" })
}

// isFuzzer reports a package for cargo-fuzz, which only a nightly compiler builds.
func (m *manifest) isFuzzer() bool { return get[bool](m.about("metadata"), "cargo-fuzz") }

// dependency is one line of a table of dependencies.
type dependency struct {
	// key is its name in the manifest, and in is the table that has it.
	key string
	in  table
	// details is nil if it has only a version.
	details                         table
	forTests, forBuild, conditional bool
}

func (m *manifest) dependencies() []dependency {
	var all []dependency
	add := func(parent table, conditional bool) {
		for _, kind := range []string{"dependencies", "dev-dependencies", "dev_dependencies", "build-dependencies", "build_dependencies"} {
			in := get[table](parent, kind)
			for _, key := range slices.Sorted(maps.Keys(in)) {
				all = append(all, dependency{key, in, get[table](in, key), strings.HasPrefix(kind, "dev"), strings.HasPrefix(kind, "build"), conditional})
			}
		}
	}
	add(m.data, false)
	for _, platform := range get[table](m.data, "target") {
		add(get[table](platform), true)
	}
	return all
}

func (d dependency) isOptional() bool { return get[bool](d.details, "optional") }

// field returns one of its details, which it may inherit from a workspace among the manifests.
func (d dependency) field(name string, all []*manifest) (value string, from *manifest) {
	for _, m := range all {
		if inherited := get[string](m.data, "workspace", "dependencies", d.key, name); inherited != "" && get[bool](d.details, "workspace") {
			return inherited, m
		}
	}
	return get[string](d.details, name), nil
}

// features returns these with all that they switch on, as the manifest writes that.
func (m *manifest) features(first ...string) map[string]bool {
	on := map[string]bool{}
	for next := first; len(next) > 0; next = next[1:] {
		if on[next[0]] {
			continue
		}
		on[next[0]] = true
		for _, more := range get[[]any](m.data, "features", next[0]) {
			next = append(next, get[string](more))
		}
	}
	return on
}

// needsCrates reports whether a build with these features has any dependency, besides those of its tests.
func (m *manifest) needsCrates(features map[string]bool) bool {
	return slices.ContainsFunc(m.dependencies(), func(d dependency) bool { return !d.forTests && (!d.isOptional() || d.isSwitchedOn(features)) })
}

func (d dependency) isSwitchedOn(features map[string]bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(features)), func(feature string) bool {
		name, _, _ := strings.Cut(strings.TrimPrefix(feature, "dep:"), "/")
		return name == d.key
	})
}

func hasOnly(t table, keys string) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(t)), func(key string) bool { return !slices.Contains(strings.Fields(keys), key) })
}

// isPlain reports a lone package that the gate can build with rustc as Cargo would, and sooner. Cargo gets anything else.
func (m *manifest) isPlain(job *buildgate.Job) bool {
	about := get[table](m.data, "package")
	for key, value := range about {
		if _, isInherited := value.(table); isInherited && key != "metadata" || strings.HasPrefix(key, "auto") {
			return false
		}
	}
	targets := slices.Concat(m.targets(library), m.targets(program), m.targets(example), m.targets(tests))
	return get[string](about, "name") != "" && about["default-run"] == nil && m.buildScript(job) == "" &&
		slices.Contains([]any{nil, "2015", "2018", "2021", "2024"}, about["edition"]) &&
		hasOnly(m.data, "package lib bin example test bench features dependencies dev-dependencies target badges lints workspace profile") &&
		hasOnly(get[table](m.data, "lints"), "clippy rustdoc") && hasOnly(get[table](m.data, "workspace"), "resolver") &&
		hasOnly(get[table](m.data, "profile"), "release bench") &&
		!slices.ContainsFunc(targets, func(t table) bool { return !hasOnly(t, "name path") }) &&
		!slices.ContainsFunc(m.dependencies(), func(d dependency) bool { return d.details["path"] != nil }) &&
		!m.needsCrates(m.features("default"))
}
