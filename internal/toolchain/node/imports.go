package node

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// imports decides whose fault a missing package is. Here a file is imported by its path, so a package that has the very
// name of a submitted file is a mistake too, and the hint must give a path. [kit.Imports] knows neither.
type imports struct {
	kit.Imports
	job *buildgate.Job
}

func importsOf(job *buildgate.Job) imports {
	known := slices.Clone(wellKnown)
	for _, f := range job.Files {
		if path.Base(f.Path) != manifestFile {
			continue
		}
		m := readManifest(f)
		for _, declared := range []map[string]any{m.Dependencies, m.DevDependencies, m.PeerDependencies, m.OptionalDependencies} {
			known = slices.AppendSeq(known, maps.Keys(declared))
		}
	}
	return imports{kit.Imports{Standard: standardModules, Real: known}, job}
}

// ownModule returns the submitted file or folder that was meant by a package's name, and reports whether there is one.
func (i imports) ownModule(importer, missing string) (string, bool) {
	if missing == "" || slices.Contains(i.Real, missing) {
		return "", false
	}
	byStem := map[string]string{}
	for _, f := range i.job.Files {
		if kit.InFolder(f.Path, "node_modules") || !typeScript.IsCompanion(f.Path) && !kit.HasExtension(f.Path, typeScript.Own) {
			continue
		}
		if before, _, found := strings.Cut("/"+f.Path, "/"+missing+"/"); found {
			return path.Join(".", before, missing), true
		}
		if f.Path != importer { // a file is often named after the package that it wraps
			byStem[kit.Stem(f.Path)] = scriptOf(f.Path)
		}
	}
	stem, found := text.Misspelt(missing, slices.Sorted(maps.Keys(byStem)))
	return byStem[stem], found
}

// blameOwn makes the code's fault of each missing package that is a submitted module without its path.
func (i imports) blameOwn(b *kit.Build) {
	b.Unavailable = false
	for n := range b.Diagnostics {
		d := &b.Diagnostics[n]
		if meant, found := i.ownModule(d.Path, d.MissingPackage); found && d.Origin == api.OriginCompiler {
			d.Hint, d.MissingPackage = "Did you mean '"+specifier(d.Path, meant)+"'? A submitted file is imported by its path.", ""
		}
		b.Unavailable = b.Unavailable || d.MissingPackage != "" && d.Severity == api.SeverityError
	}
}

// isMistake is a toolchain.Built's.
func (i imports) isMistake(missing string) bool {
	_, isOwn := i.ownModule("", missing)
	return isOwn || i.IsMistake(missing)
}

// specifier returns how one submitted file imports another.
func specifier(importer, target string) string {
	relative, _ := filepath.Rel(path.Dir(importer), target) // both are below the same folder
	if relative = filepath.ToSlash(relative); strings.HasPrefix(relative, "..") {
		return relative
	}
	return "./" + relative
}
