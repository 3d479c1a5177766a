package secrecy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate/token"
)

// addTests notes what a source could declare as a test: a function, or a string that is the whole title of one.
func (x *Index) addTests(s *source) {
	note := func(in map[string][]string, name string) {
		if !slices.Contains(in[name], s.Path) {
			in[name] = append(in[name], s.Path)
		}
	}
	for i, t := range s.code {
		if s.code.DeclaresFunction(i) || s.code.DeclaresType(i) {
			note(x.tests, t.Text)
		}
		if t.Kind == token.String && isTitle(s.code, i) {
			note(x.titles, t.Text)
			note(x.titles, strings.ReplaceAll(t.Text, " ", "_")) // as some runners report it
		}
	}
}

// isTitle reports a string as in test("title", …), it.todo("title") or DisplayName = "title".
func isTitle(code token.Tokens, i int) bool {
	callee, next := code.At(i-2), code.At(i+1)
	switch {
	case !code.At(i-1).Is("(", "=") || !next.Is(",", ")"):
		return false
	case callee.Is("skip", "todo", "only"):
		return code.At(i-4).Is("test", "it", "describe", "suite")
	}
	return callee.Is("test", "it", "describe", "suite", "Run") && next.Is(",") || callee.Is("DisplayName")
}

// function is the start of a test's name. The rest, a subtest's name or a row's arguments, is made as the code runs.
var function = regexp.MustCompile(`^[\pL\pN_]*`)

// DeclaredIn returns the files that could declare the test of a name that [Index.TestNames] gave.
func (x *Index) DeclaredIn(name string) []string {
	if files, isTitle := x.titles[name]; isTitle {
		return files
	}
	return x.tests[function.FindString(name)]
}

// TestNames keeps of each name what a source declares, and puts a number for the rest: test_add[1-2] becomes "test_add #1".
// Each function's rows are counted apart, so that a name stays the same when another test is added.
func (x *Index) TestNames(names, required []string) []string {
	shown, rows := slices.Clone(names), map[string]int{}
	for i, name := range names {
		if slices.Contains(required, name) || x.isDeclared(name) {
			continue
		}
		start := function.FindString(name)
		if x.tests[start] == nil {
			start = "test"
		}
		rows[start]++
		shown[i] = fmt.Sprintf("%s #%d", start, rows[start])
	}
	return shown
}

func (x *Index) isDeclared(name string) bool {
	if x.files[name] != nil || x.titles[name] != nil {
		return true
	}
	parts := strings.Split(name, "/")
	return x.tests[parts[0]] != nil && !slices.ContainsFunc(parts[1:], func(title string) bool { return x.titles[title] == nil })
}
