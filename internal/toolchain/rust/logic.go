package rust

import (
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// logicOf lists the submitted code that Cargo could run during a build. It goes by manifests and paths alone, and so takes
// all of a crate's sources for its logic.
func logicOf(job *buildgate.Job, manifests []*manifest) []buildgate.Finding {
	var found []buildgate.Finding
	add := func(why string, paths ...string) {
		for _, p := range paths {
			found = append(found, buildgate.Finding{Path: p, Why: why})
		}
	}
	var helpers []*manifest // the packages whose libraries run
	for _, m := range manifests {
		if script := m.buildScript(job); script != "" {
			add("is a build script", script)
			add("may be part of a build script", besideScript(job, m, script)...)
			helpers = append(helpers, m.localDependencies(manifests, func(d dependency) bool { return d.forBuild })...)
		}
		if m.isProcMacro() {
			add("declares a procedural macro", m.path)
			helpers = append(helpers, m)
		}
	}
	for i := 0; i < len(helpers); i++ {
		if m := helpers[i]; slices.Index(helpers, m) == i {
			folder := path.Dir(path.Join(m.folder, get[string](m.data, "lib", "path")))
			if get[string](m.data, "lib", "path") == "" {
				folder = path.Join(m.folder, "src")
			}
			add("runs during the build", slices.DeleteFunc(basics.Sources(job), func(p string) bool { return !isBelow(p, folder) })...)
			helpers = append(helpers, m.localDependencies(manifests, func(d dependency) bool { return !d.forBuild && !d.forTests })...)
		}
	}
	return found
}

func isBelow(p, folder string) bool { return folder == "." || strings.HasPrefix(p, folder+"/") }

// besideScript returns the sources that a build script's `mod` could name, but for those in the folders of other crates.
func besideScript(job *buildgate.Job, m *manifest, script string) []string {
	crates := packagePlan(job, m).crates
	others := kit.Paths(job, func(f buildgate.File) bool {
		return path.Base(f.Path) == manifestFile && !isBelow(m.path, path.Dir(f.Path))
	})
	for _, c := range crates {
		others = append(others, c.root)
	}
	return slices.DeleteFunc(basics.Sources(job), func(p string) bool {
		isOthers := func(other string) bool { return isBelow(p, path.Dir(other)) }
		return p == script || !isBelow(p, path.Dir(script)) || slices.ContainsFunc(others, isOthers)
	})
}

// localDependencies returns the submitted packages among those of its dependencies that are wanted.
func (m *manifest) localDependencies(all []*manifest, wanted func(dependency) bool) []*manifest {
	var found []*manifest
	for _, d := range m.dependencies() {
		folder, from := d.field("path", all)
		if from == nil {
			from = m
		}
		i := slices.IndexFunc(all, func(other *manifest) bool { return other.folder == path.Join(from.folder, folder) })
		if folder != "" && i >= 0 && wanted(d) {
			found = append(found, all[i])
		}
	}
	return found
}
