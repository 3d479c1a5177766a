package rust

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/semver"
	"github.com/pelletier/go-toml/v2"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// ecosystem's trees are what `cargo vendor` makes: a folder for each crate, with its version in its name.
var ecosystem = &packages.Ecosystem{
	Name: "cargo", Stock: stock, Fits: fits, NeedsOf: needsOf, Named: named, Imports: importedCrates, Fetch: fetch, Read: readTree,
	NotFound: regexp.MustCompile(`no matching package|failed to select a version|got 4(04|10)`),
	Failing:  regexp.MustCompile(`got (5\d\d|40[137]|429)`),
}

var (
	fits       = packages.InRange(semver.Cargo)
	crateName  = regexp.MustCompile(`^[\w-]+$`)
	versioned  = regexp.MustCompile(`^(.+?)-(\d+\.\d+\.\d+.*)$`)
	noChecksum = `{"files": {}}`
)

func named(name, version string) (packages.Want, error) {
	if !crateName.MatchString(name) {
		return packages.Want{}, fmt.Errorf("%q is not the name of a crate", name)
	}
	if versioned.MatchString("crate-" + version) { // to Cargo, a bare version is also any later one that is compatible
		version = "=" + version
	}
	return packages.Want{Name: name, Range: version, Text: "default"}, nil
}

// vendorScript compiles nothing, so no build script runs. Cargo has verified each crate by the time that its checksum goes.
var vendorScript = `touch lib.rs; /opt/gate/cargo --config=config.toml vendor --respect-source-config --versioned-dirs ` + packages.TreeDir + ` >/dev/null
for file in ` + packages.TreeDir + `/*/` + checksumFile + `; do echo '` + noChecksum + `' >"$file"; done`

// fetch writes a manifest of its own, so that nothing else of a project's reaches Cargo but its lock file.
func fetch(order packages.Order) (packages.Errand, error) {
	errand := packages.Errand{Script: vendorScript, Files: map[string][]byte{}, Env: []string{"CARGO_HOME=/tmp/cargo"}}
	dependencies := table{}
	for i, want := range order.Wants {
		features := strings.Fields(want.Text)
		dependencies[fmt.Sprint("crate", i)] = table{
			"package": want.Name, "version": cmp.Or(want.Range, "*"), "default-features": slices.Contains(features, "default"),
			"features": append([]string{}, slices.DeleteFunc(features, func(name string) bool { return name == "default" })...),
		}
	}
	for _, f := range order.Files {
		errand.Files[f.Path] = f.Content
	}
	config := table{
		"build": table{"rustc": "/opt/gate/rustc"}, "http": table{"cainfo": packages.Certificates}, "net": table{"retry": 1},
		"resolver": table{"incompatible-rust-versions": "fallback"},
	}
	from, err := sourceOf(order)
	if err == nil && from.place != "" {
		err = from.configure(config, &errand, order.Reach)
	}
	errand.Files["config.toml"], _ = toml.Marshal(config) // both hold only plain values
	errand.Files[manifestFile], _ = toml.Marshal(table{
		"package": table{"name": "gate-fetch", "edition": "2021"}, "lib": table{"path": "lib.rs"}, "dependencies": dependencies,
	})
	return errand, err
}

// source stands in for the default registry. Its place is a URL or a folder, or empty for that registry itself.
type source struct {
	place, token string
	isGit        bool
}

func sourceOf(order packages.Order) (source, error) {
	switch len(order.Sources) {
	case 0:
		return userSource(order.Project), nil
	case 1:
		return source{place: strings.TrimPrefix(order.Sources[0], "sparse+")}, nil
	}
	return source{}, errors.New("crates come from one source, so give only one")
}

func (s source) configure(config table, errand *packages.Errand, reach func(string) string) error {
	has := func(name string) bool { _, err := os.Stat(filepath.Join(s.place, name)); return err == nil }
	sources := table{"crates-io": table{"replace-with": "gate"}}
	config["source"] = sources
	switch {
	case s.isGit:
		sources["gate"] = table{"registry": s.place}
	case packages.IsURL(s.place) || has("config.json"):
		config["registries"] = table{"gate": table{"index": "sparse+" + reach(s.place), "credential-provider": "cargo:token"}}
		if s.token != "" {
			errand.Env = append(errand.Env, "CARGO_REGISTRIES_GATE_TOKEN="+s.token)
		}
	case has("index"):
		sources["gate"] = table{"local-registry": path.Join(packages.ErrandDir, "source")}
		return copyFolder(s.place, errand.Files)
	default: // such folders often lack their crates' checksums
		sources["gate"] = table{"directory": path.Join(packages.ErrandDir, "source")}
		if lock, has := errand.Files[lockFile]; has {
			errand.Files[lockFile] = lockChecksum.ReplaceAll(lock, nil)
		}
		return copyFolder(s.place, errand.Files)
	}
	return nil
}

// copyFolder is for the kinds of source that Cargo reads only from a disk.
func copyFolder(folder string, files map[string][]byte) error {
	all := os.DirFS(folder)
	return fs.WalkDir(all, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("the source %s: %w", folder, err)
		}
		if path.Base(name) == checksumFile {
			files["source/"+name] = []byte(noChecksum)
		} else if entry.Type().IsRegular() {
			files["source/"+name], err = fs.ReadFile(all, name)
		}
		return err
	})
}

// userSource follows replace-with through Cargo's settings: those in and above the project's folder, and then the user's.
func userSource(project string) source {
	home, _ := os.UserHomeDir() // with none, there are no such files
	var folders []string
	for at, _ := filepath.Abs(project); project != "" && !slices.Contains(folders, filepath.Join(at, ".cargo")); at = filepath.Dir(at) {
		folders = append(folders, filepath.Join(at, ".cargo"))
	}
	folders = append(folders, cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")))
	// A relative path starts above the folder of the file that has it.
	setting := func(keys ...string) (value, base string) {
		variable := "CARGO_" + strings.ToUpper(strings.ReplaceAll(strings.Join(keys, "_"), "-", "_"))
		if value = os.Getenv(variable); value != "" {
			return value, "."
		}
		for _, folder := range folders {
			for _, name := range []string{"config", "config.toml", "credentials", "credentials.toml"} {
				var settings table
				content, _ := os.ReadFile(filepath.Join(folder, name)) // most of them are not there
				if toml.Unmarshal([]byte(text.String(content)), &settings) == nil && get[string](settings, keys...) != "" {
					return get[string](settings, keys...), filepath.Dir(folder)
				}
			}
		}
		return "", ""
	}
	name := "crates-io"
	for range 10 { // a chain could be a loop
		next, _ := setting("source", name, "replace-with")
		name = cmp.Or(next, name)
	}
	for _, kind := range []string{"directory", "local-registry"} {
		if folder, base := setting("source", name, kind); filepath.IsAbs(folder) {
			return source{place: folder}
		} else if folder != "" {
			return source{place: filepath.Join(base, folder)}
		}
	}
	registry, _ := setting("source", name, "registry")
	index, _ := setting("registries", name, "index")
	token, _ := setting("registries", name, "token")
	place, isSparse := strings.CutPrefix(cmp.Or(registry, index), "sparse+")
	return source{place: place, token: token, isGit: !isSparse}
}

func readTree(tree fs.FS) (contents packages.Contents, err error) {
	entries, err := fs.ReadDir(tree, ".")
	for _, entry := range entries {
		if m := versioned.FindStringSubmatch(entry.Name()); m != nil {
			contents.Packages = append(contents.Packages, api.Package{Name: m[1], Version: m[2]})
			contents.Provides = append(contents.Provides, notInName.ReplaceAllString(m[1], "_"))
		}
	}
	return contents, err
}
