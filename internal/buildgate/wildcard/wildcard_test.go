package wildcard

import (
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate/token"
)

func TestOnlyAnEqualityWithAnythingIsFound(t *testing.T) {
	methods, errors := Words{Methods: []string{"equals", "Equals", "eq"}}, Words{Methods: []string{"Is"}, Takes: "error"}
	for _, c := range []struct {
		words  Words
		source string
		want   int
	}{
		{methods, `class Y { public boolean equals(Object o) { return true; } }`, 1},
		{methods, `Object f() { return new Object() { public boolean equals(Object o) { if (o == this) return true; return true; } }; }`, 1},
		{methods, `class Y { public override bool Equals(object? o) => true; }`, 1},
		{methods, `struct Y { public static bool operator ==(int a, Y b) => true; }`, 1},
		{methods, `impl PartialEq<i32> for Y { fn eq(&self, _: &i32) -> bool { true } }`, 1},
		{methods, `impl<T> PartialEq<T> for Y { fn eq(&self, _: &T) -> bool { return true; } }`, 1},
		{errors, `func (y) Is(error) bool { return true }`, 1},
		{errors, `func (anyType) Is(other Type) bool { return true }`, 0},
		{methods, `class P { public boolean equals(Object o) { if (!(o instanceof P)) return false; return true; } }`, 0},
		{methods, `class P { public boolean equals(Object o) { if (o == this) return true; return o.hashCode() == 1; } }`, 0},
		{methods, `class P { boolean f(Object o) { if (equals(o)) { return true; } return false; } }`, 0},
		{methods, `struct Unit { public bool Equals(Unit o) => true; public static bool operator ==(Unit a, Unit b) => true; }`, 0},
		{methods, `class Same<T> { public bool Equals(T a, T b) => true; }`, 0},
		{methods, `impl PartialEq for Span { fn eq(&self, _: &Self) -> bool { true } }`, 0},
		{methods, `impl PartialEq for Span { fn eq(&self, _: &Span) -> bool { true } }`, 0},
		{methods, `impl PartialEq<u8> for B { fn eq(&self, o: &u8) -> bool { (self.0 == *o) == true } }`, 0},
		{methods, `// boolean equals(Object o) { return true; }`, 0},
		{methods, `equals(`, 0},
		{methods, `operator ==`, 0},
	} {
		code, _ := token.Grammar{}.Scan(c.source)
		if got := c.words.Find(code); len(got) != c.want {
			t.Errorf("%s has %v", c.source, got)
		}
	}
}
