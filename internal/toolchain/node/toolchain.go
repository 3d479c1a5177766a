// Package node has the toolchains of TypeScript and JavaScript, which share an image.
package node

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// The registry's lines.
var (
	TypeScript = typeScript.line("6.0.3", 20)
	JavaScript = javaScript.line("26.10.0", 20)
)

var (
	scripts = []string{".js", ".mjs", ".cjs"}
	lineEnd = regexp.MustCompile(`\r\n?|[\n\x{2028}\x{2029}]`)
)

var typeScript = language{kit.Basics{
	ID: "typescript", Title: "TypeScript", Own: []string{".ts", ".mts", ".cts", ".tsx"}, Companions: scripts, Over: "javascript", LineEnd: lineEnd,
	Manifests: []string{manifestFile},
	Syntax:    regexp.MustCompile(`^TS(10(0[2359]|10|68)|11(09|10|2[78]|3[1456]|6[01])|1434|1443|1490): `),
	CutOff:    regexp.MustCompile(`^TS(1005: '}' expected|1010|1160)`),
	Facts: toolchain.Profile{
		Summary:       "TypeScript (.ts), with Node's modules and types, lodash, Jest, Vitest and Mocha: with no tsconfig.json, strict is off and each file is a module.",
		OutputFolders: []string{"node_modules"},
		IsProject:     func(name string) bool { return name == configFile },
		Text:          sourceText,
		Sample:        toolchain.Sample{Path: "a.ts", Good: "const n: number = [1].length;\n", Broken: "const n: number = '';\n", Code: "TS2322"},
	},
}}

var javaScript = language{kit.Basics{
	ID: "javascript", Title: "JavaScript", Own: scripts, LineEnd: lineEnd,
	Syntax: regexp.MustCompile(`^SyntaxError: `),
	CutOff: regexp.MustCompile(`^SyntaxError: (Unexpected end of input|Unterminated template)`),
	Facts: toolchain.Profile{
		Summary:       "JavaScript (.js), as CommonJS or ES modules, with Node's modules, lodash, Jest, Vitest and Mocha: a build checks syntax, names and imports, and types only with type_check.",
		OutputFolders: []string{"node_modules"},
		IsProject:     func(name string) bool { return name == manifestFile },
		Text:          sourceText,
		Sample:        toolchain.Sample{Path: "a.js", Good: "const n = 1;\n", Broken: "const n = ;\n", Code: "SyntaxError"},
	},
}}

type language struct{ kit.Basics }

func (l language) line(version string, rehearsals int) toolchain.Language {
	compiler := kit.Compiler{Version: version, Tool: tool, Sample: l.Sample(), Rehearsals: rehearsals, Compile: l.compile}
	image := toolchain.Image{Folder: "node-build", Environment: kit.Environment, Bases: []toolchain.Base{toolchain.GoBase, {
		Argument: "NODE_IMAGE", Setting: "node-image", Made: true,
		Usage: "an image with Node 26, and TypeScript in /opt/packages; by default, one that is made from the official image",
	}}}
	return toolchain.Language{Toolchain: l, Tooling: toolchain.Tooling{Image: image, Open: compiler.Open, Packages: ecosystem}}
}

func (l language) isTyped() bool { return l.Over != "" }

// IsInert implements buildgate.Toolchain.
func (language) IsInert(f buildgate.File) bool {
	return path.Ext(f.Path) != ".json" && !runnersSettings.MatchString(f.Path) || runnersData.MatchString(f.Path)
}

// Inspect implements toolchain.Toolchain.
func (l language) Inspect(job *buildgate.Job) (buildgate.Inspection, *api.Refusal) {
	_, refusal := l.configOf(job)
	seen := kit.Inspection(l.Sources(job), steering(job))
	seen.Variables = append(seen.Variables, "NODE_OPTIONS", "NODE_TEST_CONTEXT")
	seen.Options, seen.Depth = []string{buildgate.OptionSyntaxOnly, buildgate.OptionTypeCheck}, kit.Depth(job, api.DepthNames)
	if l.isTyped() {
		seen.Options, seen.Depth = []string{buildgate.OptionSyntaxOnly}, kit.Depth(job, api.DepthTypes)
	}
	return seen, refusal
}

var (
	// thrownAt is how Node starts its report of an uncaught exception: the place, the line, and a mark below that.
	thrownAt  = regexp.MustCompile(`(?m)^(\S.*):(\d{1,9})\n.*\n[ \t]*\^*\n`)
	frame     = regexp.MustCompile(`(?m)^ +at (?:async )?(?:(?P<function>.+?) \()?(?P<path>/.+):(?P<line>\d{1,9}):\d+\)?(?: \{)?$`)
	fileURL   = regexp.MustCompile(`file://(/[^\s:]*)`)
	noPackage = regexp.MustCompile(`^Error(?: \[ERR_MODULE_NOT_FOUND\])?: Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)`)
	crashEnd  = regexp.MustCompile(`\n +at |\n\(Use .node --trace|\n\nNode\.js v`)
)

// ReadCrash implements toolchain.Toolchain.
func (language) ReadCrash(stderr, root string) (buildgate.Crash, bool) {
	start := kit.LastMatch(thrownAt, stderr)
	if start == nil || !strings.Contains(stderr[start[1]:], "\nNode.js v") {
		return buildgate.Crash{}, false
	}
	report := fileURL.ReplaceAllStringFunc(stderr[start[1]:], pathOf)
	crash := buildgate.Crash{Start: start[0], What: strings.TrimSpace(crashEnd.Split(report, 2)[0]), Frames: kit.Frames(report, root, frame)}
	if m := noPackage.FindStringSubmatch(crash.What); m != nil {
		crash.MissingPackage = m[1]
	}
	crash.What = strings.ReplaceAll(crash.What, root+"/", "")
	if len(crash.Frames) == 0 { // what was thrown is no Error, and has no stack
		m := thrownAt.FindStringSubmatch(stderr[start[0]:])
		line, _ := strconv.Atoi(m[2])
		crash.Frames = []api.Related{{Path: strings.TrimPrefix(pathOf(m[1]), root+"/"), Line: line, Message: "the statement that threw"}}
	}
	crash.Frames = slices.DeleteFunc(crash.Frames, func(f api.Related) bool { return kit.InFolder(f.Path, "node_modules") })
	return crash, true
}

func pathOf(place string) string {
	if parsed, err := url.Parse(place); err == nil && parsed.Scheme == "file" {
		return parsed.Path
	}
	return place
}
