package rust

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// Cargo wants every crate that a manifest names, even one that this build would not use. So each that it cannot find is
// taken out of the sandbox's copy of the manifests, unless every build needs it.

// metadata is the part of what `cargo metadata` prints that is read.
type metadata struct {
	Packages []cargoPackage
	Members  []string `json:"workspace_members"`
	Defaults []string `json:"workspace_default_members"`
	Root     string   `json:"workspace_root"`
	Resolve  struct {
		Nodes []struct {
			ID   string
			Deps []struct{ Name, Pkg string }
		}
	}
}

type cargoPackage struct {
	ID, Name, Version string
	Manifest          string `json:"manifest_path"`
	Targets           []target
}

type target struct {
	Name, Edition string
	Kind          []string
	Source        string   `json:"src_path"`
	Required      []string `json:"required-features"`
	Doctest       bool
}

var (
	// unresolved matches Cargo's words for a crate that it cannot get. The next has those that led to that one.
	unresolved = regexp.MustCompile("(?:no matching package named|searched package name:|failed to select a version for(?: the requirement)?|" +
		"failed to get|failed to load (?:source|manifest) for dependency) `([\\w-]+)(?: = \"([^\"]*)\")?`(?: \\(locked to ([^)]+)\\))?")
	neededBy     = regexp.MustCompile("which satisfies dependency `([\\w-]+)")
	lockChecksum = regexp.MustCompile(`(?m)^"?checksum\b.*\n?`)
)

// load puts the files in the sandbox. A crate's checksum is only known from its registry, so lock files are used without.
func (c *cargo) load(ctx context.Context) error {
	for _, f := range c.Job.Files {
		switch path.Base(f.Path) {
		case lockFile:
			c.rewrite(f.Path, lockChecksum.ReplaceAll(f.Content, nil))
		case checksumFile:
			c.rewrite(f.Path, []byte(noChecksum))
		}
	}
	for _, m := range c.manifests {
		if m.broken != nil { // Cargo must not see more in a manifest than admission did
			c.rewrite(m.path, []byte("?"))
		}
	}
	printed, _, err := c.Exec(ctx, []string{"/bin/sh", "-c", c.linkCrates()}, nil)
	if err == nil && !c.Stopped() && !c.Succeeded() {
		return fmt.Errorf("gathering the crates: %s", c.Job.Unvetted(string(printed)))
	}
	return err
}

// rewrite changes a file in the sandbox, and not in the job.
func (c *cargo) rewrite(p string, content []byte) {
	f := buildgate.File{Path: p, Content: content}
	c.Files = append(slices.DeleteFunc(slices.Clone(c.Files), func(old buildgate.File) bool { return old.Path == p }), f)
	c.Next = append(c.Next, f)
}

// resolve fills in the metadata of the files below top, or fails the build.
func (c *cargo) resolve(ctx context.Context, top string) error {
	for {
		printed, complaints, err := c.run(ctx, top, "metadata", "--format-version=1", "--filter-platform=host-tuple")
		if err != nil || c.Stopped() {
			return err
		}
		if c.Succeeded() {
			err := json.Unmarshal(printed, &c.metadata)
			c.noteReplaced()
			return err
		}
		var names []string
		missing := unresolved.FindAllStringSubmatch(complaints, -1)
		for _, m := range slices.Concat(missing, neededBy.FindAllStringSubmatch(complaints, -1)) {
			names = append(names, m[1])
		}
		if len(missing) > 0 && missing[0][3] != "" && c.unlock(missing[0][1], missing[0][3]) || slices.ContainsFunc(names, c.drop) {
			continue
		}
		if len(missing) == 0 || strings.Contains(complaints, "`"+guest.WorkDir+"/") && !strings.Contains(complaints, "offline") {
			c.failWith(complaints)
		} else {
			c.lack(missing[0][1], cmp.Or(missing[0][3], missing[0][2]))
		}
		return nil
	}
}

// unlock frees a crate from a version that the gate lacks, and reports whether a lock file had that.
func (c *cargo) unlock(name, version string) bool {
	entry := regexp.MustCompile(`\[\[package\]\]\s+name = "` + name + `"\s+version = "` + regexp.QuoteMeta(version) + `"(\s*[^\s\[].*)*`)
	changed := false
	for _, f := range c.Files {
		if path.Base(f.Path) == lockFile && entry.Match(f.Content) {
			c.rewrite(f.Path, entry.ReplaceAll(f.Content, nil))
			changed = true
		}
	}
	return changed
}

// noteReplaced lists the crates that the build has from the image, though their lock file names another version.
func (c *cargo) noteReplaced() {
	c.Packages.Replaced = slices.DeleteFunc(slices.Clone(c.Packages.Missing), func(w packages.Want) bool {
		isUsed := func(p cargoPackage) bool {
			return p.Name == w.Name && slices.Contains(stock, api.Package{Name: p.Name, Version: p.Version})
		}
		return !slices.ContainsFunc(c.metadata.Packages, isUsed) || slices.Contains(slices.Collect(maps.Values(c.dropped)), w.Name)
	})
}

// drop takes a crate out of the manifests wherever a build may do without it, and reports whether it changed any.
func (c *cargo) drop(name string) bool {
	changed := false
	for _, m := range c.manifests {
		before := len(m.dependencies())
		for _, d := range m.dependencies() {
			renamed, _ := d.field("package", c.manifests)
			if cmp.Or(renamed, d.key) == name && (d.forTests || d.conditional || d.isOptional() || m.isFuzzer()) {
				m.remove(d)
				c.dropped[notInName.ReplaceAllString(d.key, "_")] = name
				if d.forTests {
					c.droppedForTests = append(c.droppedForTests, d.key)
				}
			}
		}
		if len(m.dependencies()) < before {
			content, _ := toml.Marshal(m.data) // it was read as TOML
			c.rewrite(m.path, content)
			changed = true
		}
	}
	return changed
}

// remove keeps the features that named the dependency, so that other packages can still ask for them.
func (m *manifest) remove(d dependency) {
	delete(d.in, d.key)
	features := get[table](m.data, "features")
	if slices.ContainsFunc(m.dependencies(), func(other dependency) bool { return other.key == d.key && (other.isOptional() || !d.isOptional()) }) {
		return
	}
	if features == nil {
		features = table{}
		m.data["features"] = features
	}
	for name, list := range features {
		features[name] = slices.DeleteFunc(append([]any{}, get[[]any](list)...), func(item any) bool {
			crate, _, hasFeature := strings.Cut(get[string](item), "/")
			return crate == "dep:"+d.key || hasFeature && strings.TrimSuffix(crate, "?") == d.key
		})
	}
	if d.isOptional() && features[d.key] == nil {
		features[d.key] = []any{}
	}
}

// lack ends the build with one error, about a crate that the gate does not have.
func (b *build) lack(name, version string) {
	d := buildError(b.manifest.path, strings.Join(strings.Fields("the crate "+name+" "+version+" is not available"), " "))
	d.Hint, d.MissingPackage = b.OfflineHint(), name
	if i := slices.IndexFunc(stock, func(p api.Package) bool { return p.Name == name }); i >= 0 {
		d.Hint = "The image has version " + stock[i].Version + ". " + d.Hint
	}
	b.Diagnostics, b.Unavailable = nil, true
	b.Fail(d)
}

// failWith ends the build with what Cargo said, at the manifest that it blames.
func (c *cargo) failWith(complaints string) {
	said := strings.NewReplacer(guest.WorkDir+"/", "", guest.SourceDir+"/", "", " ("+guest.WorkDir+")", "", " ("+guest.SourceDir+")", "",
		"tmp/work/", "", guest.WorkDir, ".").Replace(complaints)
	if _, first, found := strings.Cut(said, "error: "); found {
		said = first
	}
	at, last := c.manifest, -1
	for _, m := range c.manifests {
		if strings.Contains(said, "--> "+m.path+":") {
			at = m
			break
		}
		if i := strings.LastIndex(said, "manifest at `"+m.path); i > last {
			at, last = m, i
		}
	}
	c.Fail(*cmp.Or(at.broken, new(buildError(at.path, diagnostics.Clip(strings.TrimSpace(said), kit.MaxMessage)))))
}
