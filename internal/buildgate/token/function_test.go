package token

import (
	"fmt"
	"testing"
)

func TestFunctionsAreFoundWithTheirOwnersAndParameters(t *testing.T) {
	for _, c := range []struct {
		source      string
		typeFollows bool
		want        string
	}{
		{"class S { int f(Map<String, int[]> a, int b[]) { if (a) { g(b); } } }", false, "S.f[a b] "},
		{"record P(int x) {} auto S::f(vector<pair<int, int>>& a, int b = max(1, 2)) { }", false, "S.f[a b] "},
		{"auto f(int a) -> int { }", false, ".f[a] "},
		{"impl S { fn f<'a, T: Fn(i32) -> i32>(&self, mut a: HashMap<T, i32>, b: (i32, i32)) {} }", true, "S.f[self a b] "},
		{"const f = x => x; class S { g(a: number, b?: string): void { function h() {} } }", true, ".f[x] S.g[a b] "},
	} {
		code, _ := Grammar{}.Scan(c.source)
		got := ""
		for _, f := range code.Functions() {
			if !f.Nested {
				got += fmt.Sprint(f.Owner, ".", f.Name, f.Names(c.typeFollows), " ")
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q", c.source, got)
		}
	}
}
