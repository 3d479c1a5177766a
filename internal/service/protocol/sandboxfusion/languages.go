package sandboxfusion

import (
	"path"
	"regexp"
	"strings"
)

// language is how SandboxFusion runs one kind of code.
type language struct {
	toolchain, file string
	// compiled says that it has a compile_result. In any other, code that does not build fails as a run.
	compiled bool
	suite    bool
	// interpreted says that only its syntax is checked before it runs. TypeScript's types are stripped, as tsx does.
	interpreted bool
	// standard is the original's dialect of C++.
	standard string
	// noPackage, if set, finds the name of a package in the message of a test that failed for want of it.
	noPackage *regexp.Regexp
	// passed and failed are the lines with which the original's test runner ends, if callers look for them.
	passed, failed string
	// fixedName says that the code replaces a file of the same name. In any other language, it takes another name.
	fixedName bool
}

var noModule = regexp.MustCompile(`ModuleNotFoundError: No module named '(\w{1,200})'`)

var languages = map[string]language{
	"python":     {toolchain: "python", file: "main.py", interpreted: true},
	"pytest":     {toolchain: "python", file: "test_main.py", suite: true, interpreted: true, noPackage: noModule},
	"cpp":        {toolchain: "cpp", file: "main.cpp", compiled: true, standard: "c++17"},
	"go":         {toolchain: "go", file: "main.go", compiled: true},
	"go_test":    {toolchain: "go", file: "main_test.go", suite: true, passed: "ok\n", failed: "FAIL\n"},
	"java":       {toolchain: "java", file: "Main.java", compiled: true, fixedName: true},
	"junit":      {toolchain: "java", file: "Main.java", compiled: true, fixedName: true, suite: true},
	"nodejs":     {toolchain: "javascript", file: "main.js", interpreted: true},
	"js":         {toolchain: "javascript", file: "main.js", interpreted: true},
	"typescript": {toolchain: "typescript", file: "main.ts", interpreted: true},
	"ts":         {toolchain: "typescript", file: "main.ts", interpreted: true},
	"rust":       {toolchain: "rust", file: "main.rs", compiled: true},
	"csharp":     {toolchain: "dotnet", file: "Program.cs", fixedName: true},
}

// scansForTests says that the tests of every file are run, and not only those of the code.
func (l language) scansForTests() bool { return l.suite && l.fixedName }

var publicClass = regexp.MustCompile(`(?m)^public\s+(?:final\s+|abstract\s+)?class\s+(\w{1,200})`)

// fileFor names the code's file.
func (l language) fileFor(code string, taken func(path string) bool) string {
	if l.scansForTests() {
		if match := publicClass.FindStringSubmatch(code); match != nil {
			return match[1] + path.Ext(l.file)
		}
	}
	name := l.file
	for !l.fixedName && taken(name) {
		name = strings.Replace(name, "main", "main0", 1)
	}
	return name
}
