package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestARoundBuildsTheFolderAsItIsNow(t *testing.T) {
	u := remote(t)
	u.write("Desk.cs", "public class Desk { public Lamp? Lamp; }")
	u.write("parts/Lamp.cs", broken)
	stdout, _ := u.gate(1, "build", ".", "--format", "json")
	base := decode[api.Build](t, stdout).ID

	u.write("parts/Lamp.cs", good)
	inside := u
	inside.dir = filepath.Join(u.dir, "parts")
	inside.gate(0, "build", "Lamp.cs", "--base", base)

	must(t, os.Remove(filepath.Join(u.dir, "parts/Lamp.cs")))
	stdout, stderr := u.gate(1, "build", ".", "--base", base)
	contains(t, stdout+stderr, "CS0246", "deletes 1 file of the base: parts/Lamp.cs")

	_, stderr = u.gate(2, "build", ".", "--base", "b_unknown")
	contains(t, stderr, "not_found", "the base cannot be read")
}

func TestEachCommandSendsARoundWhatItsFolderHolds(t *testing.T) {
	u := offline(t)
	u.write("app/Echo.cs", echoProgram)
	u.writeCase("app/1", "in", "answer")
	for command, files := range map[string]int{"build": 1, "test": 1, "run": 3} {
		got := u.sent(command + " app --base b_0")
		if len(got.Files) != files {
			t.Errorf("%s sent %d files", command, len(got.Files))
		}
		sameValue(t, got.Delete, []string{"Gone.cs"})
	}
}

func TestARoundThatCannotBePlacedIsNotSent(t *testing.T) {
	u := offline(t).with("GATE_URL=http://"+gatetest.FreeAddress(t), "GATE_TOKEN=t", "GATE_RETRY_FOR=1ms")
	u.write("fix.diff", "")
	u.write("Lamp.cs", good)
	for _, command := range [][]string{{"build"}, {"run"}, {"test"}, {"build", "--watch"}} {
		_, stderr := u.gate(2, append(command, "Lamp.cs", "fix.diff", "--base", "b_0")...)
		contains(t, stderr, "fix.diff is a patch")
		_, stderr = u.gate(3, append(command, "Lamp.cs", "--base", "b_0")...)
		contains(t, stderr, "the base cannot be read")
	}
}

func TestAPatchIsBuiltOverAFolderOrABase(t *testing.T) {
	for _, u := range []user{embedded(t), remote(t)} {
		u.write("app/util.py", "def parse():\n    return 1\n")
		u.write("app/main.py", "from util import parse\n")
		u.write("fix.diff", "\uFEFF--- a/util.py\r\n+++ b/util.py\r\n@@ -7 +7 @@\r\n-def parse():\r\n+def read():\r\n")
		stdout, _ := u.gate(1, "build", "app", "--patch", "fix.diff", "--patch-author", "ann", "--format", "feedback", "--feedback-for", "ann")
		contains(t, stdout+u.read("app/util.py"), "main.py:1", "caused by util.py:1 [ann]", "def parse():")
		_, stderr := u.gate(2, "build", "app", "--patch", "fix.diff", "--protect", "util.py")
		contains(t, stderr, "protected_boundary")
	}
	u := remote(t)
	u.write("util.py", "def parse():\n    return 1\n")
	u.write("main.py", "from util import parse\n")
	stdout, _ := u.gate(0, "build", ".", "--format", "json")
	patching := u.typing("--- a/util.py\n+++ b/util.py\n@@ -1 +1 @@\n-def parse():\n+def read():\n")
	for range 2 { // the second verdict is a cached one, for which the API finds the cause
		round, _ := patching.gate(1, "build", "--base", decode[api.Build](t, stdout).ID, "--patch", "-")
		contains(t, round, "Use `read` in place of `parse`")
	}
}
