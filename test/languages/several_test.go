package languages

import "testing"

func TestSeveralLanguagesGetOneVerdict(t *testing.T) {
	const goMod, main = "module m\n\ngo 1.22\n", "package main\n\nfunc main() { print() }\n"
	check(t, map[string]example{
		"both are broken": {
			files: files{"go.mod": goMod, "a.go": "package a\n\nvar n int = ``\n", "b.py": "def f(:\n"},
			want:  "failed code go@a.go:3:13 SyntaxError@b.py:1:7",
		},
		"the program does not run beside a broken script": {
			files: files{"go.mod": goMod, "main.go": main, "b.py": "print(missing)\n"}, run: run, want: "failed code NameError@b.py:1:7",
		},
		"a stray script may need a package": {
			files: files{"go.mod": goMod, "main.go": main, "b.py": "import yaml\n", "C.java": "import org.none.D;\nclass C extends D {}\n"},
			run:   run, want: "passed",
		},
		"and must still parse": {
			files: files{"go.mod": goMod, "main.go": main, "b.py": "import yaml\n", "c.py": "def f(:\n"}, want: "failed code SyntaxError@c.py:1:7",
		},
		"hidden tests run, whatever the manifest": {
			files:  files{"package.json": "{}", "a.test.js": `require("node:test")("own", () => {})`, "tests/test_a.py": "def test_a():\n    assert False\n"},
			hidden: []string{"tests/test_a.py"}, suite: suite, want: "failed tests GATE0011@tests/test_a.py:2",
		},
		"a hidden file of another language stays hidden": {
			files: files{"go.mod": goMod, "main.go": main, "b.py": "n = 1\nprint(f'{n!swordfish}')\n"}, hidden: []string{"b.py"},
			want: "failed code SyntaxError@b.py:2:12", withholds: "swordfish",
		},
	})
}
