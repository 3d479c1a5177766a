package admission_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate"
)

// bodyOf has an empty file for each path, and a manifest that parses.
func bodyOf(paths, rest string) string {
	var files []string
	for p := range strings.FieldsSeq(paths) {
		content := map[string]string{"package.json": "{}", "A.csproj": `<Project Sdk="Microsoft.NET.Sdk" />`}[p]
		files = append(files, fmt.Sprintf(`{"path": %q, "content": %q}`, p, content))
	}
	return `{"files": [` + strings.Join(files, ", ") + `]` + rest + `}`
}

func toolchainsOf(t *testing.T, body string, base *buildgate.Job) string {
	t.Helper()
	job, refusal := admit(body, base)
	if refusal != nil {
		return "refused " + refusal.Target
	}
	return strings.Join(job.Toolchains(), " ")
}

func TestEveryLanguageIsCheckedAndTheProjectsOwnComesFirst(t *testing.T) {
	const run = `, "run": {}`
	for _, c := range []struct{ paths, rest, want string }{
		{"A.cs tool.py", "", "dotnet python"},
		{"A.cs a.py b.py", "", "dotnet python"},
		{"A.cs pyproject.toml a.py b.py", "", "python dotnet"},
		{"A.cs A.csproj package.json a.js b.js", "", "dotnet javascript"},
		{"a.go docs/a.js docs/b.js go.mod", "", "go javascript"},
		{"a.py b.py tools/package.json tools/a.js", "", "python javascript"},
		{"a.ts b.js c.py", "", "python typescript"},
		{"a.go b.py", `, "toolchain": "python"`, "python"},
		{"a.go b.py", `, "options": {"allow_uncompiled": ["*.py"]}`, "go"},
		{"a.go b.py", `, "options": {"type_check": true}`, "go python"},
		{"a.py b.py x/go.mod x/a.go y/go.mod", "", "python"},
		{"a.go tests/fixtures/bad.py", "", "go"},
		{"a.go scripts/a.py scripts/b.py", run, "go python"},
		{"gen.py main.cpp", run, "cpp python"},
		{"gen.py brute.py solution.cpp", run, "refused toolchain"},
		{"gen.py solution.cpp", `, "run": {"entry": "./solution.cpp"}`, "cpp python"},
	} {
		if got := toolchainsOf(t, bodyOf(c.paths, c.rest), nil); got != c.want {
			t.Errorf("%s%s: got %q, want %q", c.paths, c.rest, got, c.want)
		}
	}
}

func TestARoundChecksEveryLanguageIfItsBaseNamedNone(t *testing.T) {
	for _, c := range []struct{ base, round, want string }{
		{"", "", "go python"},
		{`, "toolchain": "go"`, "", "go"},
		{"", `, "toolchain": "go"`, "go"},
		{`, "protect": ["a.go"]`, `, "toolchain": "go"`, "go python"},
	} {
		base, _ := admit(bodyOf("a.go", c.base), nil)
		if got := toolchainsOf(t, bodyOf("b.py c.py", `, "base": "b"`+c.round), base); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestASecondLanguageNeedsItsPackagesOnlyIfItIsAProject(t *testing.T) {
	for paths, isStray := range map[string]bool{
		"web/a.js": true, "web/a.js web/package.json": false, "web/a.js package.json": true, "docs/a.js docs/package.json": true,
	} {
		if job, _ := admit(bodyOf("go.mod a.go b.go "+paths, ""), nil); job.Parts[0].Stray != isStray {
			t.Errorf("%s: got %+v", paths, job.Parts)
		}
	}
}
