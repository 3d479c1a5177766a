package golang

import (
	"context"
	_ "embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// harness is a package of this module too, so that it is vetted and linted.
//
//go:embed harness/harness.go
var harness []byte

// harnessFolder is put below the function's package, which makes it part of the same module.
const harnessFolder = "gate_harness"

// callee is a declaration of the function that the tests call.
type callee struct {
	listed
	declaration *ast.FuncDecl
	receiver    string
	rank        int
}

// findCallee ranks the declarations as kit.FindCallee does. It also reports whether their package has a function main.
func (b *build) findCallee() (best callee, hasMain bool) {
	class, name := b.Job.Callee()
	mains := map[string]bool{}
	for _, p := range b.inEntry(b.packages) {
		if p.DepOnly || p.ForTest != "" {
			continue
		}
		for _, source := range p.sources() {
			content, _ := b.module.content(source)
			parsed, _ := parser.ParseFile(token.NewFileSet(), source, content, parser.SkipObjectResolution) // it has compiled
			for _, declaration := range parsed.Decls {
				f, isFunction := declaration.(*ast.FuncDecl)
				if !isFunction {
					continue
				}
				found := callee{p, f, receiverOf(f), 1}
				mains[p.ImportPath] = mains[p.ImportPath] || f.Name.Name == "main" && f.Recv == nil
				for _, preferred := range []bool{b.Job.Guards(source), found.receiver == class, f.Recv == nil} {
					if found.rank *= 2; preferred {
						found.rank++
					}
				}
				if f.Name.Name == name && found.rank > best.rank {
					best = found
				}
			}
		}
	}
	return best, mains[best.ImportPath]
}

func receiverOf(f *ast.FuncDecl) (name string) {
	if f.Recv != nil {
		for node := range ast.Preorder(f.Recv.List[0].Type) {
			if identifier, is := node.(*ast.Ident); is {
				return identifier.Name
			}
		}
	}
	return ""
}

// linkCall adds a file to the function's package, so that it need not be exported. Its name sorts last, so its init runs
// after the package's own, and that never returns.
func (b *build) linkCall(ctx context.Context) error {
	found, hasMain := b.findCallee()
	if b.NoFunction = found.declaration == nil; b.NoFunction {
		return nil
	}
	function := found.declaration.Name.Name
	if found.receiver != "" {
		function = "new(" + found.receiver + ")." + function
	}
	hook := fmt.Sprintf("package %s\nimport gate_harness %q\nfunc init() { gate_harness.Serve(func() interface{} { return %s }) }\n",
		found.Name, found.ImportPath+"/"+harnessFolder, function)
	start, folder := found.listed, found.folder()
	b.Next = []buildgate.File{{Path: path.Join(folder, harnessFolder, "harness.go"), Content: harness}}
	if found.Name != "main" {
		start.ImportPath += "/" + harnessFolder + "/start"
		main := fmt.Appendf(nil, "package main\nimport _ %q\nfunc main() {}\n", found.ImportPath)
		b.Next = append(b.Next, buildgate.File{Path: path.Join(folder, harnessFolder, "start/main.go"), Content: main})
	} else if !hasMain {
		hook += "func main() {}\n"
	}
	b.Next = append(b.Next, buildgate.File{Path: path.Join(folder, "zzzz_gate_harness.go"), Content: []byte(hook)})
	known := len(b.Diagnostics)
	if err := b.linkTo(ctx, []string{"build"}, path.Join(guest.WorkDir, program), start); err != nil || b.Stopped() {
		return err
	}
	if !b.Succeeded() {
		said := b.LastWords
		if len(b.Diagnostics) > known {
			said, b.Diagnostics = b.Diagnostics[known].Message, slices.Clip(b.Diagnostics[:known])
		}
		if found.declaration.Type.TypeParams != nil {
			said = "it is generic; give its parameters plain types"
		}
		b.NoteUncallable(said)
		return nil
	}
	var parameters []string
	for _, field := range found.declaration.Type.Params.List {
		for _, name := range field.Names {
			parameters = append(parameters, name.Name)
		}
	}
	return b.takeProgram(ctx, &run.Function{Parameters: parameters})
}
