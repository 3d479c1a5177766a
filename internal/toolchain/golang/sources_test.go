package golang_test

import (
	"strings"
	"testing"
)

func TestSourcesAreReadAsTheCompilerReadsThem(t *testing.T) {
	check(t, map[string]example{
		"byte order mark": {files: files{"a.go": "\uFEFF" + library}, want: "passed"},
		"error after a mark": {
			files: files{"a.go": "\uFEFFpackage a; var n int = \"\""},
			want:  "failed code go@a.go:1:24",
		},
		"import after a mark": {
			files: files{"a.go": "\uFEFFpackage a; import \"nope\""},
			want:  "failed code go@a.go:1:19",
		},
		"CRLF":   {files: files{"a.go": crlf(wrong)}, want: "failed code go@a.go:3:13"},
		"UTF-16": {files: files{"a.go": inUTF16(library)}, want: "failed code go@a.go:1:1", says: "Save it as UTF-8"},
		"Latin-1": {
			files: files{"a.go": library + "\nvar s = \"caf\xe9\"\n"},
			want:  "failed code go@a.go:3:13", says: "Save it as UTF-8",
		},
		"empty": {files: files{"a.go": ""}, want: "failed code go@a.go:1:1"},
		"long line": {
			files: files{"a.go": library + "var s, n int = len(\"" + strings.Repeat("x", 300) + "\"), \"\"\n"},
			want:  "failed code go@a.go:2",
		},
		"spaces and accents in the name": {files: files{"größe 2.go": wrong}, want: "failed code go@größe 2.go:3:13"},
		"space in the folder": {
			files: files{"my code/a.go": wrong},
			want:  "failed project go@my code/a.go", says: "Rename",
		},
	})
}

func TestWhatModelsGetWrongHasItsPlaceAndAHint(t *testing.T) {
	check(t, map[string]example{
		"fences": {
			files: files{"a.go": "```go\n" + library + "```\n"},
			want:  "failed code go@a.go:1:1", says: "code fence",
		},
		"closing fence": {
			files: files{"a.go": library + "\nfunc F() {}\n```\n"},
			want:  "failed code go@a.go:4:1 go@a.go:4:3", says: "code fence",
		},
		"cut off in a function": {
			files: files{"a.go": library + "\nfunc F() {\n\tprint(1)\n"},
			want:  "failed code go@a.go:5:1", says: "cut off",
		},
		"cut off in a string": {
			files: files{"a.go": library + "\nfunc F() {\n\tprint(\"on"},
			want:  "failed code go@a.go:4:8 go@a.go:4:11", says: "cut off",
		},
		"cut off in the imports": {
			files: files{"a.go": library + "\nimport (\n\t\"fmt\"\n"},
			want:  "failed code go@a.go:4:8", says: "cut off",
		},
		"conflict markers": {
			files: files{"a.go": library + "<<<<<<< ours\n"},
			want:  "failed code go@a.go:2:1", says: "conflict markers",
		},
		"no package clause": {files: files{"a.go": "func F() {}\n"}, want: "failed code go@a.go:1:1"},
		"no package clause in the second file": {
			files: files{"a.go": wrong, "b.go": "func F() {}\n", "c.go": "func G() {}\n"},
			want:  "failed code go@b.go:1:1",
		},
		"two packages in a folder": {
			files: files{"a.go": library, "b.go": "package b\n"},
			want:  "failed code go@a.go", says: "found packages",
		},
		"misspelt standard package": {
			files: files{"a.go": library + "import _ \"fmtt\"\n"},
			want:  "failed code go@a.go:2:8", says: "not in std",
		},
		"relative import": {
			files: files{"a.go": library + "import _ \"./b\"\n", "b/b.go": "package b\n"},
			want:  "failed code go@a.go:2:8 go@a.go:2:8", says: "submission/FOLDER",
		},
		"import cycle": {
			files: files{"a/a.go": library + "import _ \"submission/b\"\n", "b/b.go": "package b\nimport _ \"submission/a\"\n"},
			want:  "failed code go@a/a.go", says: "import cycle",
		},
		"internal": {files: files{"a.go": library + "import _ \"internal/abi\"\n"}, want: "failed code go@a.go:2:8"},
		"error of several lines": {
			files: files{"a.go": library + "func F(int) {}\nfunc G() { F() }\n"},
			want:  "failed code go@a.go:3:12", says: "want (int)",
		},
		"declared twice": {
			files: files{"p/a.go": library + "var N int\n", "p/b.go": library + "var N int\n"},
			want:  "failed code go@p/b.go:2:5", says: "p/a.go:2:5: other declaration",
		},
	})
}

func TestALineDirectiveNeverMovesAnErrorOffTheSubmittedFiles(t *testing.T) {
	renumbered := func(directive string) files {
		return files{"p/a.go": library + "//line " + directive + "\nvar n int = \"\"\n"}
	}
	check(t, map[string]example{
		"to another name": {
			files: renumbered("parser.y:40"),
			want:  "failed code go@p/a.go", says: "parser.y:40: cannot use",
		},
		"to an absolute name": {files: renumbered("/home/me/parser.y:40"), want: "failed code go@p/a.go"},
		"out of the files":    {files: renumbered("../../../parser.y:40"), want: "failed code go@p/a.go"},
		"within its file":     {files: renumbered("p/a.go:40"), want: "failed code go@p/a.go:40"},
		"with good code":      {files: files{"a.go": library + "//line other.go:7\nvar n int\n"}, want: "passed"},
	})
}

func TestEverySourceIsCompiledOrReported(t *testing.T) {
	beside := func(path, content string) files { return files{"a.go": library, path: content} }
	const cgo = library + "\n// int one() { return 1; }\nimport \"C\"\n\nfunc One() int { return int(C.one()) }\n"
	const test = library + "\nimport \"testing\"\n\nfunc TestA(t *testing.T) {}\n"
	check(t, map[string]example{
		"another system": {files: beside("b_windows.go", wrong), want: "failed code go@b_windows.go:3:13"},
		"right for other systems": {files: files{
			"a.go": library + "var n = size\n", "a_linux.go": library + "const size = 1\n",
			"a_other.go":   "//go:build !linux\n\n" + library + "var size = handle\n",
			"a_windows.go": library + "import (\n\"syscall\"\n\"x.test/go-yaml\"\n)\nvar handle = syscall.InvalidHandle + yaml.N\n",
			"b_js.go":      library + "import \"sync\"\ntype T struct{ sync.Mutex }\nfunc f(t *T) { t.Lock() }\n",
			"old.go":       "//go:build !go1.10 && (extra || more)\n\n" + library + "var m = n\n",
			"gen.go":       "//go:build ignore\n\n" + program, "gen2.go": "//go:build ignore\n\n" + program,
		}, want: "passed"},
		"for no system":   {files: beside("b_windows.go", "//go:build linux\n\n"+library), want: "failed project GATE0001@b_windows.go"},
		"underscore":      {files: beside("_b.go", wrong), want: "failed project GATE0001@_b.go"},
		"testdata":        {files: beside("testdata/b.go", wrong), want: "passed GATE0010@testdata/b.go"},
		"upper case":      {files: beside("b.GO", wrong), want: "failed project GATE0001@b.GO", says: "lower case"},
		"only upper case": {files: files{"a.GO": library}, want: "failed project GATE0001@a.GO"},
		"only ignored": {
			files: files{"a.go": "//go:build ignore\n\n" + program},
			want:  "failed project GATE0001@a.go",
		},
		"cgo":      {files: beside("c.go", cgo), want: "failed project GATE0001@c.go", says: `imports "C"`},
		"only cgo": {files: files{"c.go": cgo}, want: "failed project GATE0001@c.go"},
		"cgo that is used": {
			files: files{"c.go": cgo, "a.go": library + "var n = One()\n"},
			want:  "failed unavailable go@a.go:2:9 go@c.go:4", says: "no cgo",
		},
		"cgo that is imported": {
			files: files{"c/c.go": cgo, "a.go": library + "import _ \"submission/c\"\n"},
			want:  "failed unavailable go@c/c.go go@c/c.go:4", says: "no cgo",
		},
		"cgo under a constraint": {
			files: files{"c.go": "//go:build cgo\n\n" + cgo, "a.go": wrong},
			want:  "failed code go@a.go:3:13",
		},
		"a C header beside": {files: beside("b.h", "int x;"), want: "passed"},
		"only tests":        {files: files{"a_test.go": test}, want: "passed"},
		"only an outside test": {
			files: files{"a_test.go": strings.Replace(test, "package a", "package a_test", 1)},
			want:  "passed",
		},
		"broken outside test": {
			files: beside("a_test.go", "package a_test\n\nvar n int = \"\"\n"),
			want:  "failed code go@a_test.go:3:13",
		},
		"error seen by a test too": {files: files{"a.go": wrong, "a_test.go": test}, want: "failed code go@a.go:3:13"},
		"test with a wrong signature": {
			files: beside("a_test.go", library+"\nfunc TestA() {}\n"),
			want:  "failed code go@a_test.go:3:1",
		},
		"test imports missing": {
			files: beside("a_test.go", library+"import _ \"example.com/absent/assert\"\n"),
			want:  "failed unavailable go@a_test.go:2:8",
		},
		"errors in two packages": {
			files: files{"a/a.go": wrong, "b/b.go": wrong},
			want:  "failed code go@a/a.go:3:13 go@b/b.go:3:13",
		},
	})
}

func TestEmbeddingAndAssemblyReadTheSubmittedFiles(t *testing.T) {
	const embeds = "package main\n\nimport _ \"embed\"\n\n//go:embed note.txt\nvar note string\n\nfunc main() { print(note) }\n"
	const declares = "package main\n\nfunc nothing()\n\nfunc main() { nothing(); print(\"ran\") }\n"
	const assembly = "#include \"textflag.h\"\n#include \"own.h\"\n\nTEXT ·nothing(SB),NOSPLIT,$0\n\tLEAVE_NOW\n"
	check(t, map[string]example{
		"embed": {files: files{"main.go": embeds, "note.txt": "hello"}, want: "passed", prints: "hello"},
		"embed of a missing file": {
			files: files{"main.go": embeds},
			want:  "failed code go@main.go:5:12", says: "no matching files",
		},
		"include": {
			files: files{"main.go": declares, "n.s": assembly, "own.h": "#define LEAVE_NOW RET\n"},
			want:  "passed", prints: "ran",
		},
		"include of a missing file": {
			files: files{"p/main.go": declares, "p/n.s": assembly},
			want:  "failed code go@p/n.s:3", says: "own.h",
		},
		"wrong assembly": {
			files: files{"main.go": declares, "n.s": assembly, "own.h": ""},
			want:  "failed code go@n.s:5",
		},
	})
}
