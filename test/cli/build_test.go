package cli_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestTheDemoHolds(t *testing.T) {
	u := embedded(t)
	stdout, _ := u.start(u.command(filepath.Join(gatetest.Root(t), "scripts", "demo.sh"), "gate")).exits(0)
	contains(t, stdout, "FAILED: 2 errors", "PASSED: 0 errors")
}

func TestAFolderAsPeopleSaveItGivesTheSameReportEmbeddedAndRemote(t *testing.T) {
	const want = `my shop/größe/Lamp.cs:2:24: error CS0103: The name 'nothing' does not exist in the current context
    2 |     public int Size => nothing; }
      |                        ^^^^^^^

`
	utf16 := "\xff\xfe" + strings.Join(strings.Split("public class Lamp {\r\n    public int Size => nothing; }", ""), "\x00") + "\x00"
	for _, u := range []user{embedded(t), remote(t)} {
		u.write("my shop/größe/Lamp.cs", utf16)
		u.write("my shop/obj/Stale.cs", "not C#")
		u.write("my shop/Scratch.cs", "not C#")
		u.write("my shop/.gitignore", "Scratch.cs\r\n")

		stdout, stderr := u.gate(1, "build", "my shop")

		const notes = "gate: Scratch.cs is left out: it is in .gitignore\ngate: obj/Stale.cs is left out: it is in an output folder\n"
		if !strings.HasPrefix(stdout, want) || stderr != notes {
			t.Errorf("stdout:\n%s\nstderr:\n%s", stdout, stderr)
		}
		contains(t, stdout, "FAILED: 1 error, 0 warnings; 1 source file; isolation verified")
	}
}

func TestEachFormatHasTheDiagnostic(t *testing.T) {
	u := remote(t)
	u.write("Lamp.cs", broken)
	for format, want := range map[string]string{
		"json": `"author": "ann-agent"`, "sarif": `"ruleId": "CS0103"`, "feedback": "In the files of ann-agent: 1 error",
	} {
		stdout, _ := u.gate(1, "build", "Lamp.cs", "--author", "ann-agent", "--feedback-for", "ann-agent", "--format", format)
		contains(t, stdout, want, "CS0103")
	}
}

func TestFlagsChangeARequestAndCarryOverToTheNextRound(t *testing.T) {
	u := remote(t)
	stdout, _ := u.typing(submission("kept", "class Lamp { void M() { int n = 1; } }")).gate(1,
		"build", "--request", "-", "-f", "json", "--warnings-as-errors", "--timeout", "90s", "--label", "round=a=b", "--protect", "Lamp.cs")
	first := decode[api.Build](t, stdout)
	if first.Ref != "kept" || first.Labels["round"] != "a=b" || first.Limits.TimeoutMS != 90_000 || !slices.Equal(first.Protect, []string{"Lamp.cs"}) {
		t.Error(stdout)
	}

	u.write("Desk.cs", "public class Desk { }")
	stdout, _ = u.gate(1, "build", "Desk.cs", "--base", first.ID)
	contains(t, stdout, "error CS0219", "int n = 1;")
	_, stderr := u.gate(2, "build", "--base", first.ID, "--delete", "Lamp.cs", "Desk.cs")
	contains(t, stderr, "protected_boundary")
}

func TestAProjectStandsForItsFolder(t *testing.T) {
	const project = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>`
	u := remote(t)
	u.write("app/One.csproj", project)
	u.write("app/Two.csproj", project)
	u.write("app/Lamp.cs", good)
	u.gate(2, "build", "app")
	stdout, _ := u.gate(0, "build", "app/One.csproj")
	contains(t, stdout, "1 of 1 source file compiled")
}

// onTerminal runs the command with both its outputs on a terminal, and returns what that shows.
func (u user) onTerminal(code int, args ...string) string {
	u.t.Helper()
	screen, terminal, err := pty.Open()
	must(u.t, err)
	cmd := u.command("gate", args...)
	cmd.Stdout, cmd.Stderr = terminal, terminal
	p := u.start(cmd)
	must(u.t, terminal.Close())
	shown, _ := io.ReadAll(screen) // it ends with EIO
	must(u.t, screen.Close())
	p.exits(code)
	return string(shown)
}

func TestColourIsOnlyForATerminalThatWantsIt(t *testing.T) {
	u := remote(t)
	u.write("Lamp.cs", broken)
	contains(t, u.onTerminal(1, "build", "."), "\x1b[1;31mFAILED")
	stdout, stderr := u.gate(1, "build", ".")
	for _, plain := range []string{stdout + stderr, u.with("NO_COLOR=1").onTerminal(1, "build", "."), u.with("TERM=dumb").onTerminal(1, "build", ".")} {
		if strings.Contains(plain, "\x1b[1") {
			t.Errorf("%q", plain)
		}
	}
}

const echoing = `Console.Write($"{string.Join("|", args)}:{Console.In.ReadToEnd()}\u001b[2J");
Console.Error.WriteLine("aside");
return args.Length == 0 ? 7 : 0;`

func TestRunGivesStandardOutputToTheProgramAlone(t *testing.T) {
	u := embedded(t)
	u.write("Echo.cs", echoing)
	stdout, stderr := u.typing("3 4").gate(0, "run", "Echo.cs", "--stdin", "-", "--", "--format", "a b")
	if stdout != "--format|a b:3 4\x1b[2J" || !strings.HasPrefix(stderr, "aside\nPASSED") {
		t.Errorf("stdout %q, stderr %q", stdout, stderr)
	}
}

func TestAProgramThatFailsExitsWith1AndCannotSteerTheTerminal(t *testing.T) {
	u := remote(t)
	u.write("Echo.cs", echoing)
	contains(t, u.onTerminal(1, "run", "Echo.cs"), `:\x1b[2J`, "GATE0008", "the program exited with 7")
}

func TestAReaderThatHasLeftDoesNotChangeTheExitCode(t *testing.T) {
	u := remote(t)
	u.write("Lamp.cs", broken)
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	cmd := u.command("gate", "build", ".")
	cmd.Stdout = writer
	u.start(cmd).exits(1)
	must(t, writer.Close())
}
