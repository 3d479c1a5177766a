package rust

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// needsOf lists the dependencies on the default registry, of the packages that Cargo resolves together with the job's.
// A want's text is its features.
func needsOf(job *buildgate.Job) (needs packages.Needs) {
	p, _ := planOf(job)
	if p == nil || p.manifest == nil || len(vendored(job)) > 0 {
		return needs
	}
	members := p.members()
	lock, _ := job.File(path.Join(members[0].folder, lockFile))
	locked := lockedIn(lock.Content)
	asked := []string{"default"} // of any member, by any other
	for _, m := range members {
		for _, d := range m.dependencies() {
			asked = append(asked, d.features(members)...)
		}
	}
	for _, m := range members {
		for _, d := range m.dependencies() {
			field := func(name string) string { value, _ := d.field(name, members); return value }
			if field("path")+field("git")+field("registry") != "" {
				continue
			}
			want := packages.Want{Name: cmp.Or(field("package"), d.key), Range: d.version(members), Path: m.path}
			if i := slices.IndexFunc(locked, func(l lockedCrate) bool { return l.Name == want.Name && l.Source != "" && fits(l.Version, want.Range) }); i >= 0 {
				want.Range = "=" + locked[i].Version
			}
			want.Text = strings.Join(slices.Concat(d.features(members), m.featuresOf(d)), " ")
			want.Optional = m.isFuzzer() || d.isOptional() && !d.isSwitchedOn(m.features(asked...)) ||
				(d.forTests || d.conditional) && !usedBeyondBenchmarks(job, []string{d.key})
			needs.Wants = append(needs.Wants, want)
			for feature := range strings.FieldsSeq(want.Text) {
				if more := beyondStock[want.Name+"/"+feature]; more != "" {
					needs.Wants = append(needs.Wants, packages.Want{Name: more, Optional: want.Optional, Path: m.path})
				}
			}
		}
	}
	if len(needs.Wants) > 0 && len(locked) > 0 {
		needs.Files = []buildgate.File{{Path: lockFile, Content: []byte(text.String(lock.Content))}}
	}
	return needs
}

// beyondStock has the crates that a feature of one of the image's needs. Without them, there would seem to be nothing to fetch.
var beyondStock = map[string]string{"serde_json/preserve_order": "indexmap", "rand/log": "log"}

// members returns the manifest of the job's workspace, and then its members and the packages that they have paths to.
func (p *plan) members() []*manifest {
	top := p.manifest
	for _, m := range p.manifests {
		if top.data["workspace"] == nil && m.lists(p.manifest) {
			top = m
		}
	}
	found := append([]*manifest{top}, slices.DeleteFunc(slices.Clone(p.manifests), func(m *manifest) bool { return m == top || !top.lists(m) })...)
	for i := 0; i < len(found); i++ {
		for _, m := range found[i].localDependencies(p.manifests, func(dependency) bool { return true }) {
			if !slices.Contains(found, m) {
				found = append(found, m)
			}
		}
	}
	return found
}

// lists reports whether the manifest's workspace names the other as a member.
func (m *manifest) lists(other *manifest) bool {
	names := func(key string) bool {
		return slices.ContainsFunc(get[[]any](m.data, "workspace", key), func(glob any) bool {
			matches, _ := path.Match(path.Join(m.folder, get[string](glob)), other.folder)
			return matches
		})
	}
	return names("members") && !names("exclude")
}

func (d dependency) version(all []*manifest) string {
	version, _ := d.field("version", all)
	for _, m := range all {
		if get[bool](d.details, "workspace") {
			version = cmp.Or(version, get[string](m.data, "workspace", "dependencies", d.key))
		}
	}
	return cmp.Or(version, get[string](d.in, d.key))
}

// features returns those that the dependency's line asks for.
func (d dependency) features(all []*manifest) []string {
	list := slices.Clone(get[[]any](d.details, "features"))
	for _, m := range all {
		if get[bool](d.details, "workspace") {
			list = append(list, get[[]any](m.data, "workspace", "dependencies", d.key, "features")...)
		}
	}
	var names []string
	for _, name := range list {
		names = append(names, get[string](name))
	}
	if d.details["default-features"] != false && d.details["default_features"] != false {
		names = append(names, "default")
	}
	return names
}

// featuresOf returns those of a dependency that the package's own features can switch on.
func (m *manifest) featuresOf(d dependency) (names []string) {
	for _, list := range get[table](m.data, "features") {
		for _, item := range get[[]any](list) {
			if crate, feature, found := strings.Cut(get[string](item), "/"); found && strings.TrimSuffix(crate, "?") == d.key {
				names = append(names, feature)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

type lockedCrate struct{ Name, Version, Source string }

func lockedIn(lock []byte) []lockedCrate {
	var read struct{ Package []lockedCrate }
	_ = toml.Unmarshal([]byte(text.String(lock)), &read) // Cargo says what is wrong with it
	return read.Package
}

var firstOfPath = regexp.MustCompile(`\b(?:use|crate)\s+([a-z]\w*)|(?:^|[^\w:.])([a-z]\w*)::`)

// importedCrates returns the names that could be crates', in sources that have no manifest to declare them.
func importedCrates(job *buildgate.Job) (names []string) {
	if len(manifestsOf(job.Files)) > 0 {
		return nil
	}
	sources := basics.Sources(job)
	for _, source := range sources {
		f, _ := job.File(source)
		for _, m := range firstOfPath.FindAllSubmatch(f.Content, -1) {
			names = append(names, string(m[1])+string(m[2]))
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
		return slices.ContainsFunc(sources, kit.Named(name))
	})
}
