package report

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/rivo/uniseg"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// A line longer than excerptUnits is shown as a window that starts leadUnits before the span.
const (
	excerptUnits = 140
	leadUnits    = 50
)

// excerpter decodes each file and each line once, since a thousand diagnostics may lie on one line of megabytes.
type excerpter struct {
	source   Source
	language toolchain.Toolchain
	files    map[string][]string
	units    map[*string][]uint16
}

func newExcerpter(build api.Build, source Source) *excerpter {
	return &excerpter{source: source, language: languageOf(build), files: map[string][]string{}, units: map[*string][]uint16{}}
}

// excerpt returns the diagnostic's source line and, if it has a column, the marks on its span. It is empty if the line is
// not known.
func (e *excerpter) excerpt(d api.Diagnostic, mark func(string) string) string {
	units, ok := e.line(d)
	if !ok {
		return ""
	}
	start := min(max(d.Column-1, 0), len(units))
	end := start
	switch {
	case d.EndLine > d.Line:
		end = len(units)
	case d.EndColumn > d.Column:
		end = min(d.EndColumn-1, len(units))
	}
	before, span, after := window(units, start, end)
	gutter := fmt.Sprintf("%5d", d.Line)
	text := strings.TrimRight(gutter+" | "+before+span+after, " ") + "\n"
	if d.Column < 1 {
		return text
	}
	carets := strings.Repeat("^", max(uniseg.StringWidth(span), 1))
	return text + strings.Repeat(" ", len(gutter)) + " | " + strings.Repeat(" ", uniseg.StringWidth(before)) + mark(carets) + "\n"
}

func (e *excerpter) line(d api.Diagnostic) ([]uint16, bool) {
	if e.source == nil || d.Generated {
		return nil, false
	}
	lines, known := e.files[d.Path]
	if !known {
		if content, ok := e.source(d.Path); ok && content != nil {
			lines = e.language.Lines(content)
		}
		e.files[d.Path] = lines
	}
	if d.Line < 1 || d.Line > len(lines) {
		return nil, false
	}
	line := &lines[d.Line-1]
	if e.units[line] == nil {
		e.units[line] = utf16.Encode([]rune(*line))
	}
	return e.units[line], true
}

// window splits a line around its span, as printable text of bounded length.
func window(units []uint16, start, end int) (before, span, after string) {
	from, to := 0, len(units)
	if len(units) > excerptUnits {
		from = wholeCharacter(units, max(start-leadUnits, 0))
		to = wholeCharacter(units, min(from+excerptUnits, len(units)))
	}
	end = min(end, to)
	show := func(part []uint16) string {
		return Line(strings.ReplaceAll(string(utf16.Decode(part)), "\t", "    "))
	}
	before, span, after = show(units[from:start]), show(units[start:end]), show(units[end:to])
	if from > 0 {
		before = "…" + before
	}
	if to < len(units) {
		after += "…"
	}
	return before, span, after
}

// wholeCharacter moves i back if it points at the second half of a surrogate pair.
func wholeCharacter(units []uint16, i int) int {
	if i > 0 && i < len(units) && units[i] >= 0xdc00 && units[i] <= 0xdfff {
		return i - 1
	}
	return i
}
