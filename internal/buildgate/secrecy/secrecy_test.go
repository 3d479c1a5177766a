package secrecy

import (
	"regexp"
	"slices"
	"testing"

	"github.com/buildgate/buildgate/api"
)

var index = NewIndex(Language{Missing: regexp.MustCompile(`undefined: (\w+)`)}, []File{
	{Path: "rev.x", IsSource: true, Content: []byte("type Widget struct{}\nfunc Rev(s string) []byte {\nreturn own(\"mine\", 7) // yes 42\n}")},
	{Path: "rev_test.x", IsSource: true, Hidden: true, Content: []byte(`const wanted = 42 // the result should be empty
func TestRev(t T) {
	got := Rev("kumquat")
	check(got, '(', "yes", "index", Absent, got.kumquat, got.Size)
	t.Run("plain title", body); t.Run(name, body); test("a title", body); test("a " + name, body)
}`)},
	{Path: "key.txt", Hidden: true, Content: []byte("empty quince")},
})

func TestAMessageKeepsOnlyWhatIsKnownToBeHarmless(t *testing.T) {
	for _, c := range []struct{ path, said, shown string }{
		{"rev_test.x", `invalid operation: Rev("kumquat") != "persimmon" (mismatched types []byte and string)`, `invalid operation: Rev("…") != "…" (mismatched types []byte and string)`},
		{"rev_test.x", `cannot use "yes" as Widget`, `cannot use "…" as Widget`},
		{"rev_test.x", `cannot use "(()) cut off`, `cannot use "…"`},
		{"rev_test.x", `cannot use []int{-1, 2.5, 0x3} (constant 42) as true`, `cannot use []int{…} (constant …) as …`},
		{"rev_test.x", `cannot use '(' or 'index' as 'Widget'`, `cannot use '…' or '…' as 'Widget'`},
		{"rev_test.x", `cannot use kumquat, xhzdhng or 😀`, `cannot use … or …`},
		{"rev_test.x", `undefined: Absent`, `undefined: Absent`},
		{"rev_test.x", `undefined: Size`, `undefined: Size`},
		{"rev_test.x", `undefined: kumquat`, `undefined: …`},
		{"rev_test.x", `Expected 2 arguments, but got 1.`, `Expected 2 arguments, but got 1.`},
		{"rev.x", `cannot use "mine" and 7 in own, or "kumquat" and 9`, `cannot use "mine" and 7 in own, or "…" and …`},
		{"rev.x", `error: the result should be empty`, `error: …`},
		{"rev.x", `no such instruction: empty`, `no such instruction: …`},
		{"rev.x", `error: func TestRev(t T) { got := Rev("kumquat") check(got`, Withheld},
		{"rev.x", `index`, `…`},
		{"key.txt", `expected type`, Withheld},
	} {
		d := index.Diagnostic(api.Diagnostic{Origin: api.OriginCompiler, Path: c.path, Line: 3, Message: c.said, Hint: c.said})
		if d.Message != c.shown || d.Hint != c.shown && d.Hint != "" {
			t.Errorf("in %s, %s\nbecame %s\nand %s\nwant %s", c.path, c.said, d.Message, d.Hint, c.shown)
		}
	}
}

func TestAnErrorInAHiddenFileLeadsToTheVisibleSignature(t *testing.T) {
	d := api.Diagnostic{Severity: api.SeverityError, Path: "rev_test.x", Line: 4, Related: &[]api.Related{{Path: "rev_test.x", Line: 1, Message: "wanted"}}}
	want := []api.Related{{Path: "rev.x", Line: 2, Message: "the hidden file uses Rev, declared as: func Rev(s string) []byte"}}
	if got := index.Diagnostic(d).Places(); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAPathThatWasNotSubmittedIsDropped(t *testing.T) {
	if d := index.Diagnostic(api.Diagnostic{Path: "kumquat", Line: 42, MissingPackage: "kumquat"}); d != (api.Diagnostic{}) {
		t.Errorf("got %+v", d)
	}
}

func TestATestKeepsOnlyItsDeclaredName(t *testing.T) {
	names := []string{"TestRev", "TestRev/plain_title", "TestRev/kumquat", "TestRev[42]", "a title", "a kumquat", "kumquat", "rev_test.x", "TestRev/known"}
	want := []string{"TestRev", "TestRev/plain_title", "TestRev #1", "TestRev #2", "a title", "test #1", "test #2", "rev_test.x", "TestRev/known"}
	if got := index.TestNames(names, []string{"TestRev/known"}); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
