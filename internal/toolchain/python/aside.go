package python

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
)

var (
	// toolFile matches the files that one tool or another starts, and a module for another platform.
	toolFile = regexp.MustCompile(`^([^/]+/)?(setup|noxfile|fabfile|dodo|pavement|toxfile|hatch_build|versioneer|locustfile)\.py$|` +
		`(^|/)(bench\w*|\w+_bench\w*)\.py$|(?i)(^|[/_])(win32|windows|darwin|macos|osx)(_\w+)?(\.py$|/)`)
	testFolder = regexp.MustCompile(`(^|/)(tests?|testing)/`)
)

// asideIn returns what reports a file that installing and testing the project does not need: one that is a tool's by its
// place, and that no other kind of file imports.
func asideIn(job *buildgate.Job) func(string) bool {
	isTools := func(p string) bool {
		top, _, _ := strings.Cut(p, "/")
		_, isPackage := job.File(top + "/__init__.py")
		isTest := job.RunsSuite() && (testFile.MatchString(p) || path.Base(p) == "conftest.py" && testFolder.MatchString(p))
		return !isTest && (toolFile.MatchString(p) || buildgate.IsTooling(p) && (!isPackage || buildgate.IsTooling(top+"/")))
	}
	imported := map[string]bool{}
	for _, p := range slices.DeleteFunc(basics.Sources(job), isTools) {
		f, _ := job.File(p)
		for _, line := range unindentedImport.FindAll(f.Content, -1) {
			for _, name := range word.FindAll(line, -1) {
				imported[string(name)] = true
			}
		}
	}
	return func(p string) bool {
		name, _ := moduleOf(p)
		return isTools(p) && !imported[name]
	}
}

// unindentedImport matches one that is under no condition.
var unindentedImport = regexp.MustCompile(`(?m)^(?:from|import)[ \t].*`)
