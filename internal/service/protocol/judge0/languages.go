package judge0

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/protocol"
)

// language is one toolchain, which stands in for each of Judge0's versions and compilers of that language.
type language struct {
	ids             []int
	toolchain, file string
	// name takes the toolchain's version.
	name string
	// interpreted says that Judge0 has no step that compiles it, so a syntax error is one of the run.
	interpreted bool
}

var languages = []language{
	{ids: []int{48, 49, 50, 75, 103, 104, 110}, toolchain: "c", file: "main.c", name: "C (GCC %s)"},
	{ids: []int{51}, toolchain: "dotnet", file: "Main.cs", name: "C# (.NET SDK %s)"},
	{ids: []int{52, 53, 54, 76, 105}, toolchain: "cpp", file: "main.cpp", name: "C++ (GCC %s)"},
	{ids: []int{60, 95, 106, 107}, toolchain: "go", file: "main.go", name: "Go (%s)"},
	{ids: []int{62, 91}, toolchain: "java", file: "Main.java", name: "Java (OpenJDK %s)"},
	{ids: []int{63, 93, 97, 102}, toolchain: "javascript", file: "script.js", name: "JavaScript (Node.js %s)", interpreted: true},
	{ids: []int{71, 92, 100, 109, 113}, toolchain: "python", file: "script.py", name: "Python (%s)", interpreted: true},
	{ids: []int{73, 108}, toolchain: "rust", file: "main.rs", name: "Rust (%s)"},
	{ids: []int{74, 94, 101}, toolchain: "typescript", file: "script.ts", name: "TypeScript (%s)"},
}

func findLanguage(id int) (language, bool) {
	i := slices.IndexFunc(languages, func(l language) bool { return slices.Contains(l.ids, id) })
	if i < 0 {
		return language{}, false
	}
	return languages[i], true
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

func listLanguages(call protocol.Call) (protocol.Answer, error) {
	live, err := call.Toolchains()
	if err != nil {
		return protocol.Answer{}, err
	}
	list := []named{}
	for _, l := range languages {
		if title, served := l.title(live); served {
			for _, id := range l.ids {
				list = append(list, named{id, title})
			}
		}
	}
	return ok(list)
}

func showLanguage(call protocol.Call) (protocol.Answer, error) {
	live, err := call.Toolchains()
	if err != nil {
		return protocol.Answer{}, err
	}
	id, _ := strconv.Atoi(call.Param("id")) // no language is 0
	l, known := findLanguage(id)
	title, served := l.title(live)
	if !known || !served {
		return protocol.Answer{}, notFound()
	}
	return ok(map[string]any{"id": id, "name": title, "is_archived": false, "source_file": l.file, "compile_cmd": nil, "run_cmd": nil})
}
