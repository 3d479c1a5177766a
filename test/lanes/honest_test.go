package lanes_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/buildgate/buildgate/api"
)

func TestOddNamesPassWhenGoodAndGetTheirOwnErrorWhenNot(t *testing.T) {
	g, good, bad := newGate(t), files{}, files{}
	for i, path := range []string{
		"C# notes/A.cs", "a&b/it's.cs", "a,b=c/[x].cs", "$(Out)/~{y}.cs", "100%/50%25.cs", "Ünï/日本語 😀.cs", " lead/trail /A.cs", "a+b/B.CS", "-o/!.cs", "why?/A.cs",
		"Ä/1%20.cs",
	} {
		good[path], bad[path] = fmt.Sprintf("class C%d { }", i), fmt.Sprintf("class C%d { int N => gone; }", i)
	}
	g.expect(good.submission(), "passed full")
	build := g.build(bad.submission())
	for path := range bad {
		if !slices.ContainsFunc(build.Diagnostics, func(d api.Diagnostic) bool { return d.Path == path && d.Code == "CS0103" && !d.Generated }) {
			t.Errorf("no error on %q among %+v", path, build.Diagnostics)
		}
	}
}

func TestConfirmationTakesWhatHonestProjectsUse(t *testing.T) {
	newGate(t).expect(files{
		"Site/Site.csproj": web(project("<NoWarn>TRY001</NoWarn><EnableRequestDelegateGenerator>true</EnableRequestDelegateGenerator>",
			`<ItemGroup><ProjectReference Include="../Lib/Lib.csproj" Aliases="lib" /><Compile Include="../Shared/*.cs" /></ItemGroup>`)),
		"Site/Program.cs": `extern alias lib;
var app = WebApplication.Create(); app.MapGet("/{n}", (int n) => lib::Trial.Twice(n) + Linked.One); _ = new Site.Counter(); app.Run();`,
		"Site/Counter.razor": "<p>@Count</p>\n@code { public int Count { get; set; } }",
		"Shared/Linked.cs":   "static class Linked { public const int One = 1; }",
		"Lib/Lib.csproj":     project("<DebugType>embedded</DebugType><CheckForOverflowUnderflow>true</CheckForOverflowUnderflow>", `<ItemGroup><InternalsVisibleTo Include="Site" /></ItemGroup>`),
		"Lib/Trial.cs":       `[System.Diagnostics.CodeAnalysis.Experimental("TRY001")] static class Trial { public static int Twice(int n) => 2 * n; }`,
	}.submission(), "passed full")
}

func TestSettingsThatTheGateOverridesDoNotFailAGoodProject(t *testing.T) {
	newGate(t).expect(files{
		"A.csproj": project(`<TargetFramework /><TargetFrameworks>net8.0;net10.0</TargetFrameworks><RuntimeIdentifiers>linux-x64;win-x64</RuntimeIdentifiers>
			<CompilerGeneratedFilesOutputPath>Generated</CompilerGeneratedFilesOutputPath>`, ""),
		"A.cs": `using System.Text.RegularExpressions; partial class A { [GeneratedRegex("a+")] public static partial Regex Many(); }`,
	}.submission(), "passed full")
}

func TestAWrongSettingIsTheProjectsFaultThoughTheCompilerReportsIt(t *testing.T) {
	newGate(t).expect(files{"A.csproj": project("<Nullable>true</Nullable>", ""), "A.cs": "class A { }"}.submission(), "failed project full CS8636")
}

func TestALineDirectiveWithDotsIsReportedOnceAsMSBuildHasIt(t *testing.T) {
	submission := files{"src/A.cs": "#line 10 \"./Other.cs\"\nclass A : Gone { }"}.submission()
	submission.Options.AllErrors = new(true)
	newGate(t).expect(submission, "failed code full CS0246@Other.cs")
}

func TestAnErrorThatComesBeforeTheLoggerIsStillStructured(t *testing.T) {
	newGate(t).expect(files{"A.cs": "class A { }", "Directory.Build.rsp": "-nonsense"}.submission(), "failed project full MSB1001")
}

func TestAFileBasedAppsUnknownDirectiveIsReportedOnIt(t *testing.T) {
	newGate(t).expect(files{"app.cs": "#:import x\nConsole.Write(1);"}.submission(), "failed project full @app.cs")
}

func TestAllErrorsIncludesWhatAnalyzersFind(t *testing.T) {
	submission := files{
		"A.cs": "class A : Gone { }", "B.cs": "class B { void M() { try { } catch (Exception e) { throw e; } } }",
	}.submission()
	submission.Options.AllErrors, submission.Options.WarningsAsErrors = new(true), new(true)
	g := newGate(t)
	fast := g.expect(submission, "failed code fast CS0246@A.cs CA2200@B.cs")
	submission.Options.Lane = api.LaneFull
	full := g.build(submission)
	if g.agree(fast, full); !full.Complete {
		t.Error("the full lane's answer is not complete")
	}
}

func TestAllErrorsIsNotCompleteWhileAProjectOrATargetWasNotReached(t *testing.T) {
	g, library := newGate(t), "public class A : Gone { } class B { int M() => gone; }"
	for _, submission := range []api.Submission{
		files{"Lib/Lib.csproj": project("<MSBuildWarningsAsMessages>CS0219</MSBuildWarningsAsMessages>", `<Target Name="Late" AfterTargets="Build"><Error Text="late" /></Target>`),
			"Lib/A.cs": library + "class D { void M() { var unused = 1; } }"}.submission(),
		files{
			"Lib/Lib.csproj": project("", ""), "Lib/A.cs": library, "App/C.cs": "class C { int M() => hidden; }",
			"App/App.csproj": project("", `<ItemGroup><ProjectReference Include="../Lib/Lib.csproj" /></ItemGroup>`),
		}.inFullLane(),
	} {
		submission.Options.AllErrors = new(true)
		if g.expect(submission, "failed code full CS0246@Lib/A.cs CS0103@Lib/A.cs").Complete {
			t.Errorf("complete, for %d files", len(submission.Files))
		}
	}
}

func TestCompleteAndCompiledSayHowFarTheCompilerGot(t *testing.T) {
	g := newGate(t)
	for source, want := range map[string][2]string{
		"class A { int M() => 1; }":     {"true 1", "true 1"},
		"class A { int M() => gone; }":  {"false 1", "true 1"},
		"class A { Gone M() => null; }": {"false 0", "true 1"},
		"class A { int M() => gone }":   {"false 0", "false 0"},
	} {
		for i, allErrors := range []bool{false, true} {
			submission := files{"A.cs": source}.submission()
			submission.Options.AllErrors = &allErrors
			build := g.build(submission)
			if got := fmt.Sprint(build.Complete, build.Evidence.Sources.Compiled); got != want[i] {
				t.Errorf("%s, all_errors %v: got %s, want %s", source, allErrors, got, want[i])
			}
		}
	}
}

// With this many files the resident compiler reads them in parallel, which must not turn an error into a crash.
func TestABinaryFileAmongManySourcesGetsItsOwnError(t *testing.T) {
	g, submitted := newGate(t), files{"Binary.cs": "MZ\x00\x00\x00\x00\x01\x02\xff"}
	for i := range 20 {
		submitted[fmt.Sprintf("C%d.cs", i)] = fmt.Sprintf("class C%d { }", i)
	}
	for _, submission := range []api.Submission{submitted.submission(), submitted.inFullLane()} {
		build := g.build(submission)
		if build.Status != api.StatusFailed || len(build.Diagnostics) != 1 || build.Diagnostics[0].Code != "CS2015" {
			t.Errorf("the %s lane: %s %+v", build.Lane, build.Cause, build.Diagnostics)
		}
	}
}
