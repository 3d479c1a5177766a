package golang

import (
	"cmp"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	modules "golang.org/x/mod/module"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// ecosystem's trees are in the form of a module proxy's files.
var ecosystem = &packages.Ecosystem{
	Name:    "go",
	Stock:   packages.StockOf("github.com/stretchr/testify@v1.12.1 github.com/stretchr/objx@v0.5.3 go.yaml.in/yaml/v3@v3.0.5"),
	Fits:    func(version, wanted string) bool { return wanted == "" || version == wanted },
	NeedsOf: needsOf, Named: named, Imports: importedModules, Fetch: fetch, Read: readTree,
	NotFound: regexp.MustCompile(`404 Not Found|410 Gone|no matching versions|unknown revision|"git": executable file not found`),
	Failing:  regexp.MustCompile(`: (5\d\d|40[137]|429) \w|SECURITY ERROR`),
}

const sumFile = "go.sum"

func needsOf(job *buildgate.Job) (needs packages.Needs) {
	if !slices.ContainsFunc(job.Files, func(f buildgate.File) bool { return path.Base(f.Path) == modFile }) {
		return needs
	}
	m, refusal := findModule(job)
	if refusal != nil || m.isVendored() {
		return needs
	}
	manifest, _ := m.readManifest()
	if manifest == nil {
		return needs
	}
	// Without its folder, a module that is replaced by one is known only by what it requires.
	own := &modfile.File{}
	_ = own.AddModuleStmt("fetch") // the name is a valid one
	_ = own.AddGoStmt(cmp.Or(manifest.Go, &modfile.Go{Version: "1.16"}).Version)
	for _, required := range m.remoteRequirements(manifest, manifest, map[string]bool{}) {
		own.AddNewRequire(required.Path, required.Version, false)
		needs.Wants = append(needs.Wants, packages.Want{Name: required.Path, Range: required.Version, Path: m.manifestPath()})
	}
	content, _ := own.Format() // it never fails
	sums, _ := m.content(path.Join(m.dir, sumFile))
	needs.Files = []buildgate.File{{Path: modFile, Content: content}, {Path: sumFile, Content: sums}}
	return needs
}

// remoteRequirements returns what a manifest requires, after the main one's replacements.
func (m *module) remoteRequirements(main, manifest *modfile.File, seen map[string]bool) (all []modules.Version) {
	for _, required := range manifest.Require {
		wanted := required.Mod
		for _, replace := range main.Replace {
			if replace.Old.Path == required.Mod.Path && (replace.Old.Version == "" || replace.Old.Version == required.Mod.Version) {
				wanted = replace.New
			}
		}
		if seen[wanted.String()] {
			continue
		}
		if seen[wanted.String()] = true; wanted.Version != "" {
			all = append(all, wanted)
		} else if its, _ := (&module{dir: path.Join(m.dir, wanted.Path), files: m.files}).readManifest(); its != nil {
			all = append(all, m.remoteRequirements(main, its, seen)...)
		}
	}
	return all
}

func named(name, version string) (packages.Want, error) {
	if version != "" && version[0] >= '0' && version[0] <= '9' {
		version = "v" + version
	}
	return packages.Want{Name: name, Range: version}, modules.CheckImportPath(name)
}

// importedModules returns each start of each import that could be a module's name.
func importedModules(job *buildgate.Job) (names []string) {
	for _, source := range basics.Sources(job) {
		f, _ := job.File(source)
		file, _ := parser.ParseFile(token.NewFileSet(), "", f.Content, parser.ImportsOnly)
		for _, imported := range file.Imports {
			name, _ := strconv.Unquote(imported.Path.Value)
			for ; strings.Contains(name, ".") && path.Dir(name) != name; name = path.Dir(name) {
				names = append(names, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func fetch(order packages.Order) (packages.Errand, error) {
	errand := packages.Errand{Files: map[string][]byte{}, Env: []string{
		"GOMODCACHE=/tmp/modules", "GOTOOLCHAIN=local", "GOFLAGS=-mod=mod", "GOWORK=off", "XDG_CONFIG_HOME=/opt/gate/config",
	}}
	for _, f := range order.Files {
		errand.Files[f.Path] = f.Content
	}
	if len(order.Files) == 0 {
		want := order.Wants[0]
		errand.Script = fmt.Sprintf("%[1]s mod init fetch 2>/dev/null; %[1]s get %s; ", goCommand, packages.Quoted(want.Name+"@"+cmp.Or(want.Range, "latest")))
	}
	// The graph has every manifest that a build may look at. The sums of the database are of no use offline.
	errand.Script += fmt.Sprintf("%[1]s mod download; %[1]s mod graph >/dev/null; cd /tmp/modules/cache/download; rm -rf sumdb; "+
		"find . -name '*.lock' -delete; cp -r . %s", goCommand, packages.TreeDir)
	proxies := order.Sources
	if len(proxies) > 0 {
		errand.Env = append(errand.Env, "GOSUMDB=off")
	} else {
		own := userSettings()
		proxies = strings.FieldsFunc(own["GOPROXY"], func(r rune) bool { return r == ',' || r == '|' })
		// There is no Git to fetch a private module with, so a proxy is the only place that may have one.
		errand.Env = append(errand.Env, "GOSUMDB="+own["GOSUMDB"], "GONOSUMDB="+cmp.Or(own["GONOSUMDB"], own["GOPRIVATE"]))
	}
	var reached []string
	for _, proxy := range proxies {
		if proxy != "direct" && proxy != "off" {
			proxy = order.Reach(proxy)
		}
		reached = append(reached, proxy)
	}
	errand.Env = append(errand.Env, "GOPROXY="+strings.Join(reached, ","))
	return errand, nil
}

// userSettings returns what `go env -w` has kept, with this process's variables over it.
func userSettings() map[string]string {
	folder, _ := os.UserConfigDir() // with none, there is no such file
	kept, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(folder, "go", "env")))
	settings := map[string]string{}
	for _, line := range append(strings.Split(string(kept), "\n"), packages.Inherited(regexp.MustCompile(`^GO`))...) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		settings[name] = value
	}
	return settings
}

func readTree(tree fs.FS) (contents packages.Contents, err error) {
	err = fs.WalkDir(tree, ".", func(file string, _ fs.DirEntry, err error) error {
		folder, archive, isVersion := strings.Cut(file, "/@v/")
		if version, isArchive := strings.CutSuffix(archive, ".zip"); err == nil && isVersion && isArchive {
			name, _ := modules.UnescapePath(folder) // the go command wrote both
			version, _ = modules.UnescapeVersion(version)
			contents.Packages, contents.Provides = append(contents.Packages, api.Package{Name: name, Version: version}), append(contents.Provides, name)
		}
		return err
	})
	return contents, err
}

// useStock has the module take the image's version of what the feed lacks in the one that it requires. What only that
// version needed is then not required.
func (b *build) useStock() {
	if len(b.Packages.Replaced) == 0 {
		return
	}
	content, _ := b.module.content(b.module.manifestPath())
	manifest, _ := modfile.Parse(modFile, content, nil) // it has been read before
	for _, stock := range ecosystem.Stock {
		if slices.ContainsFunc(b.Packages.Replaced, func(w packages.Want) bool { return w.Name == stock.Name }) {
			_ = manifest.AddReplace(stock.Name, "", stock.Name, stock.Version) // it never fails
		}
	}
	for _, required := range slices.Clone(manifest.Require) {
		if required.Indirect && slices.ContainsFunc(b.Packages.Missing, func(w packages.Want) bool { return w.Name == required.Mod.Path }) {
			_ = manifest.DropRequire(required.Mod.Path) // nor does this
		}
	}
	manifest.Cleanup()
	i := slices.IndexFunc(b.module.files, func(f buildgate.File) bool { return f.Path == b.module.manifestPath() })
	b.module.files[i].Content, _ = manifest.Format()
}
