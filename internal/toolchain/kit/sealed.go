package kit

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
)

// Seal empties the program's files at these paths, and returns what they held for a runner's standard input: a JSON
// object of their contents in Base64, by path. With no paths it returns nothing.
func Seal(program *run.Program, paths []string) []byte {
	if len(paths) == 0 {
		return nil
	}
	contents := map[string][]byte{}
	program.Files = slices.Clone(program.Files)
	for i, f := range program.Files {
		if slices.Contains(paths, f.Path) {
			contents[f.Path], program.Files[i] = f.Content, buildgate.File{Path: f.Path, Content: []byte{}}
		}
	}
	sealed, _ := json.Marshal(contents) // it holds only bytes
	return sealed
}

// Mentions has, for each guarded source, the names in its imports, and those in the rest of its strings.
type Mentions struct{ imported, quoted map[string]map[string]bool }

var (
	shortString = regexp.MustCompile("\"[^\"\\s]*\"|'[^'\\s]*'|`[^`\\s]*`")
	nameInPath  = regexp.MustCompile(`[\pL\pN_.-]+`)
)

// MentionsIn reads the job's guarded files that have one of the extensions. The pattern matches one of their imports.
func MentionsIn(job *buildgate.Job, extensions []string, imports *regexp.Regexp) Mentions {
	m := Mentions{imported: map[string]map[string]bool{}, quoted: map[string]map[string]bool{}}
	for _, f := range job.Files {
		if !job.Guards(f.Path) || !HasExtension(f.Path, extensions) {
			continue
		}
		source, imported, quoted := string(f.Content), map[string]bool{}, map[string]bool{}
		for _, name := range nameInPath.FindAllString(strings.Join(imports.FindAllString(source, -1), " "), -1) {
			for part := range strings.SplitSeq(name, ".") {
				imported[part] = true
			}
		}
		for _, name := range nameInPath.FindAllString(strings.Join(shortString.FindAllString(imports.ReplaceAllString(source, ""), -1), " "), -1) {
			quoted[name] = true
		}
		m.imported[f.Path], m.quoted[f.Path] = imported, quoted
	}
	return m
}

// Imports reports whether one guarded source may import another, going by the other's name or, for a folder's index, the folder's.
func (m Mentions) Imports(importer, p string) bool {
	name, _, _ := strings.Cut(path.Base(p), ".")
	return m.imported[importer][name] || name == "index" && m.imported[importer][path.Base(path.Dir(p))]
}

// IsData reports a source that the tests open or start by its path: none imports it, and one names it or its folder in a string.
func (m Mentions) IsData(p string) bool {
	isNamed := false
	for other, quoted := range m.quoted {
		if other == p {
			continue
		}
		if m.Imports(other, p) {
			return false
		}
		isNamed = isNamed || quoted[path.Base(p)] || slices.ContainsFunc(strings.Split(path.Dir(p), "/"), func(folder string) bool {
			return folder != "." && quoted[folder] && !strings.HasPrefix(other, path.Dir(p)+"/")
		})
	}
	return isNamed
}

// RefuseReader fails the build at a line of unguarded code that has the compiler put a hidden source's text in the program.
func (b *Build) RefuseReader(code, p string, line int) {
	b.Fail(api.Diagnostic{
		Severity: api.SeverityError, Code: code, Origin: api.OriginCompiler, Path: p, Line: line,
		Message: "This takes a hidden source file as data.", Hint: "Name only the data files that the code needs.",
	})
}
