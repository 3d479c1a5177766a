package protocols

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

func judged(t *testing.T, g *gate, id int, code string, more, want object) {
	t.Helper()
	submission := python(code, more)
	submission["language_id"] = id
	has(t, judge(t, g.Stack, "POST /submissions?wait=true&fields=*", submission), http.StatusCreated, want)
}

func testMissingPackages(t *testing.T, g *gate) {
	advice := containing("needs absentlib, which this gate lacks")
	for _, c := range []struct {
		fusion string
		judge  int
		code   string
		said   containing
	}{
		{"python", 71, "import absentlib", "ModuleNotFoundError: No module named 'absentlib'"},
		{"nodejs", 63, "require('absentlib')", "Cannot find module 'absentlib'"},
		{"nodejs", 63, "import a from 'absentlib'; a()", "Cannot find package 'absentlib'"},
	} {
		has(t, runCode(t, g.Stack, verl(c.fusion, c.code, nil)), http.StatusOK, object{"status": "Failed", "message": advice, "run_result": finished(1, "", c.said)})
		judged(t, g, c.judge, c.code, nil, object{"status_id": 11, "stderr": c.said, "message": advice})
	}
	has(t, runCode(t, g.Stack, verl("pytest", "import absentlib\ndef test_a(): pass", nil)), http.StatusOK,
		object{"status": "Failed", "message": advice, "run_result": object{"return_code": 1, "stdout": containing("absentlib")}})

	const header = "#include <absentlib/a.hpp>\nint main() {}"
	advice = containing("needs absentlib/a.hpp, which this gate lacks")
	has(t, runCode(t, g.Stack, verl("cpp", header, nil)), http.StatusOK,
		object{"status": "Failed", "message": advice, "compile_result": finished(1, "", containing("No such file")), "run_result": nil})
	judged(t, g, 54, header, nil, object{"status_id": 6, "compile_output": containing("No such file"), "message": advice})
}

func testBehaviourDecides(t *testing.T, g *gate) {
	for _, c := range []struct {
		fusion, other string
		judge         int
		code          string
	}{
		{"python", "other.py", 71, "def unused(): return undefined\nif len('a') > 1:\n  import absentlib\n  from os import absent\nprint(1)"},
		{"nodejs", "other.js", 63, "function unused() { return notDefined }\nif (process.argv[9]) require('./absent');\nconsole.log(1)"},
	} {
		has(t, runCode(t, g.Stack, verl(c.fusion, c.code, object{"files": object{c.other: encode("(")}})), http.StatusOK,
			object{"status": "Success", "run_result": finished(0, "1\n", "")})
		judged(t, g, c.judge, c.code, object{"additional_files": zipOf(t, c.other, "(", 0o644)}, object{"status_id": 3, "stdout": "1\n"})
	}
	has(t, runCode(t, g.Stack, verl("python", "print(1)\nimport absentlib", nil)), http.StatusOK, object{"run_result": object{"stdout": "1\n"}})
	has(t, runCode(t, g.Stack, verl("pytest", "def unused(): return undefined\ndef test_a(): pass", nil)), http.StatusOK, object{"status": "Success"})

	const mistyped = "import {Shape} from 'only-types';\nenum E { A = 1 }\nconst n: string = E.A, s: Shape = null;\nconsole.log(n);"
	has(t, runCode(t, g.Stack, verl("typescript", mistyped, nil)), http.StatusOK, object{"status": "Success", "run_result": finished(0, "1\n", "")})
	judged(t, g, 74, "const n: string = 1;", nil, object{"status_id": 6}) // Judge0 runs tsc
}

func testDialects(t *testing.T, g *gate) {
	const (
		cpp = "#include <cstdio>\nint main() { int unused;\n#ifdef __OPTIMIZE__\nputs(N);\n#endif\nprintf(\"%ld\", __cplusplus); }"
		// Each is right in one of the originals, and not in the gate's own dialects.
		strict   = "int unix = 0, requires = 0; int main() { return unix + requires; }"
		noReturn = "int f() { }\nint main() { f(); }"
		oldC     = "main() { printf(\"%ld\", __STDC_VERSION__); return 0; }"
	)
	has(t, runCode(t, g.Stack, verl("cpp", cpp, nil)), http.StatusOK, object{"run_result": finished(0, "201703", "")})
	has(t, runCode(t, g.Stack, verl("cpp", strict, nil)), http.StatusOK, object{"status": "Success"})
	judged(t, g, 54, cpp, nil, object{"stdout": "201402", "compile_output": nil})
	judged(t, g, 105, cpp, object{"compiler_options": "-Werror"}, object{"stdout": "201703", "compiler_options": "-Werror"})
	judged(t, g, 105, cpp, object{"compiler_options": "-Werror -Wall"}, object{"status_id": 6, "compile_output": containing("unused")})
	judged(t, g, 54, cpp, object{"compiler_options": `-std=c++2a -O2 '-DN="fast"'`}, object{"stdout": "fast\n202002"})
	judged(t, g, 54, noReturn, nil, object{"status_id": 3, "compile_output": containing("no return statement")})
	judged(t, g, 50, oldC, nil, object{"status_id": 3, "stdout": "201710"})
	judged(t, g, 103, oldC, nil, object{"status_id": 6})
	for _, options := range []string{"-std=c++99", "-D1x", "-fplugin=a.so"} {
		has(t, judge(t, g.Stack, "POST /submissions", python(cpp, object{"language_id": 54, "compiler_options": options})),
			http.StatusUnprocessableEntity, object{"compiler_options": []any{containing(`"`)}})
	}
}

func testLargeStreams(t *testing.T, g *gate) {
	const echo = "import sys; sys.stdout.write(sys.stdin.read())"
	large := strings.Repeat("1234567890\n", 1_700_000) // more than the guest's reply can hold
	has(t, runCode(t, g.Stack, verl("python", echo, object{"stdin": large})), http.StatusOK, object{"status": "Success", "run_result": finished(0, large, "")})
	large = large[:5_500_000]
	judged(t, g, 71, echo, object{"stdin": large, "expected_output": large}, object{"status_id": 3, "stdout": large})
	has(t, runCode(t, g.Stack, verl("python", "import sys; print(1); sys.stderr.write('x' * 5_500_000)", nil)), http.StatusOK,
		object{"status": "Success", "run_result": finished(0, "1\n", containing("xxx"))})
}

// With no language, the SDK looks for Python for ML, which only a server that calls itself Extra CE can have.
func testJudgeEditions(t *testing.T, g *gate) {
	anyone, base := bare(t, g.URL), "/judge0/t/"+url.PathEscape(token)
	has(t, anyone.Do("GET "+base+"/about", nil), http.StatusOK, object{"version": "1.13.1"})
	has(t, anyone.Do("GET "+base+"/extra/about", nil), http.StatusOK, object{"version": "1.13.1-extra"})
	if listed := string(judge(t, g.Stack, "GET /extra/languages", nil).Body); !strings.Contains(listed, `{"id":10,"name":"Python (3.`) {
		t.Errorf("Extra CE lacks the SDK's default language: %s", listed)
	}
	submission := python("print(1)", object{"language_id": 10})
	has(t, anyone.Do("POST "+base+"/submissions", submission), http.StatusUnprocessableEntity, object{"language_id": []any{containing("doesn't exist")}})
	created := gatetest.Decode[struct{ Token string }](anyone.Do("POST "+base+"/extra/submissions?wait=true", submission), http.StatusCreated)
	has(t, anyone.Do("GET "+base+"/extra/submissions/"+created.Token+"?fields=*", nil), http.StatusOK, object{"stdout": "1\n", "language": object{"id": 10}})
	has(t, anyone.Do("GET /judge0/t/another-secret/about", nil), http.StatusUnauthorized, object{"error": containing("token")})
	if said := g.API.Log() + jsonOf(g.API.Metrics()); strings.Contains(said, "secret+") || strings.Contains(said, "another-secret") {
		t.Errorf("the log or the metrics have a token:\n%s", said)
	}
}
