package languages

import (
	"maps"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
)

func crate(name string) string {
	return "[package]\nname = \"" + name + "\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
}

// plus returns the files with others added, or put in their place.
func plus(base, more files) files {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

func TestRustHasTheUsualCrates(t *testing.T) {
	const program = `use itertools::Itertools; use rand::Rng;
#[derive(serde::Serialize)] struct Point { x: u8 }
fn main() {
    let point = Point { x: rand::thread_rng().gen_range(7..8) };
    print!("{} {}", serde_json::to_string(&point).unwrap(), regex::Regex::new(r"\d").unwrap().find_iter("a1b2").map(|m| m.as_str()).join("+"));
}`
	const all = "[dependencies]\nitertools = \"0.10\"\nrand = \"0.8\"\nregex = \"1\"\nserde = { version = \"1\", features = [\"derive\"] }\nserde_json = \"1\"\n"
	check(t, map[string]example{
		"with no manifest": {files: files{"a.rs": program}, want: "passed", prints: `{"x":7} 1+2`},
		"with a manifest":  {files: files{"src/main.rs": program, "Cargo.toml": windows(crate("a") + all)}, want: "passed", prints: `{"x":7} 1+2`},
		"not asked for":    {files: files{"src/lib.rs": "pub use rand::Rng;", "Cargo.toml": cargo}, want: "failed code E0432@src/lib.rs:1:9", says: "Add it to the dependencies"},
		"another version":  {files: files{"src/lib.rs": "pub struct S;", "Cargo.toml": cargo + "[dependencies]\nrand = \"0.3\"\n"}, want: "failed unavailable rust@Cargo.toml", says: "0.8.5"},
	})
}

func TestWhatCargoLeavesOutFailsOnlyIfItIsBroken(t *testing.T) {
	shop := files{
		"Cargo.toml":      cargo + "[features]\nextra = []\n[dev-dependencies]\nabsent = \"1\"\n",
		"src/lib.rs":      "#[cfg(windows)] mod win;\n#[cfg(feature = \"extra\")] mod extra;\n#[test] fn a() {}",
		"src/win.rs":      "use winapi::um; mod deep;",
		"src/win/deep.rs": "struct S;",
		"src/extra.rs":    "struct S;",
		"benches/b.rs":    "use absent::Bencher;",
		"fuzz/Cargo.toml": crate("fuzz") + "[dependencies]\nlibfuzzer-sys = \"0.4\"\n[[bin]]\nname = \"f\"\npath = \"f.rs\"\n",
		"fuzz/f.rs":       "use libfuzzer_sys::fuzz_target;",
	}
	result := executortest.Shared(t).Expect(example{files: shop, suite: suite}.submission(), "passed")
	if got := asJSON(t, result.Evidence.Shallow); got != `["benches/b.rs","fuzz/f.rs","src/win.rs","src/win/deep.rs"]` {
		t.Errorf("checked in part: %s", got)
	}
	const wrong = `const N: u8 = "";`
	check(t, map[string]example{
		"another platform's syntax": {files: plus(shop, files{"src/win/deep.rs": "struct ;"}), want: "failed code rust@src/win/deep.rs:1:8"},
		"a feature's types":         {files: plus(shop, files{"src/extra.rs": wrong}), want: "failed code E0308@src/extra.rs:1:15"},
		"a benchmark's types":       {files: plus(shop, files{"benches/b.rs": "#![feature(test)]\n" + wrong}), want: "failed code E0308@benches/b.rs:2:15"},
		"named by no mod":           {files: plus(shop, files{"src/lost.rs": "struct S;"}), want: "failed project GATE0001@src/lost.rs"},
		"never included":            {files: files{"lib.rs": "#[cfg(any())] mod a;", "a.rs": wrong}, want: "failed project GATE0001@a.rs"},
		"hidden, and switched off":  {files: files{"lib.rs": "#[cfg(windows)] mod a;", "a.rs": wrong}, hidden: []string{"a.rs"}, want: "failed project GATE0001@a.rs"},
		"a test's crate, to build":  {files: plus(shop, files{"tests/t.rs": "use absent::Bencher;"}), want: "passed"},
		"a test's crate, to test": {
			files: plus(shop, files{"tests/t.rs": "use absent::A;\nuse absent::B;"}), suite: suite, want: "failed unavailable rust@Cargo.toml", says: "the crate absent",
		},
	})
}

func TestCargoBuildsWorkspaces(t *testing.T) {
	workspace := files{
		"w/Cargo.toml":     "[workspace]\nmembers = [\"a\", \"b\"]\nresolver = \"2\"\n[workspace.dependencies]\na = { path = \"a\" }\n",
		"w/a/Cargo.toml":   crate("a") + "[dependencies]\nabsent = { version = \"1\", optional = true }\n[features]\nmore = [\"absent/std\"]\n[[test]]\nname = \"own\"\nharness = false\n",
		"w/a/src/lib.rs":   "/// ```\n/// assert_eq!(a::N, 7);\n/// ```\npub const N: u8 = 7;",
		"w/a/tests/own.rs": "fn main() { std::fs::read(\"src/lib.rs\").unwrap(); }",
		"w/b/Cargo.toml":   crate("b") + "[dependencies]\na.workspace = true\n",
		"w/b/src/main.rs":  "fn main() { print!(\"{}\", twice(1)); }\nfn twice(n: u8) -> u8 { 2 * n * a::N }",
		"w/b/tests/t.rs":   "#[test] fn prints() {\nassert_eq!(std::process::Command::new(env!(\"CARGO_BIN_EXE_b\")).output().unwrap().stdout, b\"15\"); }",
	}
	check(t, map[string]example{
		"its tests": {
			files: workspace, suite: suite, want: "failed tests GATE0011@w/b/tests/t.rs:2", says: "left: [49, 52]",
			outcomes: "own=passed prints=failed a/src/lib.rs - N (line 1)=passed",
		},
		"an error in a member": {files: plus(workspace, files{"w/a/src/lib.rs": "pub const N: u8 = x;"}), want: "failed code E0425@w/a/src/lib.rs:1:19"},
		"a broken manifest":    {files: plus(workspace, files{"w/a/Cargo.toml": crate("a") + "oops\n"}), want: "failed project rust@w/a/Cargo.toml:5"},
		"a path to nothing":    {files: files{"src/lib.rs": "struct S;", "Cargo.toml": cargo + "[dependencies]\na = { path = \"a\" }\n"}, want: "failed project rust@Cargo.toml", says: "a/Cargo.toml"},
		"a crate in Git":       {files: files{"src/lib.rs": "struct S;", "Cargo.toml": cargo + "[dependencies]\na = { git = \"http://127.0.0.1:1/a\" }\n"}, want: "failed unavailable rust@Cargo.toml"},
		"a system library":     {files: files{"a.rs": "#[link(name = \"absent\")] extern \"C\" {}\nfn main() {}"}, want: "failed unavailable rust@a.rs", says: "library absent"},
		"settings of its own": {
			files: plus(workspace, files{"w/.cargo/config.toml": "[build]\nrustc-wrapper = \"false\"\n", ".cargo/config.toml": "oops"}), want: "passed", prints: "14",
		},
	})
	call := workspace.Submission()
	call.Tests = &api.Tests{Call: "twice", Cases: []api.Case{{Arguments: "[2]", Expect: api.Expect{Value: "28"}}}, TimeoutMS: patienceMS}
	executortest.Shared(t).Expect(call, "passed")
}

func TestRustsDocumentationIsTested(t *testing.T) {
	block := func(kind, code string) string { return "/// ```" + kind + "\n/// " + code + "\n/// ```\n" }
	lib := block("no_run", "panic!()") + block("should_panic", "panic!()") + block("should_panic", "") + block("compile_fail", "x") +
		block("ignore", "x") + block("", "x") + block("", "assert_eq!(my_shop::N, 8);") + "pub const N: u8 = 7;"
	check(t, map[string]example{
		"every kind": {
			files: files{"Cargo.toml": cargo, "src/lib.rs": lib}, suite: suite, says: "left: 7",
			want: "failed tests GATE0011@src/lib.rs:7 GATE0011@src/lib.rs:16 GATE0011@src/lib.rs:19",
		},
		"one that reads a hidden test": {
			files: files{"src/lib.rs": block("", `include_str!("../tests/t.rs");`) + "pub struct S;", "tests/t.rs": "#[test] fn a() {}"}, hidden: []string{"tests/t.rs"},
			suite: suite, want: "failed code rust@src/lib.rs:2",
		},
	})
}

func TestRustsBuildLogicRunsAndCannotMendTheSources(t *testing.T) {
	const script = `fn main() {
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", "7").unwrap();
    let _ = std::fs::write("src/main.rs", "fn main() {}");
    let _ = std::fs::write("/tmp/work/src/main.rs", "fn main() {}");
}`
	project := files{
		"Cargo.toml":   cargo + "[dependencies]\nm = { path = \"m\" }\n[dev-dependencies]\nabsent = \"1\"\n",
		"build.rs":     script,
		"src/main.rs":  `fn main() { print!("{}", m::twice!(1) * include!(concat!(env!("OUT_DIR"), "/made.rs"))); }`,
		"m/Cargo.toml": crate("m") + "[lib]\nproc-macro = true\n",
		"m/src/lib.rs": "use proc_macro::TokenStream;\n#[proc_macro] pub fn twice(n: TokenStream) -> TokenStream { format!(\"(2 * {n})\").parse().unwrap() }",
	}
	check(t, map[string]example{
		"a script and a macro": {files: project, want: "passed", prints: "14"},
		"a broken source":      {files: plus(project, files{"src/main.rs": "fn main() { x }"}), want: "failed code E0425@src/main.rs:1:13"},
		"a script that fails":  {files: plus(project, files{"build.rs": `fn main() { panic!("quince") }`}), want: "failed project rust@Cargo.toml", says: "quince"},
		"a script that tells": {
			files: plus(project, files{"build.rs": `fn main() { panic!("{}", include_str!("secret.txt")) }`, "secret.txt": "quince"}), hidden: []string{"secret.txt"},
			want: "failed project rust@Cargo.toml", withholds: "quince",
		},
	})
	base := example{files: plus(project, files{"tests/t.rs": rustTest}), hidden: []string{"tests/t.rs"}, suite: suite}
	refused := files{"build.rs": "", "helper.rs": "", "m/src/lib.rs": "", "m/src/more.rs": "", "Cargo.lock": "", "v/a/.cargo-checksum.json": ""}
	checkPinned(t, base, refused, files{"src/main.rs": "", "src/more.rs": ""})
}
