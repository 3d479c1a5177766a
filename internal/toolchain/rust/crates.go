package rust

import (
	"path"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// stock are the crates that the image has compiled.
var stock = []api.Package{
	{Name: "itertools", Version: "0.10.3"}, {Name: "rand", Version: "0.8.5"}, {Name: "regex", Version: "1.7.1"},
	{Name: "serde", Version: "1.0.152"}, {Name: "serde_json", Version: "1.0.87"},
}

func isStock(name string) bool {
	return slices.ContainsFunc(stock, func(p api.Package) bool { return p.Name == name })
}

// stockFlags give sources with no manifest the image's crates that they use, unless a module has the same name.
func (b *build) stockFlags() []string {
	var flags []string
	for _, p := range stock {
		if !slices.Contains(b.Imports.Own, p.Name) && slices.ContainsFunc(b.Sources, b.uses([]string{p.Name})) {
			flags = append(flags, "--extern="+p.Name+"=/opt/gate/stock/lib"+p.Name+".rlib")
		}
	}
	if len(flags) > 0 {
		flags = append(flags, "-Ldependency=/opt/gate/target/debug/deps")
	}
	return flags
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
