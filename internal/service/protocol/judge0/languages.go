package judge0

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/protocol"
)

// language is one toolchain, which stands in for some of Judge0's versions and compilers of that language.
type language struct {
	ids             []int
	toolchain, file string
	// name takes the toolchain's version.
	name string
	// interpreted says that Judge0 has no step that compiles it, so a syntax error is one of the run.
	interpreted bool
	// standard is the default dialect of the original's C or C++ compiler, and flags make the gate's behave as that did.
	standard string
	flags    []string
}

func c(standard string, flags []string, ids ...int) language {
	return language{ids: ids, toolchain: "c", file: "main.c", name: "C (GCC %s)", standard: standard, flags: flags}
}

func cpp(standard string, flags []string, ids ...int) language {
	return language{ids: ids, toolchain: "cpp", file: "main.cpp", name: "C++ (GCC %s)", standard: standard, flags: flags}
}

func csharp(ids ...int) language {
	return language{ids: ids, toolchain: "dotnet", file: "Main.cs", name: "C# (.NET SDK %s)"}
}

func java(ids ...int) language {
	return language{ids: ids, toolchain: "java", file: "Main.java", name: "Java (OpenJDK %s)"}
}

func python(ids ...int) language {
	return language{ids: ids, toolchain: "python", file: "script.py", name: "Python (%s)", interpreted: true}
}

var (
	// Before GCC 14, calling a function that was not declared, or mixing pointers and integers, was only a warning.
	oldC = []string{"-fpermissive"}
	// Before GCC 13, a function that lacked its return statement did not crash.
	oldCPP = []string{"-fno-unreachable-traps"}

	standard = edition{"1.13.1", []language{
		c("gnu11", oldC, 48, 75), c("gnu17", oldC, 49, 50), c("gnu17", nil, 103, 104, 110),
		cpp("gnu++14", oldCPP, 52, 53, 54, 76), cpp("gnu++17", nil, 105),
		csharp(51), java(62, 91), python(71, 92, 100, 109, 113),
		{ids: []int{60, 95, 106, 107}, toolchain: "go", file: "main.go", name: "Go (%s)"},
		{ids: []int{63, 93, 97, 102}, toolchain: "javascript", file: "script.js", name: "JavaScript (Node.js %s)", interpreted: true},
		{ids: []int{73, 108}, toolchain: "rust", file: "main.rs", name: "Rust (%s)"},
		{ids: []int{74, 94, 101}, toolchain: "typescript", file: "script.ts", name: "TypeScript (%s)"},
	}}
	extra = edition{"1.13.1-extra", []language{c("gnu11", oldC, 1), cpp("gnu++14", oldCPP, 2), java(4), python(10, 33), csharp(21, 22)}}
)

func (e edition) find(id int) (language, bool) {
	i := slices.IndexFunc(e.languages, func(l language) bool { return slices.Contains(l.ids, id) })
	if i < 0 {
		return language{}, false
	}
	return e.languages[i], true
}

// findLanguage is for a submission that has been taken. No id is in both editions.
func findLanguage(id int) (language, bool) {
	if l, known := standard.find(id); known {
		return l, true
	}
	return extra.find(id)
}

// title reports false if workers are live and none of them serves the language.
func (l language) title(live []api.Toolchain) (string, bool) {
	if i := slices.IndexFunc(live, func(t api.Toolchain) bool { return t.Name == l.toolchain }); i >= 0 {
		return fmt.Sprintf(l.name, live[i].SDK), true
	}
	return fmt.Sprintf(l.name, "unknown"), len(live) == 0
}

type named struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

func (e edition) listLanguages(call protocol.Call) (protocol.Answer, error) {
	live, err := call.Toolchains()
	if err != nil {
		return protocol.Answer{}, err
	}
	list := []named{}
	for _, l := range e.languages {
		if title, served := l.title(live); served {
			for _, id := range l.ids {
				list = append(list, named{id, title})
			}
		}
	}
	return ok(list)
}

func (e edition) showLanguage(call protocol.Call) (protocol.Answer, error) {
	live, err := call.Toolchains()
	if err != nil {
		return protocol.Answer{}, err
	}
	id, _ := strconv.Atoi(call.Param("id")) // no language is 0
	l, known := e.find(id)
	title, served := l.title(live)
	if !known || !served {
		return protocol.Answer{}, notFound()
	}
	return ok(map[string]any{"id": id, "name": title, "is_archived": false, "source_file": l.file, "compile_cmd": nil, "run_cmd": nil})
}
