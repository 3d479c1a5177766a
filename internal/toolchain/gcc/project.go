package gcc

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

const cmakeLists = "CMakeLists.txt"

// makefiles are in the order in which Make looks for them.
var makefiles = []string{"GNUmakefile", "makefile", "Makefile"}

// project says which of a submission's own build files is used. With neither, the gate calls the compiler itself.
type project struct {
	cmake, makefile string
	// goal is the Makefile's target that runs the tests.
	goal string
}

var (
	hasCMakeTests = regexp.MustCompile(`(?im)^[^#\n]*\b(add_test|enable_testing|\w+_(discover|add)_tests|include\s*\(\s*CTest)\b`)
	// A rule can have several targets, and `test := x` is no rule.
	testRule  = regexp.MustCompile(`(?m)^(?:[^\s:=#]+ +)*test(?: +[^\s:=#]+)* *::?(?:[^=:]|$)`)
	checkRule = regexp.MustCompile(strings.Replace(testRule.String(), "test", "check", 1))
)

// projectOf prefers CMake, unless only the Makefile has tests to run. The gate itself builds a function's harness,
// and the program of another service's caller.
func projectOf(job *buildgate.Job) project {
	if job.Calls() || job.Foreign != nil {
		return project{}
	}
	p := project{cmake: topFile(job, cmakeLists)}
	makefile := topFile(job, makefiles...)
	if !job.RunsSuite() || makefile == "" || p.cmake != "" && p.cmake == job.Entry {
		return p
	}
	if p.cmake != "" && makefile != job.Entry && slices.ContainsFunc(job.Files, func(f buildgate.File) bool { return isCMake(f.Path) && hasCMakeTests.Match(f.Content) }) {
		return p
	}
	switch rules := textOf(job, makefile); {
	case testRule.MatchString(rules):
		return project{makefile: makefile, goal: "test"}
	case checkRule.MatchString(rules):
		return project{makefile: makefile, goal: "check"}
	}
	return p
}

func textOf(job *buildgate.Job, p string) string {
	f, _ := job.File(p)
	return text.String(f.Content)
}

// topFile returns the file with one of these names that the entry names, or else the shallowest that is above every source.
func topFile(job *buildgate.Job, names ...string) string {
	if _, submitted := job.File(job.Entry); submitted && slices.Contains(names, path.Base(job.Entry)) {
		return job.Entry
	}
	units := kit.Paths(job, func(f buildgate.File) bool { return isUnit(f.Path) })
	for folder := "."; len(units) > 0; {
		for _, name := range names {
			if f, submitted := job.File(path.Join(folder, name)); submitted {
				return f.Path
			}
		}
		next, _, _ := strings.Cut(strings.TrimPrefix(units[0], folder+"/"), "/")
		if folder = path.Join(folder, next); slices.ContainsFunc(units, func(p string) bool { return !strings.HasPrefix(p, folder+"/") }) {
			break
		}
	}
	return ""
}

func isUnit(p string) bool {
	return kit.HasExtension(p, cppSources) || kit.HasExtension(p, []string{".c"})
}

func isCMake(p string) bool {
	return path.Base(p) == cmakeLists || strings.HasSuffix(strings.TrimSuffix(p, ".in"), ".cmake")
}

func isMake(p string) bool {
	name := path.Base(p)
	return slices.Contains(makefiles, kit.Stem(name)) || kit.HasExtension(name, []string{".mk", ".mak", ".make"})
}

// logic lists the files that the project's tool runs, with its own first.
func (p project) logic(job *buildgate.Job) []buildgate.Finding {
	first, why, isPart := p.cmake, "is run by CMake", isCMake
	if p.makefile != "" {
		first, why, isPart = p.makefile, "is run by Make", isMake
	}
	if first == "" {
		return nil
	}
	found := []buildgate.Finding{{Path: first, Why: why}}
	for _, other := range kit.Paths(job, func(f buildgate.File) bool { return f.Path != first && isPart(f.Path) }) {
		found = append(found, buildgate.Finding{Path: other, Why: why})
	}
	return found
}

var (
	// shadowsMacro matches a file that redefines or switches off the assertions of the tests which include it.
	shadowsMacro = regexp.MustCompile(`(?m)^[ \t\x{FEFF}]*#[ \t]*(define|undef)[ \t]+(assert|NDEBUG|(EXPECT|ASSERT|GTEST|TEST_ASSERT|REQUIRE|CHECK)(_[A-Z_]+)?\(|TEST(_[FP]|_CASE)?\(|(EXPECT|ASSERT)_[A-Z_]+\b)`)
	// frameworks are the names of the usual test frameworks' files and folders.
	frameworks = regexp.MustCompile(`(^|/)(gtest|gmock|catch2?|doctest|unity)[/.]`)
)

// settings lists what else could steer a suite: a header that could stand in for a framework's or a standard one, and any
// file but a source that the project's tool could run or include.
func (p project) settings(job *buildgate.Job) []string {
	if !job.RunsSuite() {
		return nil
	}
	var logic strings.Builder
	for _, found := range p.logic(job) {
		logic.WriteString(textOf(job, found.Path))
	}
	return kit.Paths(job, func(f buildgate.File) bool {
		name := path.Base(f.Path)
		if isUnit(name) || kit.HasExtension(name, headers) || slices.Contains(standardHeaders, name) {
			return slices.Contains(standardHeaders, name) || frameworks.MatchString(f.Path) || shadowsMacro.Match(f.Content)
		}
		isRun := kit.HasExtension(name, []string{".sh", ".d", ".gch"}) || strings.Contains(logic.String(), name)
		return isCMake(name) || isMake(name) || logic.Len() > 0 && isRun
	})
}
