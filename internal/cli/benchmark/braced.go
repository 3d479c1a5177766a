package benchmark

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/token"
)

// braced is a language whose prompt ends with the function's opening brace, and whose test is the rest of the program.
type braced struct {
	toolchain, file string
	grammar         token.Grammar
	ending          ending
	// imports match the lines that must go at the top of the file, in a language whose functions are in a class.
	imports *regexp.Regexp
	// nested goes before a type that is moved into that class.
	nested string
	// tidy, unless it is nil, takes out of a whole file what the prompt has said already.
	tidy func(code, prompt string) string
	// tune, unless it is nil, sets what the benchmark's own build does otherwise than the gate's.
	tune func(*api.Submission, problem)
}

var bracedLanguages = map[string]braced{
	"cpp": {toolchain: "cpp", file: "main.cpp", ending: ending{"return %d;", "main"}},
	"csharp": {
		toolchain: "dotnet", file: "Program.cs", ending: ending{"global::System.Environment.Exit(%d);", "Main"},
		imports: regexp.MustCompile(`(?m)^using [\w. =]+;.*\n`), nested: "public ", tune: referToComparer,
	},
	"go": {toolchain: "go", file: "main.go", ending: ending{"gateExit(%d)", "main"}, tidy: withoutRepeatedImports, tune: declareExit},
	"java": {
		toolchain: "java", file: "Main.java", ending: ending{"java.lang.System.exit(%d);", "main"},
		imports: regexp.MustCompile(`(?m)^import [\w. *]+;.*\n`), nested: "static ",
	},
	"javascript": {toolchain: "javascript", file: "main.js", ending: nodeEnding, grammar: token.Grammar{SingleQuotes: true}},
	"typescript": {toolchain: "typescript", file: "main.ts", ending: nodeEnding, grammar: token.Grammar{SingleQuotes: true}},
}

var nodeEnding = ending{exit: "globalThis.process.exitCode = %d;"}

var otherNames = map[string]string{"c++": "cpp", "c#": "csharp", "golang": "go", "js": "javascript", "ts": "typescript", "python3": python}

func languageName(given string) string {
	name := strings.ToLower(strings.TrimSpace(given))
	return cmp.Or(otherNames[name], name)
}

func (l braced) submission(p problem, a answer, timeoutMS int64) (_ api.Submission, err error) {
	if p.Test, err = l.withEnding(p.Test); err != nil {
		return api.Submission{}, err
	}
	submission := api.Submission{
		Toolchain: l.toolchain, Files: []api.File{{Path: l.file, Content: new(l.source(p, a))}},
		Tests: &api.Tests{Cases: []api.Case{wholeTest}, TimeoutMS: timeoutMS},
	}
	if l.tune != nil {
		l.tune(&submission, p)
	}
	return submission, nil
}

// source is the prompt, the code and the test, as the benchmark joins them. A whole function takes the place of the
// prompt's signature.
func (l braced) source(p problem, a answer) string {
	tokens := l.scan(a.code)
	at := l.declaration(tokens, p.Entry)
	if at < 0 && !a.fenced {
		return p.Prompt + a.code + p.Test
	}
	start := p.Prompt + "\n" + a.code
	if at >= 0 {
		start = l.withWhole(p, a.code, tokens, at)
	}
	return start + strings.Repeat("\n}", len(openBraces(l.scan(start+"\n"+p.Test)))) + "\n" + p.Test
}

// ownMain matches the declaration of a sample's own entry point, which would clash with the test's.
var ownMain = regexp.MustCompile(`\b((?:int|void|func) +)([Mm]ain *\()`)

func (l braced) withWhole(p problem, code string, tokens token.Tokens, at int) string {
	head := p.Prompt
	for _, t := range slices.Backward(l.scan(p.Prompt)) {
		if t.Is(p.Entry) {
			head = lines(p.Prompt, 1, t.Line)
			break
		}
	}
	if l.imports != nil {
		head = strings.Join(l.imports.FindAllString(code, -1), "") + head
		if around := openBraces(tokens[:at]); len(around) > 0 { // only its class's members go into the prompt's class
			code = l.members(code, tokens, around[len(around)-1])
		}
		code = l.imports.ReplaceAllString(code, "")
	}
	if l.tidy != nil {
		code = l.tidy(code, head)
	}
	return head + ownMain.ReplaceAllString(code, "${1}sample_$2")
}

// members returns what is inside the class that opens at a brace. The types beside it that it uses follow, as nested ones.
func (l braced) members(code string, tokens token.Tokens, open int) string {
	end := func(open int) int {
		if closing := tokens.At(tokens.Closing(open)); closing.Is("}") {
			return closing.Offset()
		}
		return len(code)
	}
	kept, depth := code[tokens[open].Offset()+1:end(open)], len(openBraces(tokens[:open]))
	beside := map[string]string{}
	for i, t := range tokens {
		if !t.Is("class", "interface", "enum", "record", "struct") || len(openBraces(tokens[:i])) != depth {
			continue
		}
		if body := nextBrace(tokens, i); body > i && body != open {
			if tokens.At(i - 1).Is("abstract") {
				t = tokens[i-1]
			}
			beside[tokens.At(i+1).Text] = l.nested + code[t.Offset():end(body)] + "}\n"
		}
	}
	for words := token.Words(kept); len(words) > 0; words = words[1:] {
		if used, isBeside := beside[words[0]]; isBeside {
			delete(beside, words[0])
			kept, words = kept+used, append(words, token.Words(used)...)
		}
	}
	return kept
}

func (l braced) scan(code string) token.Tokens {
	tokens, _ := l.grammar.Scan(code)
	return tokens
}

// declaration returns the place of the function's name where the code declares it, or -1. A body declares none, and
// shows by closing a brace that it did not open.
func (braced) declaration(tokens token.Tokens, name string) int {
	at, depth := -1, 0
	for i, t := range tokens {
		switch {
		case t.Is("{"):
			depth++
		case t.Is("}") && depth == 0:
			return -1
		case t.Is("}"):
			depth--
		case at < 0 && t.Is(name) && (tokens.DeclaresFunction(i) || tokens.At(i-1).Is("const", "let", "var", "function", "func")):
			at = i
		}
	}
	return at
}

// nextBrace returns the place of the first opening brace from i on, or else the place before i.
func nextBrace(tokens token.Tokens, i int) int {
	return i + slices.IndexFunc(tokens[i:], func(t token.Token) bool { return t.Is("{") })
}

// openBraces returns the places of the braces that are not closed, outermost first.
func openBraces(tokens token.Tokens) (open []int) {
	for i, t := range tokens {
		if t.Is("{") {
			open = append(open, i)
		} else if t.Is("}") && len(open) > 0 {
			open = open[:len(open)-1]
		}
	}
	return open
}

// lines returns those from one number, counted from 1, up to but not including another.
func lines(text string, from, to int) string {
	all := strings.SplitAfter(text, "\n")
	return strings.Join(all[min(from, to)-1:to-1], "")
}

var goHeading = regexp.MustCompile(`(?m)^(?:package \w+|(?:import)?[ \t]*("[\w/]+"))[ \t]*\n`)

func withoutRepeatedImports(code, prompt string) string {
	return goHeading.ReplaceAllStringFunc(code, func(line string) string {
		if path := goHeading.FindStringSubmatch(line)[1]; path == "" || strings.Contains(prompt, "\t"+path+"\n") {
			return ""
		}
		return line
	})
}

// declareExit uses a file of its own, so that its import cannot clash with the sample's.
func declareExit(submission *api.Submission, _ problem) {
	submission.Files = append(submission.Files, api.File{Path: "exit.go", Content: new("package main\n\nimport gateOS \"os\"\n\nvar gateExit = gateOS.Exit\n")})
}

const comparerProject = `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net10.0</TargetFramework>
    <ImplicitUsings>enable</ImplicitUsings>
  </PropertyGroup>
  <ItemGroup>
    <PackageReference Include="CompareNETObjects" Version="4.*" />
  </ItemGroup>
</Project>
`

// referToComparer declares the package that MBXP's tests compare with, so that a gate which lacks it says so.
func referToComparer(submission *api.Submission, p problem) {
	if strings.Contains(p.Prompt, "using KellermanSoftware.CompareNetObjects;") {
		submission.Files = append(submission.Files, api.File{Path: "Program.csproj", Content: new(comparerProject)})
	}
}
