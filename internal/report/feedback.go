package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/buildgate/buildgate/api"
)

// DefaultMaxChars bounds feedback when the caller gives no bound.
const DefaultMaxChars = 8000

// No one part of the feedback may crowd out the rest.
const (
	maxRepeatsListed = 8
	maxMessageChars  = 1500
	maxStreamChars   = 1500
	maxNameChars     = 80
	maxAuthorsListed = 20
)

// FeedbackOptions tune [Feedback].
type FeedbackOptions struct {
	// Author keeps only the diagnostics that this author can mend or has caused, and those that concern everyone.
	Author string
	// Authors are all that the build has. If it is not nil, an Author who is not among them is warned of.
	Authors []string
	// MaxChars bounds the text, in Unicode code points. Zero or less means DefaultMaxChars.
	MaxChars int
}

// Feedback renders a build as text for a model's next prompt. Its first line has the verdict and the true totals.
func Feedback(build api.Build, source Source, options FeedbackOptions) string {
	limit := options.MaxChars
	if limit <= 0 {
		limit = DefaultMaxChars
	}
	failures, listed := splitFailures(build)
	text := opening(build)
	var othersFailures []failure
	if options.Author != "" {
		to := reader{options.Author, build, source}
		text += cmp.Or(unknownAuthor(options), to.share()) + to.leftFromBefore(listed)
		listed = slices.DeleteFunc(slices.Clone(listed), func(d api.Diagnostic) bool { return !to.isTold(d) })
		othersFailures = slices.DeleteFunc(slices.Clone(failures), to.canMend)
		failures = slices.DeleteFunc(failures, func(f failure) bool { return !to.canMend(f) })
	}
	if hidesErrors(build) {
		text += hiddenErrorsNote + "\n"
	}

	var parts []part
	errors := 0
	sources, hinted := newExcerpter(build, source), map[string]bool{}
	for _, g := range fold(sources.language, listed) {
		if g.same[0].Severity == api.SeverityError {
			errors++
		}
		if first := &g.same[0]; first.Code == api.CodeRunFailed && !isPlacedCrash(*first) && build.Run != nil {
			first.Message, _, _ = strings.Cut(first.Message, ":\n") // it quotes what follows in full
		}
		parts = append(parts, part{text: entry(g, sources, hinted), diagnostics: len(g.same) + g.following})
	}
	if build.Run != nil && build.Status != api.StatusCancelled {
		stderr := build.Run.Stderr
		if slices.ContainsFunc(listed, isPlacedCrash) {
			stderr, _ = beforeCrash(sources.language, stderr)
		}
		// What a program printed matters more than the warnings.
		parts = slices.Insert(parts, errors, part{text: program(build.Run, stderr)})
	}
	if len(othersFailures) > 0 {
		parts = slices.Insert(parts, errors, part{text: namesOf("Failed, for others to mend", othersFailures), diagnostics: len(othersFailures)})
	}
	parts = slices.Insert(parts, errors, failureParts(failures, sources)...)
	return fit(text, parts, len(listed)+len(failures)+len(othersFailures)+build.Counts.Omitted, limit)
}

// part is a paragraph of feedback, and how many diagnostics it stands for.
type part struct {
	text        string
	diagnostics int
}

// fit adds parts to text while they fit the limit, and then says how many of the diagnostics it left out.
func fit(text string, parts []part, left, limit int) string {
	closing := func(left int) string {
		if left == 0 {
			return ""
		}
		return "\n" + Count(left, "more diagnostic") + " not shown.\n"
	}
	var b strings.Builder
	b.WriteString(text)
	room := limit - utf8.RuneCountInString(text)
	for i, p := range parts {
		size, spare := utf8.RuneCountInString(p.text)+1, room-len(closing(left-p.diagnostics))
		if size > spare {
			// The start of the first error is worth more than a count of errors.
			const shortestUseful = 40
			if i == 0 && spare >= shortestUseful {
				b.WriteString("\n" + head(p.text, spare-2) + "\n")
				left -= p.diagnostics
			}
			break
		}
		b.WriteString("\n" + p.text)
		room, left = room-size, left-p.diagnostics
	}
	return head(b.String()+closing(left), limit)
}

func opening(build api.Build) string {
	switch build.Status {
	case api.StatusPassed, api.StatusFailed:
		facts := []string{totals(build)}
		if build.Tests != nil {
			facts = append(facts, testTotals(build.Tests))
		}
		facts = append(facts, limitsOfCheck(build)...)
		return fmt.Sprintf("%s: %s.\n%s", verdict(build), strings.Join(facts, "; "), causes[build.Cause])
	case api.StatusError:
		if BadChecker(build) {
			return verdict(build) + ": the code was not judged. Do not change it; the tests must be mended, and a retry will not help.\n"
		}
		return verdict(build) + ": the code was not judged. Do not change it; submit it again.\n"
	case api.StatusCancelled:
		return verdict(build) + ": the code was not judged.\n"
	default:
		return verdict(build) + ": the build has not ended.\n"
	}
}

var causes = map[api.Cause]string{
	api.CauseProject:     "The fault is in the build files.\n",
	api.CauseUnavailable: "The build needs a package, framework or SDK that the gate lacks.\n",
	api.CauseLimit:       "The build ran into a limit.\n",
	api.CauseRun:         "The code compiled, but the program failed when it ran.\n",
	api.CauseTests:       "The code compiled, but did not pass its tests.\n",
}

// unknownAuthor keeps a mistyped name from being told that its files are well.
func unknownAuthor(options FeedbackOptions) string {
	if options.Authors == nil || slices.Contains(options.Authors, options.Author) {
		return ""
	}
	warning := fmt.Sprintf("Warning: this build has no author %q", head(options.Author, maxNameChars))
	if len(options.Authors) == 0 {
		return warning + ", nor any other.\n"
	}
	names := options.Authors[:min(len(options.Authors), maxAuthorsListed)]
	return warning + ". Its authors are " + Line(head(strings.Join(names, ", "), maxAuthorsListed*maxNameChars)) + ".\n"
}

// share tells an author how much of the trouble is theirs, so that no diagnostics is never taken for a pass.
func (r reader) share() string {
	build, author := r.build, r.author
	if len(build.Diagnostics) == 0 {
		return ""
	}
	var errors, warnings, caused int
	for _, d := range build.Diagnostics {
		switch {
		case d.Author != author && r.caused(d):
			caused++
		case d.Author != author:
		case d.Severity == api.SeverityError:
			errors++
		default:
			warnings++
		}
	}
	text := fmt.Sprintf("In the files of %s: %s, %s", Line(author), Count(errors, "error"), Count(warnings, "warning"))
	if build.Counts.Omitted > 0 {
		text += fmt.Sprintf(", among the first %d of the build", len(build.Diagnostics))
	}
	if caused > 0 {
		text += fmt.Sprintf(".\nChanges by %s caused %s in the files of others", Line(author), Count(caused, "error"))
	}
	return text + ".\n"
}

// leftFromBefore only counts the errors in guarded files that everyone was told of in an earlier round.
func (r reader) leftFromBefore(list []api.Diagnostic) string {
	left := slices.DeleteFunc(slices.Clone(list), func(d api.Diagnostic) bool { return !isOld(d) || !r.nobodyCanMend(d) || r.isTold(d) })
	if len(left) == 0 {
		return ""
	}
	return "In protected files, as before this round: " + Count(len(left), "error") + ".\n"
}
