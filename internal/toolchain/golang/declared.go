package golang

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// declaredTests names all that `go test` runs in the files, so that code which keeps one from running is noticed.
func (b *build) declaredTests(files []string) []string {
	var names []string
	for _, file := range files {
		content, _ := b.module.content(file)
		parsed, err := parser.ParseFile(token.NewFileSet(), file, content, parser.ParseComments)
		if err != nil {
			continue // it has compiled, so its syntax is newer than this binary's parser
		}
		for _, declaration := range parsed.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && isTestName(f.Name.Name) {
				names = append(names, f.Name.Name)
			}
		}
		for _, example := range doc.Examples(parsed) {
			if example.Output != "" || example.EmptyOutput {
				names = append(names, "Example"+example.Name)
			}
		}
	}
	return names
}

func isTestName(name string) bool {
	return name != "TestMain" && slices.ContainsFunc([]string{"Test", "Fuzz"}, func(prefix string) bool {
		rest, ok := strings.CutPrefix(name, prefix)
		next, _ := utf8.DecodeRuneInString(rest)
		return ok && !unicode.IsLower(next)
	})
}

// selected returns the names that a filter is sure to run: those that match it up to its first slash.
func selected(names []string, filter string) []string {
	top, _, _ := strings.Cut(filter, "/")
	pattern, err := regexp.Compile(top)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(names, func(name string) bool { return !pattern.MatchString(name) })
}
