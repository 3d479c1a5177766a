package token

import (
	"fmt"
	"testing"
)

func TestStringsAndCommentsAreNeverTakenForCode(t *testing.T) {
	for _, c := range []struct {
		grammar      Grammar
		source, want string
	}{
		{Grammar{}, `f("a\"b", 'c') // "d`, `[{1 f 1} {0 ( 1} {3 a\"b 1} {0 , 1} {3 c 1} {0 ) 1}] [{4 // "d 1}]`},
		{Grammar{}, "/* a\r\n*/ 1x `\\` &'a b", "[{2 1x 2} {3 \\ 2} {0 & 2} {0 ' 2} {1 a 2} {1 b 2}] [{4 /* a\r\n*/ 1}]"},
		{Grammar{}, "\"open\né", "[{3 open 1} {1 é 2}] []"},
		{Grammar{LongStrings: true}, "\"a\nb\" \"", "[{3 a\nb 1} {3  2}] []"},
		{Grammar{HashComments: true, SingleQuotes: true}, "'a#' // \"\"\"b\"\n\"\"\" # c", "[{3 a# 1} {0 / 1} {0 / 1} {3 b\"\n 1}] [{4 # c 2}]"},
	} {
		withoutOffsets := func(all []Token) (shown []string) {
			for _, t := range all {
				shown = append(shown, fmt.Sprintf("{%d %s %d}", t.Kind, t.Text, t.Line))
			}
			return shown
		}
		code, comments := c.grammar.Scan(c.source)
		if got := fmt.Sprint(withoutOffsets(code), withoutOffsets(comments)); got != c.want {
			t.Errorf("%q: got %q", c.source, got)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add("func f(a) { \"\\")
	f.Add("/*")
	f.Fuzz(func(t *testing.T, source string) {
		code, comments := Grammar{}.Scan(source)
		for i := range code {
			code.DeclaresFunction(i)
		}
		if len(code)+len(comments) > len(source) {
			t.Errorf("%d tokens from %d bytes", len(code)+len(comments), len(source))
		}
	})
}
