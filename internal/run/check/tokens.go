package check

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
)

const whiteSpace = " \t\n\v\f\r"

// maxNumberBytes is the longest word that is read as a number.
const maxNumberBytes = 1024

// tokens compares word by word.
type tokens struct {
	tolerance *float64
	want      []byte // the present word; empty once nothing more is expected
	rest      []byte

	line, word int // the place in the output, from 1
	size       int // of the word that is arriving
	matched    int // how much of it is the start of want
	// beyond holds the start of the rest of it.
	beyond     []byte
	difference string
}

func newTokens(expected []byte, tolerance *float64) *tokens {
	t := &tokens{tolerance: tolerance, rest: expected, line: 1}
	t.advance()
	return t
}

func (t *tokens) advance() {
	t.rest = bytes.TrimLeft(t.rest, whiteSpace)
	end := bytes.IndexAny(t.rest, whiteSpace)
	if end < 0 {
		end = len(t.rest)
	}
	t.want, t.rest = t.rest[:end], t.rest[end:]
	t.word, t.size, t.matched, t.beyond = t.word+1, 0, 0, t.beyond[:0]
}

func (t *tokens) Write(output []byte) (int, error) {
	for i := 0; i < len(output) && t.difference == ""; i++ {
		switch c := output[i]; {
		case c == '\n':
			t.endWord()
			t.line, t.word = t.line+1, 1
		case c == ' ' || '\t' <= c && c <= '\r':
			t.endWord()
		case t.matched == t.size && t.matched < len(t.want) && c == t.want[t.matched]:
			t.size, t.matched = t.size+1, t.matched+1
		default:
			t.size++
			if len(t.beyond) < maxNumberBytes {
				t.beyond = append(t.beyond, c)
			}
		}
	}
	return len(output), nil
}

func (t *tokens) endWord() {
	if t.size == 0 {
		return
	}
	if t.size == t.matched && t.size == len(t.want) {
		t.advance()
		return
	}
	from := max(t.matched-maxNumberBytes, 0)
	got := append(bytes.Clone(t.want[from:t.matched]), t.beyond...)
	if t.tolerance != nil && t.size <= maxNumberBytes && near(t.want, got, *t.tolerance) {
		t.advance()
		return
	}
	t.differ(quote(got, t.matched-from))
}

func (t *tokens) differ(got string) {
	expected := theEnd
	if len(t.want) > 0 {
		expected = quote(t.want, t.matched)
	}
	t.difference = describe(fmt.Sprintf("line %d, word %d", t.line, t.word), expected, got)
}

func (t *tokens) Difference() string {
	if t.difference == "" {
		t.endWord()
	}
	if t.difference == "" && len(t.want) > 0 {
		t.differ(theEnd)
	}
	return t.difference
}

// decimal leaves out NaN, infinities and hexadecimal, which agree only with the same word.
var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?$`)

var integer = regexp.MustCompile(`^[-+]?\d+$`)

// near reports whether both are numbers that differ by at most the tolerance, or by that share of the expected one. Two
// that are written as integers must be equal, since no rounding can explain a difference.
func near(want, got []byte, tolerance float64) bool {
	if len(want) > maxNumberBytes || !decimal.Match(want) || !decimal.Match(got) {
		return false
	}
	if integer.Match(want) && integer.Match(got) {
		tolerance = 0
	}
	a, errA := strconv.ParseFloat(string(want), 64)
	b, errB := strconv.ParseFloat(string(got), 64)
	// Floats are quick, and decide all that is not too close to call.
	gap, allowed, rounding := math.Abs(a-b), tolerance*max(1, math.Abs(a)), 1e-15*max(1, math.Abs(a), math.Abs(b))
	if errA == nil && errB == nil && math.Abs(gap-allowed) > rounding+1e-15*allowed {
		return gap < allowed
	}
	return nearExactly(string(want), string(got), tolerance)
}

// nearExactly takes the tolerance as the decimal that the caller wrote, so that 0.1 and 0.2 are within 0.1.
func nearExactly(want, got string, tolerance float64) bool {
	a, _ := new(big.Rat).SetString(want) // all three are decimals
	b, _ := new(big.Rat).SetString(got)
	allowed, _ := new(big.Rat).SetString(strconv.FormatFloat(tolerance, 'g', -1, 64))
	gap := b.Abs(b.Sub(a, b))
	return gap.Cmp(allowed) <= 0 || gap.Cmp(allowed.Mul(allowed, a.Abs(a))) <= 0
}
