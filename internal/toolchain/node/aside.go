package node

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// sureError matches the code of an error that is one whatever the types are: a name, a file or an export is not there.
var sureError = regexp.MustCompile(`^(TS(2304|2552|2305|2307|2724|1\d\d\d)|[A-Z][a-z]\w+|ERR_\w+)$`)

// excuse keeps what the project's own tools never look at from failing the build, unless it is itself broken.
func (l language) excuse(b *kit.Build, answer kit.Answer, r runner, hasRunner bool) {
	var more struct {
		LeftOut []string `json:"left_out"` // by tsconfig.json
		JSX     []string // the scripts that only parse as that
	}
	_ = json.Unmarshal(answer.More, &more) // a tool that died has said nothing
	// The project's compiler does not check these, and what runs them only strips their types.
	loose := slices.DeleteFunc(more.LeftOut, func(p string) bool { return !isAside(p) && !isTestName(p) })
	b.Shallow = slices.Concat(b.Shallow, loose, more.JSX)
	b.Diagnostics = slices.DeleteFunc(b.Diagnostics, func(d api.Diagnostic) bool {
		return slices.Contains(loose, d.Path) && d.MissingPackage == "" && !sureError.MatchString(d.Code)
	})
	if !b.Unavailable {
		return
	}
	isTyped := func(d api.Diagnostic) bool { return strings.HasPrefix(d.Code, "TS") && !l.IsSyntaxError(d) }
	b.Excuse(func(p string) bool {
		return isAside(p) && (!hasRunner || !runnersSettings.MatchString(p) || strings.Contains(p, "babel")) ||
			inTestFolder.MatchString(p) && (path.Base(p) == manifestFile || r.isHelper(b.Job, p))
	}, isTyped)
	if slices.ContainsFunc(b.Diagnostics, isTyped) {
		b.DropConsequences(l.Basics)
	}
}

// withoutFlow sets apart the scripts that are in Flow's language, which the gate cannot read.
func withoutFlow(job *buildgate.Job, sources []string) (rest, flow []string) {
	_, isFlowProject := job.File(".flowconfig")
	for _, p := range sources {
		if (isFlowProject || strings.HasSuffix(p, ".flow.js")) && kit.Holding(job, flowPragma)(p) {
			flow = append(flow, p)
		} else {
			rest = append(rest, p)
		}
	}
	if len(rest) == 0 {
		return sources, nil
	}
	return rest, flow
}

var flowPragma = regexp.MustCompile(`(?m)^\W*@flow\b`)

// isHelper reports a source among the tests that is none itself, and that no other file imports.
func (r runner) isHelper(job *buildgate.Job, p string) bool {
	if runnersTest.MatchString(p) || kit.Holding(job, usesRunner)(p) || kit.Holding(job, declaresTest)(p) || r.takesAll {
		return false
	}
	return !slices.ContainsFunc(job.Files, func(f buildgate.File) bool {
		return f.Path != p && isTestName(f.Path) && bytes.Contains(f.Content, []byte("/"+kit.Stem(p))) && kit.Holding(job, declaresTest)(f.Path)
	})
}

// withoutHelpers keeps the files that are plainly tests, if the project's script names its tests and there are any such.
func (r runner) withoutHelpers(job *buildgate.Job, files []string) []string {
	tests := slices.DeleteFunc(slices.Clone(files), func(p string) bool {
		f, _ := job.File(p)
		return !runnersTest.MatchString(p) && !usesRunner.Match(f.Content) && !f.Hidden
	})
	if r.takesAll || !slices.ContainsFunc(tests, kit.Holding(job, usesRunner)) {
		return files
	}
	return tests
}

// toolFile matches the settings of one tool or another, and a benchmark.
var toolFile = regexp.MustCompile(`(?i)(^|/)(\.[^/]+|[^/]*\.(config|conf|bench|benchmark|stories)(\.\w+)?\.\w+|(bench(marks?)?|g(ulp|runt)file)\.\w+)$`)

// isAside reports a file that building and testing the project does not need.
func isAside(p string) bool { return buildgate.IsTooling(p) || toolFile.MatchString(p) }
