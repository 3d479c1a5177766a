package judge

import (
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/skips"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/buildgate/token"
)

// MarkDeclaredSkips sets Declared on each skipped test whose skip a hidden or protected file declares.
func MarkDeclaredSkips(job *buildgate.Job, language buildgate.Language, words skips.Words, results []api.TestResult) {
	if !job.Pins() || !slices.ContainsFunc(results, func(r api.TestResult) bool { return r.Outcome == api.TestSkipped }) {
		return
	}
	var guarded, others []token.Tokens
	for _, f := range job.Files {
		if !language.IsSource(f.Path) {
			continue
		}
		if code, _ := language.Scan(text.String(f.Content)); job.Guards(f.Path) {
			guarded = append(guarded, code)
		} else {
			others = append(others, code)
		}
	}
	suite := skips.Read(words, guarded, others)
	for i, r := range results {
		// A result's place, if the runner gives one, is where the skip was raised.
		results[i].Declared = r.Outcome == api.TestSkipped && (r.Path == "" || job.Guards(r.Path)) && suite.Declares(r.Name)
	}
}
