package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// entry renders the first of a group in full, and only the places of the others. A hint is given once.
func entry(g *group, sources *excerpter, hinted map[string]bool) string {
	var b strings.Builder
	d := g.same[0]
	if d.Path != "" {
		b.WriteString(place(d) + ": ")
	}
	b.WriteString(kind(d))
	if slices.ContainsFunc(g.same, isNew) {
		b.WriteString(" (new)")
	} else if d.TestName != "" && isOld(d) {
		b.WriteString(" (still failing)")
	}
	b.WriteString(": " + indented(head(d.Message, maxMessageChars), "    ") + "\n")
	b.WriteString(sources.excerpt(d, func(carets string) string { return carets }))
	var places []string
	for i, d := range g.same {
		// Each file that is broken as a whole must be told so.
		if d.Hint != "" && (!hinted[d.Hint] || toolchain.IsFileHint(d.Hint)) {
			hinted[d.Hint] = true
			b.WriteString("    hint: " + indented(d.Hint, "    ") + "\n")
		}
		if i > 0 && i <= maxRepeatsListed {
			places = append(places, place(d))
		}
	}
	b.WriteString(related(d, func(path string) string { return path }))
	if more := len(g.same) - 1 - len(places); more > 0 {
		places = append(places, fmt.Sprintf("and %d more", more))
	}
	if len(places) > 0 {
		b.WriteString("    also at: " + strings.Join(places, ", ") + "\n")
	}
	if g.following > 0 {
		b.WriteString("    " + Count(g.following, "more error") + " in this file may follow from it.\n")
	}
	return b.String()
}

// related returns a line for each of a diagnostic's other places. locate turns a submitted path into the one to show.
func related(d api.Diagnostic, locate func(path string) string) string {
	var b strings.Builder
	for _, other := range d.Places() {
		label := "    see "
		if other.Cause {
			label = "    caused by "
		}
		b.WriteString(label + place(api.Diagnostic{Path: locate(other.Path), Line: other.Line, Column: other.Column}))
		if other.Author != "" {
			b.WriteString(" [" + Line(other.Author) + "]")
		}
		if other.Message != "" {
			b.WriteString(": " + Line(other.Message))
		}
		b.WriteString("\n")
	}
	return b.String()
}
