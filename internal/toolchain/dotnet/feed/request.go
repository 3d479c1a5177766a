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
)

// Request is what NuGet needs to fetch one thing that the operator named.
type Request struct {
	// Files are given to NuGet: by their path in its folder, the content, or else the file to copy.
	Files map[string]File
	// Projects are restored in turn. One that succeeds is enough, since a package need not suit every framework.
	Projects []string
	// Local says that the folder "local" among the files is a source. URLs are more. With neither, NuGet uses its default.
	Local bool
	URLs  []string
}

// File is a file's content, or if that is nil the path to read it from.
type File struct {
	Content []byte
	From    string
}

var nameAtVersion = regexp.MustCompile(`^([\w.-]+)@(\d[\w.+-]*)$`)

// NewRequest takes NAME@VERSION, a project file or a .nupkg, and sources, each a folder or a URL.
func NewRequest(what string, sources []string) (Request, error) {
	r := Request{Files: map[string]File{}}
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
	for _, source := range sources {
		if strings.HasPrefix(source, "https://") || strings.HasPrefix(source, "http://") {
			r.URLs = append(r.URLs, source)
		} else {
			err = errors.Join(err, r.addFolder(source, true))
		}
	}
	return r, err
}

// NeedsNetwork reports whether any source is remote.
func (r Request) NeedsNetwork() bool { return len(r.URLs) > 0 || !r.Local }

// addPackage asks for each framework apart, since each can have dependencies of its own.
func (r *Request) addPackage(name, version string) {
	for _, framework := range dotnet.Frameworks() {
		project := framework + "/Packages.csproj"
		r.Projects = append(r.Projects, project)
		r.Files[project] = File{Content: fmt.Appendf(nil, `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>%s</TargetFramework><NoWarn>NU1701;NU1510</NoWarn><RestoreEnablePackagePruning>false</RestoreEnablePackagePruning></PropertyGroup>
  <ItemGroup><PackageReference Include="%s" Version="[%s]" /></ItemGroup>
</Project>`, framework, name, version)}
	}
}

// addNupkg asks for the package in the file, with the packages beside it as a source of its dependencies.
func (r *Request) addNupkg(file string) error {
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
	r.Files["local/"+m[1]+"."+m[2]+".nupkg"] = File{From: file} // NuGet looks for this name
	return err
}

// addProject takes the project with the nearest shared props files. The projects that it refers to are not followed.
func (r *Request) addProject(file string) error {
	file, err := filepath.Abs(file)
	if err == nil {
		_, err = os.Stat(file)
	}
	if err != nil {
		return err
	}
	r.Projects, r.Files["project/Project.csproj"] = []string{"project/Project.csproj"}, File{From: file}
	for _, name := range []string{"Directory.Build.props", "Directory.Packages.props"} {
		for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				r.Files[name] = File{From: filepath.Join(dir, name)}
				break
			}
		}
	}
	return nil
}

func (r *Request) addFolder(dir string, deep bool) error {
	r.Local = true
	if _, err := os.ReadDir(dir); err != nil {
		return fmt.Errorf("a source is a folder or an http(s) URL: %w", err)
	}
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && !deep {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".nupkg") {
			r.Files["local/"+entry.Name()] = File{From: filepath.Join(dir, name)}
		}
		return err
	})
}
