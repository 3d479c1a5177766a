package rust

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// stock are the crates that the image has compiled.
var stock = packages.StockOf("itertools@0.10.3 rand@0.8.5 regex@1.7.1 serde@1.0.152 serde_json@1.0.87")

func isStock(name string) bool {
	return slices.ContainsFunc(stock, func(p api.Package) bool { return p.Name == name })
}

// stockFlags give sources with no manifest the image's crates that they use, unless a module has the same name.
func (b *build) stockFlags() []string {
	var flags []string
	for _, p := range stock {
		if !slices.Contains(b.Imports.Own, p.Name) && slices.ContainsFunc(b.Sources, uses(b.Job, []string{p.Name})) {
			flags = append(flags, "--extern="+p.Name+"=/opt/gate/stock/lib"+p.Name+".rlib")
		}
	}
	if len(flags) > 0 {
		flags = append(flags, "-Ldependency=/opt/gate/target/debug/deps")
	}
	return flags
}

// supplyManifest lets Cargo build sources that have none, with the crates of the feed and the image that they use.
func (b *build) supplyManifest() {
	imported, available, dependencies := importedCrates(b.Job), slices.Clone(stock), table{}
	for _, tree := range slices.Backward(b.Packages.Trees) {
		available = append(available, tree.Packages...)
	}
	for _, p := range available {
		if slices.Contains(imported, notInName.ReplaceAllString(p.Name, "_")) {
			dependencies[p.Name] = table{"version": "=" + p.Version}
		}
	}
	if serde := get[table](dependencies, "serde"); serde != nil {
		serde["features"] = []string{"derive"}
	}
	data := table{"dependencies": dependencies, "package": table{
		"name": suppliedName, "edition": b.edition, "build": false,
		"autolib": false, "autobins": false, "autoexamples": false, "autotests": false, "autobenches": false,
	}}
	for i, c := range b.crates {
		if key := targetKeys[c.kind]; c.kind == library {
			data[key] = table{"path": c.root}
		} else {
			data[key] = append(get[[]any](data, key), table{"name": fmt.Sprint(c.name, i), "path": c.root})
		}
	}
	content, _ := toml.Marshal(data) // it holds only plain values
	b.Files = append(slices.Clone(b.Files), buildgate.File{Path: manifestFile, Content: content})
	b.manifests, b.needsCargo = manifestsOf(b.Files), true
	b.manifest = b.manifests[0]
}

// linkCrates returns a script that gathers crates in the folder which config.toml names: the submission's own copies, or else
// the feed's and the image's. Of two with one name and version, the first is taken.
func (b *build) linkCrates() string {
	var words []string
	for _, folder := range vendored(b.Job) {
		words = append(words, packages.Quoted(b.pathInSandbox(folder)))
	}
	if len(words) == 0 {
		for _, folder := range append(b.Packages.Dirs(), "/opt/packages") {
			words = append(words, packages.Quoted(folder)+"/*")
		}
	}
	return `mkdir -p /tmp/crates .gate-bin && cp -a /opt/gate/target .gate-bin/ && for crate in ` + strings.Join(words, " ") + `; do
	[ ! -d "$crate" ] || [ -e "/tmp/crates/${crate##*/}" ] || ln -s "$crate" /tmp/crates/ || exit; done`
}

// shell gives a project's own test command a Cargo that has the build's crates.
func (b *build) shell() string {
	return b.linkCrates() + `
mkdir /tmp/cargo && cp /opt/gate/config.toml /tmp/cargo/
[ -n "$(find . -name ` + checksumFile + `)" ] || find . -name ` + lockFile + ` -exec sed -i /^checksum/d {} +
export CARGO_HOME=/tmp/cargo RUSTDOC=/opt/gate/rustdoc PATH="$PATH:/opt/gate"`
}

// checksumFile marks a folder that `cargo vendor` made.
const checksumFile = ".cargo-checksum.json"

// vendored returns the folders of the crates that the submission has copies of.
func vendored(job *buildgate.Job) []string {
	folders := kit.Paths(job, func(f buildgate.File) bool { return path.Base(f.Path) == checksumFile && !kit.AtTop(f.Path) })
	for i, file := range folders {
		folders[i] = path.Dir(file)
	}
	return folders
}

func vendoredFiles(job *buildgate.Job) []string {
	folders := vendored(job)
	return kit.Paths(job, func(f buildgate.File) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return isBelow(f.Path, folder) })
	})
}
