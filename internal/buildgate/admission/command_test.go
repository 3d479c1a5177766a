package admission_test

import (
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

func TestAProjectsOwnCommandIsBuildLogic(t *testing.T) {
	suite := func(fields string) string { return bodyOf("a.c", `, "tests": {"suite": {`+fields+`}}`) }
	for fields, want := range map[string]string{
		`"command": ["sh", "t.sh"], "report": "out/*.xml"`: "admitted",
		`"command": []`:                       "is a program and its arguments",
		`"command": ["a\u0000"]`:              "NUL",
		`"report": "out.xml"`:                 "needs tests.suite.command",
		`"command": ["a"], "filter": "b"`:     "chooses its own tests",
		`"command": ["a"], "report": "[.xml"`: "tests.suite.report",
	} {
		expect(t, suite(fields), nil, want)
	}
	submission := api.Submission{Files: []api.File{api.NewFile("a.py", nil, "")}, Tests: &api.Tests{Suite: &api.Suite{Command: []string{"true"}}}}
	grant := buildgate.Grant{Scopes: []buildgate.Scope{buildgate.ScopeBuild, buildgate.ScopeRun}}
	if _, refusal := registry.Admission(buildgate.DefaultPolicy()).Admit(submission, grant, admission.Base{}); refusal == nil || refusal.Reason != api.ReasonInsufficientScope {
		t.Errorf("without the scope, got %v", refusal)
	}
	base, _ := admit(bodyOf("a.py check.py test_a.py", `, "protect": ["test_a.py"], "tests": {"suite": {"command": ["python3", "check.py"]}}`), nil)
	for round, want := range map[string]string{"b.py": "admitted", "Makefile": "protected_boundary", "conftest.py": "protected_boundary", "x/check.py": "protected_boundary"} {
		expect(t, bodyOf(round, `, "base": "b"`), base, want)
	}
	expect(t, `{"base": "b", "tests": {"suite": {"command": ["true"]}}}`, base, "protected_boundary tests")
}
