package admission_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

func withField(field string) string { return `{"files": [` + file + `], ` + field + `}` }

func TestBadTestsAndRunsAreRefusedByName(t *testing.T) {
	for field, want := range map[string]string{
		`"tests": {}`:                                                    "invalid_request tests.cases",
		`"tests": {"cases": []}`:                                         "invalid_request tests.cases",
		`"tests": {"cases": [{}], "suite": {}}`:                          "not both",
		`"tests": {"cases": [{}]}, "run": {}`:                            "run or tests",
		`"tests": {"cases": [{}` + strings.Repeat(", {}", 999) + `]}`:    "admitted",
		`"tests": {"cases": [{}` + strings.Repeat(", {}", 1000) + `]}`:   "too_large tests.cases tests.cases has more than 1000",
		`"tests": {"cases": [{}], "tolerance": 0.1}`:                     "invalid_request tests.tolerance",
		`"tests": {"cases": [{}], "compare": "tokens", "tolerance": -1}`: "negative",
		`"tests": {"cases": [{}], "compare": "words"}`:                   "invalid_request tests.compare",
		`"tests": {"suite": {}, "stop_on_failure": true}`:                "invalid_request tests.stop_on_failure",
		`"tests": {"cases": [{"expect": {"exit_code": 256}}]}`:           "tests.cases[0].expect.exit_code",
		`"tests": {"cases": [{"expect": {"exit_code": 3.0}}]}`:           "admitted",
		`"tests": {"cases": [{"expect": {"exit_code": "3"}}]}`:           "must be a whole number",
		`"tests": {"cases": [{"args": ["\u0000"]}]}`:                     "tests.cases[0].args",
		`"tests": {"cases": [{"expected": ""}]}`:                         `did you mean "expect"`,
		`"tests": {"cases": [{}], "memory": 1}`:                          `did you mean "memory_mb"`,
		`"tests": {"cases": [{}], "timeout_ms": 600001}`:                 "denied tests.timeout_ms",
		`"tests": {"cases": [{}], "env": {"LANG": "de"}}`:                "cannot set LANG",
		`"run": {"memory_mb": 4097}`:                                     "denied run.memory_mb",
		`"run": {"cpu_ms": 600001}`:                                      "denied run.cpu_ms",
		`"run": {"stack_mb": 1025}`:                                      "denied run.stack_mb",
		`"run": {"output_bytes": 1e9}`:                                   "denied run.output_bytes",
		`"run": {"env": {"A=B": ""}}`:                                    "invalid_request run.env",
		`"run": {"env": {"HOME": ""}}`:                                   "cannot set HOME",
		`"run": {"entry": "B.cs"}`:                                       "invalid_request run.entry",
		`"run": {"fetch": ["../*"]}`:                                     "invalid_request run.fetch[0]",
	} {
		expect(t, withField(field), nil, want)
	}
	expect(t, `{"files": [{"path": "A.cs", "content": "", "hidden": true}], "run": {"fetch": ["*"]}}`, nil, "protected_boundary run.fetch")
}

func TestCallsScriptsAndCheckersAreRefusedByName(t *testing.T) {
	const checker = `"checker": {"protocol": "kattis", "files": [{"path": "c.py", "content": ""}]}`
	for _, c := range [][2]string{
		{`"call": "A::f", "tolerance": 0.1, "cases": [{"arguments": [], "expect": {"value": null}}]`, "admitted"},
		{`"call": "f", "cases": [{"arguments": [[1` + strings.Repeat(",1", 300_000) + `]], "expect": {"value": ` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + `}}]`, "admitted"},
		{`"call": "f", "cases": [{"expect": {"value": [1` + strings.Repeat(",1", buildgate.MaxValueParts) + `]}}]`, "too_large tests.cases[0].expect.value"},
		{`"call": "f", "cases": [{"arguments": []}]`, "tests.cases[0].expect.value is missing"},
		{`"call": "f", "cases": [{"arguments": 1, "expect": {"value": 1}}]`, "tests.cases[0].arguments is a list"},
		{`"call": "f", "cases": [{"stdin": "1", "expect": {"value": 1}}]`, "tests.cases[0].stdin is for a program"},
		{`"call": "f(); x", "script": "f()"`, "tests.call is a function's name"},
		{`"cases": [{"expect": {"value": 1}}]`, "needs tests.call"},
		{`"script": "f()"`, "tests.script needs tests.call"},
		{`"call": "f", "script": "f()", "cases": [{}]`, "tests.cases is for cases; a script"},
		{`"cases": [{}], ` + checker, "admitted"},
		{`"cases": [{}], "compare": "tokens", ` + checker, "tests.compare cannot go with"},
		{`"cases": [{}], "checker": {"protocol": "kattis", "files": []}`, "invalid_request tests.checker.files"},
		{`"cases": [{}], "checker": {"files": []}`, "tests.checker.protocol"},
		{`"cases": [{"weight": -1}]`, "tests.cases[0].weight"},
		{`"cases": [{}], "total_ms": 600001`, "denied tests.total_ms"},
		{`"output_bytes": 3, "cases": [{"expect": {"stdout": "1234"}}]`, "no program could pass"},
		{`"output_bytes": 3, "cases": [{"expect": {"stdout": "123\n\n"}}]`, "admitted"},
	} {
		expect(t, withField(`"tests": {`+c[0]+`}`), nil, c[1])
	}
	expect(t, `{"files": [{"path": "a.c", "content": ""}], "tests": {"call": "f", "script": "f()"}}`, nil, "cannot call a function")
}

func TestAHiddenScriptAndACheckerArePinned(t *testing.T) {
	for _, tests := range []string{
		`"tests": {"call": "f", "hidden": true, "script": "f(%d)"}`,
		`"tests": {"cases": [{"hidden": true}], "checker": {"protocol": "kattis", "files": [{"path": "c.py", "content": "%d"}]}}`,
		`"tests": {"cases": [{"hidden": true}], "total_ms": %d}`,
	} {
		base, _ := admit(withField(fmt.Sprintf(tests, 1)), nil)
		expect(t, withField(`"base": "b", `+fmt.Sprintf(tests, 1)), base, "admitted")
		expect(t, withField(`"base": "b", `+fmt.Sprintf(tests, 2)), base, "pins tests")
	}
}

// noRunner is a toolchain that cannot run a suite.
type noRunner struct{ buildgate.Toolchain }

func (noRunner) Inspect(*buildgate.Job) (buildgate.Inspection, *api.Refusal) {
	return buildgate.Inspection{Sources: 1}, nil
}

func TestASuiteIsRefusedWhereThereIsNoRunner(t *testing.T) {
	admitting := admission.Admission{Policy: buildgate.DefaultPolicy(), Toolchains: buildgate.Toolchains{noRunner{registry.Languages[0]}}}
	submission, _ := decode.Decode([]byte(withField(`"tests": {"suite": {}}`)), admitting.Policy)
	_, refusal := admitting.Admit(submission, buildgate.Grant{Scopes: buildgate.AllScopes()}, admission.Base{})
	if refusal == nil || refusal.Target != "tests.suite" {
		t.Errorf("got %v", refusal)
	}
}

func TestTestsNeedTheScopeToRunEvenWhenARoundTakesThemOver(t *testing.T) {
	base, _ := admit(withField(`"tests": {"cases": [{}]}`), nil)
	mayOnlyBuild := buildgate.Grant{Scopes: []buildgate.Scope{buildgate.ScopeBuild}}
	_, refusal := registry.Admission(buildgate.DefaultPolicy()).Admit(api.Submission{Base: "b"}, mayOnlyBuild, admission.Base{Job: base})
	if refusal == nil || refusal.Reason != api.ReasonInsufficientScope || refusal.Target != "tests" {
		t.Errorf("got %v", refusal)
	}
}

func TestWhatIsHiddenPinsWhatProtectPins(t *testing.T) {
	const own, other = `"tests": {"cases": [{"stdin": "1"%s}]}`, `{"base": "b", "tests": {"cases": [{"stdin": "2"}]}}`
	plain, _ := admit(withField(fmt.Sprintf(own, "")), nil)
	expect(t, other, plain, "admitted")
	expect(t, `{"base": "b", "run": {}}`, plain, "invalid_request run")

	hiddenCase, _ := admit(withField(fmt.Sprintf(own, `, "hidden": true`)), nil)
	expect(t, other, hiddenCase, "protected_boundary tests")
	expect(t, `{"base": "b", `+fmt.Sprintf(own, `, "hidden": true`)+`}`, hiddenCase, "admitted")
	expect(t, `{"base": "b", `+fmt.Sprintf(own, "")+`}`, hiddenCase, "protected_boundary tests")
	expect(t, `{"base": "b", "options": {"allow_uncompiled": ["*"]}}`, hiddenCase, "protected_boundary options.allow_uncompiled")

	hiddenFile, _ := admit(`{"files": [`+file+`, {"path": "H.cs", "content": "secret", "hidden": true}]}`, nil)
	expect(t, `{"base": "b", "delete": ["H.cs"]}`, hiddenFile, "protected_boundary")
	expect(t, `{"base": "b", "files": [{"path": "H.cs", "content": "other"}]}`, hiddenFile, "protected_boundary")
	again, _ := admit(`{"base": "b", "files": [{"path": "H.cs", "content": "secret"}]}`, hiddenFile)
	if _, shown := again.Source("H.cs"); shown {
		t.Error("sending a hidden file again has made it visible")
	}
}
