package admission_test

import (
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

const file = `{"path": "A.cs", "content": ""}`

func admit(body string, base *buildgate.Job) (*buildgate.Job, *api.Refusal) {
	policy := buildgate.DefaultPolicy()
	policy.WebhookAllow = []string{"https://hooks.test/gate"}
	submission, refusal := decode.Decode([]byte(body), policy)
	if refusal != nil {
		return nil, refusal
	}
	grant := buildgate.Grant{Scopes: buildgate.AllScopes()}
	return registry.Admission(policy).Admit(submission, grant, admission.Base{Job: base})
}

func expect(t *testing.T, body string, base *buildgate.Job, want string) {
	t.Helper()
	got := "admitted"
	if _, refusal := admit(body, base); refusal != nil {
		got = string(refusal.Reason) + " " + refusal.Target + " " + refusal.Detail + " " + refusal.Ref
	}
	if !strings.Contains(got, want) {
		t.Errorf("%.200s: got %q, want %q", body, got, want)
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	for body, want := range map[string]string{
		"": "empty",
		`{"files": [` + file + `], "protect": ["{,,,,,}{,,,,,}x"]}`: "8 commas",
		"[]": "must be a JSON object",
		`{"files": [{"path": "A.cs", "contents": ""}], "ref": "mine"}`: `"files[0].contents"; did you mean "content"? mine`,
		`{"Files": []}`:                `did you mean "files"`,
		`{"ref": "a", "ref": "b"}`:     "duplicate",
		`{"limits": {"pids": 1.5}}`:    "limits.pids must be a whole number",
		"{\n\"ref\": \"caf\xe9\"}":     "save it as UTF-8",
		"{\x00}\x00":                   "UTF-16",
		`{"files": [` + file + `]} {}`: "not valid JSON at column 46",
		`{"files": [` + file + `], "limits": {"timeout_ms": 6e4, "pids": 99.0}}`: "admitted",
		strings.Repeat("[", 1<<20):                                                   "nested",
		`{"files": [` + strings.Repeat("{},", 1<<20):                                 "too_large files",
		`{"files": [{"path": "A.cs", "content_base64": "!"}]}`:                       "not base64",
		`{"files": [` + file + `], "delete": ["B.cs"]}`:                              "delete[0]",
		`{"files": [` + file + `], "protect": ["[a"]}`:                               "protect[0]",
		`{"files": [` + file + `], "options": {"lane": "fast"}}`:                     "options.lane",
		`{"files": [` + file + `], "run": {"timeout_ms": 600001}}`:                   "denied run.timeout_ms",
		`{"files": [` + file + `], "run": {"args": ["\u0000"]}}`:                     "run.args",
		`{"files": [` + file + `, {"path": "Submission.csproj/x", "content": ""}]}`:  "in the way",
		`{"files": [` + file + `], "webhook": "https://hooks.test/gate/1"}`:          "admitted",
		`{"files": [` + file + `], "webhook": "https://hooks.test/gateway"}`:         "denied",
		`{"files": [` + file + `], "webhook": "https://hooks.test/gate/%2e%2e/x"}`:   "denied",
		`{"files": [` + file + `], "webhook": "https://hooks.test@other.test/gate"}`: "denied",
		`{"files": [` + file + `], "options": null, "labels": null}`:                 "admitted",
	} {
		expect(t, body, nil, want)
	}
}

func TestAProtectedBaseCannotBeLoosened(t *testing.T) {
	const props = `{"base": "b", "files": [{"path": "Directory.Build.props", "content": "<Project />"}]}`
	base, _ := admit(`{"files": [`+file+`, {"path": "Contracts/I.cs", "content": ""}], "protect": ["./Contracts/"]}`, nil)
	for body, want := range map[string]string{
		`{"base": "b", "files": [{"path": "contracts\\New.cs", "content": ""}]}`:     "protected_boundary",
		`{"base": "b", "delete": ["Contracts/I.cs"]}`:                                "protected_boundary",
		`{"base": "b", "options": {"allow_uncompiled": ["**"]}}`:                     "protected_boundary options.allow_uncompiled",
		`{"base": "b", "options": {"framework": "net8.0"}}`:                          "protected_boundary options.framework",
		`{"base": "b", "options": {"implicit_usings": false}}`:                       "protected_boundary options.implicit_usings",
		`{"base": "b", "options": {"nullable": false}}`:                              "protected_boundary options.nullable",
		`{"base": "b", "options": {"unsafe": true}}`:                                 "protected_boundary options.unsafe",
		`{"base": "b", "options": {"unsafe": false, "nullable": true}}`:              "admitted",
		`{"base": "b", "entry": "A.cs"}`:                                             "protected_boundary entry",
		`{"base": "b", "files": [{"path": "Directory.Build.rsp", "content": ""}]}`:   "protected_boundary",
		`{"base": "b", "files": [{"path": "A.cs", "content": "#:property Foo=1"}]}`:  "protected_boundary",
		`{"base": "b", "files": [{"path": "A.cs", "content": "class Changed { }"}]}`: "admitted",
		props: "admitted",
	} {
		expect(t, body, base, want)
	}
	strict, _ := admit(`{"files": [`+file+`], "protect": ["x"], "options": {"warnings_as_errors": true}}`, nil)
	expect(t, props, strict, "protected_boundary")
	// A setting could keep a project's tests from running.
	suite, _ := admit(`{"files": [`+file+`], "protect": ["x"], "tests": {"suite": {}}}`, nil)
	expect(t, props, suite, "protected_boundary")
	// A new solution would change what gets built, and so go around the project that has the logic.
	checked, _ := admit(`{"files": [`+file+`, {"path": "a/A.csproj", "content": "<Project />"}], "protect": ["x"]}`, nil)
	expect(t, `{"base": "b", "files": [{"path": "All.slnx", "content": "<Solution />"}]}`, checked, "protected_boundary")
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestAnEndlessBodyOrLineTakesNoMoreMemoryThanTheLimit(t *testing.T) {
	policy := buildgate.DefaultPolicy()
	policy.MaxTotalBytes = 8 << 20
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, refusal := decode.ReadBody(endless{}, -1, policy)
	runtime.ReadMemStats(&after)
	if used := int64(after.TotalAlloc - before.TotalAlloc); refusal.Limit != policy.MaxBodyBytes() || used > refusal.Limit+1<<20 {
		t.Errorf("%v, after %d bytes", refusal, used)
	}

	lines := decode.NewLines(io.MultiReader(strings.NewReader("{}\r\n\n"), io.LimitReader(endless{}, 20<<20), strings.NewReader("\n{ }")), policy)
	for _, want := range []struct {
		line int
		body string
	}{{1, "{}"}, {3, ""}, {4, "{ }"}} {
		if line, body, refusal, err := lines.Next(); line != want.line || string(body) != want.body || (refusal != nil) != (want.body == "") || err != nil {
			t.Errorf("got %d %.50q %v %v", line, body, refusal, err)
		}
	}
}

func FuzzAdmit(f *testing.F) {
	f.Add(`{"files": [` + file + `], "labels": {"a": "b"}, "limits": {"cpus": 1}, "run": {}, "protect": ["**/{a,b}"]}`)
	f.Add("\xff\xfe{\x00}\x00")
	f.Fuzz(func(t *testing.T, body string) {
		empty := &buildgate.Job{Limits: buildgate.DefaultPolicy().Defaults}
		job, refusal := admit(body, empty)
		if refusal != nil && (refusal.Status < 400 || refusal.Detail == "") || refusal == nil && (job.Sources == 0 || job.Limits.MemoryMB <= 0 || job.Limits.CPUs <= 0) {
			t.Errorf("got %+v, %+v", job, refusal)
		}
	})
}
