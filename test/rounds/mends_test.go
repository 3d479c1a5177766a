package rounds

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/cli/folder"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

var (
	perKind      = flag.Int("edits", 1, "how many broken rounds to measure for each kind of edit, in each project")
	repositories = flag.String("repositories", "", "a glob of folders to measure, in place of the projects in testdata")
	exclude      = flag.String("exclude", "", "globs to leave out of those folders, with spaces between them")
	show         = flag.Bool("show", false, "print each round's feedback")
)

// This is the measurement in docs/rounds.md. With -v it prints the figures.
func TestTheRightAuthorsFeedbackNamesTheMendNineTimesInTen(t *testing.T) {
	if *repositories != "" {
		folders, _ := filepath.Glob(*repositories)
		for _, name := range folders {
			t.Run(filepath.Base(name), func(t *testing.T) { measure(t, readRepository(t, name)) })
		}
		return
	}
	for _, toolchain := range registry.Toolchains().Names() {
		t.Run(toolchain, func(t *testing.T) { measure(t, withAuthors(readProject(t, toolchain))) })
	}
}

func measure(t *testing.T, first api.Submission) {
	first.Options.AllErrors = new(true)
	base := round(t, admission.Base{}, first)
	// A public repository has files that need packages. It is measured without those.
	for try := 0; *repositories != "" && base.Build.Status != api.StatusPassed && try < 6; try++ {
		first.Files = slices.DeleteFunc(first.Files, func(f api.File) bool {
			return slices.ContainsFunc(base.Build.Diagnostics, func(d api.Diagnostic) bool { return d.Severity == api.SeverityError && d.Path == f.Path })
		})
		base = round(t, admission.Base{}, first)
	}
	if base.Build.Status != api.StatusPassed {
		t.Fatalf("the project does not build:\n%.1500s", feedback(base, ""))
	}
	project := files{}
	for _, f := range base.Job.Files {
		project[f.Path] = strings.ReplaceAll(string(f.Content), "\r\n", "\n")
	}
	language, _ := registry.Find(base.Job.Toolchain)
	edits := editsOf(project, styles[base.Job.Toolchain], slices.Concat(language.Extensions(), []string{".h", ".hpp"}))
	var figures []string
	var allTried, allNamed int
	for _, kind := range kinds {
		tried, named := 0, 0
		// Many edits break nothing, as a second declaration does in Python.
		for _, e := range edits[kind][:min(len(edits[kind]), 3**perKind+2)] {
			if tried == *perKind {
				break
			}
			built := round(t, base, withAuthors(files{e.path: e.content}))
			if built.Build.Status == api.StatusPassed {
				continue
			}
			tried++
			if missed := unnamed(e, built); missed == "" {
				named++
			} else {
				t.Logf("not named: %s in %s: %.1500s", kind, e.path, missed)
			}
			if *show {
				t.Logf("%s in %s:\n%.900s", kind, e.path, feedback(built, ""))
			}
		}
		figures, allTried, allNamed = append(figures, fmt.Sprintf("%s %d of %d", kind, named, tried)), allTried+tried, allNamed+named
	}
	t.Logf("%s: %d of %d (%s)", base.Job.Toolchain, allNamed, allTried, strings.Join(figures, ", "))
	if allTried == 0 || allNamed*10 < allTried*9 {
		t.Fail()
	}
}

var sourceLine = regexp.MustCompile(`(?m)^ *\d* \| .*\n`)

// unnamed returns the feedback of an author who is not told enough. Whoever has an error must be told the mend, and the author
// of the edit must be told of a file that it broke. Quoted source does not count.
func unnamed(e edit, built admission.Base) string {
	var broken, patterns []string
	for _, d := range built.Build.Diagnostics {
		if d.Severity == api.SeverityError && d.Author != "" && d.Author != e.path && !slices.Contains(broken, d.Author) {
			broken, patterns = append(broken, d.Author), append(patterns, regexp.QuoteMeta(d.Path))
		}
	}
	wanted := map[string]string{e.path: e.mend}
	if len(broken) > 0 {
		wanted[e.path] = strings.Join(patterns, "|")
	}
	for _, author := range broken {
		if wanted[author] = e.mend; e.kind == "duplicate" {
			wanted[author] = regexp.QuoteMeta(e.path)
		}
	}
	for author, pattern := range wanted {
		if told := feedback(built, author); !regexp.MustCompile(pattern).MatchString(sourceLine.ReplaceAllString(told, "")) {
			return fmt.Sprintf("%s is not told %s:\n%s", author, pattern, told)
		}
	}
	return ""
}

// readProject reads a file in which a line "-- PATH --" starts each of the project's files.
func readProject(t *testing.T, toolchain string) files {
	archive, err := os.ReadFile(filepath.Join("testdata", toolchain+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	project, name := files{}, ""
	for line := range strings.Lines(string(archive)) {
		if rest, starts := strings.CutPrefix(line, "-- "); starts {
			name = strings.TrimSuffix(rest, " --\n")
		} else {
			project[name] += line
		}
	}
	return project
}

func readRepository(t *testing.T, name string) api.Submission {
	tree, err := folder.Read(t.Context(), []string{name}, folder.Options{Policy: buildgate.DefaultPolicy(), Exclude: strings.Fields(*exclude)})
	if err != nil {
		t.Fatal(err)
	}
	for i, f := range tree.Files {
		tree.Files[i].Author = f.Path
	}
	return api.Submission{Files: tree.Files, Toolchain: tree.Toolchain, Entry: tree.Entry, Options: api.Options{AllowUncompiled: tree.Foreign}}
}
