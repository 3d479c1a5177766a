package blame_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// A round is ended outside any sandbox, so no source may make that panic.
func TestAnySourceGetsAtMostAFewCauses(t *testing.T) {
	words := strings.Fields(`a b MAX ( ) [ ] { } < > , ; : = . # @ * ! \ ' " "s" 1 const var type import from use class struct enum impl func fn def function
		export exports require pub define include namespace template self extern typedef if async macro_rules`)
	soup := rapid.SliceOfN(rapid.SampledFrom(append(words, "\n", "\n", "\n  ")), 1, 30)
	rapid.Check(t, func(r *rapid.T) {
		before, after := strings.Join(soup.Draw(r, "before"), " "), strings.Join(soup.Draw(r, "after"), " ")
		for _, extension := range []string{"go", "py", "ts", "java", "rs", "c"} {
			changed, other := "a."+extension, "b."+extension
			for _, at := range []string{changed, other} {
				fails := fmt.Sprintf("%s:1: duplicate name 'a', undefined: b", at)
				if got := told(t, step{files: files{changed: before, other: after}}, step{files{changed: after}, fails}); strings.Count(got, " | ") > 6 {
					r.Fatalf("got %s", got)
				}
			}
		}
	})
}
