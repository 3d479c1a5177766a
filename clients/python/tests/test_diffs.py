import pytest

from buildgate import Gate, Refused, Rounds, files_in
from buildgate.replies import unread_diff

HUNK = "@@ -1 +1 @@\n-x = 1\n+x = 2\n"
EDIT = "--- a/src/a.py\n+++ b/src/a.py\n" + HUNK
GIT = "diff --git a/src/a.py b/src/a.py\nindex 1..2 100644\n" + EDIT
DELETE = "--- a/old.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-y\n"
RENAME = "diff --git a/b.py b/c.py\nrename from b.py\nrename to c.py\n"
EMPTY = 'diff --git "a/\\303\\251.py" "b/\\303\\251.py"\nnew file mode 100644\n'
FENCED = "--- a/README.md\n+++ b/README.md\n@@ -1,2 +1,2 @@\n ```\n-a\n+b\n"


@pytest.mark.parametrize(
    ("reply", "path", "want"),
    [
        (f"Here:\n```diff\n{GIT}```\nUse it:\n```python\nprint(x)\n```", None, {"src/a.py": GIT}),
        (f"```python\n{EDIT}```", None, {"src/a.py": EDIT}),
        (f"```diff\n{EDIT}```".replace("\n", "\r\n"), None, {"src/a.py": EDIT}),
        (f"<think>```diff\n{DELETE}```\n</think>\nDone.\n{EDIT}", None, {"src/a.py": EDIT}),
        (GIT + RENAME + DELETE + EMPTY, None, {"src/a.py": GIT, "c.py": RENAME, "old.py": DELETE, "é.py": EMPTY}),
        (f"```diff\n{FENCED}```", None, {"README.md": FENCED}),
        (FENCED, None, {"README.md": FENCED}),
        (f"```diff\n{EDIT}", None, {"src/a.py": EDIT[:-1]}),
        (f"In `src/a.py`:\n```diff\n{HUNK}```", None, {"src/a.py": HUNK}),
        (f"```diff\n{HUNK}```", "a.py", {"a.py": HUNK}),
        (EDIT + DELETE, "src/a.py", {"src/a.py": EDIT}),
        (EDIT, "lib/a.py", {"lib/a.py": HUNK}),
        (EDIT, "other.py", {}),
    ],
)
def test_a_diff_gives_each_file_its_patch(reply, path, want):
    assert {file["path"]: file["patch"] for file in files_in(reply, path)} == want


@pytest.mark.parametrize("sketch", [EDIT, "-x = 1\n+x = 2\n"])
def test_a_whole_file_counts_over_a_diff_of_it(sketch):
    reply = f"```diff\n{sketch}```\nsrc/a.py\n```python\nx = 2\n```"
    assert files_in(reply) == files_in(reply, "src/a.py") == [{"path": "src/a.py", "content": "x = 2\n"}]


@pytest.mark.parametrize("path", [None, "src/a.py"])
def test_a_diff_counts_over_an_earlier_quotation(path):
    assert files_in(f"In `src/a.py`:\n```python\nx = 1\n```\n```diff\n{EDIT}```", path) == [{"path": "src/a.py", "patch": EDIT}]


@pytest.mark.parametrize("diff", [f"*** Begin Patch\n*** Update File: a.py\n{HUNK}", "--- a/c.py\n+++ /dev/null\n", "-x\n+y\n"])
def test_an_unread_diff_is_kept_for_the_gate(diff):
    assert unread_diff(f"```diff\n{diff}```") == diff
    assert unread_diff(f"```diff\n{diff}```\na.py\n```python\ny\n```") == unread_diff(f"```diff\n{EDIT}```") == ""


def test_rounds_take_diffs_and_tell_both_sides():
    def diff(path, old, new):
        return f"```diff\n--- a/{path}\n+++ b/{path}\n@@ -9 +9 @@\n-{old}\n+{new}\n```"

    util, app = "static class Util { public static int Parse() => 1; }", "class App { public int N = Util.Parse(); }"
    with Gate() as gate:
        rounds = Rounds(gate)
        authors = {"ann": ("Util.cs", util), "bob": ("App.cs", app), "cy": ("Other.cs", "class Other { }")}
        rounds.submit({"files": [{"path": path, "content": code + "\n", "author": name} for name, (path, code) in authors.items()]})
        with pytest.raises(Refused, match=r"Util\.cs"):
            rounds.submit(diff("Util.cs", "not there", "x"), author="ann")
        rounds.submit(diff("Util.cs", util, util.replace("Parse", "Read")), author="ann")
        assert list(rounds.feedback) == ["ann", "bob"]
        assert "App.cs:1" in rounds.feedback["ann"]
        assert "Use `Read` in place of `Parse`" in rounds.feedback["bob"]
        bobs, cys = diff("App.cs", app, app.replace("Parse", "Read")), diff("Other.cs", "class Other { }", "class More { }")
        assert rounds.submit({"files": files_in(bobs, author="bob") + files_in(cys, author="cy")})["status"] == "passed"
