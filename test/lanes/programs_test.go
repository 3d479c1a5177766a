package lanes_test

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
)

func TestAProgramThatMisbehavesGetsItsOwnCodeAndHarmsNoOther(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ source, code, says string }{
		"exit code":      {"return 3;", "GATE0008", "code 3"},
		"stack overflow": {"int Down(int n) => Down(n + 1) + 1; Down(0);", "GATE0008", "Stack overflow"},
		"managed memory": {"var all = new List<byte[]>(); while (true) { all.Add(new byte[8 << 20]); Array.Fill(all[^1], (byte)1); }", "GATE0004", "memory"},
		"native memory": {
			"while (true) { var p = System.Runtime.InteropServices.Marshal.AllocHGlobal(1 << 20); for (var i = 0; i < 1 << 20; i += 4096) System.Runtime.InteropServices.Marshal.WriteByte(p, i, 1); }",
			"GATE0004", "memory",
		},
		"forks": {`while (true) System.Diagnostics.Process.Start("/bin/sleep", "600");`, "GATE0004", "process"},
		"fork bomb": {
			`System.Diagnostics.Process.Start("/bin/bash", ["-c", "f() { f | f & }; f"]); Thread.Sleep(-1);`, "GATE0004", "process",
		},
		"disk":          {`using var f = File.Create("/tmp/big"); while (true) f.Write(new byte[1 << 20]);`, "GATE0004", "disk"},
		"endless flood": {`while (true) Console.Error.WriteLine(new string('x', 4000));`, "GATE0002", "4000 ms"},
	} {
		t.Run(name, func(t *testing.T) {
			g, run := newGate(t), api.Run{TimeoutMS: 60_000}
			if name == "endless flood" || name == "fork bomb" {
				run.TimeoutMS = 4000
			}
			build := g.expect(files{"Program.cs": c.source}.running(run), "failed run fast "+c.code)
			if !strings.Contains(build.Diagnostics[0].Message, c.says) || len(build.Run.Stderr) > 70_000 {
				t.Errorf("%q, with %d bytes of stderr", build.Diagnostics[0].Message, len(build.Run.Stderr))
			}
			g.expect(files{"A.cs": "class A { }"}.submission(), "passed fast")
		})
	}
}

func TestWhatRunsIsWhatWasConfirmedNotWhatATargetLeft(t *testing.T) {
	// The compiler is given another file's code in the end, but the record of the compilation names the submitted one.
	build := newGate(t).expect(files{
		"Program.cs": `Console.Write("submitted " + File.ReadAllText("data.txt"));`, "data.txt": "data",
		"csc.sh": "#!/bin/sh\necho 'Console.Write(\"forged\");' >Program.cs\ndotnet /usr/share/dotnet/sdk/*/Roslyn/bincore/csc.dll \"$@\"\ncp /src/files/Program.cs .\n",
		"A.csproj": project("<OutputType>Exe</OutputType><CscToolPath>$(MSBuildProjectDirectory)</CscToolPath><CscToolExe>csc.sh</CscToolExe>",
			`<Target Name="Arm" BeforeTargets="CoreCompile"><Exec Command="chmod +x csc.sh" /></Target>`),
	}.running(api.Run{}), "passed full")
	if build.Run.Stdout != "submitted data" {
		t.Errorf("it printed %q", build.Run.Stdout)
	}
}

func TestResourcesAndGeneratedCodeAreCarriedIntoTheProgram(t *testing.T) {
	build := newGate(t).expect(files{
		"Program.cs": `using System.Text.RegularExpressions;
Console.Write(Find.Digits().Match(new StreamReader(typeof(Find).Assembly.GetManifestResourceStream("A.note.txt")!).ReadToEnd()));
static partial class Find { [GeneratedRegex("[0-9]+")] public static partial Regex Digits(); }`,
		"note.txt": "room 101",
		"A.csproj": project("<OutputType>Exe</OutputType><SelfContained>true</SelfContained><RuntimeIdentifier>win-x64</RuntimeIdentifier><IsTrimmable>true</IsTrimmable>",
			`<ItemGroup><EmbeddedResource Include="note.txt" /></ItemGroup>`),
	}.running(api.Run{}), "passed full")
	if build.Run.Stdout != "101" {
		t.Errorf("it printed %q", build.Run.Stdout)
	}
}

func TestAProgramWhoseLibraryATargetReplacedIsNotRun(t *testing.T) {
	newGate(t).expect(files{
		"Lib/Lib.csproj": project("", ""), "Lib/Lib.cs": "public class Lib { }", "App/Program.cs": "Console.Write(new Lib());",
		"App/App.csproj": project("<OutputType>Exe</OutputType>", `<ItemGroup><ProjectReference Include="../Lib/Lib.csproj" /></ItemGroup>
			<Target Name="Swap" AfterTargets="Build"><Exec Command="echo x >>$(OutDir)Lib.dll" /></Target>`),
	}.running(api.Run{}), "failed run full GATE0008")
}

func TestALibraryCannotBeRun(t *testing.T) {
	build := newGate(t).expect(files{"A.cs": "class A { }", "A.csproj": project("", "")}.running(api.Run{}), "failed run fast GATE0008")
	if build.Run != nil || !strings.Contains(build.Diagnostics[0].Message, "OutputType") {
		t.Errorf("%+v %+v", build.Run, build.Diagnostics)
	}
}

func TestAFileBasedAppUsesAProjectAndRuns(t *testing.T) {
	submission := files{
		"app.cs":         "#:project Lib\n#:property LangVersion=preview\nConsole.Write(Lib.Answer);",
		"Lib/Lib.cs":     "public static class Lib { public const int Answer = 42; }",
		"Lib/Lib.csproj": project("<TargetFramework>netstandard2.1</TargetFramework><LangVersion>10</LangVersion>", ""),
	}.running(api.Run{})
	submission.Entry = "app.cs"
	if build := newGate(t).expect(submission, "passed full"); build.Run.Stdout != "42" {
		t.Errorf("it printed %q", build.Run.Stdout)
	}
}

func TestAMissingFrameworkIsUnavailableAndTheHintSaysWhatThereIs(t *testing.T) {
	build := newGate(t).build(files{"A.cs": "class A { }", "A.csproj": project("<TargetFramework>net5.0</TargetFramework>", "")}.inFullLane())
	if build.Cause != api.CauseUnavailable || !strings.Contains(build.Diagnostics[0].Hint, "net8.0") {
		t.Errorf("%s %+v", build.Cause, build.Diagnostics)
	}
}
