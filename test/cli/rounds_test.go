package cli_test

import (
	"os"
	"path/filepath"
	"strings"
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
	const util, app = "static class Util { public static int Parse() => 1; }\n", "class App { public int N = Util.Parse(); }\n"
	diff := "--- a/Util.cs\n+++ b/Util.cs\n@@ -7 +7 @@\n-" + util + "+" + strings.Replace(util, "Parse", "Read", 1)
	local, service := embedded(t), remote(t)
	for _, u := range []user{local, service} {
		u.write("app/Util.cs", util)
		u.write("app/App.cs", app)
		u.write("fix.diff", "\uFEFF"+strings.ReplaceAll(diff, "\n", "\r\n"))
		stdout, _ := u.gate(1, "build", "app", "--patch", "fix.diff", "--patch-author", "ann", "--format", "feedback", "--feedback-for", "ann")
		contains(t, stdout, "App.cs:1", "caused by Util.cs:1 [ann]")
		contains(t, u.read("app/Util.cs"), util)
	}
	_, stderr := service.gate(2, "build", "app", "--patch", "fix.diff", "--protect", "Util.cs")
	contains(t, stderr, "protected_boundary")

	// This verdict is a cached one, so it is the API that finds the cause.
	stdout, _ := service.gate(0, "build", "app", "--format", "json")
	stdout, _ = service.typing(diff).gate(1, "build", "--base", decode[api.Build](t, stdout).ID, "--patch", "-")
	contains(t, stdout, "Use `Read` in place of `Parse`", "cached")
}
