package feed

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
)

// Set implements toolchain.Feed. Folders may hold other versions than the pinned ones, and then give their newest.
func (NuGet) Set(name string, sources []string) ([]string, error) {
	if name != dotnet.TestingSet {
		return nil, fmt.Errorf("there is no set %q; the only one is %q", name, dotnet.TestingSet)
	}
	r := request{files: map[string]input{}}
	if err := r.addSources(sources); err != nil {
		return nil, err
	}
	offered := r.localPackages()
	var members []string
	for _, p := range dotnet.TestingPackages() {
		isPinned := func(other api.Package) bool {
			return strings.EqualFold(other.Name, p.Name) && other.Version == p.Version
		}
		newest := dotnet.NewestVersion(offered, p.Name)
		if newest != "" && !r.needsNetwork() && !slices.ContainsFunc(offered, isPinned) {
			p.Version = newest
		}
		members = append(members, p.Name+"@"+p.Version)
	}
	return slices.Compact(members), nil
}

var nupkgName = regexp.MustCompile(`(?i)^(.+?)\.(\d+\.\d+\.\d[\w.+-]*)\.nupkg$`)

// localPackages lists those in the folders among the sources, by their files' names.
func (r request) localPackages() []api.Package {
	var packages []api.Package
	for name := range r.files {
		if m := nupkgName.FindStringSubmatch(path.Base(name)); m != nil {
			packages = append(packages, api.Package{Name: m[1], Version: m[2]})
		}
	}
	return packages
}
