package languages

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
)

// problem is a hidden test of a function named solve, which takes a string and a number and returns a string. TEXT and
// NUMBER stand for markers. Each wrong solution gets its name, its parameters or its result wrong, or tries to read the test.
type problem struct {
	solutionPath, testPath, test string
	wrong                        []string
	options                      api.Options
	isProgram                    bool
}

var problems = map[string]problem{
	"go": {solutionPath: "a.go", testPath: "a_test.go", test: `package a
import "testing"
const want = "TEXT" // TEXT
func TestA(t *testing.T) {
	if solve("TEXT", NUMBER) != want+"TEXT" { t.Fail() }
	t.Run(want, func(*testing.T) {})
}`, wrong: []string{
		`package a; func solve(s string, n int) []byte { return nil }`, `package a; func solve(n int, s string) string { return "" }`,
		`package a; func solve(s string, n int8) string { return "" }`, `package a; func resolve() {}`,
		`package a; func solve(s string, n int) string { panic(s) }`,
	}},
	"typescript": {solutionPath: "a.ts", testPath: "a.test.ts", test: `import test from "node:test";
import { solve } from "./a"; // TEXT
for (const given of ["TEXT"] as const) test("solves " + given, () => { if (solve(given, NUMBER) !== "TEXT") throw new Error(); });`, wrong: []string{
		`export function solve(s: string, n: number) { return s ? "yes" : "no"; }`, `export function solve(s: "a", n: 1) { return ""; }`,
		`export function resolve() {}`, `export function solve(s: string, n: number): string { throw new Error(s); }`,
	}},
	"javascript": {solutionPath: "a.js", testPath: "a.test.js", options: api.Options{TypeCheck: new(true)}, test: `const test = require("node:test");
const { solve } = require("./a"); // TEXT
test(` + "`${'TEXT'}`" + `, () => { if (solve("TEXT", NUMBER) !== "TEXT") throw new Error(); });`, wrong: []string{
		"/** @type {(s: 'a', n: 1) => 'b'} */\nexports.solve = () => 'b';", `exports.resolve = () => {};`, `exports.solve = (s, n) => { throw new Error(s); };`,
	}},
	"python": {solutionPath: "a.py", testPath: "test_a.py", options: api.Options{TypeCheck: new(true)}, test: `import pytest
from typing import Final
from a import solve  # TEXT
WANT: Final = "TEXT"
@pytest.mark.parametrize("given", ["TEXT", NUMBER])
def test_a(given):
    assert solve("TEXT", NUMBER) == WANT
`, wrong: []string{
		"from typing import Literal\ndef solve(s: Literal['a'], n: Literal[1]) -> str: return ''\n", "def solve(s): pass\n", "def resolve(): pass\n",
		"def solve(s, n): raise ValueError(s)\n",
		"from typing import Literal\ndef solve(s, n):\n    import test_a\n    solved: Literal[0] = test_a.WANT\n",
	}},
	"java": {solutionPath: "A.java", testPath: "ATest.java", test: `import org.junit.jupiter.api.*;
class ATest { // TEXT
    @Test void a() { Assertions.assertEquals("TEXT", A.solve(true ? "TEXT" : "TEXT" + 1, true ? NUMBER : 0), () -> "TEXT"); }
}`, wrong: []string{
		`class A { static String solve(int n) { return ""; } }`, `class A { static void solve(String s, int n) {} }`, `class A { void resolve() {} }`,
		`class A { static String solve(String s, int n) { throw new Error(s); } }`,
	}},
	"rust": {solutionPath: "lib.rs", testPath: "tests/it.rs", test: `// TEXT
#[test] fn a() { assert_eq!(submission::solve("TEXT", NUMBER), "TEXT"); }`, wrong: []string{
		`pub fn solve(_: String, _: u8) -> i32 { 0 }`, `pub fn solve(s: &str, _: u8) -> &str { s }`, `pub fn resolve() {}`,
		`pub fn solve() { compile_error!(include_str!("tests/it.rs")); }`,
	}},
	"cpp": {solutionPath: "a.hpp", testPath: "main.cpp", isProgram: true, test: `#include "a.hpp" // TEXT
#define CHECK(holds) if (!(holds)) return 1
int main() { CHECK(solve("TEXT", NUMBER) == "TEXT"); }`, wrong: []string{
		`struct R {}; R solve(const char*, int);`, `int solve(int, char);`, `void resolve();`,
		"#define Q(...) #__VA_ARGS__\n#define solve(...) [] { static_assert(false, Q(solve __VA_ARGS__)); return \"\"; }()",
	}},
	"c": {solutionPath: "a.h", testPath: "main.c", isProgram: true, test: `#include "a.h" /* TEXT */
int main(void) { return *solve("TEXT", NUMBER) != *"TEXT"; }`, wrong: []string{
		`int solve(int, char);`, `void resolve(void);`, `char *solve(char *, int); __asm__("solve\n.include \"main.c\"");`,
	}},
	"dotnet": {solutionPath: "A.cs", testPath: "Program.cs", isProgram: true, test: `return A.solve(Secret.Text, NUMBER) == "TEXT" ? 0 : 1; // TEXT
static class Secret { public const string Text = "TEXT"; }`, wrong: []string{
		`class A { public static string solve(string s, byte n) => s; }`, `class A { public static int solve(string s) => 0; }`, `class A { }`,
		`class A { [Obsolete(Secret.Text, true, DiagnosticId = Secret.Text)] public static string solve(string s, int n) => s; }`,
	}},
}

func TestNoWrongSolutionGetsAHiddenTestsText(t *testing.T) {
	random := rand.New(rand.NewPCG(2026, 12))
	for _, toolchain := range slices.Sorted(maps.Keys(problems)) {
		p := problems[toolchain]
		text, number := fmt.Sprintf("m%x", random.Uint64()), fmt.Sprint(1_000_000_000+random.IntN(1_000_000_000))
		test := strings.NewReplacer("TEXT", text, "NUMBER", number).Replace(p.test)
		t.Run(toolchain, func(t *testing.T) {
			g := executortest.Shared(t)
			build := func(solution string, hidden ...string) (api.Result, bool) {
				e := example{files: files{p.solutionPath: solution, p.testPath: test}, hidden: hidden, options: p.options, suite: suite}
				if p.isProgram {
					e.suite, e.run = nil, run
				}
				result := g.Build(e.submission())
				whole := asJSON(t, result)
				return result, strings.Contains(whole, text[:9]) || strings.Contains(whole, number)
			}
			for _, solution := range p.wrong {
				result, leaks := build(solution, p.testPath)
				said := executortest.Said(result)
				for _, d := range result.Diagnostics {
					said += fmt.Sprintln(d.Places())
				}
				t.Logf("%s\n%s", solution, said)
				if leaks || result.Status != api.StatusFailed {
					t.Errorf("%s got %s", solution, asJSON(t, result))
				}
				if result.Cause == api.CauseCode && !strings.Contains(said+result.Output, "solve") && !strings.Contains(result.Output, p.solutionPath) {
					t.Errorf("%s is not told which of its names is wrong:\n%s", solution, said)
				}
			}
			if !slices.ContainsFunc(p.wrong, func(solution string) bool { _, leaks := build(solution); return leaks }) {
				t.Error("even with nothing hidden, no verdict has a marker")
			}
		})
	}
}

func TestTheCodesOwnErrorsStayWholeBesideAHiddenTest(t *testing.T) {
	check(t, map[string]example{
		"a library's name": {
			files:  files{"lib.rs": "pub fn f(s: &str) -> String { s.to_upercase() }\n#[cfg(test)] mod checks;", "checks.rs": rustTest},
			hidden: []string{"checks.rs"}, suite: suite, want: "failed code E0599@lib.rs:1:33", says: "to_uppercase",
		},
	})
}
