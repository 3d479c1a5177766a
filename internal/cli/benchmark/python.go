package benchmark

import (
	_ "embed"
	"fmt"
	"regexp"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/token"
)

const python = "python"

// nodeGlue goes after the code and after the prompt, where the tests pass linked lists or trees.
//
//go:embed nodes.py
var nodeGlue string

var (
	pythonGrammar = token.Grammar{HashComments: true, SingleQuotes: true}
	futureImport  = regexp.MustCompile(`(?m)^from __future__ import [\w, ]+(?:#.*)?\n`)
	definesCheck  = regexp.MustCompile(`(?m)^def check\(`)
	callsCheck    = regexp.MustCompile(`(?m)^check\(`)
	usesNodes     = regexp.MustCompile(`\b(?:list_node|tree_node|is_same_list|is_same_tree|ListNode|TreeNode)\(`)
)

// class is empty unless the entry point is a method, which LeetCodeDataset writes as Solution().name.
func (p problem) class() string {
	if class, _, isMethod := strings.Cut(p.Entry, "()."); isMethod {
		return class
	}
	return ""
}

func (p problem) function() string { return p.Entry[strings.LastIndex(p.Entry, ".")+1:] }

// pythonSubmission keeps the tests out of the code's sandbox. The script starts with the problem's own prompt, so no
// helper that the tests use is the sample's.
func pythonSubmission(p problem, a answer) api.Submission {
	source, call := functionSource(p, a), p.Entry
	binding := p.function() + " = candidate\n"
	if p.class() != "" {
		source, call, binding = methodSource(p, a), p.class()+"."+p.function(), ""
	}
	if p.class() != "" && usesNodes.MatchString(p.Test) {
		call = p.function() + "_with_nodes"
		source += fmt.Sprintf("\n\n%s\n\ndef %s(packed):\n    return _gate_serve(%s, packed, globals())\n", nodeGlue, call, p.Entry)
		binding = nodeGlue + "\n\ncandidate = _gate_caller(candidate, globals())\n"
	}
	script := withBody(p.Prompt) + "\n" + binding + p.Test + "\n"
	if definesCheck.MatchString(p.Test) && !callsCheck.MatchString(p.Test) {
		script += "check(candidate)\n"
	}
	return api.Submission{
		Toolchain: python, Files: []api.File{{Path: "solution.py", Content: new(futureFirst(source))}},
		Tests: &api.Tests{Call: call, Script: futureFirst(script)},
	}
}

// functionSource puts the prompt before the code, as the benchmarks do. A whole function then replaces the prompt's.
func functionSource(p problem, a answer) string {
	switch {
	case a.alone:
		return a.code
	case startsAtMargin(a.code) && defines(a.code, p.Entry):
		return withBody(p.Prompt) + "\n" + a.code
	case a.fenced && startsAtMargin(a.code):
		return withBody(p.Prompt) + indent(a.code, bodyMargin(p.Prompt))
	case a.fenced:
		return strings.TrimRight(p.Prompt, " \t\n") + "\n" + a.code
	}
	return p.Prompt + a.code
}

// methodSource takes a whole class, the method alone, or its body.
func methodSource(p problem, a answer) string {
	code := a.code
	switch hasClass := regexp.MustCompile(`(?m)^class\s+` + regexp.QuoteMeta(p.class()) + `\b`); {
	case hasClass.MatchString(code):
	case defines(code, p.function()):
		code = "class " + p.class() + ":\n" + indent(code, "    ")
	case !startsAtMargin(code):
		code = strings.TrimRight(p.Starter, " \t\n") + "\n" + code
	}
	return p.Prompt + "\n" + code
}

func defines(code, name string) bool {
	return regexp.MustCompile(`(?m)^[ \t]*(?:async +)?def +` + regexp.QuoteMeta(name) + ` *[(\[]|^` + regexp.QuoteMeta(name) + ` *= *lambda\b`).MatchString(code)
}

func startsAtMargin(code string) bool {
	tokens, _ := pythonGrammar.Scan(code)
	return len(tokens) > 0 && !isIndented(strings.Split(code, "\n")[tokens[0].Line-1])
}

// withBody makes a prompt compile that ends with a signature, or with a docstring at the margin after one.
func withBody(prompt string) string {
	prompt = strings.TrimRight(prompt, " \t\n") + "\n"
	tokens, _ := pythonGrammar.Scan(prompt)
	last, before := tokens.At(len(tokens)-1), tokens.At(len(tokens)-2)
	switch {
	case last.Is(":"):
		return prompt + bodyMargin(prompt) + "pass\n"
	case last.Kind == token.String && before.Is(":") && before.Line < last.Line && bodyMargin(prompt) == "":
		return withBody(lines(prompt, 1, last.Line))
	}
	return prompt
}

// bodyMargin is the indentation in the body of a prompt's last function.
func bodyMargin(prompt string) string {
	tokens, _ := pythonGrammar.Scan(prompt)
	if len(tokens) == 0 {
		return ""
	}
	last := tokens[len(tokens)-1]
	line := strings.Split(prompt, "\n")[last.Line-1]
	margin := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	if last.Is(":") {
		margin += "    "
	}
	return margin
}

func indent(code, margin string) string {
	return margin + strings.ReplaceAll(strings.TrimRight(code, "\n"), "\n", "\n"+margin) + "\n"
}

// futureFirst moves the imports that Python allows only at the top of a file.
func futureFirst(source string) string {
	return strings.Join(futureImport.FindAllString(source, -1), "") + futureImport.ReplaceAllString(source, "")
}
