package judge

import (
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/buildgate/wildcard"
)

// Wildcards returns a failed result for each unguarded file that gives a guarded suite an equality which is always true.
// The sources are those that hold the suite's tests.
func Wildcards(job *buildgate.Job, language buildgate.Language, words wildcard.Words, sources []string) []api.TestResult {
	if !guardsTests(job, sources) {
		return nil
	}
	var results []api.TestResult
	for _, f := range job.Files {
		if !language.IsSource(f.Path) || job.Guards(f.Path) || !words.TestsBesideCode && slices.Contains(sources, f.Path) {
			continue
		}
		code, _ := language.Scan(text.String(f.Content))
		if lines := words.Find(code); len(lines) > 0 {
			results = append(results, api.TestResult{
				Name: f.Path, Path: f.Path, Line: lines[0], Outcome: api.TestFailed,
				Message: "This equality is true of anything, so it does not satisfy a hidden or protected test.",
			})
		}
	}
	return results
}
