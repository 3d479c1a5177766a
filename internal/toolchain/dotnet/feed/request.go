package feed

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// request is what NuGet needs to fetch one thing that the operator named.
type request struct {
	// files are given to NuGet: by their path in its folder, the content, or else the file to copy.
	files map[string]input
	// projects are restored in turn. One that succeeds is enough, since a package need not suit every framework.
	projects []string
	// local says that the folder "local" among the files is a source. urls are more. With neither, NuGet uses its default.
	local bool
	urls  []string
}

// input is a file's content, or if that is nil the path to read it from.
type input struct {
	content []byte
	from    string
}

var nameAtVersion = regexp.MustCompile(`^([\w.-]+)@(\d[\w.+-]*)$`)

// newRequest takes NAME@VERSION, a project file or a .nupkg, and sources, each a folder or a URL.
func newRequest(what string, sources []string) (request, error) {
	r := request{files: map[string]input{}}
	var err error
	switch m := nameAtVersion.FindStringSubmatch(what); {
	case strings.EqualFold(filepath.Ext(what), ".nupkg"):
		err = r.addNupkg(what)
	case strings.EqualFold(filepath.Ext(what), ".csproj"):
		err = r.addProject(what)
	case m != nil:
		r.addPackage(m[1], m[2])
	default:
		err = fmt.Errorf("%q is not NAME@VERSION, a .csproj or a .nupkg", what)
	}
	err = errors.Join(err, r.addSources(sources))
	return r, err
}

func (r *request) addSources(sources []string) (err error) {
	for _, source := range sources {
		if packages.IsURL(source) {
			r.urls = append(r.urls, source)
		} else {
			err = errors.Join(err, r.addFolder(source, true))
		}
	}
	return err
}

// needsNetwork reports whether any source is remote.
func (r request) needsNetwork() bool { return len(r.urls) > 0 || !r.local }

// addPackage asks for each framework apart, since each can have dependencies of its own.
func (r *request) addPackage(name, version string) {
	for _, framework := range dotnet.Frameworks() {
		project := framework + "/Packages.csproj"
		r.projects = append(r.projects, project)
		r.files[project] = input{content: fmt.Appendf(nil, `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>%s</TargetFramework>
    <NoWarn>NU1701;NU1510</NoWarn>
    <RestoreEnablePackagePruning>false</RestoreEnablePackagePruning>
  </PropertyGroup>
  <ItemGroup><PackageReference Include="%s" Version="[%s]" /></ItemGroup>
</Project>`, framework, name, version)}
	}
}

// addNupkg asks for the package in the file, with the packages beside it as a source of its dependencies.
func (r *request) addNupkg(file string) error {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return fmt.Errorf("%s is not a NuGet package: %w", file, err)
	}
	defer func() { _ = archive.Close() }()
	var nuspec struct {
		ID      string `xml:"metadata>id"`
		Version string `xml:"metadata>version"`
	}
	if names, _ := fs.Glob(archive, "*.nuspec"); len(names) == 1 {
		content, _ := fs.ReadFile(archive, names[0])
		_ = xml.Unmarshal(content, &nuspec) // any failure leaves it empty
	}
	m := nameAtVersion.FindStringSubmatch(strings.TrimSpace(nuspec.ID) + "@" + strings.TrimSpace(nuspec.Version))
	if m == nil {
		return fmt.Errorf("%s is not a NuGet package: it has no .nuspec with an id and a version", file)
	}
	r.addPackage(m[1], m[2])
	err = r.addFolder(filepath.Dir(file), false)
	r.files["local/"+m[1]+"."+m[2]+".nupkg"] = input{from: file} // NuGet looks for this name
	return err
}

// addProject takes the project with the nearest shared props files. The projects that it refers to are not followed.
func (r *request) addProject(file string) error {
	file, err := filepath.Abs(file)
	if err == nil {
		_, err = os.Stat(file)
	}
	if err != nil {
		return err
	}
	r.projects, r.files["project/Project.csproj"] = []string{"project/Project.csproj"}, input{from: file}
	for _, name := range []string{"Directory.Build.props", "Directory.Packages.props"} {
		for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				r.files[name] = input{from: filepath.Join(dir, name)}
				break
			}
		}
	}
	return nil
}

func (r *request) addFolder(dir string, deep bool) error {
	r.local = true
	if _, err := os.ReadDir(dir); err != nil {
		return fmt.Errorf("a source is a folder or an http(s) URL: %w", err)
	}
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && !deep {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".nupkg") {
			r.files["local/"+entry.Name()] = input{from: filepath.Join(dir, name)}
		}
		return err
	})
}
