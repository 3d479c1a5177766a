// Package gcc has the toolchains of C++ and C, which share an image. They build with a project's CMake, test with its
// Makefile, or else call the compiler on each source.
package gcc

import (
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

var (
	cppSources = []string{".cpp", ".cc", ".cxx"}
	headers    = []string{".h", ".hpp", ".hh", ".hxx"}
)

var stock = []api.Package{
	{Name: "boost", Version: "1.91.0"}, {Name: "cmake", Version: "4.4.4"}, {Name: "googletest", Version: "1.18.0"}, {Name: "make", Version: "4.4.1"},
}

// The registry's lines.
var (
	CPP = line(kit.Basics{ID: "cpp", Title: "C++", Own: cppSources, Companions: append([]string{".c"}, headers...), Over: "c"})
	C   = line(kit.Basics{ID: "c", Title: "C", Own: []string{".c"}, Companions: headers})
)

func line(l kit.Basics) toolchain.Language {
	l.LineEnd, l.Renumbering = kit.AnyLineEnds, regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(line\b|\d)`)
	l.Manifests = makefiles
	l.Syntax = regexp.MustCompile(`^\w+: (expected |stray |missing terminating|unterminated )`)
	l.CutOff = regexp.MustCompile(`at end of input$|: unterminated (comment|#|raw string|argument)`)
	l.Facts = toolchain.Profile{
		Summary:   l.Title + " (" + l.Own[0] + ") and its headers, with GCC's standard library, maths, threads, Boost's headers, GoogleTest, CMake and Make.",
		Text:      sourceText,
		IsProject: func(name string) bool { return name == cmakeLists },
		Sample:    toolchain.Sample{Path: "a" + l.Own[0], Good: "int n = 1;\n", Broken: "int n = missing;\n", Code: l.ID},
	}
	image := toolchain.Image{Folder: "gcc-build", Environment: kit.Environment, Bases: []toolchain.Base{toolchain.GoBase, {
		Argument: "GCC_IMAGE", Setting: "gcc-image", Made: true,
		Usage: "an image with GCC 16, CMake, Make, Boost and GoogleTest; by default, one that is made from the official image",
	}}}
	compiler := kit.Compiler{Version: "16.2.0", Stock: stock, Compile: language{l}.compile}
	return toolchain.Language{Toolchain: language{l}, Tooling: toolchain.Tooling{Image: image, Open: compiler.Open}}
}

type language struct{ kit.Basics }

// IsInert implements buildgate.Toolchain.
func (language) IsInert(f buildgate.File) bool {
	return !isCMake(f.Path) && !isMake(f.Path) && !includesGTest.Match(f.Content) && !shadowsMacro.Match(f.Content)
}

// Inspect implements toolchain.Toolchain.
func (l language) Inspect(job *buildgate.Job) (buildgate.Inspection, *api.Refusal) {
	p := projectOf(job)
	seen := kit.Inspection(l.Sources(job), p.settings(job))
	seen.Logic, seen.Options = p.logic(job), []string{buildgate.OptionStandard, buildgate.OptionDefines}
	seen.HasRunner = p != project{} || job.RunsSuite() && slices.ContainsFunc(l.Sources(job), kit.Holding(job, includesGTest))
	seen.NoCalls = !l.isCPP()
	return seen, l.checkOptions(job.Options)
}

func (l language) isCPP() bool { return l.Over != "" }

var (
	// fatalSignal starts what the image's crash.c prints. Before it come the last words of assert or of std::terminate.
	fatalSignal = regexp.MustCompile(`((?:.*Assertion .* failed\.\n|terminate called .*\n(?:  what\(\): .*\n)?)?)\nFatal signal: (.*)\n`)
	frame       = regexp.MustCompile(`(?m)^(?: \(inlined by\) )?(?P<function>.+) at (?P<path>/.+):(?P<line>\d{1,9})(?: \(discriminator \d+\))?$`)
)

// ReadCrash implements toolchain.Toolchain.
func (language) ReadCrash(stderr, root string) (buildgate.Crash, bool) {
	start := kit.LastMatch(fatalSignal, stderr)
	if start == nil {
		return buildgate.Crash{}, false
	}
	m := fatalSignal.FindStringSubmatch(stderr[start[0]:])
	report := strings.ReplaceAll(stderr[start[1]:], "/./", "/")
	return buildgate.Crash{Start: start[0], What: m[1] + m[2], Frames: kit.Frames(report, root, frame)}, true
}
