package golang_test

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

func TestAManifestIsReadInAnyEncodingAndItsErrorsAreTheProjects(t *testing.T) {
	with := func(manifest string) files { return files{"a.go": library, "go.mod": manifest} }
	check(t, map[string]example{
		"mark and CRLF":   {files: with("\uFEFF" + crlf(shop)), want: "passed"},
		"UTF-16":          {files: with(inUTF16(crlf(shop))), want: "passed"},
		"no go line":      {files: with("module shop\n"), want: "passed"},
		"empty":           {files: with(""), want: "failed project go@go.mod", says: "no module line"},
		"unknown word":    {files: with(shop + "requires x\n"), want: "failed project go@go.mod:4"},
		"fences":          {files: with("```\n" + shop + "```\n"), want: "failed project go@go.mod:1"},
		"bad module name": {files: with("module \"my shop\"\n"), want: "failed project go@go.mod"},
		"named main": {
			files: files{"go.mod": "module main\n\ngo 1.22\n", "main.go": program},
			want:  "passed", prints: "ran",
		},
		"named like a standard package": {
			files: with("module sort\n"),
			want:  "failed project go@go.mod:1", says: "example.com/app",
		},
		"named like a pattern": {
			files: with("module tool\n"),
			want:  "failed project go@go.mod:1", says: "example.com/app",
		},
		"newer Go": {
			files: with("module shop\n\ngo 1.99\n"),
			want:  "failed unavailable go@go.mod:3", says: "The gate has Go",
		},
		"newer toolchain": {files: with(shop + "toolchain go1.99.0\n"), want: "passed"},
		"older Go than the code needs": {
			files: files{"go.mod": "module shop\n\ngo 1.21\n", "a.go": library + "func F() { for range 3 {} }\n"},
			want:  "failed code go@a.go:2:22", says: "go1.22",
		},
	})
}

func TestTheEntrysModuleOrTheShallowestIsBuilt(t *testing.T) {
	two := files{"one/go.mod": shop, "one/a.go": library, "two/go.mod": shop, "two/a.go": wrong}
	check(t, map[string]example{
		"in a subfolder": {
			files: files{"my app/go.mod": shop, "my app/main.go": program},
			want:  "passed", prints: "ran",
		},
		"error in a subfolder": {
			files: files{"app/go.mod": shop, "app/p/a.go": wrong},
			want:  "failed code go@app/p/a.go:3:13",
		},
		"source outside it": {
			files: files{"app/go.mod": shop, "app/a.go": library, "b.go": wrong},
			want:  "failed project GATE0001@b.go",
		},
		"module inside it": {
			files: files{"go.mod": shop, "a.go": library, "tools/go.mod": "module tools\n", "tools/b.go": wrong},
			want:  "failed code go@tools/b.go:3:13",
		},
		"entry is the good one":   {files: two, entry: "one/go.mod", want: "failed code go@two/a.go:3:13"},
		"entry is the broken one": {files: two, entry: "two/go.mod", want: "failed code go@two/a.go:3:13"},
		"workspace file": {
			files: files{"go.work": "go 1.22\nuse ./gone\n", "go.mod": shop, "a.go": library},
			want:  "passed",
		},
		"supplied module": {
			files: files{"main.go": "package main\nimport _ \"submission/a\"\nfunc main() {}\n", "a/a.go": library},
			want:  "passed",
		},
		"supplied module under another name": {
			files: files{"main.go": "package main\nimport _ \"shop/a\"\nfunc main() {}\n", "a/a.go": library},
			want:  "failed code go@main.go:2:8", says: "submit a go.mod",
		},
		"own package that is not there": {
			files: files{"go.mod": shop, "a.go": library + "import _ \"example.com/shop/gone\"\n"},
			want:  "failed code go@a.go:2:8", says: "example.com/shop/FOLDER",
		},
	})
}

func TestFilesThatNameNoSingleModuleAreRefused(t *testing.T) {
	admitting := registry.Admission(buildgate.DefaultPolicy())
	for _, e := range []example{
		{files: files{"one/go.mod": shop, "two/go.mod": shop, "one/a.go": library}, want: "entry", says: `"two/go.mod"`},
		{files: files{"a.go": library}, entry: "a.go", want: "entry", says: "not a go.mod"},
		{files: files{"a.go": library, "Go.mod": shop}, want: "files", says: "in the way"},
		{files: files{"a.go": library, ".gate-bin/program": ""}, want: "files", says: "in the way"},
	} {
		submission := e.files.Submission()
		submission.Entry = e.entry
		_, refusal := admitting.Admit(submission, buildgate.Grant{Scopes: buildgate.AllScopes()}, admission.Base{})
		if refusal == nil || !strings.HasPrefix(refusal.Target, e.want) || !strings.Contains(refusal.Detail, e.says) {
			t.Errorf("%v: got %+v", e.files, refusal)
		}
	}
}

func TestOtherModulesComeOnlyFromTheSubmission(t *testing.T) {
	const (
		requires = shop + "\nrequire example.com/lib v1.0.0\n"
		replaces = requires + "\nreplace example.com/lib => ../lib\n"
		uses     = "package main\n\nimport \"example.com/lib\"\n\nfunc main() { print(lib.Name) }\n"
		lib      = "package lib\n\nconst Name = \"lib\"\n"
		libMod   = "module example.com/lib\n\ngo 1.22\n"
		vendored = "# example.com/lib v1.0.0\n## explicit; go 1.22\nexample.com/lib\n"
	)
	vendor := func(list, source string) files {
		return files{"go.mod": requires, "main.go": uses, "vendor/modules.txt": list, "vendor/example.com/lib/lib.go": source}
	}
	replaced := func(manifest, source string) files {
		return files{"app/go.mod": replaces, "app/main.go": uses, "lib/go.mod": manifest, "lib/lib.go": source}
	}
	otherSystem := vendor(vendored, lib)
	otherSystem["vendor/example.com/lib/lib_windows.go"] = "package lib\n"
	check(t, map[string]example{
		"vendor":           {files: vendor(vendored, lib), want: "passed", prints: "lib"},
		"vendor with CRLF": {files: vendor(crlf(vendored), lib), want: "passed"},
		"vendor with an error": {
			files: vendor(vendored, lib+"var n int = \"\"\n"),
			want:  "failed code go@vendor/example.com/lib/lib.go:4:13",
		},
		"vendor that is out of date": {
			files: vendor("", lib),
			want:  "failed project go@go.mod", says: "inconsistent vendoring",
		},
		"vendor for another system too": {
			files: otherSystem,
			want:  "passed",
		},
		"replace": {files: replaced(libMod, lib), entry: "app/go.mod", want: "passed", prints: "lib"},
		"replace with an error": {
			files: replaced(libMod, lib+"var n int = \"\"\n"), entry: "app/go.mod",
			want: "failed code go@lib/lib.go:4:13",
		},
		"replace needs a newer Go": {
			files: replaced("module example.com/lib\n\ngo 1.99\n", lib), entry: "app/go.mod",
			want: "failed unavailable go@lib/go.mod:3",
		},
		"replace needs a missing module": {
			files: replaced(libMod+"require example.com/absent v1.0.0\n", lib), entry: "app/go.mod",
			want: "passed",
		},
		"replace by a missing folder": {
			files: files{"app/go.mod": replaces, "app/main.go": uses},
			want:  "failed unavailable go@app/main.go:3:8", says: "../lib does not exist",
		},
		"missing module": {
			files: files{"go.mod": requires, "main.go": uses},
			want:  "failed unavailable go@main.go:3:8", says: "gate packages add",
		},
		"missing module that is not used": {files: files{"go.mod": requires, "main.go": program}, want: "passed"},
		"missing module, old Go": {
			files: files{"go.mod": "module shop\nrequire example.com/lib v1.0.0\n", "main.go": uses},
			want:  "failed unavailable go@go.mod:2",
		},
		"missing module, and an error": {
			files: files{"go.mod": requires, "main.go": uses, "a/a.go": wrong},
			want:  "failed unavailable go@a/a.go:3:13 go@main.go:3:8",
		},
	})
}

func TestProgramsAreLinked(t *testing.T) {
	const noMain = "package main\n\nfunc helper() {}\n"
	check(t, map[string]example{
		"no func main": {
			files: files{"main.go": noMain},
			want:  "failed code go@main.go", says: "function main is undeclared",
		},
		"several": {files: files{"cmd/a/main.go": program, "cmd/b/main.go": program}, want: "passed"},
		"one of several lacks main": {
			files: files{"cmd/a/main.go": program, "cmd/b/main.go": noMain},
			want:  "failed code go@cmd/b/main.go",
		},
		"one beside a library": {
			files: files{"a.go": library, "cmd/a/main.go": program},
			want:  "passed", prints: "ran",
		},
		"one with tests": {
			files: files{"main.go": program, "main_test.go": "package main\n"},
			want:  "passed", prints: "ran",
		},
	})
}

func TestRunSaysWhyThereIsNoSingleProgram(t *testing.T) {
	g := executortest.Shared(t)
	for says, f := range map[string]files{
		"no package is named main":     {"a.go": library},
		"cmd/a/main.go, cmd/b/main.go": {"cmd/a/main.go": program, "cmd/b/main.go": program},
	} {
		if said := executortest.Said(g.Expect(f.Running(api.Run{}), "failed run GATE0008")); !strings.Contains(said, says) {
			t.Errorf("want %q in %q", says, said)
		}
	}
}
