package rust

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

const suppliedName = "submission"

// kind is what a crate is for.
type kind int

const (
	library kind = iota
	program
	example
	tests
	benchmark
)

// targetKeys has Cargo's name for each kind.
var targetKeys = []string{library: "lib", program: "bin", example: "example", tests: "test", benchmark: "bench"}

type crate struct {
	kind       kind
	name, root string
}

// plan is what gets built. Libraries come first.
type plan struct {
	crates     []crate
	edition    string
	flags, env []string
	// manifest is the one that is built, among all the manifests. It is nil if there is none.
	manifest  *manifest
	manifests []*manifest
	// needsCargo says that the fields above are not all that there is to the build.
	needsCargo bool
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
		}{{"src/bin", program}, {"examples", example}, {"tests", tests}, {"benches", benchmark}} {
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
	all := manifestsOf(job.Files)
	m := all[slices.IndexFunc(all, func(m *manifest) bool { return m.path == file })]
	p := packagePlan(job, m)
	p.manifests, p.needsCargo = all, m.broken == nil && (!m.isPlain(job) || len(p.crates) == 0)
	return p, nil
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

var featureUnsafe = regexp.MustCompile(`[^\w.+-]`)

// packagePlan has the package's own crates, with its default features.
func packagePlan(job *buildgate.Job, m *manifest) *plan {
	name := get[string](m.about("name"))
	p := &plan{manifest: m, edition: cmp.Or(get[string](m.about("edition")), "2015"), flags: featureFlags(m, "default")}
	if name == "" {
		return p
	}
	p.env = []string{
		"CARGO_PKG_NAME=" + featureUnsafe.ReplaceAllString(name, "_"), "CARGO_MANIFEST_DIR=" + path.Join(guest.WorkDir, m.folder),
		"CARGO_PKG_VERSION=" + featureUnsafe.ReplaceAllString(cmp.Or(get[string](m.about("version")), "0.0.0"), "_"),
	}
	lib := m.data["lib"]
	p.add(job, library, cmp.Or(get[string](lib, "name"), name), path.Join(m.folder, cmp.Or(get[string](lib, "path"), "src/lib.rs")))
	for k := program; k <= benchmark; k++ {
		for _, t := range m.targets(k) {
			p.add(job, k, cmp.Or(get[string](t, "name"), name), path.Join(m.folder, get[string](t, "path")))
		}
	}
	p.add(job, program, name, path.Join(m.folder, "src/main.rs"))
	p.addByConvention(job, m.folder)
	return p
}

func featureFlags(m *manifest, features ...string) []string {
	var flags []string
	for _, name := range slices.Sorted(maps.Keys(m.features(features...))) {
		if get[any](m.data, "features", name) != nil && !strings.Contains(name, "/") {
			flags = append(flags, fmt.Sprintf(`--cfg=feature="%s"`, featureUnsafe.ReplaceAllString(name, "_")))
		}
	}
	return flags
}

// testDependencies names the crates that only the package's tests, examples and benchmarks may use.
func (p *plan) testDependencies() []string {
	if p.manifest == nil {
		return nil
	}
	var names []string
	for _, d := range p.manifest.dependencies() {
		if d.forTests {
			names = append(names, d.key)
		}
	}
	return names
}

// mayUseCargo goes by the manifests alone. A build for which it is false runs no code but the compiler's and the image's.
func (p *plan) mayUseCargo() bool { return p.needsCargo || len(p.testDependencies()) > 0 }
