// Leftout checks Go files that this build leaves out, such as another system's. It has none of their imports, so it finds
// what is wrong whatever those hold. Its argument names a JSON list of paths. It prints a line of JSON for each file
// that some build would take, and none for any other.
package main

import (
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"log"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

type finding struct {
	Line, Column int
	Message      string
}

const maxFindings = 100

var (
	positions = token.NewFileSet()
	// lacksSiblings matches a file that may be only a part of its package: one that is vendored, or put away in a hidden folder.
	lacksSiblings = regexp.MustCompile(`(^|/)(vendor|\.[^/]+)/`)
)

func main() {
	var paths []string
	list, err := os.ReadFile(os.Args[1])
	if err = errors.Join(err, json.Unmarshal(list, &paths)); err != nil {
		log.Fatal(err)
	}
	folders := map[string]*folder{}
	for _, p := range paths {
		dir := path.Dir(p)
		if folders[dir] == nil {
			folders[dir] = readFolder(dir)
		}
		if found, isTaken := folders[dir].check(p); isTaken {
			line := map[string]any{"Path": p, "Errors": found[:min(len(found), maxFindings)]}
			if err := json.NewEncoder(os.Stdout).Encode(line); err != nil {
				log.Fatal(err)
			}
		}
	}
}

// check returns a file's errors, unless there is a build in which it has none.
func (f *folder) check(p string) (found []finding, isTaken bool) {
	file := f.files[p]
	if file == nil {
		return nil, false
	}
	for siblings := range f.buildsWith(file) {
		if len(file.syntax) > 0 || lacksSiblings.MatchString(p) {
			return file.syntax, true
		}
		errs := f.errorsAmong(siblings)[p]
		if len(errs) == 0 {
			return nil, true
		}
		if !isTaken || len(errs) < len(found) {
			found, isTaken = errs, true
		}
	}
	return found, isTaken
}

func parse(p string, content []byte) (*ast.File, []finding) {
	tree, err := parser.ParseFile(positions, p, content, parser.ParseComments|parser.SkipObjectResolution)
	var found []finding
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		for _, e := range list {
			found = append(found, finding{e.Pos.Line, e.Pos.Column, "syntax error: " + e.Msg})
		}
	}
	return tree, found
}

type noImports struct{}

func (noImports) Import(string) (*types.Package, error) { return nil, errors.ErrUnsupported }

// errorsAmong checks some files as one package, and returns their errors by path.
func (f *folder) errorsAmong(files []*source) map[string][]finding {
	var key string
	var trees []*ast.File
	for _, file := range files {
		key, trees = key+file.path+"\n", append(trees, file.tree)
	}
	if known, isKnown := f.checked[key]; isKnown {
		return known
	}
	found, embeds := map[string][]finding{}, slices.ContainsFunc(trees, buildsOnImport)
	config := types.Config{Importer: noImports{}, FakeImportC: true, Error: func(err error) {
		said, _ := errors.AsType[types.Error](err)
		at := positions.PositionFor(said.Pos, false)
		if file := f.files[at.Filename]; file != nil && !file.mayFollowFromImport(said) && (!embeds || !aboutMembers.MatchString(said.Msg)) {
			found[at.Filename] = append(found[at.Filename], finding{at.Line, at.Column, said.Msg})
		}
	}}
	_, _ = config.Check("p", positions, trees, nil) // each error has been noted
	f.checked[key] = found
	return found
}

var aboutMembers = regexp.MustCompile(`no field or method|missing method|unknown field|does not (implement|satisfy)`)

// buildsOnImport reports a file with a type that gets members from an imported one.
func buildsOnImport(tree *ast.File) bool {
	for node := range ast.Preorder(tree) {
		var members []*ast.Field
		switch node := node.(type) {
		case *ast.StructType:
			members = node.Fields.List
		case *ast.InterfaceType:
			members = node.Methods.List
		case *ast.TypeSpec:
			members = []*ast.Field{{Type: node.Type}}
		}
		if slices.ContainsFunc(members, func(member *ast.Field) bool {
			return member.Names == nil && imported.MatchString(types.ExprString(member.Type))
		}) {
			return true
		}
	}
	return false
}

var imported = regexp.MustCompile(`^\*?\w+\.`)

// mayFollowFromImport reports an error that the imports could mend. A package's name need not be the end of its path.
func (s *source) mayFollowFromImport(said types.Error) bool {
	if strings.HasPrefix(said.Msg, "could not import") || strings.HasPrefix(said.Msg, "\t") || strings.Contains(said.Msg, "invalid type") {
		return true
	}
	isDotted := func(spec *ast.ImportSpec) bool { return spec.Name != nil && spec.Name.Name == "." }
	isForeign := func(spec *ast.ImportSpec) bool {
		return spec.Name == nil && (strings.Contains(spec.Path.Value, ".") || strings.Contains(spec.Path.Value, "/v"))
	}
	name, isUndefined := strings.CutPrefix(said.Msg, "undefined: ")
	isQualifier := strings.HasPrefix(string(s.content[positions.PositionFor(said.Pos, false).Offset:]), name+".")
	// A value that is only given to an imported function can look unused.
	return isUndefined && (slices.ContainsFunc(s.tree.Imports, isDotted) || isQualifier && slices.ContainsFunc(s.tree.Imports, isForeign)) ||
		said.Soft && len(s.tree.Imports) > 0
}
