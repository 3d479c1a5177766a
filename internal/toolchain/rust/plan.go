package rust

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

const (
	manifestFile = "Cargo.toml"
	suppliedName = "submission"
)

// kind is what a crate is for.
type kind int

const (
	library kind = iota
	program
	example
	tests
)

type crate struct {
	kind       kind
	name, root string
}

// plan is what gets built. Libraries come first.
type plan struct {
	crates     []crate
	edition    string
	flags, env []string
	// errors are the manifest's. unavailable says that they are about crates that the gate lacks.
	errors      []api.Diagnostic
	unavailable bool
}

var notInName = regexp.MustCompile(`\W`)

func (p *plan) add(job *buildgate.Job, k kind, name, root string) {
	if _, submitted := job.File(root); submitted && !slices.ContainsFunc(p.crates, func(c crate) bool { return c.root == root }) {
		p.crates = append(p.crates, crate{k, notInName.ReplaceAllString(name, "_"), root})
	}
}

// addByConvention adds the crates that Cargo would find by itself in a package's folder.
func (p *plan) addByConvention(job *buildgate.Job, folder string) {
	for _, f := range job.Files {
		for _, place := range []struct {
			folder string
			kind   kind
		}{{"src/bin", program}, {"examples", example}, {"tests", tests}, {"benches", tests}} {
			switch in := path.Join(folder, place.folder); {
			case path.Dir(f.Path) == in && path.Ext(f.Path) == ".rs":
				p.add(job, place.kind, kit.Stem(f.Path), f.Path)
			case path.Dir(path.Dir(f.Path)) == in && path.Base(f.Path) == "main.rs":
				p.add(job, place.kind, path.Base(path.Dir(f.Path)), f.Path)
			}
		}
	}
}

func planOf(job *buildgate.Job) (*plan, *api.Refusal) {
	file, refusal := kit.Manifest(job, manifestFile)
	if file == "" {
		return barePlan(job), refusal
	}
	return cargoPlan(job, file)
}

var (
	hasMain = regexp.MustCompile(`(?m)^(?:[^/\n]|/[^/\n])*?\bfn\s+main\s*\(`) // not after //
	module  = regexp.MustCompile(`\bmod\s+(?:r#)?(\w+)\s*;|"(?:[^"\n]*/)?([^"/\n]+)\.rs"`)
)

// barePlan takes the files that have Cargo's names for a crate's root or, with none, those that are no other's module.
func barePlan(job *buildgate.Job) *plan {
	p, sources := &plan{edition: "2021"}, basics.Sources(job)
	roots := slices.DeleteFunc(slices.Clone(sources), func(s string) bool {
		return !slices.Contains([]string{"main.rs", "lib.rs", "src/main.rs", "src/lib.rs", job.Entry}, s)
	})
	if len(roots) == 0 {
		named := map[string]bool{"mod": true}
		for _, source := range sources {
			f, _ := job.File(source)
			for _, m := range module.FindAllSubmatch(f.Content, -1) {
				named[string(m[1])+string(m[2])] = true
			}
		}
		roots = slices.DeleteFunc(slices.Clone(sources), func(s string) bool { return len(sources) > 1 && named[kit.Stem(s)] || path.Dir(s) == "tests" })
	}
	isUsedByTests := slices.ContainsFunc(sources, func(s string) bool { return path.Dir(s) == "tests" })
	for _, root := range roots {
		isLibrary := isUsedByTests && path.Base(root) == "lib.rs"
		switch {
		case !isLibrary && kit.Holding(job, hasMain)(root) || len(roots) == 1 && job.Starts() && !job.RunsSuite() && !job.Calls():
			p.add(job, program, "main", root)
		case slices.ContainsFunc(p.crates, func(c crate) bool { return c.kind == library }):
			p.add(job, tests, kit.Stem(root), root)
		default:
			p.add(job, library, suppliedName, root)
		}
	}
	p.addByConvention(job, ".")
	slices.SortStableFunc(p.crates, func(a, b crate) int { return cmp.Compare(a.kind, b.kind) })
	return p
}

type (
	manifest struct {
		Package struct {
			Name, Version, Edition string
			Build                  any
		}
		Workspace          struct{ Members []string }
		Lib                target
		Bin, Example, Test []target
		Features           map[string][]string
		Dependencies       map[string]any
		ForTests           map[string]any `toml:"dev-dependencies"`
	}
	target struct {
		Name, Path string
		ProcMacro  bool `toml:"proc-macro"`
	}
)

func cargoPlan(job *buildgate.Job, file string) (*plan, *api.Refusal) {
	f, _ := job.File(file)
	p, folder := &plan{}, path.Dir(file)
	fail := func(line int, message, hint string) {
		d := api.Diagnostic{Severity: api.SeverityError, Code: basics.ID, Origin: api.OriginBuild, Path: file, Line: line, Message: message, Hint: hint}
		p.errors = append(p.errors, d)
	}
	var m manifest
	err := toml.Unmarshal([]byte(text.String(f.Content)), &m)
	_, hasScript := job.File(path.Join(folder, "build.rs"))
	switch wrong, isPlaced := errors.AsType[*toml.DecodeError](err); {
	case len(m.Workspace.Members) > 0 && m.Package.Name == "":
		return nil, api.Refuse(api.ReasonInvalidRequest, "entry", "%q is a workspace, and the gate builds one package; set entry to its %s", file, manifestFile)
	case isPlaced:
		line, _ := wrong.Position()
		fail(line, err.Error(), "")
	case err != nil:
		fail(0, err.Error(), "")
	case m.Package.Build != false && (hasScript || m.Package.Build != nil):
		return nil, kit.RefuseCode(file, "has a build script (build.rs)")
	case m.Lib.ProcMacro:
		return nil, kit.RefuseCode(file, "is a proc-macro crate")
	case m.Package.Name == "":
		fail(0, "there is no [package] with a name", "")
	case !slices.Contains([]string{"", "2015", "2018", "2021", "2024"}, m.Package.Edition):
		fail(0, fmt.Sprintf("there is no edition %.20q", m.Package.Edition), "")
	}
	if len(p.errors) > 0 {
		return p, nil
	}
	features := m.defaultFeatures()
	for _, needs := range []map[string]any{m.Dependencies, m.ForTests} {
		for _, name := range slices.Sorted(maps.Keys(needs)) {
			if details, _ := needs[name].(map[string]any); details["optional"] != true || features[name] || features["dep:"+name] {
				fail(0, fmt.Sprintf("the crate %s is not available", name), noCrates)
				p.errors[len(p.errors)-1].MissingPackage, p.unavailable = name, true
			}
		}
	}
	p.addPackage(job, folder, m)
	for _, name := range slices.Sorted(maps.Keys(features)) {
		p.flags = append(p.flags, fmt.Sprintf(`--cfg=feature="%s"`, featureUnsafe.ReplaceAllString(name, "_")))
	}
	if len(p.crates) == 0 {
		fail(0, "the package has no src/lib.rs, no src/main.rs and no other target", "")
	}
	return p, nil
}

var featureUnsafe = regexp.MustCompile(`[^\w.+-]`)

const noCrates = "The gate builds offline, and has no crate but the standard library. Do without it."

func (m manifest) defaultFeatures() map[string]bool {
	on := map[string]bool{}
	for next := slices.Clone(m.Features["default"]); len(next) > 0; next = next[1:] {
		if !on[next[0]] {
			on[next[0]], next = true, append(next, m.Features[next[0]]...)
		}
	}
	return on
}

func (p *plan) addPackage(job *buildgate.Job, folder string, m manifest) {
	name := m.Package.Name
	p.edition = cmp.Or(m.Package.Edition, "2015")
	p.env = []string{
		"CARGO_PKG_NAME=" + featureUnsafe.ReplaceAllString(name, "_"), "CARGO_MANIFEST_DIR=" + path.Join(guest.WorkDir, folder),
		"CARGO_PKG_VERSION=" + featureUnsafe.ReplaceAllString(cmp.Or(m.Package.Version, "0.0.0"), "_"),
	}
	p.add(job, library, cmp.Or(m.Lib.Name, name), path.Join(folder, cmp.Or(m.Lib.Path, "src/lib.rs")))
	for k, targets := range [][]target{program: m.Bin, example: m.Example, tests: m.Test} {
		for _, t := range targets {
			p.add(job, kind(k), cmp.Or(t.Name, name), path.Join(folder, t.Path))
		}
	}
	p.add(job, program, name, path.Join(folder, "src/main.rs"))
	p.addByConvention(job, folder)
}
