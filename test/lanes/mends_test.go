package lanes_test

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/report"
)

// This is the measurement in docs/rounds.md. With -v it prints the figures.
func TestTheRightAuthorsFeedbackNamesTheMendNineTimesInTen(t *testing.T) {
	g, random := newGate(t), rand.New(rand.NewPCG(2026, 13))
	tried, named := map[string]int{}, map[string]int{}
	for _, example := range [][2]string{{"shop/mended", "Contracts.cs"}, {"lending", "Core/Contracts.cs"}} {
		project := readExample(t, example[0])
		first := project.withAuthors()
		first.Protect, first.Options.AllErrors = []string{example[1]}, new(true)
		base := g.round(admission.Base{}, first)
		if base.Build.Status != api.StatusPassed {
			t.Fatalf("%s: %+v", example[0], base.Build.Diagnostics)
		}
		for _, e := range editsOf(project, random, example[1]) {
			round := g.round(base, files{e.path: e.content}.withAuthors())
			if round.Build.Status == api.StatusPassed {
				continue
			}
			tried[e.kind]++
			tried["all"]++
			if missed := unnamed(e, round); missed != "" {
				t.Logf("not named: %s in %s, %s", e.kind, e.path, missed)
				continue
			}
			named[e.kind]++
			named["all"]++
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(tried)) {
		t.Logf("%s: %d of %d", kind, named[kind], tried[kind])
	}
	if len(tried) < 7 || named["all"]*10 < tried["all"]*9 {
		t.Errorf("named %v of %v", named, tried)
	}
}

var sourceLine = regexp.MustCompile(`(?m)^ *\d* \| .*\n`)

// unnamed returns the feedback of an author who has to mend the edit, and is not told how. Quoted source does not count.
func unnamed(e edit, round admission.Base) string {
	var authors []string
	for _, d := range round.Build.Diagnostics {
		if d.Severity == api.SeverityError {
			authors = append(authors, d.Author)
		}
	}
	mend := e.others
	if slices.Contains(authors, e.path) || mend == "" {
		authors, mend = []string{e.path}, e.own
	}
	for _, author := range authors {
		feedback := report.Feedback(round.Build, round.Job.ShownSource, report.FeedbackOptions{Author: author})
		if round.Job.Guards(author) || !regexp.MustCompile(mend).MatchString(sourceLine.ReplaceAllString(feedback, "")) {
			return mend + ":\n" + feedback
		}
	}
	return ""
}

func readExample(t *testing.T, name string) files {
	project, folder := files{}, os.DirFS("../../examples/"+name)
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, path)
		project[path] = strings.ReplaceAll(string(content), "\r\n", "\n")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return project
}

// withAuthors gives each file an author of its own, who is named as the file is.
func (f files) withAuthors() api.Submission {
	s := f.submission()
	for i, file := range s.Files {
		s.Files[i].Author = file.Path
	}
	return s
}

// round builds on a base, unless that is empty.
func (g gate) round(base admission.Base, submission api.Submission) admission.Base {
	g.Helper()
	submission.Base = base.Build.ID
	built, refusal := g.submit(submission, base)
	if refusal != nil {
		g.Fatal(refusal)
	}
	return built
}
