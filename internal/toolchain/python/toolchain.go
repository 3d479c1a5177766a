// Package python is the Python toolchain. A build compiles every file and checks its names, and runs none.
package python

import (
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// Language is the registry's line.
var Language = toolchain.Language{
	Toolchain: language{basics},
	Tooling: toolchain.Tooling{
		Image: toolchain.Image{Folder: "python-build", Environment: environment, Bases: []toolchain.Base{toolchain.GoBase, {
			Argument: "PYTHON_IMAGE", Setting: "python-image", Made: true,
			Usage: "an image with Python 3.14, pytest, mypy and pyflakes; by default, one that is made from the official image",
		}}},
		Open: compiler.Open, Packages: ecosystem,
	},
}

// environment keeps numpy from starting a thread for each of the machine's processors, which a sandbox's limit may not allow.
var environment = append([]string{blasThreads + "=1"}, kit.Environment...)

const blasThreads = "OPENBLAS_NUM_THREADS"

var basics = kit.Basics{
	ID: "python", Title: "Python", Own: []string{".py"}, LineEnd: kit.AnyLineEnds, Manifests: []string{"setup.py", "setup.cfg", "requirements.txt"},
	Syntax: regexp.MustCompile(`^(Syntax|Indentation|Tab)Error: `),
	CutOff: regexp.MustCompile(`^SyntaxError: ('.' was never closed|unterminated triple-quoted|unexpected EOF)`),
	Facts: toolchain.Profile{
		Summary:       "Python (.py), with pytest, numpy, scipy, pandas, sympy and sortedcontainers: a build checks syntax, names, imports and calls; options.type_check adds mypy.",
		OutputFolders: []string{"__pycache__", ".venv", "venv", ".tox", ".mypy_cache", ".pytest_cache", ".ruff_cache"},
		IsProject:     func(name string) bool { return name == "pyproject.toml" },
		Text:          sourceText,
		Sample:        toolchain.Sample{Path: "a.py", Good: "n = 1\n", Broken: "n = )\n", Code: "SyntaxError"},
	},
}

type language struct{ kit.Basics }

// Inspect implements toolchain.Toolchain.
func (l language) Inspect(job *buildgate.Job) (buildgate.Inspection, *api.Refusal) {
	seen := kit.Inspection(l.Sources(job), steering(job))
	seen.Options, seen.Depth = []string{buildgate.OptionTypeCheck, buildgate.OptionSyntaxOnly}, kit.Depth(job, api.DepthNames)
	seen.Variables = append(seen.Variables, blasThreads)
	return seen, nil
}

// AddHints implements toolchain.Toolchain. It also names the settings behind two crashes of right programs.
func (l language) AddHints(job *buildgate.Job, list []api.Diagnostic) {
	l.Basics.AddHints(job, list)
	for i, d := range list {
		switch {
		case d.Origin != api.OriginGate:
		case strings.Contains(d.Message, "for integer string conversion"):
			list[i].Hint = "Python limits the digits of an integer that is read or printed. Call sys.set_int_max_str_digits(0) first, " +
				"or set PYTHONINTMAXSTRDIGITS to 0 in the env of the run or the tests."
		case strings.Contains(d.Message, "RecursionError: maximum recursion depth"):
			list[i].Hint = "If the recursion does end, raise Python's limit with sys.setrecursionlimit."
		}
	}
}

var (
	traceback = regexp.MustCompile(`(?:  \+ Exception Group )?Traceback \(most recent call last\):\n`)
	frame     = regexp.MustCompile(`(?m)^[ |]+File "(?P<path>.+)", line (?P<line>\d{1,9}), in (?P<function>.+)$`)
	exception = regexp.MustCompile(`(?m)^(?:  \| |    \| )?[^ \n]`)
	noPackage = regexp.MustCompile(`^ModuleNotFoundError: No module named '(\w+)'$`)
)

// ReadCrash implements toolchain.Toolchain. A traceback has the innermost frame last, and then the exception.
func (language) ReadCrash(stderr, root string) (buildgate.Crash, bool) {
	start := kit.LastMatch(traceback, stderr)
	if start == nil {
		return buildgate.Crash{}, false
	}
	report := stderr[start[1]:]
	end := exception.FindStringIndex(report)
	if end == nil {
		return buildgate.Crash{}, false
	}
	crash := buildgate.Crash{Start: start[0], What: strings.Trim(report[end[0]:], " |\n"), Frames: kit.Frames(report[:end[0]], root, frame)}
	if m := noPackage.FindStringSubmatch(crash.What); m != nil {
		crash.MissingPackage = m[1]
	}
	slices.Reverse(crash.Frames)
	return crash, true
}
