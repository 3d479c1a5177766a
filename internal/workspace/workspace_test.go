package workspace

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestCleanPath(t *testing.T) {
	for raw, want := range map[string]string{
		`src\A.cs`: "src/A.cs", "./A.cs": "A.cs", "a//./b": "a/b", "v1..2/A.cs": "v1..2/A.cs", "-o.cs": "-o.cs",
		"": "empty", ".": "empty", "/a": "absolute", `\a`: "absolute", `C:\a`: "colon", "a/../b": "leaves", `..\a`: "leaves",
		"a\n": "control", "a\u2028": "control", "a\u0085": "control", "a\xff": "UTF-8", "a/": "folder", strings.Repeat("x", 256): "255",
	} {
		if got, err := CleanPath(raw); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %q, %v; want %s", raw, got, err, want)
		}
	}
}

func TestPathsThatClashAreFound(t *testing.T) {
	for _, pair := range [][2]string{{"A.cs", "a.CS"}, {"Größe.cs", "GRÖßE.cs"}, {"lib", "LIB/a/b.cs"}, {"lib/a/b.cs", "lib"}} {
		var set PathSet
		if set.Add(pair[0]) != nil || set.Add("other/a.cs") != nil || set.Add(pair[1]) == nil {
			t.Errorf("%q were not found to clash", pair)
		}
	}
}

func FuzzCleanPath(f *testing.F) {
	for _, seed := range []string{"a/b.cs", `..\x`, "./././a", "a/.../b", "\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		clean, err := CleanPath(raw)
		if err != nil {
			return
		}
		if again, _ := CleanPath(clean); again != clean || !fs.ValidPath(clean) || !filepath.IsLocal(clean) {
			t.Errorf("%q became %q, then %q", raw, clean, again)
		}
	})
}

func TestModesDoNotDependOnTheUmask(t *testing.T) {
	root := t.TempDir()
	defer syscall.Umask(syscall.Umask(0o077))
	owner, _ := NewOwner(root)
	w, err := owner.New()
	if err != nil || WriteTree(w.FilesDir(), maps.All(map[string][]byte{"a/b/C.cs": nil})) != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]fs.FileMode{"..": 0o700, ".": 0o755, "nonce": 0o644, "files": 0o755, "files/a": 0o755, "files/a/b": 0o755, "files/a/b/C.cs": 0o644} {
		if info, err := os.Stat(filepath.Join(w.Dir, name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"link/A.cs", "../A.cs"} {
		err := WriteTree(dir, maps.All(map[string][]byte{name: nil}))
		if entries, _ := os.ReadDir(outside); err == nil || len(entries) > 0 {
			t.Errorf("%s was written", name)
		}
	}
}

func TestReapRemovesOnlyTheFoldersOfDeadOwners(t *testing.T) {
	root := t.TempDir()
	reaper, _ := NewOwner(root)
	live, _ := NewOwner(root)
	dead, _ := NewOwner(root)
	_, err := dead.New()
	if err := errors.Join(err, dead.lock.Close(), os.Mkdir(filepath.Join(root, "the operator's"), 0o700)); err != nil {
		t.Fatal(err)
	}
	reaped, err := reaper.Reap()
	if entries, _ := os.ReadDir(root); reaped != 1 || err != nil || len(entries) != 3 || !reaper.Alive(live.ID) || reaper.Alive(dead.ID) {
		t.Errorf("reaped %d, %v; left %v", reaped, err, entries)
	}
}
