package languages

import (
	"testing"

	"github.com/buildgate/buildgate/api"
)

const cargo = "[package]\nname = \"my-shop\"\nversion = \"0.1.0\"\nedition = \"2024\"\n"

func TestRustSources(t *testing.T) {
	const unused = "fn main() { let n = 1; }"
	check(t, map[string]example{
		"saved on Windows":      {files: files{"a.rs": windows("pub const N: i32 = \"\";\n")}, want: "failed code E0308@a.rs:1:20", says: "expected `i32`"},
		"UTF-16":                {files: files{"a.rs": inUTF16("fn main() {}")}, want: "failed code rust@a.rs", says: "valid UTF-8"},
		"cut off":               {files: files{"a.rs": "fn main() {"}, want: "failed code rust@a.rs:1:12", says: "cut off"},
		"a warning":             {files: files{"a.rs": unused}, want: "passed unused_variables@a.rs:1:17", says: "`_n`"},
		"a warning as an error": {files: files{"a.rs": unused}, options: strict, want: "failed code unused_variables@a.rs:1:17"},
		"a related place":       {files: files{"a.rs": "fn main() { let s = String::new();\ndrop(s);\ndrop(s); }"}, want: "failed code E0382@a.rs:3:6", says: "value moved here"},
		"inside a macro":        {files: files{"a.rs": "fn main() {\nassert_eq!(1, \"\"); }"}, want: "failed code E0277@a.rs:2:1"},
		"a forgotten use":       {files: files{"a.rs": "fn main() { io::stdin(); }"}, want: "failed code E0433@a.rs:1:13", says: "use std::io;"},
		"a crate by its path":   {files: files{"a.rs": "fn main() { md5::compute(\"\"); }"}, want: "failed unavailable E0433@a.rs:1:13"},
		"a broken test":         {files: files{"lib.rs": "#[test]\nfn a() { missing }"}, want: "failed code E0425@lib.rs:2:10"},
		"taken as data":         {files: files{"lib.rs": `pub const S: &str = include_str!("b.rs");`, "b.rs": "fn ("}, want: "failed project GATE0001@b.rs"},
		"named as a variable":   {files: files{"lib.rs": `pub const S: Option<&str> = option_env!("a b.rs c");`, "b.rs": "fn ("}, want: "failed project GATE0001@b.rs"},
		"real data":             {files: files{"lib.rs": `mod b; pub const S: &str = include_str!("b.txt");`, "b.rs": "const _: () = ();", "b.txt": ""}, want: "passed"},
		"switched off":          {files: files{"lib.rs": "#![cfg(any())]\nconst N: i32 = \"\";"}, want: "failed project GATE0001@lib.rs"},
		"a hidden file's text": {
			files: files{"lib.rs": `compile_error!(include_str!("secret.txt"));`, "secret.txt": "quince"}, hidden: []string{"secret.txt"},
			want: "failed code rust@lib.rs:1:1", withholds: "quince",
		},
		"a path beside a hidden file": {
			files: files{"lib.rs": "fn f() { let path = missing; }", "secret.txt": ""}, hidden: []string{"secret.txt"}, want: "failed code E0425@lib.rs:1:21", says: "`missing`",
		},
		"main in a comment":  {files: files{"a.rs": "/// fn main() {}\npub fn f() {}"}, want: "passed"},
		"a broken manifest":  {files: files{"src/lib.rs": "pub struct S;", "Cargo.toml": cargo + "oops\n"}, want: "failed project rust@Cargo.toml:5"},
		"an optional crate":  {files: files{"src/lib.rs": "pub struct S;", "Cargo.toml": windows(cargo + "[dependencies]\nabsent = { version = \"1\", optional = true }\n")}, want: "passed"},
		"a default feature":  {files: files{"src/lib.rs": "#[cfg(feature = \"b\")]\nmod b;", "src/b.rs": "const _: () = ();", "Cargo.toml": cargo + "[features]\ndefault = [\"a\"]\na = [\"b\"]\nb = []\n"}, want: "passed"},
		"the package's year": {files: files{"src/lib.rs": "pub fn gen() {}", "Cargo.toml": cargo}, want: "failed code rust@src/lib.rs:1:8"},
	})
}

func TestRustPrograms(t *testing.T) {
	check(t, map[string]example{
		"a library and its program": {
			files: files{"Cargo.toml": cargo, "src/lib.rs": "pub const N: i32 = 7;", "src/main.rs": `fn main() { print!("{} {}", my_shop::N, env!("CARGO_PKG_VERSION")); }`},
			want:  "passed", prints: "7 0.1.0",
		},
		"with no main":         {files: files{"a.rs": "pub fn f() {}"}, run: run, want: "failed code E0601@a.rs:1:14"},
		"a panic in a library": {files: files{"é 1.rs": "fn main() {\nlet _: u8 = [255, 1].iter().sum();\n}"}, run: run, want: "failed run GATE0008@é 1.rs:2", says: "overflow"},
		"a huge allocation":    {files: files{"a.rs": "fn main() { drop(vec![1u8; 1 << 50]); }"}, run: run, want: "failed run GATE0004"},
	})
}

const rustTest = "#[test]\nfn twice() { assert_eq!(crate::twice(2), 4, \"quince\"); }\n"

func TestRustSuites(t *testing.T) {
	escaping := func(lib, want string) example {
		return example{files: files{"lib.rs": lib + "\n#[test] fn own() {}", "checks.rs": rustTest}, hidden: []string{"checks.rs"}, suite: suite, want: want, withholds: "quince"}
	}
	kinds := files{
		"Cargo.toml":  cargo,
		"src/lib.rs":  "pub const N: i32 = 7;\n#[cfg(test)] mod tests {\n#[test] #[ignore] fn later() {}\n#[test] #[should_panic] fn panics() { panic!() } }",
		"tests/it.rs": "#[test]\nfn outside() { assert_eq!(my_shop::N, 8); }",
	}
	check(t, map[string]example{
		"kinds of test":           {files: kinds, suite: suite, want: "failed tests GATE0011@tests/it.rs:2", outcomes: "later=skipped panics=passed outside=failed", says: "left: 7"},
		"a filter":                {files: kinds, suite: &api.Suite{Filter: "panics", Require: []string{"tests::panics"}}, want: "passed"},
		"hidden tests":            escaping("pub fn twice(n: i32) -> i32 { 2 * n }\nmod checks;", "passed"),
		"a test of the same name": escaping("#[cfg(not(test))] mod checks; #[test] fn twice() {}", "failed tests GATE0011@checks.rs"),
		"tests kept away":         escaping("#[cfg(not(test))] mod checks;", "failed tests GATE0011@checks.rs"),
	})
}

func TestWhatSteersRustsTestsIsPinned(t *testing.T) {
	base := example{files: files{"src/lib.rs": "", "src/checks.rs": rustTest}, hidden: []string{"src/checks.rs"}, suite: suite}
	refused := files{"Cargo.toml": cargo, "src/lib.rs": "macro_rules! assert_eq { ($($all:tt)*) => {} }"}
	checkPinned(t, base, refused, files{"src/lib.rs": "fn f() { assert_eq!(1, 1) }"})
}
