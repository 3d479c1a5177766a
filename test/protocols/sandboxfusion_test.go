package protocols

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

// verl returns a request with the fields that verl always sends.
func verl(language, code string, more object) object {
	request := object{
		"compile_timeout": 120, "run_timeout": 120, "code": code, "stdin": nil, "memory_limit_MB": 1024,
		"language": language, "files": object{}, "fetch_files": []any{},
	}
	maps.Copy(request, more)
	return request
}

func runCode(t *testing.T, stack *gatetest.Stack, body any) gatetest.Answer {
	t.Helper()
	return bare(t, stack.URL).Do("POST /sandboxfusion/t/"+url.PathEscape(stack.Token)+"/run_code", body, "Content-Type", "application/json")
}

func finished(code int, stdout, stderr any) object {
	return object{"status": "Finished", "return_code": code, "stdout": stdout, "stderr": stderr}
}

func testFusionEndings(t *testing.T, g *gate) {
	answer := func(status string, compile, run any) object {
		return object{"status": status, "compile_result": compile, "run_result": run, "files": object{}, "executor_pod_name": nil}
	}
	const goTest = "package main\nimport \"testing\"\nfunc TestA(t *testing.T) { t.Fatal(\"no good\") }\n"
	for name, c := range map[string]struct{ request, want object }{
		"success":   {verl("python", "print(int(input()) * 2)", object{"stdin": "21\n"}), answer("Success", nil, finished(0, "42\n", ""))},
		"no code":   {object{"language": "python", "code": ""}, answer("Success", nil, finished(0, "", ""))},
		"no limit":  {verl("python", "print(1)", object{"memory_limit_MB": -1}), answer("Success", nil, finished(0, "1\n", ""))},
		"exit code": {verl("python", "print(1); exit(3)", nil), answer("Failed", nil, finished(3, "1\n", ""))},
		"exception": {verl("python", "1 / 0", nil), answer("Failed", nil, finished(1, "", containing("ZeroDivisionError")))},
		"syntax":    {verl("python", "print(", nil), answer("Failed", nil, finished(1, "", containing("SyntaxError")))},
		"timeout": {
			verl("python", "import time; time.sleep(60)", object{"run_timeout": 0.2}),
			answer("Failed", nil, object{"status": "TimeLimitExceeded", "return_code": nil}),
		},
		"memory": {
			verl("python", "import time; a = b'x' * (400 << 20); time.sleep(30)", object{"memory_limit_MB": 64}),
			object{"status": "Failed", "message": containing("64 MiB"), "run_result": object{"status": "Finished", "return_code": 137}},
		},
		"endless output": {
			verl("python", "while True: print('x' * 9999)", nil),
			object{"status": "Failed", "message": containing("output limit"), "run_result": object{"status": "Finished", "return_code": 137}},
		},
		"pytest passes":  {verl("pytest", "def test_a(): assert 1", nil), answer("Success", nil, finished(0, containing("1 passed"), ""))},
		"pytest fails":   {verl("pytest", "def test_a(): assert 1 == 2", nil), answer("Failed", nil, finished(1, containing("1 == 2"), containing("test_a")))},
		"compile error":  {verl("go", "package main\nfunc main() { x }", nil), answer("Failed", finished(1, "", containing("undefined: x")), nil)},
		"go_test passes": {verl("go_test", strings.Replace(goTest, "Fatal", "Log", 1), nil), answer("Success", nil, finished(0, containing("\nok\n"), ""))},
		"go_test fails":  {verl("go_test", goTest, nil), answer("Failed", nil, finished(1, containing("no good"), containing("TestA")))},
	} {
		t.Run(name, func(t *testing.T) { has(t, runCode(t, g.Stack, c.request), http.StatusOK, c.want) })
	}
}

func testFusionOutput(t *testing.T, g *gate) {
	var lines strings.Builder
	for n := range 400_000 {
		fmt.Fprintln(&lines, n)
	}
	whole := runCode(t, g.Stack, verl("python", `print("\n".join(map(str, range(400000))))`, nil))
	has(t, whole, http.StatusOK, object{"status": "Success", "run_result": finished(0, lines.String(), "")})

	const code = "import main\nopen('out[1].bin', 'wb').write(open('in/a.bin', 'rb').read() + main.tail)"
	files := object{"in/a.bin": encode("\xff\x00"), "main.py": encode("tail = b'!'"), "unused": nil}
	fetched := runCode(t, g.Stack, verl("python", code, object{"files": files, "fetch_files": []any{"./out[1].bin", "absent"}}))
	has(t, fetched, http.StatusOK, object{"status": "Success", "files": object{"./out[1].bin": encode("\xff\x00!")}})
}

func testFusionCompilesOnce(t *testing.T, g *gate) {
	program := func(factor int) string {
		return fmt.Sprintf("package main\nimport \"fmt\"\nfunc main() { var n int; fmt.Scan(&n); fmt.Print(n * %d) }", factor)
	}
	answers := make([]gatetest.Answer, 4)
	var all sync.WaitGroup
	for n := range answers {
		all.Go(func() { answers[n] = runCode(t, g.Stack, verl("go", program(2), object{"stdin": fmt.Sprint(n)})) })
	}
	all.Wait()
	compiled := 0
	for n, answer := range answers {
		has(t, answer, http.StatusOK, object{"compile_result": finished(0, "", ""), "run_result": finished(0, fmt.Sprint(2*n), "")})
		build := g.buildOf(t, answer)
		if !build.Evidence.CompiledEarlier {
			compiled++
		}
		if build.Labels["protocol"] != "sandboxfusion" || build.Evidence.Isolation == nil {
			t.Errorf("the build lacks its label or its evidence: %s", jsonOf(build))
		}
	}
	if compiled != 1 {
		t.Errorf("it was compiled %d times", compiled)
	}
	has(t, runCode(t, g.Stack, verl("go", program(3), object{"stdin": "1"})), http.StatusOK, object{"run_result": finished(0, "3", "")})
}

func testFusionRefusals(t *testing.T, g *gate) {
	for _, c := range []struct {
		field string
		more  object
	}{
		{"language", object{"language": "php"}},
		{"code", object{"code": nil}},
		{"run_timeout", object{"run_timeout": "soon"}},
		{"run_timeout", object{"run_timeout": 1e9}},
		{"compile_timeout", object{"compile_timeout": 0}},
		{"memory_limit_MB", object{"memory_limit_MB": 1e7}},
		{"files", object{"files": object{"a": "!"}}},
		{"files", object{"files": object{"../a": "YQ=="}}},
		{"fetch_files", object{"fetch_files": []any{"/etc/passwd"}}},
		{"args", object{"language": "pytest", "args": []any{"-x"}}},
	} {
		want := object{"detail": []any{object{"loc": []any{"body", c.field}, "type": "value_error"}}}
		has(t, runCode(t, g.Stack, verl("python", "", c.more)), http.StatusUnprocessableEntity, want)
	}
	for _, body := range []string{"", "{", "[]"} {
		has(t, runCode(t, g.Stack, body), http.StatusUnprocessableEntity, object{"detail": []any{object{"loc": []any{"body"}}}})
	}
	has(t, runCode(t, g.Stack, "\ufeff{\"language\": \"python\",\r\n\"code\": \"print(1)\\r\\n\"}\r\n"), http.StatusOK, object{"status": "Success"})
}

func testFusionToken(t *testing.T, g *gate) {
	anyone, request, own := bare(t, g.URL), verl("python", "", nil), "/sandboxfusion/t/"+url.PathEscape(token)
	has(t, anyone.Do("GET /sandboxfusion/v1/ping", nil), http.StatusOK, "pong")
	has(t, anyone.Do("GET "+own+"/v1/ping", nil), http.StatusOK, "pong")
	has(t, anyone.Do("POST "+own+"/run_code", request), http.StatusOK, object{"status": "Success"})
	has(t, g.Caller(t).Do("POST /sandboxfusion/run_code", request), http.StatusOK, object{"status": "Success"})
	has(t, anyone.Do("POST "+own+"/run_jupyter", request), http.StatusNotFound, object{"detail": "Not Found"})
	has(t, anyone.Do("POST /sandboxfusion/run_code", request), http.StatusUnauthorized, object{"detail": containing("token")})
	has(t, anyone.Do("POST /sandboxfusion/t/another-secret/run_code", request), http.StatusUnauthorized, object{"detail": containing("token")})
	said := g.API.Log() + jsonOf(g.API.Metrics())
	if !strings.Contains(said, "/sandboxfusion/t/:token/run_code") || strings.Contains(said, "secret+") || strings.Contains(said, "another-secret") {
		t.Errorf("the log and the metrics must have the route, and no token:\n%s", said)
	}
}
