package golang

import (
	"bytes"
	"cmp"
	"fmt"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/text"
)

// notePackageError adds a package's errors, and tells those of the code from those of its names or of what the gate lacks.
func (b *build) notePackageError(p listed) {
	switch {
	case p.Standard && p.Dir != "": // the compiler was killed or ran out of room, and the ending says so
	case p.Dir == "" && p.Error.Pos == "" && !p.DepOnly:
		b.noteUnusableName(p)
	case p.Dir == "" || p.Error.Pos != "":
		b.noteLoadError(p)
	default:
		b.Diagnostics = append(b.Diagnostics, b.diagnoser.read(p.Error.Err, p)...)
	}
	b.noteCgo(p)
}

// noteLoadError is for what the go command found wrong before it started the compiler.
func (b *build) noteLoadError(p listed) {
	d := b.diagnoser.readOwn(p)
	if p.Dir == "" { // no folder has the package that is imported there
		d.Hint = b.missingPackageHint(p.ImportPath)
	}
	if d.Hint == b.OfflineHint() {
		d.Origin, d.MissingPackage, b.Unavailable = api.OriginBuild, b.moduleOf(p.ImportPath), true
		if !strings.Contains(d.Message, "replacement directory") { // the rest is about proxies that the user has not chosen
			d.Message = fmt.Sprintf("the package %s is not available", p.ImportPath)
		}
	}
	b.Diagnostics = append(b.Diagnostics, d)
}

// moduleOf returns the required module that has a package, or else the package.
func (b *build) moduleOf(importPath string) string {
	found := ""
	for _, required := range b.manifest.Require {
		if name := required.Mod.Path; strings.HasPrefix(importPath+"/", name+"/") && len(name) > len(found) {
			found = name
		}
	}
	return cmp.Or(found, importPath)
}

// missingPackageHint tells another module's package, which starts with a host's name, from a mistake in the code.
func (b *build) missingPackageHint(importPath string) string {
	own := b.manifest.Module.Mod.Path
	host, _, _ := strings.Cut(importPath, "/")
	isOwn := strings.HasPrefix(importPath+"/", own+"/") || b.misspellsOwn(importPath)
	if strings.Contains(strings.Trim(host, "."), ".") && !isOwn {
		return b.OfflineHint()
	}
	hint := fmt.Sprintf("A package of this module is imported as %q.", own+"/FOLDER")
	if b.module.supplied {
		hint += " To give the module another name, submit a go.mod."
	}
	return hint
}

// misspellsOwn reports an import that starts with a near miss of the module's name, and that go.mod does not require.
func (b *build) misspellsOwn(importPath string) bool {
	own := b.manifest.Module.Mod.Path
	parts := strings.Split(importPath, "/")
	start := path.Join(parts[:min(len(parts), strings.Count(own, "/")+1)]...)
	_, misspelt := text.Misspelt(start, []string{own})
	return misspelt && !slices.ContainsFunc(b.manifest.Require, func(r *modfile.Require) bool { return r.Mod.Path == start })
}

// noteUnusableName is for a submitted folder that the go command will not take for a package. Its code was never read.
func (b *build) noteUnusableName(p listed) {
	module := b.manifest.Module
	d := b.module.manifestError(module.Syntax.Start.Line, b.diagnoser.scrub(p.Error.Err))
	d.Hint = "Give the module a name that Go does not use itself, such as example.com/app."
	if below, isFolder := strings.CutPrefix(p.ImportPath, module.Mod.Path+"/"); isFolder {
		folder := path.Join(b.module.dir, below)
		if i := slices.IndexFunc(b.Sources, func(source string) bool { return path.Dir(source) == folder }); i >= 0 {
			d.Path, d.Line = b.Sources[i], 0
			d.Hint = "The module's name and this folder's make the package's import path. Rename one of them."
		}
	}
	b.Diagnostics = append(b.Diagnostics, d)
}

// noteCgo explains a package that failed without its files that import "C". The code may well be right with them.
// A file with a build constraint is passed over, since its author expects builds without it.
func (b *build) noteCgo(p listed) {
	for _, source := range p.ignored() {
		content, _ := b.module.content(source)
		line, imports := lineOfCImport(content)
		if imports && !bytes.Contains(content, []byte("//go:build ")) {
			b.Unavailable = true
			b.Diagnostics = append(b.Diagnostics, api.Diagnostic{
				Severity: api.SeverityError, Code: name, Origin: api.OriginBuild, Path: source, Line: line,
				Message: `this file imports "C", so it was left out of its package`, Hint: cgoHint,
			})
		}
	}
}

func lineOfCImport(content []byte) (line int, imports bool) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", content, parser.ImportsOnly)
	if err != nil {
		return 0, false
	}
	for _, imported := range file.Imports {
		if imported.Path.Value == `"C"` {
			return positions.PositionFor(imported.Pos(), false).Line, true
		}
	}
	return 0, false
}

// noteModuleError explains a go command that failed before it came to any package.
func (b *build) noteModuleError() {
	b.Diagnostics = append(b.module.unsupplied(b.manifest, b.Packages.Missing, b.LastWords, b.OfflineHint()), b.module.tooNewReplacements(b.manifest)...)
	b.Unavailable = len(b.Diagnostics) > 0
	if !b.Unavailable && !b.module.supplied && b.LastWords != "" {
		b.Diagnostics = []api.Diagnostic{b.module.manifestError(0, strings.TrimSpace(b.LastWords))}
	}
}

// dropLastWords removes what a tool said as it hit a limit. That has no position, and is not about the code.
func (b *build) dropLastWords() {
	if b.Limit != "" {
		b.Diagnostics = slices.DeleteFunc(b.Diagnostics, func(d api.Diagnostic) bool { return d.Line == 0 })
	}
}
