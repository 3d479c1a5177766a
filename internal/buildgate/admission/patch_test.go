package admission_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate"
)

func patchBase(t testing.TB) *buildgate.Job {
	base, refusal := admit(`{"files": [{"path": "src/a.py", "content": "A = 1\n", "author": "ann"}, {"path": "old.py", "content": "X = 1\n"},
		{"path": "kept.py", "content": "K = 1\n"}, {"path": "owned.py", "content": "O = 1\n"}, {"path": "secret.py", "content": "S = 42\n", "hidden": true}],
		"protect": ["kept.py"], "owners": {"owned.py": "olga"}, "labels": {"task": "t1", "round": "1"}}`, nil)
	if refusal != nil {
		t.Fatal(refusal)
	}
	return base
}

func patchRound(diff, more string) string {
	quoted, _ := json.Marshal(diff)
	return `{"base": "b", "patch": ` + string(quoted) + more + `}`
}

func edit(path, from, to string) string {
	return fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n@@ -1 +1 @@\n-%s\n+%s\n", path, from, to)
}

func create(path string) string { return "--- /dev/null\n+++ b/" + path + "\n@@ -0,0 +1 @@\n+N = 1\n" }

func move(verb, from, to string) string {
	return fmt.Sprintf("diff --git a/%s b/%s\n%s from %[1]s\n%[3]s to %[2]s\n", from, to, verb)
}

func TestAPatchMakesTheJobOfTheSameFilesAndDeletions(t *testing.T) {
	base := patchBase(t)
	diff := edit("src/a.py", "A = 1", "A = 2") + edit("src/a.py", "A = 2", "A = 3") + move("copy", "src/a.py", "b.py") + create("n.py") + move("rename", "old.py", "new.py")
	patched, refusal := admit(patchRound(diff, `, "patch_author": "bob"`), base)
	if refusal != nil {
		t.Fatal(refusal)
	}
	whole, _ := admit(`{"base": "b", "delete": ["old.py"], "files": [{"path": "src/a.py", "content": "A = 3\n", "author": "bob"},
		{"path": "b.py", "content": "A = 1\n", "author": "bob"}, {"path": "n.py", "content": "N = 1\n", "author": "bob"},
		{"path": "new.py", "content": "X = 1\n", "author": "bob"}]}`, base)
	if !reflect.DeepEqual(patched.Files, whole.Files) || !reflect.DeepEqual(patched.Changed, whole.Changed) {
		t.Errorf("got %+v\nwant %+v", patched, whole)
	}
}

func TestAPatchIsRefusedWithItsFile(t *testing.T) {
	base := patchBase(t)
	for round, want := range map[string]string{
		patchRound(edit("src/a.py", "A = 5", "A = 6"), ""):                         `invalid_request patch the patch does not apply to "src/a.py": hunk 1 expects "A = 5"`,
		patchRound(edit("a.py", "A = 1", "A = 2"), ""):                             `did you mean "src/a.py"`,
		patchRound(create("old.py"), ""):                                           "exists already",
		patchRound(move("rename", "old.py", "src/a.py"), ""):                       "exists already",
		patchRound(create("../x.py"), ""):                                          "invalid_path patch",
		patchRound(create("OLD.py"), ""):                                           `invalid_path patch the patch's file "OLD.py"`,
		patchRound(create("n.py"), `, "files": [{"path": "n.py", "content": ""}]`): "in files or delete too",
		patchRound(create("n.py"), `, "files": [{"path": "m.py", "content": ""}]`): "admitted",
		patchRound("--- a/n.py\n+++ b/n.py\n@@ -0,0 +1 @@\n+N = 1\n", ""):          "admitted",
		patchRound(edit("kept.py", "K = 1", "K = 2"), ""):                          "protected_boundary patch",
		patchRound(move("rename", "kept.py", "n.py"), ""):                          "protected_boundary patch",
		patchRound(move("copy", "kept.py", "n.py"), ""):                            "admitted",
		patchRound(edit("owned.py", "O = 1", "O = 2"), ""):                         `protected_boundary patch "owned.py" belongs to`,
		patchRound(edit("owned.py", "O = 1", "O = 2"), `, "patch_author": "olga"`): "admitted",
		patchRound(strings.Repeat("\n", 200_001), ""):                              "too_large patch",
		`{"base": "b", "patch_author": "bob"}`:                                     "needs a patch",
		`{"patch": "x"}`:                                                           "needs base",
	} {
		expect(t, round, base, want)
	}
}

func TestAPatchLearnsNothingOfAHiddenFile(t *testing.T) {
	base := patchBase(t)
	for _, diff := range []string{
		edit("secret.py", "S = 42", "S = 42"), edit("secret.py", "S = 1", "S = 2"), edit("./secret.py", "S = 1", "S = 2"),
		move("copy", "secret.py", "n.py"), move("rename", "secret.py", "n.py"),
	} {
		expect(t, patchRound(diff, ""), base, `protected_boundary patch "secret.py" is protected`)
	}
}

func TestLabelsCarryAlongTheBase(t *testing.T) {
	base := patchBase(t)
	job, _ := admit(`{"base": "b", "labels": {"round": "2"}}`, base)
	if !maps.Equal(job.Labels, map[string]string{"task": "t1", "round": "2"}) || base.Labels["round"] != "1" {
		t.Errorf("the round has %v, and its base %v", job.Labels, base.Labels)
	}
	many := map[string]string{}
	for i := range 63 {
		many[fmt.Sprint(i)] = ""
	}
	labels, _ := json.Marshal(many)
	expect(t, `{"base": "b", "labels": `+string(labels)+`}`, base, "with those of the base")
}

func TestMayFailIsCheckedAndPinned(t *testing.T) {
	base, _ := admit(`{"files": [{"path": "test_a.py", "content": ""}], "protect": ["test_a.py"], "tests": {"suite": {"may_fail": ["b", "a"]}}}`, nil)
	for suite, want := range map[string]string{
		`{"may_fail": ["a", "b", "a"]}`:         "admitted",
		`{"may_fail": ["a", "b", "c"]}`:         "protected_boundary tests",
		`{"may_fail": [" "]}`:                   "may_fail[0] is empty",
		`{"may_fail": ["a"], "require": ["a"]}`: "must pass",
	} {
		expect(t, `{"base": "b", "tests": {"suite": `+suite+`}}`, base, want)
	}
}

func TestOneRoundHoldsTheDiffsOfSeveralAuthors(t *testing.T) {
	base := patchBase(t)
	const hunk = `"patch": "@@ -1 +1 @@\r\n-A = 1\r\n+A = 2\r\n"`
	deletion, _ := json.Marshal("--- a/old.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-X = 1\n")
	job, refusal := admit(`{"base": "b", "files": [{"path": "src/a.py", `+hunk+`, "author": "bob"}, {"path": "old.py", "patch": `+string(deletion)+`, "author": "cy"}]}`, base)
	if refusal != nil {
		t.Fatal(refusal)
	}
	if f, _ := job.File("src/a.py"); string(f.Content) != "A = 2\n" || f.Author != "bob" || fmt.Sprint(job.Changed, job.History.Authors) != "[old.py src/a.py] [bob cy]" {
		t.Errorf("got %+v", job)
	}
	for files, want := range map[string]string{
		`{"path": "src/a.py", "patch": ` + string(deletion) + `}`:                                                "files[0].patch changes \"old.py\"",
		`{"path": "src/a.py", ` + hunk + `, "content": ""}`:                                                      "cannot go with content",
		`{"path": "secret.py", ` + hunk + `}`:                                                                    "protected_boundary files[0].patch",
		`{"path": "src/a.py", ` + hunk + `}, {"path": "../x.py", "content": ""}`:                                 "invalid_path files[1].path files[1].path",
		`{"path": "src/a.py", ` + hunk + `}, {"path": "src/a.py", "patch": "@@\n-A = 2\n+A = 3", "author": "x"}`: "two authors",
	} {
		expect(t, `{"base": "b", "files": [`+files+`]}`, base, want)
	}
}
