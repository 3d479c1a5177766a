package token_test

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate/token"
)

var (
	braced   = token.Grammar{}
	indented = token.Grammar{HashComments: true, SingleQuotes: true, LinesEnd: true, Indents: true}
	script   = token.Grammar{SingleQuotes: true, LinesEnd: true}
	typeLast = token.Grammar{LinesEnd: true, TypesLast: true}
)

// Each source is followed by what it declares. A function has (), and an import is shown in full.
var outlines = []struct {
	grammar      token.Grammar
	source, want string
}{
	{indented, "import os\nfrom a import (b,\n  c)\nMAX: int = 3\nprint(MAX)\nx.y = 1\n@cache(1)\ndef f(a,\nb=2) -> int:\n    inner = 1\n" +
		"if x:\n    def g(): pass\nclass K(B):\n    '''doc\nmore'''\n    size: int\n    async def m(self):\n        self.n = 1\nLAST = {1: 2}\n",
		"<import os> <from a import (b, c)> MAX f() g() K K.size K.m() K.n LAST"},
	{script, "import {a} from './a'\nconst {b} = require('b');\nexport {z} from './z';\nrun(1)\nexport async function f(x) { const inner = 1 }\n" +
		"export const g = (x: number): number =>\n  x + 1\nexports.h = function (y) {}\nclass K extends B {\n  n = 1\n  m(a): {x: 1} { }\n}\n" +
		"interface I { p?: string; q(): void }\ntype T = 'a' | 'b'\nmodule.exports = {f, w: g}\n",
		"<import {a} from './a'> <const {b} = require('b');> <export {z} from './z';> f() g() h() K K.n K.m() I I.p I.q() T f w"},
	{typeLast, "package p\nimport (\n\t\"fmt\"\n\tx \"y/z\"\n)\nconst (\n\tA = iota\n\tB\n)\nvar v, w int\ntype S[T any] struct {\n\tN map[a]b `j`\n\tF func(int)\n}\n" +
		"type I interface{ M(a int) error }\nfunc (s *S[T]) Get() interface{} { return 1 }\nfunc f[T any](g func()) {}\n",
		`<import "fmt"> <import x "y/z"> A B v S S.N S.F I I.M() S.Get() f()`},
	{braced, "package p;\nimport a.*;\n@Deprecated public class K<T> extends B { static final int MAX = f(1); @A(1) public <U> List<U> m(U u) throws E { int i; }\n" +
		"enum E { X(1), Y; } record R(int a) {} }", "<import a.*;> K K.MAX K.m() K.E E.X() E.Y K.R"},
	{braced, "using A.B;\nnamespace N;\n[Attr] public record P(int X);\nclass K { public int N { get; } = 1; (int, int) x; public (int, int) F<T>(T t) => G(); int Q => 1; }",
		"<using A.B;> N P K K.N K.F() K.Q"},
	{braced, "#![allow(x)]\npub(crate) use a::{b, c};\nmod m;\n#[derive(D)]\npub struct S<'a> { pub(crate) n: Map<A, B>, f: fn(u8) }\npub const MAX: u8 = 1;\n" +
		"impl<'a> T for S<'a> { pub fn get(&self) -> impl Iterator<Item = u8> { x } }\nenum E { A(u8), B { x: u8 } }\nmacro_rules! mac { () => {} }",
		"<pub(crate) use a::{b, c};> m S S.n S.f MAX S.get() E E.A() E.B mac()"},
	{braced, "#include <a.h>\n#define MAX(a) \\\n a\nextern \"C\" {\nAPI(char *) f(int a);\n}\ntypedef struct { int a, b[2]; } T;\nstruct n *first(void) { }\n" +
		"namespace q { template <class U = int> class EXPORT K : public B { public: std::vector<int> m() const; }; }\nint K::m() { }",
		"<#include <a.h>> MAX f() a b T first() q K K.m() K.m()"},
}

func TestAnOutlineHasWhatAFileDeclares(t *testing.T) {
	for _, c := range outlines {
		for _, source := range []string{c.source, strings.ReplaceAll(c.source, "\n", "\r\n")} {
			outline := c.grammar.Outline(source)
			var got []string
			for _, d := range outline.Declarations {
				switch name := strings.TrimPrefix(d.Owner+"."+d.Name, "."); d.Sort {
				case token.Import:
					got = append(got, "<"+outline.Text(d.Head)+">")
				case token.Func:
					got = append(got, name+"()")
				default:
					got = append(got, name)
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got  %s\nwant %s", strings.Join(got, " "), c.want)
			}
		}
	}
}

func FuzzOutline(f *testing.F) {
	for _, c := range outlines {
		f.Add(c.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, grammar := range []token.Grammar{braced, indented, script, typeLast} {
			outline := grammar.Outline(source)
			for _, d := range outline.Declarations {
				if outline.Text(d.Head) == "" || !strings.Contains(source, d.Name) {
					t.Errorf("%+v is not in %q", d, source)
				}
			}
		}
	})
}
