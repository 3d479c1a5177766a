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
			"To mend a failed build, send only the changed files, or a unified diff as patch, with its id as base." + folders.describe(),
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

func testTool() *mcp.Tool {
	return &mcp.Tool{
		Name: "test",
		Description: "Compile code as the build tool does and, if it compiles, test it in an offline sandbox. " +
			"With cases, the program starts once for each, and its output is compared. With suite, the language's own test runner runs. " +
			"With call, the cases or a Python script call one function. A checker judges output that has several right forms. " +
			"With none of these, a base's tests run again; with no base, the suite runs. " +
			"Returns the first failures, with input, expected and actual output.",
		Annotations: sandboxed("Build and test code"),
	}
}

func feedbackTool() *mcp.Tool {
	return &mcp.Tool{
		Name:        "feedback",
		Description: "Read an earlier build's errors again: more of them, or only those that one author can mend or has caused.",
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

type feedbackInput struct {
	ID       string `json:"id" jsonschema:"the build's id"`
	Author   string `json:"author,omitempty" jsonschema:"only what concerns this author"`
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
