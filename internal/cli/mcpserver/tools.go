package mcpserver

import (
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

func buildTool(folders Folders) *mcp.Tool {
	var languages []string
	for _, language := range registry.Languages {
		languages = append(languages, language.Profile().Summary)
	}
	return &mcp.Tool{
		Name: "build",
		Description: "Compile code in an offline sandbox. Returns the verdict, and each error with its source line. " +
			strings.Join(languages, " ") + " " +
			"To mend a failed build, send only the changed files, with its id as base." + folders.describe(),
		Annotations: sandboxed("Build code"),
	}
}

func runTool() *mcp.Tool {
	return &mcp.Tool{
		Name: "run",
		Description: "Compile code as the build tool does and, if it compiles, run the program in an offline sandbox. " +
			"Returns its exit code and output.",
		Annotations: sandboxed("Build and run code"),
	}
}

func feedbackTool() *mcp.Tool {
	return &mcp.Tool{
		Name:        "feedback",
		Description: "Read an earlier build's errors again: more of them, or only those on one author's files.",
		Annotations: &mcp.ToolAnnotations{Title: "Read a build's feedback", ReadOnlyHint: true, OpenWorldHint: new(false)},
	}
}

func toolchainsTool() *mcp.Tool {
	return &mcp.Tool{
		Name:        "toolchains",
		Description: "List the languages that the gate builds, with their versions, frameworks and offline packages, and its limits.",
		Annotations: &mcp.ToolAnnotations{Title: "List the toolchains", ReadOnlyHint: true, OpenWorldHint: new(false)},
	}
}

func sandboxed(title string) *mcp.ToolAnnotations {
	return &mcp.ToolAnnotations{Title: title, DestructiveHint: new(false), OpenWorldHint: new(false)}
}

type file struct {
	Path    string `json:"path" jsonschema:"a relative path, whose extension says the language"`
	Content string `json:"content" jsonschema:"the whole file, with no Markdown fence"`
	Author  string `json:"author,omitempty" jsonschema:"who wrote it; feedback can be filtered by this"`
}

type buildInput struct {
	Files            []file            `json:"files,omitempty" jsonschema:"the files to build; with base, those to add or replace"`
	Folder           string            `json:"folder,omitempty" jsonschema:"a folder of the host to build in place of files, if the host allows that"`
	Base             string            `json:"base,omitempty" jsonschema:"the id of an earlier build to start from"`
	Delete           []string          `json:"delete,omitempty" jsonschema:"paths of the base to drop"`
	Protect          []string          `json:"protect,omitempty" jsonschema:"globs that no later build on this base may add, change or delete"`
	Owners           map[string]string `json:"owners,omitempty" jsonschema:"from a glob to the only author who may write its files in later builds"`
	Entry            string            `json:"entry,omitempty" jsonschema:"the project, solution or module to build, if there are several"`
	WarningsAsErrors *bool             `json:"warnings_as_errors,omitempty" jsonschema:"fail on warnings too"`
	TypeCheck        *bool             `json:"type_check,omitempty" jsonschema:"for Python and JavaScript: run a type checker too"`
	SyntaxOnly       *bool             `json:"syntax_only,omitempty" jsonschema:"for Python, JavaScript and TypeScript: check syntax alone"`
	Standard         string            `json:"standard,omitempty" jsonschema:"for C and C++: the language standard, such as c17 or c++20"`
	Defines          []string          `json:"defines,omitempty" jsonschema:"for C and C++: macros, each as NAME or NAME=VALUE"`
	AllErrors        *bool             `json:"all_errors,omitempty" jsonschema:"false stops at declaration errors, as the compiler does; true by default"`
	Framework        string            `json:"framework,omitempty" jsonschema:"dotnet: build only this target framework, such as net8.0, or the nearest compatible one"`
	ImplicitUsings   *bool             `json:"implicit_usings,omitempty" jsonschema:"dotnet, with no project file: false turns implicit usings off"`
	Nullable         *bool             `json:"nullable,omitempty" jsonschema:"dotnet, with no project file: false turns nullable reference types off"`
	Unsafe           *bool             `json:"unsafe,omitempty" jsonschema:"dotnet, with no project file: true allows unsafe code"`
	TimeoutMS        int64             `json:"timeout_ms,omitempty" jsonschema:"the build's time limit"`
	MaxChars         int               `json:"max_chars,omitempty" jsonschema:"the most characters of feedback to return"`
}

type runInput struct {
	buildInput
	Args         []string `json:"args,omitempty" jsonschema:"the program's arguments"`
	Stdin        string   `json:"stdin,omitempty" jsonschema:"the program's standard input"`
	RunTimeoutMS int64    `json:"run_timeout_ms,omitempty" jsonschema:"the program's time limit"`
}

type feedbackInput struct {
	ID       string `json:"id" jsonschema:"the build's id"`
	Author   string `json:"author,omitempty" jsonschema:"only what concerns this author's files"`
	MaxChars int    `json:"max_chars,omitempty" jsonschema:"the most characters to return"`
}

// verdict leaves out the diagnostics and the output, which would fill a model's context: the feedback stands for them.
type verdict struct {
	ID       string          `json:"id" jsonschema:"give it as base to build on these files"`
	Status   api.Status      `json:"status" jsonschema:"passed or failed; error says nothing about the code: it is the gate's fault, or the checker or script does not compile"`
	Cause    api.Cause       `json:"cause,omitempty" jsonschema:"what a failure is due to: code, project, unavailable, limit, run or tests"`
	Counts   api.Counts      `json:"counts"`
	Depth    api.Depth       `json:"depth,omitempty" jsonschema:"how deeply the sources were checked: syntax, names or types; absent if the compiler always checks types"`
	Tests    *api.TestCounts `json:"tests,omitempty" jsonschema:"how the tests came out, if any started"`
	Score    *float64        `json:"score,omitempty" jsonschema:"the share of the cases' weight that was earned, from 0 to 1"`
	Feedback string          `json:"feedback"`
	LeftOut  []string        `json:"left_out,omitempty" jsonschema:"what in the folder was not built, and why"`
}

func (in buildInput) submission() api.Submission {
	submission := api.Submission{
		Base: in.Base, Delete: in.Delete, Protect: in.Protect, Owners: in.Owners, Entry: in.Entry, Limits: api.Limits{TimeoutMS: in.TimeoutMS},
		Options: api.Options{
			WarningsAsErrors: in.WarningsAsErrors, AllErrors: in.AllErrors, TypeCheck: in.TypeCheck,
			SyntaxOnly: in.SyntaxOnly, Standard: in.Standard, Defines: in.Defines,
			Framework: in.Framework, ImplicitUsings: in.ImplicitUsings, Nullable: in.Nullable, Unsafe: in.Unsafe,
		},
	}
	if in.AllErrors == nil && in.Base == "" { // a round keeps its base's
		submission.Options.AllErrors = new(true)
	}
	submission.Files = filesOf(in.Files)
	return submission
}

func filesOf(given []file) (files []api.File) {
	for _, f := range given {
		files = append(files, api.File{Path: f.Path, Content: &f.Content, Author: f.Author})
	}
	return files
}
