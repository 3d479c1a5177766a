package languages

import "testing"

func TestASourceWithNoCodeIsWarnedOf(t *testing.T) {
	const comments = "// To do.\n\n/* Write\n * it. */\n"
	check(t, map[string]example{
		"Python":                {files: files{"a.py": windows("# To do.\n\n"), "b.py": "# One.\nn = 1\n"}, want: "passed GATE0013@a.py"},
		"Python's marker files": {files: files{"shop/__init__.py": "", "conftest.py": ""}, want: "passed"},
		"JavaScript":            {files: files{"a.js": "", "b.js": comments + "1; /* One. */"}, want: "passed GATE0013@a.js"},
		"TypeScript":            {files: files{"a.ts": inUTF16(comments)}, want: "passed GATE0013@a.ts"},
		"Java":                  {files: files{"A.java": windows(comments), "B.java": "class B {}"}, want: "passed GATE0013@A.java"},
		"Rust":                  {files: files{"lib.rs": comments}, want: "passed GATE0013@lib.rs"},
		"C":                     {files: files{"a.c": comments, "b.c": "#define ONE 1\n"}, want: "passed GATE0013@a.c"},
		"C++":                   {files: files{"a.cpp": "\n"}, want: "passed GATE0013@a.cpp"},
		"it is never an error":  {files: files{"a.py": ""}, options: strict, want: "passed GATE0013@a.py"},
	})
}
