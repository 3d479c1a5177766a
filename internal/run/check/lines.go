package check

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"
)

// blanks may follow a line, unless the comparison is exact.
const blanks = " \t\r"

// lines compares line by line. When it is exact, a line includes its line feed, and nothing is ignored.
type lines struct {
	exact  bool
	number int    // of the present line, from 1
	want   []byte // the present line
	ended  bool   // nothing more is expected, and want is empty
	rest   []byte // the expected lines after it

	matched int    // how much of want has come
	beyond  []byte // the start of what came after that on this line
	differs bool
	// lineEnded says that the line which differs has come whole.
	lineEnded bool
}

func newLines(expected []byte, exact bool) *lines {
	if !exact {
		expected = bytes.TrimRight(expected, blanks+"\n")
	}
	l := &lines{exact: exact, rest: expected}
	l.advance()
	return l
}

func (l *lines) advance() {
	l.number, l.matched, l.beyond, l.ended = l.number+1, 0, l.beyond[:0], len(l.rest) == 0
	end := bytes.IndexByte(l.rest, '\n') + 1
	if end == 0 {
		end = len(l.rest)
	}
	l.want, l.rest = l.rest[:end], l.rest[end:]
	if !l.exact {
		l.want = bytes.TrimRight(l.want, blanks+"\n")
	}
}

func (l *lines) Write(output []byte) (int, error) {
	for _, c := range output {
		if l.lineEnded {
			break
		}
		l.take(c)
	}
	return len(output), nil
}

func (l *lines) take(c byte) {
	whole := l.matched == len(l.want)
	switch {
	case l.differs:
	case !whole && c == l.want[l.matched]:
		l.matched++
		if c == '\n' {
			l.advance()
		}
		return
	case whole && !l.exact && c == '\n':
		l.advance()
		return
	case !whole || l.exact || c != ' ' && c != '\t' && c != '\r':
		l.differs = true
	}
	l.lineEnded = l.differs && c == '\n'
	if len(l.beyond) <= shownAfter+utf8.UTFMax && (c != '\n' || l.exact) {
		l.beyond = append(l.beyond, c)
	}
}

func (l *lines) Difference() string {
	// The output may lack its last line feed. What is then expected is the next line that is not empty.
	for !l.differs && !l.ended && l.matched == len(l.want) {
		l.advance()
	}
	if !l.differs && l.ended {
		return ""
	}
	place, expected, got := fmt.Sprint("line ", l.number), theEnd, theEnd
	if l.matched > shownBefore {
		place += fmt.Sprint(", column ", utf8.RuneCount(l.want[:l.matched])+1)
	}
	if !l.ended {
		expected = quote(l.want, l.matched)
	}
	if l.differs || l.matched > 0 {
		from := max(l.matched-2*shownBefore, 0)
		printed := slices.Concat(l.want[from:l.matched], l.beyond)
		if !l.exact && l.lineEnded {
			printed = bytes.TrimSuffix(printed, []byte("\r"))
		}
		got = quote(printed, min(l.matched-from, len(printed)))
	}
	return describe(place, expected, got)
}
