// Package diagnostics orders, bounds and prints lists of api.Diagnostic, the one model that every toolchain's findings
// become. All that it gets is untrusted.
package diagnostics

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// maxMessageBytes is far above any real message. It stops one hostile diagnostic from filling a record.
const maxMessageBytes = 32 << 10

// maxListBytes bounds the text of a whole list in the same way.
const maxListBytes = 2 << 20

// Tidy lists each diagnostic once, errors first and then by place, cuts the list to limit, and counts the whole.
func Tidy(all []api.Diagnostic, limit int) ([]api.Diagnostic, api.Counts) {
	list := append([]api.Diagnostic{}, all...)
	slices.SortStableFunc(list, func(a, b api.Diagnostic) int {
		return cmp.Or(compare(a, b), cmp.Compare(rank(a.Origin), rank(b.Origin)), cmp.Compare(a.EndLine, b.EndLine), cmp.Compare(a.EndColumn, b.EndColumn))
	})
	list = slices.CompactFunc(list, func(a, b api.Diagnostic) bool { return compare(a, b) == 0 })

	var counts api.Counts
	kept, size := 0, 0
	for i := range list {
		d := &list[i]
		if d.Severity == api.SeverityError {
			counts.Errors++
		} else {
			counts.Warnings++
		}
		d.Message, d.Code, d.Path = Clip(d.Message, maxMessageBytes), Clip(d.Code, 128), Clip(d.Path, 4096)
		size += Size(*d)
		if i < limit && size <= maxListBytes {
			kept++
		}
	}
	counts.Omitted = len(list) - kept
	return slices.Clone(list[:kept]), counts
}

// Size returns the bytes of a diagnostic's text.
func Size(d api.Diagnostic) int {
	size := len(d.Message) + len(d.Path) + len(d.Hint)
	for _, place := range d.Places() {
		size += len(place.Message) + len(place.Path)
	}
	return size
}

func compare(a, b api.Diagnostic) int {
	return cmp.Or(
		cmp.Compare(a.Severity, b.Severity), // "error" sorts before "warning"
		cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
		cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message))
}

// rank picks who keeps a diagnostic that two have reported.
func rank(o api.Origin) int {
	return slices.Index([]api.Origin{api.OriginGate, api.OriginCompiler, api.OriginBuild}, o)
}

// HasError reports whether any of the diagnostics is an error.
func HasError(list []api.Diagnostic) bool {
	return slices.ContainsFunc(list, func(d api.Diagnostic) bool { return d.Severity == api.SeverityError })
}

// Clip returns valid UTF-8 of about limit bytes at most, with an ellipsis if it cut anything.
func Clip(text string, limit int) string {
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// Print returns a line for each diagnostic, as far as they fit limit bytes, and reports whether it left any out.
func Print(list []api.Diagnostic, limit int, format func(api.Diagnostic) string) (output string, truncated bool) {
	var printed strings.Builder
	for _, d := range list {
		line := format(d) + "\n"
		if printed.Len()+len(line) > limit {
			return printed.String(), true
		}
		printed.WriteString(line)
	}
	return printed.String(), false
}

// Line is the usual format for [Print].
func Line(d api.Diagnostic) string {
	said := fmt.Sprintf("%s %s: %s", d.Severity, d.Code, d.Message)
	switch {
	case d.Path == "":
		return said
	case d.Line == 0:
		return d.Path + ": " + said
	}
	return fmt.Sprintf("%s:%d:%d: %s", d.Path, d.Line, max(d.Column, 1), said)
}
