package promises

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

// recordNames writes a module with the exported declarations of the public packages. With no function bodies it needs
// only the standard library, so it compiles whatever becomes of the product's dependencies.
func recordNames(t *testing.T, r release) {
	root := gatetest.Root(t)
	version := run(t, root, "go", "list", "-m", "-f", "{{.GoVersion}}")
	r.write(t, path.Join(namesDir, "go.mod"), fmt.Appendf(nil, "module %s\n\ngo %s\n", module, version))
	listing := run(t, root, "go", "list", "-f", `{{.ImportPath}} {{.Name}} {{join .GoFiles " "}}`, ".", "./api/...", "./client/...")
	for line := range strings.Lines(listing) {
		words := strings.Fields(line)
		dir, name, files := strings.TrimPrefix(words[0], module), words[1], words[2:]
		r.write(t, path.Join(namesDir, dir, name+".go"), declarations(t, name, filepath.Join(root, dir), files))
	}
	run(t, r.path(namesDir), "go", "build", "./...")
}

func declarations(t *testing.T, name, dir string, files []string) []byte {
	var body bytes.Buffer
	positions, imports := token.NewFileSet(), map[string]bool{}
	for _, base := range files {
		file, err := parser.ParseFile(positions, filepath.Join(dir, base), nil, parser.SkipObjectResolution)
		check(t, err)
		for _, declaration := range file.Decls {
			if !exported(declaration) {
				continue
			}
			end := "\n\n"
			if function, ok := declaration.(*ast.FuncDecl); ok {
				function.Body, end = nil, " { panic(0) }\n\n"
			}
			check(t, format.Node(&body, positions, declaration))
			body.WriteString(end)
			addImports(imports, file, declaration)
		}
	}
	head := "package " + name + "\n\n" + strings.Join(slices.Sorted(maps.Keys(imports)), "") + "\n"
	source, err := format.Source(append([]byte(head), body.Bytes()...))
	check(t, err)
	return source
}

// exported takes a type with all its fields, since the unexported ones decide whether callers can compare it.
func exported(declaration ast.Decl) bool {
	if function, ok := declaration.(*ast.FuncDecl); ok {
		return function.Name.IsExported() && (function.Recv == nil || exportedReceiver(function.Recv.List[0].Type))
	}
	return slices.ContainsFunc(declaration.(*ast.GenDecl).Specs, func(spec ast.Spec) bool {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			return spec.Name.IsExported()
		case *ast.ValueSpec:
			return slices.ContainsFunc(spec.Names, (*ast.Ident).IsExported)
		}
		return false
	})
}

func exportedReceiver(receiver ast.Expr) bool {
	for node := range ast.Preorder(receiver) {
		if name, ok := node.(*ast.Ident); ok {
			return name.IsExported()
		}
	}
	return false
}

// addImports adds a line for each of the file's imports that the declaration uses.
func addImports(imports map[string]bool, file *ast.File, declaration ast.Decl) {
	for node := range ast.Preorder(declaration) {
		selector, ok := node.(*ast.SelectorExpr)
		if !ok {
			continue
		}
		for _, spec := range file.Imports {
			if fmt.Sprint(selector.X) == path.Base(strings.Trim(spec.Path.Value, `"`)) {
				imports["import "+spec.Path.Value+"\n"] = true
			}
		}
	}
}
