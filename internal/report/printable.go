// Package report renders a build for its readers: text for a terminal, feedback for a model's next prompt, and SARIF
// and JUnit XML for tools. Paths, messages and sources are untrusted, so none of their control characters is ever
// written raw. What is hidden was removed before a build gets here. It knows no HTTP, Redis or Docker.
package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s as one line that is safe on a terminal. Control characters, line breaks and the marks that reorder
// text are written as escapes.
func Line(s string) string { return escape(s, "") }

// Block is [Line] for text of several lines: it keeps tabs and line feeds, and turns CRLF into a line feed.
func Block(s string) string { return escape(strings.ReplaceAll(s, "\r\n", "\n"), "\t\n") }

func escape(s, keep string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case !steers(r) || strings.ContainsRune(keep, r):
			b.WriteRune(r)
		case r < utf8.RuneSelf:
			fmt.Fprintf(&b, `\x%02x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
		s = s[size:]
	}
	return b.String()
}

// steers reports whether a terminal or an editor would act on r instead of showing it.
func steers(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// indented returns text as a [Block] whose later lines start with prefix, so that none can pose as a line of the report.
func indented(text, prefix string) string {
	return strings.ReplaceAll(strings.TrimRight(Block(text), "\n"), "\n", "\n"+prefix)
}

// head returns s cut to at most n characters, the last of which is an ellipsis if anything was dropped.
func head(s string, n int) string {
	if utf8.RuneCountInString(s) <= n {
		return s
	}
	if n <= 0 {
		return ""
	}
	return string([]rune(s)[:n-1]) + "…"
}

// Count returns a number with its noun, such as "1 error" or "2 errors".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
