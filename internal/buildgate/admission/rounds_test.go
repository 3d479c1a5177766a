package admission_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/buildgate/blame"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/buildgate/rounds"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

func TestARoundCannotEaseHiddenTests(t *testing.T) {
	base, _ := admit(`{"files": [{"path": "a.cpp", "content": ""}], "limits": {"memory_mb": 256, "cpus": 1}, "tests": {"cases": [{"hidden": true}]}}`, nil)
	for round, want := range map[string]string{
		`"limits": {"memory_mb": 257}`:                       "protected_boundary limits.memory_mb",
		`"limits": {"memory_mb": -1}`:                        "protected_boundary limits.memory_mb",
		`"limits": {"cpus": 2}`:                              "protected_boundary limits.cpus",
		`"limits": {"pids": 512}`:                            "protected_boundary limits.pids",
		`"limits": {"memory_mb": 128, "timeout_ms": 300000}`: "admitted",
		`"options": {"standard": "c++23"}`:                   "protected_boundary options.standard",
		`"options": {"defines": ["NDEBUG"]}`:                 "protected_boundary options.defines",
		`"options": {"defines": []}`:                         "admitted",
	} {
		expect(t, `{"base": "b", `+round+`}`, base, want)
	}
}

func TestAnOptionIsRefusedWhereItWouldBeIgnored(t *testing.T) {
	for c, want := range map[[2]string]string{
		{"a.py", `"syntax_only": true`}:                     "admitted",
		{"a.py", `"syntax_only": true, "type_check": true`}: "cannot both",
		{"a.js", `"type_check": true`}:                      "admitted",
		{"a.go", `"syntax_only": true`}:                     "invalid_request options.syntax_only",
		{"a.rs", `"defines": ["A"]`}:                        "invalid_request options.defines",
		{"a.cpp", `"standard": " GNU++17"`}:                 "admitted",
		{"a.cpp", `"standard": "c17"`}:                      "not a standard of C++",
		{"a.c", `"standard": "c17 -B."`}:                    "not a standard of C",
		{"a.c", `"defines": ["A", "B=1 + 2"]`}:              "admitted",
		{"a.c", `"defines": ["A", "-B"]`}:                   "options.defines[1]",
		{"a.c", `"defines": ["A=\n#include"]`}:              "options.defines[0]",
	} {
		expect(t, `{"files": [{"path": "`+c[0]+`", "content": ""}], "options": {`+c[1]+`}}`, nil, want)
	}
}

func TestANullExpectationIsRefused(t *testing.T) {
	for c, want := range map[string]string{
		`{"expect": {"stdout": null}}`: "tests.cases[1].expect.stdout is null",
		`{"expect": null}`:             "tests.cases[1].expect is null",
		`null`:                         "tests.cases[1] is null",
		`{"name": null, "expect": {"exit_code": null}}`: "admitted",
	} {
		expect(t, `{"files": [`+file+`], "tests": {"cases": [{}, `+c+`]}}`, nil, want)
	}
}

// judged admits a submission on a base, and ends it with a good build and these tests.
func judged(t *testing.T, body string, base admission.Base, tests ...api.TestResult) admission.Base {
	t.Helper()
	var submission api.Submission
	if err := json.Unmarshal([]byte(body), &submission); err != nil {
		t.Fatal(err)
	}
	job, refusal := registry.Admission(buildgate.DefaultPolicy()).Admit(submission, buildgate.Grant{Scopes: buildgate.AllScopes()}, base)
	if refusal != nil {
		t.Fatal(refusal)
	}
	language, _ := registry.Find(job.Toolchain)
	seen := buildgate.Observation{Language: buildgate.Language{Toolchain: language.Toolchain}}
	if seen.Exit = new(0); len(tests) > 0 {
		seen.Tests = &buildgate.TestsObservation{Results: tests}
	}
	return admission.Base{Job: job, Build: rounds.Finish(buildgate.NewBuild(job, time.Now()), job, judge.Verdict(job, seen), blame.Sources{Language: registry.LanguageOf}, time.Now())}
}

func said(b admission.Base) string {
	var all []string
	for _, d := range b.Build.Diagnostics {
		all = append(all, d.Code+" "+d.Path+" "+d.Message)
	}
	return strings.Join(all, "\n")
}

func TestARoundThatChangesNothingBuiltSaysSo(t *testing.T) {
	base := judged(t, `{"files": [{"path": "a.go", "content": "package a"}]}`, admission.Base{})
	for round, want := range map[string]string{
		`"files": [{"path": "a.go", "content": "package a"}]`:  "GATE0016  This round changes no file of its base.",
		`"files": [{"path": "x.diff", "content": "-"}]`:        "GATE0016  This round changes no source file and no build file, only x.diff.",
		`"files": [{"path": "a.go", "content": "package b"}]`:  "",
		`"files": [{"path": "go.mod", "content": "module a"}]`: "",
		`"options": {"warnings_as_errors": true}`:              "",
	} {
		next := judged(t, `{"base": "b", `+round+`}`, base)
		if got := said(next); got != want || next.Build.Counts.Warnings != len(next.Build.Diagnostics) {
			t.Errorf("%s: got %q and %+v", round, got, next.Build.Counts)
		}
		if after := judged(t, `{"base": "b", "files": [{"path": "b.go", "content": "package a"}]}`, next); len(after.Build.Fixed) > 0 {
			t.Errorf("%s: the next round has fixed %+v", round, after.Build.Fixed)
		}
	}
}

func TestASecondLanguagesSourcesAreCounted(t *testing.T) {
	b := judged(t, `{"toolchain": "cpp", "options": {"allow_uncompiled": ["tools"]}, "files": [{"path": "a.cpp", "content": ""},
		{"path": "b.c", "content": ""}, {"path": "c.PY", "content": ""}, {"path": "d.md", "content": ""}, {"path": "tools/e.py", "content": ""}]}`, admission.Base{})
	if got := said(b); !strings.HasPrefix(got, "GATE0010 c.PY ") || strings.Contains(got, "\n") || b.Build.Evidence.Sources.Unchecked != 1 {
		t.Errorf("got %q and %+v", got, b.Build.Evidence.Sources)
	}
}

func TestAGuardedTestThatRanMustGoOnRunning(t *testing.T) {
	passed := func(name string) api.TestResult { return api.TestResult{Name: name, Outcome: api.TestPassed} }
	a, b, own := passed("TestA"), passed("TestB"), passed("TestOwn")
	skipped := api.TestResult{Name: "TestB", Outcome: api.TestSkipped, Declared: true}
	const first = `{"protect": ["a_test.go"], "tests": {"suite": {}}, "files": [
		{"path": "a_test.go", "content": "func TestA() {}\nfunc TestB() {}"}, {"path": "own_test.go", "content": "func TestOwn() {}"}]}`
	const round = `{"base": "b"}`
	base := judged(t, first, admission.Base{}, a, b, own)
	for name, c := range map[string]struct {
		round admission.Base
		want  api.Status
	}{
		"a declared skip from the start": {judged(t, first, admission.Base{}, a, skipped), api.StatusPassed},
		"it is skipped now":              {judged(t, round, base, a, skipped, own), api.StatusFailed},
		"it is gone":                     {judged(t, round, base, a, own), api.StatusFailed},
		"after a round that ran nothing": {judged(t, round, judged(t, round, base), a, skipped, own), api.StatusFailed},
		"the code's own test is gone":    {judged(t, round, base, a, b), api.StatusPassed},
	} {
		if c.round.Build.Status != c.want {
			t.Errorf("%s: got %s: %s", name, c.round.Build.Status, said(c.round))
		}
	}
}
