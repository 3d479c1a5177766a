package dotnet

import (
	"encoding/xml"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate/text"
)

// buildFiles are where a project and its imports are read from.
type buildFiles interface {
	read(path string) (content []byte, found bool)
	exists(path string) bool
	glob(pattern string) []string
}

// node is an element of a build file. It is read leniently, since MSBuild has the last word on the file.
type node struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Text       string     `xml:",chardata"`
	Children   []node     `xml:",any"`
}

func parseNode(content []byte) (root node) {
	decoder := xml.NewDecoder(strings.NewReader(text.String(content)))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	_ = decoder.Decode(&root) // what came before a mistake still counts
	return root
}

func (n node) is(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(n.XMLName.Local, name) })
}

// get returns an attribute, or else the text of the child of that name, as metadata can be written either way.
func (n node) get(name string) string {
	for _, a := range n.Attributes {
		if strings.EqualFold(a.Name.Local, name) {
			return a.Value
		}
	}
	for _, child := range n.Children {
		if child.is(name) {
			return child.Text
		}
	}
	return ""
}

// maxWork bounds the bytes that an evaluator expands, since properties can double each other without end.
const maxWork = 32 << 20

// evaluator follows projects' properties and imports without running MSBuild. It decides no condition: a property has
// every value that it could have, and every item counts.
type evaluator struct {
	files  buildFiles
	parsed map[string]node
	work   int
}

func newEvaluator(files buildFiles) *evaluator {
	return &evaluator{files: files, parsed: map[string]node{}}
}

// spend reports whether there is room for that much more work.
func (e *evaluator) spend(bytes int) bool {
	const overhead = 16
	e.work += bytes + overhead
	return !e.exhausted()
}

func (e *evaluator) exhausted() bool { return e.work > maxWork }

// evaluation is one project, with all that it imports.
type evaluation struct {
	*evaluator
	project    string
	properties map[string][]string // by name in lower case
	// imports are the files that were looked for, whether or not they are there.
	imports  []string
	imported map[string]bool
	// statements are the items and the tasks.
	statements []statement
}

type statement struct {
	node
	file        string
	conditional bool
}

// The files that MSBuild imports by itself, each from the nearest folder that has one.
var (
	importedFirst = []string{"Directory.Build.props", "Directory.Packages.props"}
	importedLast  = "Directory.Build.targets"
)

func (e *evaluator) evaluate(project string) *evaluation {
	v := &evaluation{evaluator: e, project: project, properties: map[string][]string{}, imported: map[string]bool{}}
	for _, name := range importedFirst {
		v.importNearest(name)
	}
	v.include(project, false)
	v.importNearest(importedLast)
	return v
}

func (v *evaluation) importNearest(name string) {
	if dir, found := v.above(path.Dir(v.project), name); found {
		v.include(path.Join(dir, name), false)
	}
}

// above returns the nearest folder, from dir up, that has a file of this name.
func (v *evaluation) above(dir, name string) (string, bool) {
	for _, dir := range folders(dir) {
		if v.files.exists(path.Join(dir, name)) {
			return dir, true
		}
	}
	return "", false
}

func (v *evaluation) include(file string, conditional bool) {
	if v.imported[file] {
		return
	}
	v.imported[file], v.imports = true, append(v.imports, file)
	root, known := v.parsed[file]
	if !known {
		content, _ := v.files.read(file)
		root = parseNode(content)
		v.parsed[file] = root
	}
	v.visit(root, file, conditional)
}

func (v *evaluation) visit(parent node, file string, conditional bool) {
	for _, n := range parent.Children {
		if !v.spend(len(n.Attributes)) {
			return
		}
		conditional := conditional || n.get("Condition") != "" || n.is("Choose", "Target")
		switch {
		case parent.is("PropertyGroup"):
			v.define(n.XMLName.Local, v.expand(strings.TrimSpace(n.Text), file), conditional)
		case n.is("PropertyGroup", "ItemGroup", "ImportGroup", "Choose", "When", "Otherwise", "Target"):
			v.visit(n, file, conditional)
		case n.is("Import"):
			v.importAll(n.get("Project"), file, conditional)
		default:
			v.statements = append(v.statements, statement{n, file, conditional})
		}
	}
}

func (v *evaluation) define(name string, values []string, conditional bool) {
	name = strings.ToLower(name)
	if conditional {
		values = append(values, v.properties[name]...)
	}
	v.properties[name] = distinct(values)
}

// importAll takes paths that are relative to the importing file. Those of items are relative to the project.
func (v *evaluation) importAll(list, file string, conditional bool) {
	for _, spec := range v.list(list, file) {
		for _, target := range v.matches(path.Dir(file), spec) {
			v.include(target, conditional)
		}
	}
}

// matches returns the one path that spec names from a folder or, if it has wildcards, the files that fit it.
func (v *evaluation) matches(dir, spec string) []string {
	target, inside := locate(dir, spec)
	switch {
	case !inside:
		return nil
	case hasWildcard(spec):
		const globWork = 64 << 10
		if !v.spend(globWork) {
			return nil
		}
		return v.files.glob(asGlob(target))
	}
	return []string{target}
}

// values returns the members of the lists that a property may hold.
func (v *evaluation) values(property string) []string {
	if _, defined := v.properties[strings.ToLower(property)]; !defined {
		return nil
	}
	return v.list("$("+property+")", v.project)
}
