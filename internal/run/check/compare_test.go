package check

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/buildgate/buildgate/api"
)

// difference feeds the output in pieces of that size.
func difference(mode api.Compare, tolerance *float64, expected, output string, piece int) string {
	c := New(mode, tolerance, []byte(expected))
	for chunk := range slices.Chunk([]byte(output), piece) {
		_, _ = c.Write(chunk)
	}
	return c.Difference()
}

func TestADifferenceSaysWhereItIs(t *testing.T) {
	long := strings.Repeat("é", 100)
	for _, c := range []struct{ mode, expected, output, want string }{
		{"lines", "3\n", "4\n", `line 1: expected "3", got "4"`},
		{"lines", "a\r\nb\r\n", "a\r\nbc\r\nd", `line 2: expected "b", got "bc"`},
		{"lines", "a\nb\n", "a\n", `line 2: expected "b", got the end of the output`},
		{"lines", "a\n\nb\n", "a", `line 3: expected "b", got the end of the output`},
		{"lines", "a\n", "a\n\nb\n", `line 3: expected the end of the output, got "b"`},
		{"lines", "a\nb", "a\n\nb", `line 2: expected "b", got ""`},
		{"lines", "abc", "ab", `line 1: expected "abc", got "ab"`},
		{"lines", "a", "a  b", `line 1: expected "a", got "a  b"`},
		{"lines", long + "x", long + "y", `line 1, column 101: expected "…` + long[:30] + `x", got "…` + long[:30] + `y"`},
		{"exact", "a b", "a b\n", `line 1: expected "a b", got "a b\n"`},
		{"exact", "a\n", "a\r\n", `line 1: expected "a\n", got "a\r\n"`},
		{"exact", "a\n", "a\n\xff", `line 2: expected the end of the output, got "\xff"`},
		{"tokens", "1 2 3", "1\n2 4\n", `line 2, word 2: expected "3", got "4"`},
		{"tokens", "1 2", "1", `line 1, word 2: expected "2", got the end of the output`},
		{"tokens", "1", "1 22", `line 1, word 2: expected the end of the output, got "22"`},
		{"tokens", "1.0", "1", `line 1, word 1: expected "1.0", got "1"`},
	} {
		if got := difference(api.Compare(c.mode), nil, c.expected, c.output, 1); got != c.want {
			t.Errorf("%s of %q and %q: got %s, want %s", c.mode, c.expected, c.output, got, c.want)
		}
	}
}

func TestOnlyNumbersAgreeWithinTheTolerance(t *testing.T) {
	for _, c := range []struct {
		expected, output string
		tolerance        float64
		agree            bool
	}{
		{"0.3333333", "0.33333334", 1e-6, true}, {"0.333", "0.334", 1e-6, false},
		{"1000000", "1.0000005e6", 1e-6, true}, {"1000000", "1000002", 1e-6, false},
		{"0.1", "0.2", 0.1, true}, {"0.1", "0.20000000000000001", 0.1, false},
		{"1", "1.000", 0, true}, {"-0", "0", 0, true}, {"9007199254740993", "9007199254740992", 0, false},
		{"1", "NaN", 9, false}, {"NaN", "NaN", 0, true}, {"1e999", "Inf", 9, false}, {"1e999", "2e999", 0.1, false},
		{"1000000007", "1000000008", 1e-6, false}, {"1000000007.0", "1000000008", 1e-6, true}, {"7", "+007", 1e-6, true},
		{"16", "0x10", 1, false}, {"1", "1." + strings.Repeat("0", 2000) + "x", 1, false},
	} {
		if got := difference(api.CompareTokens, &c.tolerance, c.expected, c.output, 3); (got == "") != c.agree {
			t.Errorf("%s and %.30s within %g: got %q", c.expected, c.output, c.tolerance, got)
		}
	}
}

func TestStreamingAgreesWithComparingTheWhole(t *testing.T) {
	lineEnds := regexp.MustCompile(`[ \t\r]*\n`)
	normal := map[api.Compare]func(string) string{
		api.CompareExact:  func(s string) string { return s },
		api.CompareTokens: func(s string) string { return strings.Join(strings.Fields(s), " ") },
		api.CompareLines:  func(s string) string { return strings.TrimRight(lineEnds.ReplaceAllString(s, "\n"), " \t\r\n") },
	}
	text := rapid.StringOfN(rapid.SampledFrom([]rune("aab \t\r\n\n")), 0, 6, -1)
	for seed := range 20_000 {
		start := text.Example(seed)
		expected, output := start+text.Example(seed+1), start+text.Example(seed+2)
		for mode, normalise := range normal {
			got := difference(mode, nil, expected, output, seed%4+1)
			if agree := normalise(expected) == normalise(output); agree != (got == "") {
				t.Fatalf("%s of %q and %q: got %q", mode, expected, output, got)
			}
		}
	}
}

func TestAFloodIsComparedInFixedMemory(t *testing.T) {
	for _, mode := range []api.Compare{api.CompareLines, api.CompareTokens, api.CompareExact} {
		for _, filler := range []string{" ", "x", "\n"} {
			c, chunk := New(mode, nil, []byte("x")), []byte(strings.Repeat(filler, 64<<10))
			if allocations := testing.AllocsPerRun(20, func() { _, _ = c.Write(chunk) }); allocations > 0 {
				t.Errorf("%s of %q: %v allocations for each piece", mode, filler, allocations)
			}
		}
	}
}
