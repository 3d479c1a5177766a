package protocols

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/buildgate/buildgate/internal/gatetest"
)

func judge(t *testing.T, stack *gatetest.Stack, route string, body any) gatetest.Answer {
	t.Helper()
	return bare(t, stack.URL+"/judge0").Do(route, body, "X-Auth-Token", stack.Token, "Content-Type", "application/json")
}

func python(code string, more object) object {
	submission := object{"language_id": 71, "source_code": code, "wall_time_limit": 120}
	maps.Copy(submission, more)
	return submission
}

// poll asks until no submission in the answer is in the queue or running.
func poll(t *testing.T, g *gate, route string) (answer gatetest.Answer) {
	t.Helper()
	gatetest.Eventually(t, 3*time.Minute, "all have ended", func() bool {
		answer = judge(t, g.Stack, route, nil)
		return !regexp.MustCompile(`"In Queue"|"Processing"`).Match(answer.Body)
	})
	return answer
}

func testJudgeEndings(t *testing.T, g *gate) {
	killedBy := func(signal string) object {
		return python("import os, signal; os.kill(os.getpid(), signal."+signal+")", nil)
	}
	for name, c := range map[string]struct {
		submission object
		status     int
		want       object
	}{
		"accepted": {
			python("print(input(), ' ')", object{"stdin": "é", "expected_output": "é\r\n\r\n"}), 3,
			object{"stdout": "é  \n", "stderr": nil, "compile_output": nil, "message": nil, "exit_code": 0, "exit_signal": nil, "time": containing(".")},
		},
		"nothing expected": {python("print('x' * 500000, end='')", nil), 3, object{"stdout": strings.Repeat("x", 500_000)}},
		"arguments": {
			python("import sys; print(sys.argv[1:], file=sys.stderr)", object{"command_line_arguments": `a "b c" $HOME`, "redirect_stderr_to_stdout": true}), 3,
			object{"stdout": "['a', 'b c', '$HOME']\n", "stderr": nil},
		},
		"wrong answer":    {python("print(1)", object{"expected_output": "2"}), 4, object{"stdout": "1\n", "message": nil}},
		"silence wanted":  {python("print(1)", object{"expected_output": ""}), 4, object{}},
		"processor time":  {python("while True: pass", object{"cpu_time_limit": "0.2"}), 5, object{"message": "Time limit exceeded"}},
		"time on a clock": {python("import time; time.sleep(60)", object{"wall_time_limit": 1}), 5, object{}},
		"compile error": {
			python("package main\nfunc main() { x }", object{"language_id": 60}), 6,
			object{"compile_output": containing("undefined: x"), "stdout": nil, "time": nil, "memory": nil},
		},
		"SIGSEGV":      {killedBy("SIGSEGV"), 7, object{"exit_signal": 11}},
		"much output":  {python("while True: print('x' * 9999)", nil), 8, object{}},
		"SIGFPE":       {killedBy("SIGFPE"), 9, object{"exit_signal": 8}},
		"SIGABRT":      {killedBy("SIGABRT"), 10, object{"exit_signal": 6}},
		"exit code":    {python("print(1); exit(3)", object{"expected_output": "1"}), 11, object{"exit_code": 3, "message": "Exited with error status 3"}},
		"syntax error": {python("print(", nil), 11, object{"stderr": containing("SyntaxError"), "compile_output": nil}},
		"memory":       {python("import time; a = b'x' * (400 << 20); time.sleep(30)", object{"memory_limit": 65536}), 12, object{"message": containing("64 MiB")}},
	} {
		t.Run(name, func(t *testing.T) {
			c.want["status"], c.want["status_id"] = object{"id": c.status}, c.status
			has(t, judge(t, g.Stack, "POST /submissions?wait=true&fields=*", c.submission), http.StatusCreated, c.want)
		})
	}
}

// The SDK reads the languages and the configuration into typed models, submits in base64, and polls for every field.
func testJudgeSDK(t *testing.T, g *gate) {
	if listed := string(judge(t, g.Stack, "GET /languages", nil).Body); !strings.Contains(listed, `{"id":71,"name":"Python (3.`) || strings.Contains(listed, `"id":10,`) {
		t.Errorf("the languages must be those that a worker serves: %s", listed)
	}
	has(t, judge(t, g.Stack, "GET /languages/60", nil), http.StatusOK, object{"id": 60, "source_file": "main.go", "is_archived": false})
	has(t, judge(t, g.Stack, "GET /about", nil), http.StatusOK, object{"version": "1.13.1"})
	has(t, judge(t, g.Stack, "GET /config_info", nil), http.StatusOK, object{
		"allow_enable_network": false, "enable_callbacks": true, "cpu_time_limit": 5, "max_cpu_time_limit": 600, "memory_limit": 128000,
		"max_submission_batch_size": 20, "max_max_file_size": 65536, "allowed_languages_for_compile_options": []any{"C", "C++"},
	})
	var statuses []any
	for id := range 14 {
		statuses = append(statuses, object{"id": id + 1})
	}
	has(t, judge(t, g.Stack, "GET /statuses", nil), http.StatusOK, statuses)

	const code = "import sys; print(sys.stdin.buffer.read().hex())"
	submission := python(encode(code), object{"stdin": encode("\xff"), "expected_output": encode("ff")})
	created := gatetest.Decode[map[string]string](judge(t, g.Stack, "POST /submissions?base64_encoded=true&wait=false", submission), http.StatusCreated)
	if len(created) != 1 || !regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`).MatchString(created["token"]) {
		t.Fatalf("want only a token that is a UUID of version 4, got %v", created)
	}
	own := "GET /submissions/" + created["token"]
	has(t, poll(t, g, own+"?base64_encoded=true&fields=*"), http.StatusOK, object{
		"status": object{"id": 3, "description": "Accepted"}, "stdout": encode("ff\n"), "token": created["token"], "language": object{"id": 71},
		"source_code": encode(code), "stdin": encode("\xff"), "expected_output": encode("ff"), "cpu_time_limit": "5.0", "finished_at": containing("Z"),
	})
	if body := string(judge(t, g.Stack, own+"?fields=stdout,status_id", nil).Body); body != `{"status_id":3,"stdout":"ff\n"}`+"\n" {
		t.Errorf("want the two fields alone, got %s", body)
	}
	has(t, judge(t, g.Stack, own+"?fields=stdin", nil), http.StatusBadRequest, object{"error": containing("base64_encoded=true")})
	has(t, judge(t, g.Stack, own+"?fields=colour", nil), http.StatusBadRequest, object{"error": "invalid fields: [colour]"})
}

const unknownToken = "d85cd024-1548-4165-96c7-7bc88673f194"

func testJudgeBatch(t *testing.T, g *gate) {
	batch := func(submissions ...any) gatetest.Answer {
		return judge(t, g.Stack, "POST /submissions/batch", object{"submissions": submissions})
	}
	answer := batch(python("print(1)", nil), python("print(2)", object{"language_id": 123456}), python("exit(1)", nil))
	has(t, answer, http.StatusCreated, []any{object{}, object{"language_id": []any{"language with id 123456 doesn't exist"}}, object{}})
	taken := gatetest.Decode[[]struct{ Token string }](answer, http.StatusCreated)
	has(t, poll(t, g, "GET /submissions/batch?tokens="+taken[2].Token+","+unknownToken+","+taken[0].Token), http.StatusOK,
		object{"submissions": []any{object{"status": object{"id": 11}}, nil, object{"stdout": "1\n"}}})
	has(t, batch(object{}), http.StatusUnprocessableEntity, []any{object{"source_code": []any{"can't be blank"}}})
	has(t, batch(), http.StatusBadRequest, object{"error": containing("from 1 to 20")})
	has(t, batch(make([]any, 21)...), http.StatusBadRequest, object{"error": containing("from 1 to 20")})
}

func zipOf(t *testing.T, name, content string, mode fs.FileMode) string {
	var archive bytes.Buffer
	writer, header := zip.NewWriter(&archive), &zip.FileHeader{Name: name, Method: zip.Deflate}
	header.SetMode(mode)
	file, err := writer.CreateHeader(header)
	if err == nil {
		_, err = file.Write([]byte(content))
	}
	if err != nil || writer.Close() != nil {
		t.Fatal("could not write the archive:", err)
	}
	return encode(archive.String())
}

func testJudgeExtras(t *testing.T, g *gate) {
	form := url.Values{"language_id": {"71"}, "source_code": {"print({1: 2})"}, "wait": {"true"}}.Encode()
	posted := bare(t, g.URL).Do("POST /judge0/submissions/", form, "X-Auth-Token", token, "Content-Type", "application/x-www-form-urlencoded")
	has(t, posted, http.StatusCreated, object{"stdout": "{1: 2}\n"})

	submission := python("from lib.words import word; print(word)", object{
		"additional_files": zipOf(t, `lib\words.py`, "word = 'hi'", 0o644), "callback_url": g.receiver + "/hooks/1",
	})
	created := gatetest.Decode[object](judge(t, g.Stack, "POST /submissions", submission), http.StatusCreated)
	select {
	case got := <-g.callbacks:
		var body any
		want := object{"token": created["token"], "stdout": encode("hi\n"), "status": object{"id": 3}}
		if json.Unmarshal(got.body, &body) != nil || got.method != http.MethodPut || !matches(body, want) {
			t.Errorf("the callback is %s %s", got.method, got.body)
		}
	case <-time.After(3 * time.Minute):
		t.Fatal("no callback came")
	}
}

func testJudgeRefusals(t *testing.T, g *gate) {
	for _, c := range []struct {
		field string
		value any
		why   containing
	}{
		{"source_code", " ", "can't be blank"},
		{"source_code", strings.Repeat("#", 5<<20), "larger"},
		{"language_id", nil, "can't be blank"},
		{"enable_network", true, "never has a network"},
		{"compiler_options", "-O3", "only for C and C++"},
		{"cpu_time_limit", 601, "less than or equal to 600"},
		{"memory_limit", "much", "not a number"},
		{"number_of_runs", 2, "less than or equal to 1"},
		{"command_line_arguments", `"open`, "cannot be split"},
		{"callback_url", g.receiver + "/elsewhere", "webhook"},
		{"additional_files", encode("text"), "not a zip"},
		{"additional_files", zipOf(t, "../a.py", "", 0o644), "../a.py"},
		{"additional_files", zipOf(t, "link", "script.py", fs.ModeSymlink), "not a regular file"},
		{"additional_files", zipOf(t, "zeros", strings.Repeat("0", 5<<20), 0o644), `"zeros" is larger than`},
	} {
		has(t, judge(t, g.Stack, "POST /submissions", python("1", object{c.field: c.value})), http.StatusUnprocessableEntity, object{c.field: []any{c.why}})
	}
	for _, route := range []string{"GET /submissions/" + unknownToken, "GET /submissions/1", "GET /languages/10", "GET /workers"} {
		has(t, judge(t, g.Stack, route, nil), http.StatusNotFound, object{"error": "Not Found"})
	}
	has(t, judge(t, g.Stack, "POST /submissions", "{"), http.StatusBadRequest, object{"error": containing("JSON")})
	has(t, bare(t, g.URL).Do("GET /judge0/about", nil), http.StatusUnauthorized, object{"error": containing("token")})
}
