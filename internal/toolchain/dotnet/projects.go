package dotnet

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/buildgate/buildgate/internal/toolchain"
)

// projectReader implements toolchain.Projects.
type projectReader struct{}

// Kind implements toolchain.Projects.
func (projectReader) Kind(p string) toolchain.FileKind {
	switch {
	case isProject(p), hasSuffix(p, ".fsproj", ".vbproj", ".shproj"): // a C# project can refer to those
		return toolchain.ProjectFile
	case isSolution(p):
		return toolchain.Group
	case hasSuffix(p, ".resx"):
		return toolchain.Index
	case isAnalyzerConfig(p), hasSuffix(p, ".cs", ".razor", ".cshtml", ".props", ".targets", ".rsp", "global.json", ".lock.json"):
		return toolchain.Input
	}
	return toolchain.Unread
}

// IsGenerated implements toolchain.Projects. The SDK writes below a configuration's folder, and never at the top.
func (projectReader) IsGenerated(p string) bool {
	lower := strings.ToLower(p)
	inConfiguration := slices.ContainsFunc(strings.Split(path.Dir(lower), "/"), func(dir string) bool {
		return strings.HasPrefix(dir, "debug") || strings.HasPrefix(dir, "release")
	})
	return inConfiguration || path.Dir(p) != "." && hasSuffix(p, "AssemblyInfo.cs", "AssemblyAttributes.cs", ".g.cs")
}

// Join implements toolchain.Projects.
func (projectReader) Join(projects []string) (string, []byte) {
	solution := []byte("<Solution>\n")
	for i, project := range projects {
		solution = fmt.Appendf(solution, "  <Folder Name=\"/%d/\"><Project Path=\"%s\" /></Folder>\n", i, escapeXML(project))
	}
	return "Chosen.Projects.slnx", append(solution, "</Solution>\n"...)
}

// Read implements toolchain.Projects.
func (projectReader) Read(repository fs.FS, file string) toolchain.Project {
	n := &needs{disk: disk{repository}, dir: path.Dir(file)}
	content, _ := n.disk.read(file)
	switch {
	case isSolution(file):
		for _, project := range listedProjects(file, content) {
			n.refer(project, false)
		}
	case isSource(file):
		n.readApp(file, directives(content))
	default:
		n.readProject(file)
	}
	return n.Project
}

func listedProjects(file string, content []byte) (projects []string) {
	if hasSuffix(file, ".slnx") {
		return projectsBelow(parseNode(content))
	}
	for _, line := range splitLines(content) {
		if m := slnProject.FindStringSubmatch(strings.TrimSpace(line)); m != nil && !strings.EqualFold(m[1], slnFolderType) {
			projects = append(projects, m[2])
		}
	}
	return projects
}

func projectsBelow(parent node) (projects []string) {
	for _, n := range parent.Children {
		if n.is("Project") {
			projects = append(projects, n.get("Path"))
		}
		projects = append(projects, projectsBelow(n)...)
	}
	return projects
}

// needs gathers what one project names. Its paths start in dir.
type needs struct {
	toolchain.Project
	disk disk
	dir  string
}

func (n *needs) readApp(file string, found []directive) {
	for _, d := range found {
		switch {
		case d.kind == "include":
			n.name(d.value)
		case d.kind == "project" && isProject(d.value):
			n.refer(d.value, false)
		case d.kind == "project":
			n.refer(d.value+"/*.csproj", false)
		}
	}
	if len(found) > 0 {
		n.readProject(file + ".csproj")
	}
}

// namesNoFile lists the items whose values could only by chance be the name of a file.
var namesNoFile = set("PackageReference PackageVersion GlobalPackageReference FrameworkReference Using InternalsVisibleTo Folder")

func (n *needs) readProject(file string) {
	v := newEvaluator(n.disk).evaluate(file)
	for _, s := range v.statements {
		switch {
		case s.is("ProjectReference") && s.get("Remove") != "":
			n.doubtReferences()
		case s.is("ProjectReference"):
			for _, spec := range v.list(s.get("Include"), s.file) {
				n.refer(spec, s.conditional)
			}
		case !namesNoFile[strings.ToLower(s.XMLName.Local)]:
			for _, expression := range s.expressions() {
				n.name(v.list(expression, s.file)...)
			}
		}
	}
	for property := range v.properties {
		// A property's wildcards mostly say what to leave out, as all of DefaultItemExcludes does.
		if !strings.Contains(strings.ToLower(property), "exclude") {
			n.name(slices.DeleteFunc(v.values(property), hasWildcard)...)
		}
	}
	slices.Sort(n.Files)
	n.Imports = slices.DeleteFunc(v.imports, func(p string) bool { return p == file })
	for _, dir := range folders(n.dir) {
		for _, name := range append([]string{importedLast, "Directory.Build.rsp"}, importedFirst...) {
			n.Imports = append(n.Imports, path.Join(dir, name))
		}
		n.Settings = append(n.Settings, path.Join(dir, ".editorconfig"), path.Join(dir, ".globalconfig"))
	}
}

// expressions returns those parts of an item or a task that may name a file that the build reads.
func (s statement) expressions() (all []string) {
	for _, a := range s.Attributes {
		switch strings.ToLower(a.Name.Local) {
		case "remove", "exclude", "condition", "link":
		case "command":
			all = append(all, strings.Fields(strings.ReplaceAll(a.Value, `"`, " "))...)
		default:
			all = append(all, a.Value)
		}
	}
	for _, child := range s.Children {
		all = append(all, child.Text)
	}
	return all
}

func (n *needs) name(specs ...string) {
	for _, spec := range specs {
		target, inside := locate(n.dir, spec)
		last := path.Base(withSlashes(spec))
		switch {
		case inside && hasWildcard(spec):
			n.Globs = append(n.Globs, asGlob(target))
		case inside:
			n.Files = append(n.Files, target)
		case strings.Contains(spec, unknown):
			last = last[strings.LastIndex(last, unknown)+1:]
			if strings.Trim(last, "*.") != "" {
				n.Names = append(n.Names, asGlob(last))
			}
		}
	}
}

func (n *needs) refer(spec string, optional bool) {
	target, inside := locate(n.dir, spec)
	switch {
	case !inside && !optional && !strings.Contains(spec, unknown):
		n.Outside = append(n.Outside, strings.Replace(withSlashes(spec), fullPath(n.dir)+"/", "", 1))
	case !inside:
	case hasWildcard(spec):
		for _, match := range n.disk.glob(asGlob(target)) { // the item may exclude some
			n.References = append(n.References, toolchain.Reference{Path: match, Optional: true})
		}
	default:
		// One in the wrong letter case is taken too, so that the gate can say what is wrong with the reference.
		spelt := n.disk.spelling(target)
		n.References = append(n.References, toolchain.Reference{Path: spelt, Optional: optional || spelt != target})
	}
}

func (n *needs) doubtReferences() {
	for i := range n.References {
		n.References[i].Optional = true
	}
}

// disk implements buildFiles for a repository.
type disk struct{ fs.FS }

func (d disk) exists(p string) bool {
	_, err := fs.Stat(d, p)
	return err == nil
}

// Stat implements fs.StatFS, so that a named pipe is never opened.
func (d disk) Stat(p string) (fs.FileInfo, error) { return fs.Stat(d.FS, p) }

func (d disk) read(p string) ([]byte, bool) {
	const maxBytes = 4 << 20
	if info, err := d.Stat(p); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return nil, false
	}
	content, err := fs.ReadFile(d.FS, p)
	return content, err == nil
}

func (d disk) glob(pattern string) []string {
	matches, _ := doublestar.Glob(d.FS, pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow()) // a bad pattern matches nothing
	return matches
}

// spelling returns the path that is there in another letter case, if this one is not.
func (d disk) spelling(p string) string {
	if p == "." || d.exists(p) {
		return p
	}
	dir := d.spelling(path.Dir(p))
	if info, err := d.Stat(dir); err != nil || !info.IsDir() {
		return p
	}
	entries, _ := fs.ReadDir(d.FS, dir) // then there are none
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), path.Base(p)) {
			return path.Join(dir, entry.Name())
		}
	}
	return p
}
