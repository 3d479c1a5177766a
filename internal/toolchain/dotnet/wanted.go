package dotnet

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// Want is a package that a project or another package refers to. Versions is a range, as NuGet writes them.
type Want struct{ Name, Versions string }

// Wanted is what a submission's projects ask of NuGet.
type Wanted struct {
	Packages []Want
	// Pinned holds the central versions that replace those which other packages ask for, by name in lower case.
	Pinned map[string][]string
	// Frameworks are those of the image for which the projects may be restored.
	Frameworks []string
}

// Unworked stands for a version that only MSBuild can work out.
const Unworked = "?"

// WantedBy returns the packages of every project among the files.
func WantedBy(files []buildgate.File) []Want {
	all := Layout{Files: files}
	for _, f := range files {
		if isProject(f.Path) {
			all.Projects = append(all.Projects, f.Path)
		}
	}
	return all.Wanted().Packages
}

// Wanted runs nothing and decides no condition, so it may name more than a restore needs.
func (l *Layout) Wanted() Wanted {
	files := submitted{}
	for _, f := range l.Files {
		files[f.Path] = f.Content
	}
	e, seen, wanted := newEvaluator(files), map[Want]bool{}, Wanted{Pinned: map[string][]string{}}
	var used []string
	for _, project := range l.Projects {
		v := e.evaluate(project)
		wants, central := v.packages()
		for _, want := range wants {
			if !seen[want] {
				wanted.Packages, seen[want] = append(wanted.Packages, want), true
			}
		}
		if slices.ContainsFunc(v.values("CentralPackageTransitivePinningEnabled"), func(on string) bool { return strings.EqualFold(on, "true") }) {
			maps.Copy(wanted.Pinned, central)
		}
		used = slices.Concat(used, v.values("TargetFramework"), v.values("TargetFrameworks"))
	}
	all := strings.ToLower(strings.Join(used, ";"))
	wanted.Frameworks = slices.DeleteFunc(Frameworks(), func(name string) bool {
		return !strings.Contains(all, name) && !strings.Contains(all, unknown)
	})
	return wanted
}

// packages also returns the central versions, by name in lower case.
func (v *evaluation) packages() (wants []Want, central map[string][]string) {
	var names []string
	own, central := map[string][]string{}, map[string][]string{}
	for _, s := range v.statements {
		versions := central
		if s.is("PackageReference", "GlobalPackageReference") {
			versions, names = own, append(names, v.list(s.get("Include"), s.file)...)
		} else if !s.is("PackageVersion") {
			continue
		}
		given := distinct(v.list(s.get("Version")+";"+s.get("VersionOverride"), s.file))
		for _, name := range v.list(s.get("Include")+";"+s.get("Update"), s.file) {
			name = strings.ToLower(name)
			versions[name] = distinct(append(versions[name], given...))
		}
	}
	for _, name := range names {
		versions := own[strings.ToLower(name)]
		if len(versions) == 0 {
			versions = central[strings.ToLower(name)]
		}
		for _, version := range versions {
			if strings.Contains(version, unknown) {
				version = Unworked
			}
			wants = append(wants, Want{name, version})
		}
		if len(versions) == 0 {
			wants = append(wants, Want{Name: name})
		}
	}
	return wants, central
}

// submitted implements buildFiles for a submission.
type submitted map[string][]byte

func (s submitted) read(p string) ([]byte, bool) { return s[p], s.exists(p) }

func (s submitted) exists(p string) bool {
	_, found := s[p]
	return found
}

// glob takes ** for *, since matching it can take exponential time.
func (s submitted) glob(pattern string) (matches []string) {
	for p := range s {
		if fits, _ := path.Match(pattern, p); fits { // a bad pattern matches nothing
			matches = append(matches, p)
		}
	}
	slices.Sort(matches)
	return matches
}

// ExplainUnfetched replaces the hint of each missing package by the reason why it was not fetched. The reasons are by
// name in lower case.
func ExplainUnfetched(list []api.Diagnostic, reasons map[string]string) {
	for i, d := range list {
		if m := packageName.FindStringSubmatch(d.Message); m != nil && d.Origin == api.OriginBuild && packageCodes[strings.ToLower(d.Code)] {
			list[i].Hint = cmp.Or(reasons[strings.ToLower(m[1])], d.Hint)
		}
	}
}
