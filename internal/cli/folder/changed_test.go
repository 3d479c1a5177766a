package folder_test

import (
	"os"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/cli/folder"
)

// builtFor returns what each build is of, and then the notes.
func builtFor(t *testing.T, options folder.Options, files ...string) (said []string) {
	t.Helper()
	trees, notes, err := folder.Changed(t.Context(), files, []string{"dotnet"}, options)
	must(t, err)
	for _, tree := range trees {
		said = append(said, strings.Join(tree.Subjects, " "))
	}
	return append(said, notes...)
}

func TestAChangedFileBuildsTheProjectsThatOwnIt(t *testing.T) {
	inRepository(t, `All.slnx=<Solution><Project Path="src/Lib/Lib.csproj" /></Solution>`, "README.md", "src/Directory.Build.props", "Shared/S.cs", "loose/L.cs",
		project("src/Lib/Lib.csproj"), "src/Lib/deep/A.cs", project("src/App/App.csproj", refersTo("../Lib/Lib.csproj")), "src/App/B.cs",
		project("test/T.csproj", `<Compile Include="../Shared/**/*.cs" />`), "tool/go.mod", "tool/cmd/main.go")
	for files, want := range map[string]string{
		"src/Lib/deep/A.cs":              "src/Lib/Lib.csproj",
		"src/Lib/gone/Deleted.cs":        "src/Lib/Lib.csproj",
		"src/Lib/deep/A.cs src/App/B.cs": "src/App/App.csproj src/Lib/Lib.csproj",
		"src/Directory.Build.props":      "src/App/App.csproj src/Lib/Lib.csproj",
		"Directory.Packages.props":       "src/App/App.csproj src/Lib/Lib.csproj test/T.csproj",
		"Shared/S.cs":                    "test/T.csproj",
		"All.slnx src/Lib/deep/A.cs":     "All.slnx",
		"tool/cmd/main.go src/App/B.cs":  "src/App/App.csproj; tool/go.mod",
		"loose/L.cs":                     "loose/L.cs; loose/L.cs is built alone, since no project owns it",
		"Typo.cs":                        "Typo.cs is not there, and no project owns it",
		"README.md":                      "",
		"":                               "",
	} {
		if got := strings.Join(builtFor(t, small(), strings.Fields(files)...), "; "); got != want {
			t.Errorf("%s: got %q, want %q", files, got, want)
		}
	}

	excluding := small()
	excluding.Exclude = []string{"test"}
	wantNames(t, builtFor(t, excluding, "Directory.Packages.props", "test/T.csproj"), "src/App/App.csproj src/Lib/Lib.csproj")
	t.Chdir("src/App")
	wantNames(t, builtFor(t, small(), "../Lib/deep/A.cs"), "src/Lib/Lib.csproj")
}

func TestWithNoProjectAChangedSourceBuildsAllOfThem(t *testing.T) {
	inRepository(t, "a/A.cs", "b/B.cs")
	trees, _, err := folder.Changed(t.Context(), []string{"a/A.cs"}, nil, small())
	must(t, err)
	wantNames(t, namesOf(trees[0]), "a/A.cs", "b/B.cs")
}

func TestAChangedSourceIsBuiltEvenIfItIsIgnored(t *testing.T) {
	inRepository(t, ".gitignore=Made.cs", project("Lib/Lib.csproj"), "Lib/Made.cs")
	trees, _, err := folder.Changed(t.Context(), []string{"Lib/Made.cs"}, nil, small())
	must(t, err)
	wantNames(t, namesOf(trees[0]), "Lib/Lib.csproj", "Lib/Made.cs")
}

func TestAnotherLanguagesProjectDoesNotStandForASource(t *testing.T) {
	inRepository(t, project("App.csproj"), "A.cs", "tools/gen.py", "package.json={}", "README.md")
	must(t, os.Mkdir("submodule", 0o755))
	wantNames(t, builtFor(t, small(), "tools/gen.py"), "App.csproj", "tools/gen.py is not built: no project owns it, and python is not in GATE_TOOLCHAINS")
	wantNames(t, builtFor(t, small(), "README.md", "submodule"), "App.csproj")
	wantNames(t, builtFor(t, small(), "package.json"), "App.csproj", "package.json is not built: it has no source")
}

func TestAChangedSourceFromOutsideItsProjectsFolderMustCompile(t *testing.T) {
	inRepository(t, project("Lib/Lib.csproj", `<Compile Include="../Shared/*.cs" Exclude="../Shared/Win.cs" />`), "Shared/Win.cs", "Shared/Other.cs")
	trees, _, err := folder.Changed(t.Context(), []string{"Shared/Win.cs"}, nil, small())
	must(t, err)
	wantNames(t, trees[0].Foreign, "Shared/Other.cs")
}

func TestAChangedSourceInAnIgnoredFolderIsBuiltWithItsModule(t *testing.T) {
	inRepository(t, ".gitignore=build/", "go.mod", "a.go", "build/x.go")
	trees, _, err := folder.Changed(t.Context(), []string{"build/x.go"}, nil, small())
	must(t, err)
	wantNames(t, namesOf(trees[0]), ".gitignore", "a.go", "build/x.go", "go.mod")
}
