package folder_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/folder"
)

// project returns an entry for [tree]: a project file with these items.
func project(name string, items ...string) string {
	return name + `=<Project Sdk="Microsoft.NET.Sdk"><ItemGroup>` + strings.Join(items, "") + `</ItemGroup></Project>`
}

func refersTo(path string) string { return `<ProjectReference Include="` + path + `" />` }

// inRepository makes a Git repository the working directory.
func inRepository(t *testing.T, entries ...string) string {
	t.Helper()
	root := tree(t, append(entries, ".git/HEAD")...)
	t.Chdir(root)
	return root
}

func namesOf(tree folder.Tree) (names []string) {
	for _, f := range tree.Files {
		names = append(names, f.Path)
	}
	return names
}

// small has room for files of 1,000 bytes.
func small() folder.Options {
	options := folder.Options{Policy: buildgate.DefaultPolicy()}
	options.Policy.MaxFileBytes = 1000
	return options
}

var large = "=" + strings.Repeat("x", 1001)

func readWith(t *testing.T, options folder.Options, paths ...string) folder.Tree {
	t.Helper()
	got, err := folder.Read(t.Context(), paths, options)
	must(t, err)
	return got
}

func wantError(t *testing.T, options folder.Options, path, want string) {
	t.Helper()
	if _, err := folder.Read(t.Context(), []string{path}, options); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("want %q, got %v", want, err)
	}
}

func TestAProjectBringsWhatItNeedsOfItsRepositoryAndNoMore(t *testing.T) {
	inRepository(t,
		`Directory.Build.props=<Project><PropertyGroup><Top>$(MSBuildThisFileDirectory)</Top></PropertyGroup><Import Project="eng/Versions.props" /></Project>`,
		"Directory.Packages.props", "eng/Versions.props", "eng/Unused.props", ".editorconfig", "README.md",
		project("src/App/App.csproj", refersTo(`..\Lib\Lib.csproj`), `<Compile Include="../Shared/*.cs" />`), "src/App/Main.cs",
		project("src/Lib/Lib.csproj", refersTo("$(Top)src/Core/Core.csproj"), refersTo("../App/App.csproj")), "src/Lib/A.cs",
		project("src/Core/Core.csproj"), "src/Core/B.cs", "src/Shared/S.cs", project("src/Other/Other.csproj"), "src/Other/C.cs")
	got, names := read(t, "src/App/App.csproj")
	wantNames(t, names, ".editorconfig", "Directory.Build.props", "Directory.Packages.props", "eng/Versions.props", "src/App/App.csproj",
		"src/App/Main.cs", "src/Core/B.cs", "src/Core/Core.csproj", "src/Lib/A.cs", "src/Lib/Lib.csproj", "src/Shared/S.cs")
	if got.Entry != "src/App/App.csproj" || got.InRepository != "." || len(got.Notes) > 0 {
		t.Errorf("%+v", got)
	}
}

func TestAProjectFileIsReadHoweverItWasSaved(t *testing.T) {
	text := "<?xml version=\"1.0\" encoding=\"utf-16\"?>\r\n<Project>\r\n\r\n<ItemGroup>" + refersTo(`..\My%20Lib\Lib.csproj`) + "</ItemGroup></Project>"
	for _, saved := range []string{text, "\ufeff" + text, "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"} {
		inRepository(t, "App/App.csproj="+saved, project("My Lib/Lib.csproj"))
		_, names := read(t, "App/App.csproj")
		wantNames(t, names, "App/App.csproj", "My Lib/Lib.csproj")
	}
}

func TestAProjectThatNeedsNothingElseKeepsItsPaths(t *testing.T) {
	inRepository(t, project("src/App/App.csproj"), "src/App/Main.cs", "README.md")
	got, names := read(t, "src/App/App.csproj")
	wantNames(t, append(names, got.InRepository), "App.csproj", "Main.cs", "src/App")
}

func TestNothingIsTakenFromOutsideTheRepository(t *testing.T) {
	root := tree(t, "Directory.Build.props", "private.txt", project("Far/Far.csproj"), "repo/.git/config", "repo/App/Main.cs",
		project("repo/App/App.csproj", `<None Include="../../private.txt;../link.txt;../.git/config;../../*.txt" />`),
		project("repo/Two/Two.csproj", refersTo("../../Far/Far.csproj")))
	must(t, os.Symlink("../private.txt", filepath.Join(root, "repo", "link.txt")))
	t.Chdir(root)
	_, names := read(t, "repo/App/App.csproj")
	wantNames(t, names, "App.csproj", "Main.cs")

	wantError(t, small(), "repo/Two/Two.csproj", "--repository")
	wider := small()
	wider.Repository = "."
	wantNames(t, namesOf(readWith(t, wider, "repo/Two/Two.csproj")), "Directory.Build.props", "Far/Far.csproj", "repo/Two/Two.csproj")
}

func TestWithoutGitReferencesAreFollowedButNoStrayFileIsTaken(t *testing.T) {
	root := tree(t, project("App/App.csproj", refersTo("../Lib/Lib.csproj"), `<None Include="../notes.txt" />`), project("Lib/Lib.csproj"), "notes.txt")
	t.Chdir(filepath.Join(root, "App"))
	got, names := read(t, "App.csproj")
	wantNames(t, names, "App/App.csproj", "Lib/Lib.csproj")
	if len(got.Notes) != 1 || !strings.HasPrefix(got.Notes[0], "notes.txt is left out") {
		t.Errorf("%q", got.Notes)
	}
}

func TestOnlyOtherProjectsSourcesMayStayUncompiled(t *testing.T) {
	inRepository(t, project("App.csproj"), "Main.cs", "Old/Stray.cs", project("tests [1]/T.csproj"), "tests [1]/deep/T.cs")
	got, _ := read(t, "App.csproj")
	for name, want := range map[string]bool{"Main.cs": false, "Old/Stray.cs": false, "tests [1]/deep/T.cs": true} {
		if buildgate.Covers(got.Foreign, name) != want {
			t.Errorf("%s, under %q", name, got.Foreign)
		}
	}
}

func TestGlobsStillStartAtTheProjectsFolder(t *testing.T) {
	inRepository(t, project("App/App.csproj", refersTo("../Lib/Lib.csproj")), "App/Old/A.cs", project("Lib/Lib.csproj"), "Lib/B.cs")
	got, _ := read(t, "App/App.csproj")
	for given, want := range map[string]string{"Old/**": "App/Old/**", "**/B.cs": "App/**/B.cs", "../Lib": "Lib", "Lib/*.cs": "Lib/*.cs", "New.cs": "App/New.cs"} {
		if got.Glob(given) != want {
			t.Errorf("%s became %s", given, got.Glob(given))
		}
	}
}

func TestAProjectAtTheTopWinsOverABuriedSolution(t *testing.T) {
	inRepository(t, project("App.csproj"), "Main.cs", ".tools/Tools.sln", project(".tools/Gen/Gen.csproj"), ".tools/Gen/G.cs")
	got, _ := read(t, ".")
	wantNames(t, append(got.Foreign, got.Entry), ".tools", "App.csproj")
}

func TestANamedFolderSaysWhatItsProjectLacks(t *testing.T) {
	inRepository(t, "Directory.Build.props", project("App/App.csproj", refersTo("../Lib/Lib.csproj")), "App/A.cs", project("Lib/Lib.csproj"))
	got, names := read(t, "App")
	wantNames(t, names, "A.cs", "App.csproj")
	if len(got.Notes) != 2 || !strings.HasPrefix(got.Notes[0], "../Lib/Lib.csproj is left out") {
		t.Errorf("%q", got.Notes)
	}
	got, _ = read(t, "App/A.cs")
	wantNames(t, got.Notes, "A.cs is built without its project, App/App.csproj; --changed builds that")
}

func TestSecretsAndLargeFilesAreLeftOutAndNamed(t *testing.T) {
	inRepository(t, "A.cs", ".env", "deploy/.ENV.local", ".env.example", "id_rsa", "logo.png"+large, "small.png")
	must(t, os.Symlink(".env", "settings.txt"))
	got := readWith(t, small(), ".")
	wantNames(t, namesOf(got), ".env.example", "A.cs", "small.png")
	wantNames(t, got.Notes, "logo.png is left out: it is large (0.0 MiB), and no build reads it", ".env is left out: it may hold secrets",
		"deploy/.ENV.local is left out: it may hold secrets", "id_rsa is left out: it may hold secrets", "settings.txt is left out: it may hold secrets")
}

func TestWhatAProjectNamesIsNeverLeftOut(t *testing.T) {
	inRepository(t, project("App/App.csproj", `<None Update=".env" /><EmbeddedResource Include="gen/a.txt;data/b.txt" />`),
		".gitignore=gen/", "App/A.cs", "App/.env", "App/gen/a.txt", "App/data/b.txt", "App/data/c.txt",
		project("Big/Big.csproj", `<EmbeddedResource Include="art/*.png" />`), "Big/art/logo.png"+large, "Huge/A.cs"+large)
	options := small()
	options.Exclude = []string{"data"}
	got := readWith(t, options, "App")
	wantNames(t, namesOf(got), ".env", "A.cs", "App.csproj", "data/b.txt", "gen/a.txt")
	wantNames(t, got.Notes, ".env may hold secrets, and is sent since App.csproj names it", "data/b.txt is sent in spite of --exclude, since App.csproj names it")
	wantError(t, small(), "Big", "the build needs it")
	wantError(t, small(), "Huge", "A.cs")
}

func TestALargeFileThatAProgramOrAnEmbeddingNamesIsNotDropped(t *testing.T) {
	inRepository(t, `run/A.cs=File.ReadAllText("table.bin");`, "run/table.bin"+large, "go/a.go=//go:embed table.bin\n", "go/table.bin"+large,
		"glob/a.go=//go:embed assets/*\r\n", "glob/assets/deep/table.bin"+large)
	wantNames(t, namesOf(readWith(t, small(), "run")), "A.cs")
	running := small()
	running.Runs = true
	wantError(t, running, "run", "table.bin")
	wantError(t, small(), "go", "table.bin")
	wantError(t, small(), "glob", "table.bin")
}

func TestASecretIsNotSentBecauseItIsSpokenOf(t *testing.T) {
	inRepository(t, "py/a.py=# do not include .env in commits", "py/.env", "App/A.cs", "App/.env",
		`App/App.csproj=<Project><PropertyGroup><DefaultItemExcludes>$(DefaultItemExcludes);.env</DefaultItemExcludes></PropertyGroup></Project>`)
	wantNames(t, namesOf(readWith(t, small(), "py")), "a.py")
	wantNames(t, namesOf(readWith(t, small(), "App")), "A.cs", "App.csproj")
}

func TestAPackageMayHaveAnOutputFoldersName(t *testing.T) {
	inRepository(t, "src/shop/target/A.java", "target/Made.java")
	wantNames(t, namesOf(readWith(t, small(), ".")), "src/shop/target/A.java")
}

func TestExcludeTakesAProjectOutOfItsSolution(t *testing.T) {
	inRepository(t, `All.slnx=<Solution><Project Path="App/App.csproj" /><Project Path="Lib/Lib.csproj" /><Project Path="samples/S/S.csproj" /></Solution>`,
		project("App/App.csproj", refersTo("../Lib/Lib.csproj")), "App/a.png", project("Lib/Lib.csproj"), "Lib/A.cs", project("samples/S/S.csproj"), "samples/S/S.cs")
	options := small()
	options.Exclude = []string{"samples/", "*.png", "typo"}
	got := readWith(t, options, ".")
	wantNames(t, namesOf(got), "App/App.csproj", got.Entry, "Lib/A.cs", "Lib/Lib.csproj")
	if got.Notes[0] != `--exclude "typo" matches nothing` || len(got.Foreign) > 0 {
		t.Errorf("%q, %q", got.Notes, got.Foreign)
	}
	options.Exclude = []string{"Lib"}
	wantError(t, options, ".", "App/App.csproj refers to Lib/Lib.csproj, which --exclude leaves out")
}

func TestASourceInAFolderWithTheNameOfOutputIsTakenOrNamed(t *testing.T) {
	inRepository(t, project("App.csproj"), "src/bin/X.cs", "bin/Y.cs", "obj/Debug/net10.0/App.AssemblyInfo.cs", "bin/Debug/App.dll")
	got, names := read(t, ".")
	wantNames(t, names, "App.csproj", "src/bin/X.cs")
	wantNames(t, got.Notes, "bin/Y.cs is left out: it is in an output folder")
}

func TestPropertiesThatDoubleEachOtherEnd(t *testing.T) {
	inRepository(t, "A.csproj=<Project><PropertyGroup><P>x</P>"+strings.Repeat("<P>$(P)$(P)</P>", 200)+"</PropertyGroup></Project>", "A.cs")
	_, names := read(t, "A.csproj")
	wantNames(t, names, "A.cs", "A.csproj")
}
