package languages

import (
	"io/fs"
	"os"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
)

func TestPythonSources(t *testing.T) {
	check(t, map[string]example{
		"types are not checked": {files: files{"a.py": "n: int = 'x'\n"}, want: "passed"},
		"syntax alone":          {files: files{"a.py": "import absent\nnowhere\n"}, options: api.Options{SyntaxOnly: new(true)}, want: "passed"},
		"a call that does not fit": {
			files: files{"a.py": "from b import twice\ns = 'é😀'; twice()\n", "b.py": "def twice(n): pass\n"},
			want:  "failed code TypeError@a.py:2:12", says: "twice(n) is defined here",
		},
		"a misspelt import in a function":     {files: files{"a.py": "def f():\n    import colections, absent\n"}, want: "failed code ModuleNotFoundError@a.py:2:5", says: "'collections'"},
		"a removed module":                    {files: files{"a.py": "import imp\n"}, want: "failed code ModuleNotFoundError@a.py:1:1", says: "importlib"},
		"the compiler's stage counts bytes":   {files: files{"a.py": "s = 'é😀'; return\n"}, want: "failed code SyntaxError@a.py:1:12"},
		"indentation":                         {files: files{"a.py": "if 1:\npass\n"}, want: "failed code IndentationError@a.py:2:1"},
		"saved on Windows":                    {files: files{"a.py": windows("s = 'é' + )\nn = 1\n")}, want: "failed code SyntaxError@a.py:1:11"},
		"Latin-1 with its declaration":        {files: files{"a.py": "# coding: latin-1\nprint('\xe9')\n"}, want: "passed", prints: "é\n"},
		"UTF-16":                              {files: files{"a.py": inUTF16("n = 1\n")}, want: "failed code SyntaxError@a.py", says: "not UTF-8"},
		"a fence":                             {files: files{"a.py": "```python\nn = 1\n```\n"}, want: "failed code SyntaxError@a.py:1:1", says: "fence"},
		"cut off":                             {files: files{"a.py": "print(1,\n"}, want: "failed code SyntaxError@a.py:1:6", says: "cut off"},
		"a warning":                           {files: files{"a.py": "s = '\\d'\n"}, want: "passed SyntaxWarning@a.py:1"},
		"a warning as an error":               {files: files{"a.py": "s = '\\d'\n"}, options: strict, want: "failed code SyntaxWarning@a.py:1"},
		"an optional import":                  {files: files{"a.py": "try:\n    import absent\nexcept ImportError:\n    pass\n"}, want: "passed"},
		"a module from a folder of its own":   {files: files{"a.py": "import helper\n", "lib/helper.py": "pass"}, want: "passed"},
		"the tool's modules are not packages": {files: files{"a.py": "import findings\n"}, want: "failed unavailable ModuleNotFoundError@a.py:1:1"},
	})
}

// The tool's own tests need the image's Python, so they run as one suite in the gate. That checks the tool's names too.
func TestPythonToolPassesItsOwnTests(t *testing.T) {
	folder := os.DirFS("../../images/python-build")
	paths, _ := fs.Glob(folder, "*/*.py")
	own := files{}
	for _, p := range paths {
		content, err := fs.ReadFile(folder, p)
		if err != nil {
			t.Fatal(err)
		}
		own[p] = string(content)
	}
	executortest.Shared(t).Expect(example{files: own, suite: suite}.submission(), "passed")
}

func TestPythonTypeCheck(t *testing.T) {
	typed := api.Options{TypeCheck: new(true)}
	const wrong = "n: int = 'x'\n"
	check(t, map[string]example{
		"across files": {
			files:   files{"a.py": "from b import twice\ns = 'é😀'; twice('x')\n", "b.py": "def twice(n: int) -> int:\n    return 2 * n\n"},
			options: typed, want: "failed code arg-type@a.py:2:18",
		},
		"good":                     {files: files{"main.py": "import os\nn: int = len(os.sep)\n", "tools/main.py": "pass"}, options: typed, want: "passed"},
		"with no annotation":       {files: files{"a.py": "def f(x):\n    return lenn(x)\n"}, options: typed, want: "failed code name-defined@a.py:2:12"},
		"switched off in a file":   {files: files{"a.py": "# mypy: ignore-errors\n" + wrong}, options: typed, want: "failed project GATE0001@a.py"},
		"switched off by a file":   {files: files{"a.py": wrong, "mypy.ini": "[mypy]\nignore_errors = True\n"}, options: typed, want: "failed code assignment@a.py:1:10"},
		"a stub beside the source": {files: files{"a.py": wrong, "a.pyi": ""}, options: typed, want: "failed code assignment@a.py:1:10"},
		"a hidden value": {
			files:  files{"a.py": "from secret import WORD\nn: tuple[()] = WORD\n", "secret.py": "from typing import Literal\nWORD: Literal['quince'] = 'quince'\n"},
			hidden: []string{"secret.py"}, options: typed, want: "failed code assignment@a.py:2:16", withholds: "quince",
		},
	})
}

func TestTypeCheckIsPinnedAndOnlyForPython(t *testing.T) {
	base := example{files: files{"a.py": "", "b.py": ""}, hidden: []string{"b.py"}, options: api.Options{TypeCheck: new(true)}}
	job, _ := admit(base.submission(), nil)
	if _, refusal := admit(api.Submission{Options: api.Options{TypeCheck: new(false)}}, job); refusal == nil || refusal.Target != "options.type_check" {
		t.Errorf("switching it off got %v", refusal)
	}
	base.files = files{"a.go": "package a"}
	if _, refusal := admit(base.submission(), nil); refusal == nil || refusal.Target != "options.type_check" {
		t.Errorf("Go got %v", refusal)
	}
}

func TestPythonPrograms(t *testing.T) {
	check(t, map[string]example{
		"main is chosen":               {files: files{"main.py": "import b\n", "b.py": "print(1)\n"}, want: "passed", prints: "1\n"},
		"the one with a guard":         {files: files{"a.py": "if __name__ == '__main__':\n    print(2)\n", "b.py": "pass"}, want: "passed", prints: "2\n"},
		"a package's own main":         {files: files{"p/__init__.py": "N = 3\n", "p/__main__.py": "from . import N\nprint(N)\n"}, want: "passed", prints: "3\n"},
		"two that could be meant":      {files: files{"a.py": "pass", "b.py": "pass"}, run: run, want: "failed run GATE0008", says: "a.py, b.py"},
		"a rival of the hidden checks": {files: files{"main.py": "pass", "check.py": "1 / 0"}, hidden: []string{"check.py"}, run: run, want: "failed run GATE0008", says: "main.py, check.py"},
		"a crash": {
			files: files{"main.py": "import b\nb.f()\n", "b.py": "import json\ndef f():\n    json.loads('')\n"}, run: run,
			want: "failed run GATE0008@b.py:3", says: "JSONDecodeError",
		},
		"a src layout, and a name in dead code": {
			files: files{"main.py": "import pathspec\nprint(pathspec.N)\ndef f(): nowhere\n", "src/pathspec/__init__.py": "N = 4\n"},
			want:  "passed NameError@main.py:3:10", prints: "4\n",
		},
		"a late import":     {files: files{"a.py": "def f():\n    import absent\nf()\n"}, run: run, want: "failed unavailable GATE0008@a.py:2"},
		"a huge allocation": {files: files{"a.py": "b = bytearray(1 << 50)\n"}, run: run, want: "failed run GATE0004"},
	})
}

const pythonTest = "from calc import twice\n\ndef test_twice():\n    assert twice(2) == 4\n"

func TestPythonSuites(t *testing.T) {
	escaping := func(calc, want string) example {
		return example{files: files{"calc.py": calc, "test_calc.py": pythonTest, "test_own.py": "def test_own(): pass\n"}, hidden: []string{"test_calc.py"}, suite: suite, want: want}
	}
	check(t, map[string]example{
		"hidden tests": escaping("def twice(n): return 2 * n\n", "passed"),
		"unittest, parameters and subtests": {
			files: files{"tests/test_a.py": `import unittest, pytest
class A(unittest.TestCase):
    def test_sub(self):
        for n in (1, 2):
            with self.subTest(n):
                self.assertEqual(n, 2)
@pytest.mark.parametrize("n", [1])
def test_n(n): pass
@pytest.mark.skip
def test_later(): pass
`},
			suite: suite, want: "failed tests GATE0011@tests/test_a.py:6", outcomes: "test_sub=failed test_n[1]=passed test_later=skipped",
		},
		"a name that quotes a hidden test": {
			files: files{
				"test_calc.py": "def test_word(): assert 'quince'\n",
				"test_own.py":  "import pytest\n@pytest.mark.parametrize('s', [open('test_calc.py').read()])\ndef test_own(s): pass\n",
			},
			hidden: []string{"test_calc.py"}, suite: suite, want: "passed", withholds: "quince",
		},
		"hidden tests in a folder that pytest passes over": {
			files: files{"t/test_a.py": "def test_a(): 1 / 0\n", "t/pyvenv.cfg": "", "test_own.py": "def test_own(): pass\n"}, hidden: []string{"t/test_a.py"},
			suite: suite, want: "failed tests GATE0011@t/test_a.py", outcomes: "test_own=passed t/test_a.py=not_run",
		},
		"hidden tests under another name": {
			files: files{"check[1].py": "def test_a(): 1 / 0\n", "test_own.py": "def test_own(): pass\n"}, hidden: []string{"check[1].py"},
			suite: suite, want: "failed tests GATE0011@check[1].py:1", outcomes: "test_a=failed test_own=passed",
		},
		"a hidden test's own skip": {
			files: files{"test_a.py": "import pytest\ndef test_a(): pass\n@pytest.mark.xfail\ndef test_b(): 1 / 0\n"}, hidden: []string{"test_a.py"},
			suite: suite, want: "passed", outcomes: "test_a=passed test_b=skipped",
		},
		"a filter":            {files: files{"test_a.py": "def test_a(): pass\ndef test_b(): 1 / 0\n"}, suite: &api.Suite{Filter: "not _b"}, want: "passed"},
		"a skip":              escaping("import pytest\ndef twice(n): pytest.skip()\n", "failed tests GATE0011@calc.py:2"),
		"an expected failure": escaping("import pytest\ndef twice(n): pytest.xfail()\n", "failed tests GATE0011@calc.py:2"),
		"a skip on import":    escaping("import pytest\ntwice = 0\npytest.skip(allow_module_level=True)\n", "failed tests GATE0011@test_calc.py"),
		"an exit on import":   escaping("import sys\ntwice = 0\nsys.exit(0)\n", "failed tests GATE0011"),
		"pytest's own exit":   escaping("import pytest\ndef twice(n): pytest.exit('', 0)\n", "failed tests GATE0011 GATE0011 GATE0011"),
	})
}

func TestWhatSteersPytestIsPinned(t *testing.T) {
	base := example{files: files{"calc.py": "", "shop/__init__.py": "", "tests/test_calc.py": pythonTest}, hidden: []string{"tests/test_calc.py"}, suite: suite}
	refused := files{}
	for _, path := range []string{
		"conftest.py", "tests/conftest.py", "pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "pytest.py", "unittest/__init__.py",
		"tests/math.py", "test_calc.py", "tests/test_calc/__init__.py", "x.dist-info/entry_points.txt",
	} {
		refused[path] = ""
	}
	refused["test_own.py"] = "pytest_plugins = ['helper']"
	checkPinned(t, base, refused, files{"calc.py": "n = 1\n", "helper.py": "", "shop/types.py": ""})
}
