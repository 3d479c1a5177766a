package check

import (
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/transform"

	"github.com/buildgate/buildgate/api"
)

// Comparison takes all of a program's output, as it arrives and in a fixed amount of memory. Its Write never fails.
type Comparison interface {
	io.Writer
	// Difference says, once the output has ended, where it first differs. It is empty if it agrees.
	Difference() string
}

// New returns a comparison that keeps expected, and never changes it. tolerance is for tokens, and may be nil.
func New(mode api.Compare, tolerance *float64, expected []byte) Comparison {
	if mode == api.CompareTokens {
		return newTokens(expected, tolerance)
	}
	return newLines(expected, mode == api.CompareExact)
}

// folded compares in one letter case.
type folded struct {
	*transform.Writer
	inner Comparison
}

func newFolded(mode api.Compare, tolerance *float64, expected []byte) folded {
	inner := New(mode, tolerance, cases.Fold().Bytes(expected))
	return folded{transform.NewWriter(inner, cases.Fold()), inner}
}

func (f folded) Difference() string {
	_ = f.Close() // the inner one never fails
	return f.inner.Difference()
}

// A difference is shown with this many bytes before it, and this many from it on.
const (
	shownBefore = 30
	shownAfter  = 50
)

const theEnd = "the end of the output"

// quote shows the part of text around a place, as a Go string, so that blanks and control characters can be seen.
func quote(text []byte, at int) string {
	from, to := max(at-shownBefore, 0), min(at+shownAfter, len(text))
	for from > 0 && from < len(text) && !utf8.RuneStart(text[from]) && from > at-shownBefore-utf8.UTFMax {
		from--
	}
	for to < len(text) && !utf8.RuneStart(text[to]) && to < at+shownAfter+utf8.UTFMax {
		to++
	}
	shown := string(text[from:to])
	if from > 0 {
		shown = "…" + shown
	}
	if to < len(text) {
		shown += "…"
	}
	return strconv.Quote(shown)
}

func describe(place, expected, got string) string {
	return fmt.Sprintf("%s: expected %s, got %s", place, expected, got)
}
