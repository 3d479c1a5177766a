package lanes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
)

// One MSBuild plans them all in one folder, under the same names and with files of the same size.
func TestAPlanOwesNothingToThePlanBeforeIt(t *testing.T) {
	g := newOwnGate(t)
	needs := func(symbol string) string { return "#if !" + symbol + "\n#error stale\n#endif\nclass A { }" }
	for n := range 3 {
		symbol := fmt.Sprint("S", n)
		defined := "<DefineConstants>" + symbol + "</DefineConstants>"
		g.expect(files{"A.csproj": project(defined, ""), "A.cs": needs(symbol)}.submission(), "passed fast")
		shared := "<Project><PropertyGroup>" + defined + "</PropertyGroup></Project>"
		g.expect(files{"A.csproj": project("", ""), "Directory.Build.props": shared, "A.cs": needs(symbol)}.submission(), "passed fast")
	}
	g.expect(files{"A.csproj": project("", ""), "A.cs": needs("S2")}.submission(), "failed code fast CS1029@A.cs")
	g.expect(files{"A.csproj": project("<TargetFramework>net8.0</TargetFramework>", ""), "A.cs": needs("NET8_0")}.submission(), "passed fast")
}

func TestWebAssetsAndFileBasedAppsTakeTheFastLane(t *testing.T) {
	g := newGate(t)
	site := files{"W.csproj": web(project("", "")), "wwwroot/a.css": "a { }", "P.cs": "WebApplication.Create().Run(1);"}
	g.agree(g.expect(site.submission(), "failed code fast CS1503@P.cs"), g.build(site.inFullLane()))

	app := files{
		"app.cs":    "#!/usr/bin/env dotnet\n#:include Util.cs\n#:include data.json\nConsole.Write(Util.Read());",
		"Util.cs":   `static class Util { public static string Read() => File.ReadAllText("data.json"); }`,
		"data.json": "[1]",
	}
	if build := g.expect(app.running(api.Run{}), "passed fast"); build.Run.Stdout != "[1]" {
		t.Errorf("%+v", build.Run)
	}
}

func TestOlderFrameworksBuildAgainstTheirOwnLibraries(t *testing.T) {
	g := newGate(t)
	for framework, want := range map[string]string{
		"netstandard2.0": "failed code fast CS0103@A.cs CS0103@A.cs", "net6.0": "failed code fast CS0103@A.cs", "NET7.0 ": "passed fast",
	} {
		s := files{"A.cs": "class A { object Day = DateOnly.MinValue, Big = Int128.One; }"}.submission()
		s.Options.Framework = framework
		g.expect(s, want)
	}
}

func TestAFrameworkThatAProjectLacksIsNeverPassed(t *testing.T) {
	g := newGate(t)
	s := files{"A.csproj": project("", ""), "A.cs": "class A { }"}.submission()
	s.Options.Framework = "net8.0"
	if build := g.expect(s, "failed project full dotnet@A.csproj"); !strings.Contains(build.Diagnostics[0].Message, "net10.0") {
		t.Errorf("%+v", build.Diagnostics)
	}
	s.Files = files{"A.csproj": project("<TargetFramework>net5.0</TargetFramework>", ""), "A.cs": "class A { }"}.submission().Files
	if build := g.build(s); build.Cause != api.CauseUnavailable {
		t.Errorf("%s: %+v", build.Cause, build.Diagnostics)
	}
}

func TestARuntimeOrLibraryThatTheImageLacksIsUnavailable(t *testing.T) {
	g := newGate(t)
	desktop := files{
		"A.csproj": project("<OutputType>Exe</OutputType>", ""), "A.cs": "return 0;",
		"runtimeconfig.template.json": `{"frameworks": [{"name": "Microsoft.WindowsDesktop.App", "version": "10.0.0"}]}`,
	}
	g.expect(desktop.running(api.Run{}), "failed unavailable full dotnet")
	native := files{"A.cs": `Beep(0); [System.Runtime.InteropServices.DllImport("user32.dll")] static extern bool Beep(uint kind);`}
	g.expect(native.running(api.Run{}), "failed unavailable fast GATE0008@A.cs")
}
