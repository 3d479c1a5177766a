package python

import (
	_ "embed"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

var (
	// packageList names well-known packages as they are imported, in lower case.
	//
	//go:embed packages.txt
	packageList string
	// removedList has a line for each module that has left the standard library, with what replaces it, if anything does.
	//
	//go:embed removed.txt
	removedList string

	removed = readRemoved()
	// A name that the standard library once had is no slip for another.
	realNames     = slices.Concat(strings.Fields(packageList), slices.Collect(maps.Keys(removed)))
	standardNames = slices.DeleteFunc(strings.Fields(modules), func(name string) bool { return name[0] == '_' && name != "__future__" })
)

func readRemoved() map[string]string {
	successors := map[string]string{}
	for line := range strings.Lines(removedList) {
		name, successor, _ := strings.Cut(strings.TrimSpace(line), " ")
		successors[name] = successor
	}
	return successors
}

func importsOf(job *buildgate.Job, declared []string) kit.Imports {
	own := map[string]bool{}
	for _, f := range job.Files {
		if name, folder := moduleOf(f.Path); name != "" {
			own[name] = true
			for ; folder != "."; folder = path.Dir(folder) {
				own[path.Base(folder)] = true
			}
		}
	}
	return kit.Imports{Standard: standardNames, Own: slices.Sorted(maps.Keys(own)), Real: slices.Concat(realNames, declared)}
}

// requirement finds a package's name where manifests have one: at the start of a line, in quotes, or after `requires =`.
var requirement = regexp.MustCompile(`(?m)(?:^(?:\x{FEFF}|\w*requires *=)?|["'])[ \t]*([A-Za-z][\w.-]*)[ \t]*(?:[<>=~!;@#(\["'\r]|$)`)

var manifest = regexp.MustCompile(`(^|/)(pyproject\.toml|setup\.cfg|Pipfile|[^/]*requirements[^/]*\.(txt|in)|requirements/[^/]*\.(txt|in))$`)

// declaredPackages returns the names by which the packages in the job's manifests may be imported. It reads loosely,
// since a name too many only keeps a misspelling from being recognised.
func declaredPackages(job *buildgate.Job) []string {
	names := map[string]bool{}
	for _, f := range job.Files {
		if !manifest.MatchString(f.Path) {
			continue
		}
		for _, m := range requirement.FindAllSubmatch(f.Content, -1) {
			name := strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(string(m[1])))
			names[name], names[strings.TrimPrefix(name, "py")] = true, true
			for _, part := range strings.Split(name, "_") { // python-dateutil is imported as dateutil
				names[part] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// wasRemoved reports a module that has left the standard library, and that no manifest brings back.
func wasRemoved(name string, declared []string) bool {
	_, isGone := removed[name]
	return isGone && !slices.Contains(declared, name) && (name != "distutils" || !slices.Contains(declared, "setuptools"))
}

// isMistake returns a toolchain.Built's IsMistake.
func isMistake(imports kit.Imports, declared []string) func(string) bool {
	return func(name string) bool {
		switch {
		case slices.Contains(imageModules, name): // it is for another platform
			return false
		case slices.Contains(imports.Own, name) && !slices.Contains(imports.Real, name): // its folder is not on the path
			return true
		}
		return wasRemoved(name, declared) || imports.IsMistake(name)
	}
}

// judgeMissing blames the code for importing what Python no longer has, and adds the late imports that are its mistakes.
func judgeMissing(b *kit.Build, late []api.Diagnostic, declared []string) {
	for _, d := range late {
		if b.Imports.IsMistake(d.MissingPackage) || wasRemoved(d.MissingPackage, declared) {
			d.Origin = api.OriginCompiler
			b.NoteMissing(&d, d.MissingPackage)
			b.Diagnostics = append(b.Diagnostics, d)
		}
	}
	b.Unavailable = false
	for i := range b.Diagnostics {
		d := &b.Diagnostics[i]
		if wasRemoved(d.MissingPackage, declared) {
			d.Hint, d.MissingPackage = removedHint(d.MissingPackage), ""
		}
		b.Unavailable = b.Unavailable || d.MissingPackage != "" && d.Severity == api.SeverityError
	}
}

func removedHint(name string) string {
	hint := "Python's standard library no longer has this module."
	if successor := removed[name]; successor != "" {
		hint += " Use " + successor + "."
	}
	return hint
}
