package folder_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/folder"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tree makes a folder with an odd name. Each entry is a path, and its content after an equals sign.
func tree(t *testing.T, entries ...string) string {
	t.Helper()
	root := filepath.Join(t.TempDir(), "my [shop] {1}")
	for _, entry := range entries {
		name, content, _ := strings.Cut(entry, "=")
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o750))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
	}
	return root
}

func read(t *testing.T, paths ...string) (folder.Tree, []string) {
	t.Helper()
	got, err := folder.Read(t.Context(), paths, folder.Options{Policy: buildgate.DefaultPolicy()})
	must(t, err)
	var names []string
	for _, f := range got.Files {
		names = append(names, f.Path)
	}
	return got, names
}

func wantNames(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestBuildOutputAndGitsOwnFilesAreSkipped(t *testing.T) {
	_, names := read(t, tree(t, "A.cs", "bin/x.dll", "lib/obj/Debug/G.cs", "lib/B.cs", ".git/config", "lib/.git", "tools/bin", ".editorconfig"))
	wantNames(t, names, ".editorconfig", "A.cs", "lib/B.cs", "tools/bin")
}

func TestTheSameFilesAreIgnoredAsGitIgnores(t *testing.T) {
	rules := strings.Join([]string{
		"\ufeff*.log", "!keep.log", "# comment", `\#hash`, "/top.cs", "[Dd]ebug/", "doc/*.txt", "gen/**", "!gen/kept.cs", "a/**/z.cs",
		"trailing.cs   ", `space\ `, "{x,y}.cs", "out/", "!out/never.cs", "[!a-m]?.tmp", "[broken", "", "**/deep/d.cs", `\!bang`,
	}, "\r\n")
	root := tree(t, ".gitignore="+rules, "sub/.gitignore=!b.log\n/own.cs\n",
		"a.log", "keep.log", "sub/b.log", "sub/c.log", "#hash", "top.cs", "sub/top.cs", "own.cs", "sub/own.cs", "sub/x/own.cs", "Debug/a.cs", "sub/debug",
		"doc/a.txt", "doc/x/a.txt", "sub/doc/a.txt", "gen/a.cs", "gen/kept.cs", "a/z.cs", "a/b/c/z.cs", "trailing.cs", "space ", "x.cs", "{x,y}.cs",
		"out/never.cs", "za.tmp", "ab.tmp", "[broken", "sub/deep/d.cs", "!bang")
	git := func(dir string, args ...string) []string {
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir, cmd.Env = dir, []string{"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		must(t, err)
		return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
	}
	git(root, "init", "-q")
	for _, dir := range []string{root, filepath.Join(root, "sub")} {
		_, names := read(t, dir)
		wantNames(t, names, git(dir, "ls-files", "-z", "--others", "--exclude-standard")...)
	}
}

func TestWhatIsNamedIsTakenEvenIfIgnored(t *testing.T) {
	root := tree(t, ".git/HEAD", ".gitignore=out/\nOld.cs\n", "out/Old.cs", "Old.cs", "New.cs")
	_, names := read(t, filepath.Join(root, "out"), filepath.Join(root, "Old.cs"))
	wantNames(t, names, "Old.cs", "out/Old.cs")
	got, _ := read(t, root)
	wantNames(t, got.Notes, "Old.cs is left out: it is in .gitignore")
}

func TestAGitignoreFromPowerShellCounts(t *testing.T) {
	_, names := read(t, tree(t, ".gitignore=\xff\xfe*\x00.\x00k\x00\r\x00\n\x00", "a.k", "A.cs"))
	wantNames(t, names, ".gitignore", "A.cs")
}

func TestNoLinkLeadsOutAndNothingBlocks(t *testing.T) {
	outside := tree(t, "Other.cs=not yours")
	root := tree(t, "A.cs=inside", ".git/config=not yours")
	for link, target := range map[string]string{
		"Out.cs": filepath.Join(outside, "Other.cs"), "outdir": outside, "Git.cs": ".git/config", "loop": ".", "Gone.cs": "nothing",
		"In.cs": "A.cs", "Abs.cs": filepath.Join(root, "A.cs"),
	} {
		must(t, os.Symlink(target, filepath.Join(root, link)))
	}
	must(t, syscall.Mkfifo(filepath.Join(root, "Pipe.cs"), 0o600))

	got, names := read(t, root)

	wantNames(t, names, "A.cs", "Abs.cs", "In.cs")
	if len(got.Notes) != 6 || !slices.Contains(got.Notes, "Out.cs is left out: it is a link that leads out of the folder") {
		t.Errorf("skipped: %q", got.Notes)
	}
}

func TestPathsAreRelativeToTheFolderThatHoldsThemAll(t *testing.T) {
	root := tree(t, "src/A.cs=\xff\xfea\x00", "src2/B.cs", "C.cs")
	got, names := read(t, filepath.Join(root, "src"), filepath.Join(root, "src2", "B.cs"), filepath.Join(root, "src", "A.cs"))
	wantNames(t, names, "src/A.cs", "src2/B.cs")
	if content, _ := got.Files[0].Bytes(); got.Root != root || !bytes.Equal(content, []byte("\xff\xfea\x00")) {
		t.Errorf("root %q, content %q", got.Root, content)
	}
}

func TestReadingStopsAtALimitAndNamesTheFile(t *testing.T) {
	root := tree(t, "A.cs=123", "B.cs=12345")
	for _, lower := range []func(*buildgate.Policy){
		func(p *buildgate.Policy) { p.MaxFileBytes = 4 }, func(p *buildgate.Policy) { p.MaxTotalBytes = 7 }, func(p *buildgate.Policy) { p.MaxFiles = 1 },
	} {
		policy := buildgate.DefaultPolicy()
		lower(&policy)
		_, err := folder.Read(t.Context(), []string{root}, folder.Options{Policy: policy})
		if refusal, ok := errors.AsType[*api.Refusal](err); !ok || refusal.Reason != api.ReasonTooLarge || !strings.Contains(refusal.Detail, "B.cs") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAFolderIsOutputOnlyToItsOwnToolchain(t *testing.T) {
	for source, want := range map[string]string{"A.cs": "A.cs", "a.go": "a.go obj/b.go"} {
		if _, paths := read(t, tree(t, source, "obj/b.go")); strings.Join(paths, " ") != want {
			t.Errorf("beside %s, got %q", source, paths)
		}
	}
}

func TestAnIgnoredVendorFolderIsNamed(t *testing.T) {
	got, _ := read(t, tree(t, ".gitignore=vendor/\nlogs/\n", "a.go", "vendor/x/b.go", "logs/a.txt"))
	wantNames(t, got.Notes, "vendor is left out: it is in .gitignore")
}

func TestTheOutputOfEveryLanguageIsLeftOut(t *testing.T) {
	_, names := read(t, tree(t, "go.mod", "a.go", "web/a.js", "web/node_modules/b/b.js", "venv/keep.go"))
	wantNames(t, names, "a.go", "go.mod", "venv/keep.go", "web/a.js")
}
