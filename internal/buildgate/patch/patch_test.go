package patch_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/buildgate/buildgate/internal/buildgate/patch"
)

const header = "--- a/f\n+++ b/f\n"

func apply(content, diff string) (string, error) {
	changes, err := patch.Parse(diff)
	if err != nil {
		return "", err
	}
	patched, err := new(patch.Applier).Apply(changes[0], []byte(content))
	return string(patched), err
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func TestAPatchAppliesAsItsAuthorMeant(t *testing.T) {
	const abc, aBc, edit = "a\nb\nc\n", "a\nB\nc\n", " a\n-b\n+B\n c\n"
	for name, c := range map[string]struct{ content, diff, want string }{
		"exact":                       {abc, header + "@@ -1,3 +1,3 @@\n" + edit, aBc},
		"line numbers off":            {abc, header + "@@ -70,3 +70,3 @@\n" + edit, aBc},
		"counts too small":            {abc, header + "@@ -1,1 +1,1 @@\n" + edit, aBc},
		"counts too large":            {abc, header + "@@ -1,9 +1,7 @@\n" + edit, aBc},
		"no numbers":                  {abc, header + "@@ ... @@\n" + edit, aBc},
		"more added than counted":     {abc, header + "@@ -3 +3,2 @@\n c\n+d\n\\ x\n+e\n", abc + "d\ne\n"},
		"the nearest of two places":   {"x\ny\ny\ny\ny\nx\n", header + "@@ -5 +5 @@\n-x\n+X\n", "x\ny\ny\ny\ny\nX\n"},
		"an offset carries on":        {"0\n0\na\nx\n1\nx\n", header + "@@ -1 +1 @@\n-a\n+A\n@@ -4 +4 @@\n-x\n+X\n", "0\n0\nA\nx\n1\nX\n"},
		"hunks out of order":          {abc, header + "@@ -3 +3 @@\n-c\n+C\n@@ -1 +1 @@\n-a\n+A\n", "A\nb\nC\n"},
		"hunks that share context":    {abc, header + "@@ -1,2 +1,2 @@\n-a\n+A\n b\n@@ -2,2 +2,2 @@\n b\n-c\n+C\n", "A\nb\nC\n"},
		"a hunk that changes nothing": {abc, header + "@@ -1 +1 @@\n a\n@@ -2 +2 @@\n-b\n+B\n", aBc},
		"no context":                  {abc, header + "@@ -1,0 +2 @@\n+x\n", "a\nx\nb\nc\n"},
		"a trimmed empty line":        {"a\n\nb\n", header + "@@ -1,3 +1,3 @@\n a\n\n-b\n+B\n\n\n", "a\n\nB\n"},
		"the file has CRLF":           {crlf(abc), header + "@@ -1,3 +1,3 @@\n" + edit, crlf(aBc)},
		"the diff has CRLF":           {abc, "\uFEFF" + crlf(header+"@@ -1,3 +1,3 @@\n"+edit), aBc},
		"both have CRLF":              {crlf(abc), crlf(header + "@@ -1,3 +1,3 @@\n" + edit), crlf(aBc)},
		"a change of line endings":    {"a\r\n", header + "@@ -1 +1 @@\n-a\r\n+a\n", "a\n"},
		"a byte order mark":           {"\uFEFFa\n", header + "@@ -1 +1 @@\n-a\n+A\n", "\uFEFFA\n"},
		"the diff has no last feed":   {abc, header + "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c", aBc},
		"the file has no last feed":   {"a\nb\nc", header + "@@ -1,3 +1,3 @@\n" + edit, "a\nB\nc"},
		"a line after such a last":    {"a\r\nb", header + "@@ -2 +2,2 @@\n b\n+c\n", crlf(abc)},
		"in a fence, with prose":      {abc, "Here:\n```diff\n" + header + "@@ -1,2 +1,2 @@\n" + edit + "```\n- b is now B\n", aBc},
		"a mail":                      {abc, "Subject: x\n---\n f | 2 +-\n\ndiff --git a/f b/f\n" + header + "@@ -1,3 +1,3 @@\n" + edit + "-- \n2.39.0\n", aBc},
		"bytes that are not UTF-8":    {"\xe9\nb\n", header + "@@ -2 +2 @@\n-b\n+B\n", "\xe9\nB\n"},
	} {
		if got, err := apply(c.content, c.diff); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestAPatchThatDoesNotApplySaysWhy(t *testing.T) {
	const content = "a\n  b\nc\nx\ny\nx\n"
	for diff, want := range map[string]string{
		header + "@@ -1 +1 @@\n-a\n+A\n@@ -9,2 +9,2 @@\n-b\n+B\n c\n":                           `hunk 2 expects "b" at line 2, but the file has "  b"`,
		header + "@@ -5,3 +5,3 @@\n y\n x\n-z\n+Z\n":                                            `hunk 1 expects "z" after line 6, where the file ends`,
		header + "@@ -1,2 +1,2 @@\n a\n-old\n+  b\n":                                            "applied already",
		header + "@@ @@\n-x\n+X\n":                                                              "both at line 4 and at line 6",
		header + "@@ -1 +1 @@\n-a\n+A\n@@ -1 +1 @@\n-a\n+Z\n":                                   "an earlier hunk removes",
		header + "@@ -70,0 +70 @@\n+z\n":                                                        "no context",
		header + "@@ -1,3 +1,3 @@\n-a\n+A\nc\n-x\n+X\n":                                         `the line "c" in hunk 1 of "f"`,
		header + "@@ -1,1 +1,9 @@\n a\n+one\n+tw":                                               "cut off",
		header + "-a\n+A\n":                                                                     "no hunk",
		"--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n":                                           "does not remove all",
		"@@ -1 +1 @@\n-a\n+A\n":                                                                 "before any file is named",
		"I have fixed it.":                                                                      "changes no file",
		"diff --git a/f b/f\nGIT binary patch\nliteral 1\nIcmZ\n":                               "binary",
		"diff --git a/f b/f\nnew file mode 120000\n--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+x\n": "link",
	} {
		if got, err := apply(content, diff); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v; want an error with %q", diff, got, err, want)
		}
	}
}

func TestHeadersNameTheirFiles(t *testing.T) {
	const edit, add, remove = "@@ -1 +1 @@\n-a\n+b\n", "@@ -0,0 +1 @@\n+a\n", "@@ -1 +0,0 @@\n-a\n"
	for diff, want := range map[string]string{
		"--- src/f\n+++ src/f\n" + edit:                                                         "src/f>src/f ",
		"--- a/f\n+++ a/f\n" + edit:                                                             "a/f>a/f ",
		"--- f.orig\t2026-01-01\n+++ f\t2026-01-01\n" + edit:                                    "f>f ",
		"--- old/s/f\n+++ new/s/f\n" + edit:                                                     "s/f>s/f ",
		"--- old/f\t1970-01-01 00:00:00.0 +0000\n+++ new/f\t2026\n" + add:                       ">f ",
		"--- /dev/null\n+++ b/f\n" + add + "--- a/g\n+++ /dev/null\n" + remove:                  ">f g> ",
		"--- a/f\n+++ b/g\n" + edit:                                                             "f>g ",
		"--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n-a\n+b\n--- a/g\n+++ b/g\n" + edit:                  "f>f g>g ",
		"diff --git a/f b/f\n--- /dev/null\n+++ b/f\n" + add:                                    ">f ",
		"diff --git b/f b/f\n--- /dev/null\n+++ b/f\n" + add:                                    ">b/f ",
		"diff --git i/f w/f\n--- i/f\n+++ w/f\n" + edit:                                         "f>f ",
		"diff --git a/my f b/my f\n--- a/my f\t\n+++ b/my f\t\n" + edit:                         "my f>my f ",
		`--- "a/\303\251"` + "\n" + `+++ "b/\303\251"` + "\n" + edit:                            "é>é ",
		"diff --git a/e b/e\nnew file mode 100644\nindex 0000000..e69de29\n":                    ">e ",
		"diff --git a/e b/e\ndeleted file mode 100644\nBinary files a/e and /dev/null differ\n": "e> ",
		"diff --git a/f b/g\nrename from f\nrename to g\n--- a/h\n+++ b/h\n" + edit:             "f>g h>h ",
	} {
		changes, err := patch.Parse(diff)
		got := ""
		for _, c := range changes {
			got += c.From + ">" + c.To + " "
		}
		if got != want {
			t.Errorf("%q: got %q, %v; want %q", diff, got, err, want)
		}
	}
}

func TestWhatGitWritesAppliesByteForByte(t *testing.T) {
	dir := t.TempDir()
	line := rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "\n", "a\r\n", "\r\n", "-- x\n", "++ y\n", "- \n", "@@\n", "\\\n"})
	file := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(line, 0, 30).Draw(t, "lines"), "") + rapid.SampledFrom([]string{"", "a"}).Draw(t, "last")
	})
	rapid.Check(t, func(t *rapid.T) {
		before, after := file.Draw(t, "before"), file.Draw(t, "after")
		for name, content := range map[string]string{"f": before, "g": after} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		git := exec.Command("git", "-c", "core.autocrlf=false", "diff", "--no-index", fmt.Sprint("-U", rapid.IntRange(1, 3).Draw(t, "context")), "f", "g")
		git.Dir = dir
		diff, _ := git.Output() // it exits with 1 if the files differ
		if got, err := apply(before, string(diff)); before != after && (err != nil || got != after) {
			t.Fatalf("got %q, %v from:\n%s", got, err, diff)
		}
	})
}

func TestTheSearchForHunksIsBounded(t *testing.T) {
	hunk := "@@ -1 +1 @@\n" + strings.Repeat(" a\n", 5000) + "-b\n"
	if _, err := apply(strings.Repeat("a\n", 100_000), header+hunk); err == nil || !strings.Contains(err.Error(), "too long") {
		t.Errorf("got %v", err)
	}
}

func FuzzApply(f *testing.F) {
	f.Add("a\nb\n", "diff --git a/f b/f\n"+header+"@@ -1,2 +1,2 @@\n a\n-b\n+B\n\\ No newline\n")
	f.Fuzz(func(t *testing.T, content, diff string) {
		if got, err := apply(content, diff); err == nil && len(got) > len(content)+2*len(diff) {
			t.Errorf("%q came of %q and %q", got, content, diff)
		}
	})
}

func TestNoLineIsDroppedOrMisplaced(t *testing.T) {
	const two, edit, added = "def f():\n  a\n\ndef g():\n  a\n", "-  a\n+  b\n", "--- /dev/null\n+++ b/f\n"
	const inF, inG, whole = "def f():\n  b\n\ndef g():\n  a\n", "def f():\n  a\n\ndef g():\n  b\n", header + "@@ -1,2 +1,2 @@\n def f():\n" + edit
	for name, c := range map[string]struct{ content, diff, want, refusal string }{
		"context with no space":      {two, whole + "\ndef g():\n" + edit, "", `"def g():" in hunk 1 of "f"`},
		"a last line with no plus":   {"", added + "@@ -0,0 +1,2 @@\n+x\ny\n", "", `"y" in hunk 1 of "f"`},
		"an indented one":            {"", added + "@@ -0,0 +1,2 @@\n+x\n y\n", "", `" y" in hunk 1 of "f"`},
		"an empty line with no plus": {"", added + "@@ -0,0 +1,2 @@\n+x\n\n+y\n", "x\n\ny\n", ""},
		"appended again":             {"a\nb\n", header + "@@ -1 +1,2 @@\n a\n+b\n", "", "is applied already"},
		"prepended again":            {"b\na\n", header + "@@ -1 +1,2 @@\n+b\n a\n", "", "is applied already"},
		"the last line once more":    {"a\nb\n", header + "@@ -1,2 +1,3 @@\n a\n b\n+b\n", "a\nb\nb\n", ""},
		"a list after the hunk":      {two, whole + "\n- Changed f\n", inF, ""},
		"prose and a list":           {two, whole + "\nChanges:\n- f\n", inF, ""},
		"a heading against a number": {two, header + "@@ -1 +1 @@ def g():\n" + edit, inG, ""},
		"a heading alone":            {two, header + "@@ def g():\n" + edit, inG, ""},
		"the first heading":          {two, header + "@@ def f\n" + edit, inF, ""},
		"an unknown heading":         {two, header + "@@ -2 +2 @@ def h():\n" + edit, inF, ""},
	} {
		got, err := apply(c.content, c.diff)
		if got != c.want || (err != nil) != (c.refusal != "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
