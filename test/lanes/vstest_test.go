package lanes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
)

const cart = `namespace Shop;
public static class Cart
{
    public static double Add(double a, double b) => a + b;
    public static double Split(int total, int ways) => total / ways;
}`

const cartTests = `namespace Shop.Tests;
public class CartTests
{
    [Fact] public void Adds() => Assert.Equal(3, Cart.Add(1, 2));
    [Theory, InlineData(1.5), InlineData(2)] public void Doubles(double a) => Assert.Equal(3, Cart.Add(a, a));
    [Fact] public void Splits() => Assert.Equal(0, Cart.Split(1, 0));
    [Fact(Skip = "later")] public void Waits() { }
}`

func (f files) withSuite(suite api.Suite) api.Submission {
	s := f.submission()
	s.Tests = &api.Tests{Suite: &suite}
	return s
}

func (g gate) expectResults(build api.Build, want ...string) {
	g.Helper()
	var got []string
	for _, r := range build.Tests.Results {
		got = append(got, strings.TrimSuffix(fmt.Sprintf("%s %s %s:%d", r.Name, r.Outcome, r.Path, r.Line), " :0"))
	}
	if !slices.Equal(got, want) {
		g.Errorf("got %q, want %q\n%+v", got, want, build.Diagnostics)
	}
}

func (g gate) expectMention(text, want string) {
	g.Helper()
	if !strings.Contains(text, want) {
		g.Errorf("%q does not mention %q", text, want)
	}
}

// testsIn returns a test class with one test.
func testsIn(name, body string) string {
	return fmt.Sprintf("using Xunit; public class %[1]sTests { [Fact] public void %[1]s() { %s } }", name, body)
}

var (
	xunitPackages = reference("xunit", "2.9.3") + reference("xunit.runner.visualstudio", "3.0.0")
	testPackages  = xunitPackages + reference("Microsoft.NET.Test.Sdk", "17.14.1")
)

// The steps share one feed, which gains a package at a time.
func TestSuitesRunOnVSTest_long(t *testing.T) {
	g := newOwnGate(t)
	source := g.packTestPackages()
	add := func(what string) {
		if _, err := g.addPackages(what, source); err != nil {
			t.Fatal(err)
		}
	}
	step := func(name string, test func(gate)) {
		t.Run(name, func(t *testing.T) { test(gate{t, g.Executor, g.tenant}) })
	}
	step("a missing framework is unavailable", lacksPackage("NU1101"))
	add("xunit@2.9.3")
	step("a missing adapter is unavailable", lacksPackage("dotnet"))
	add("xunit.runner.visualstudio@3.0.0")
	step("bare sources run on the SDK's test host", runsBareSources)
	add("Microsoft.NET.Test.Sdk@17.14.1")
	step("bare sources may have top-level statements", filtersBesideTopLevelStatements)
	step("a test host that exits fails the suite", failsWhenTheHostExits)
	step("each test project of a solution runs once", runsEachTestProject)
	step("an entry picks one test project", runsOnlyTheEntry)
	step("a build with no test project fails", failsWithNoTestProject)
	step("a replaced assembly is not tested", refusesAReplacedAssembly)
}

func lacksPackage(code string) func(gate) {
	return func(g gate) {
		build := g.expect(files{"Cart.cs": cart, "Tests.cs": cartTests}.withSuite(api.Suite{}), "failed unavailable full "+code)
		g.expectMention(build.Diagnostics[0].Hint, "gate packages add --set testing")
	}
}

func runsBareSources(g gate) {
	submission := files{"Cart.cs": cart, "Tests.cs": cartTests}.withSuite(api.Suite{})
	build := g.expect(submission, "failed tests full GATE0011@Cart.cs GATE0011@Tests.cs")
	g.expectResults(build,
		"Adds passed", "Doubles(a: 1.5) passed", "Doubles(a: 2) failed Tests.cs:5", "Splits failed Cart.cs:5", "Waits skipped")
	g.expectMention(build.Tests.Results[2].Message, "Expected 3, got 4")
}

func filtersBesideTopLevelStatements(g gate) {
	submission := files{"Cart.cs": cart, "Demo.cs": "Environment.Exit(0);", "Tests.cs": cartTests}.
		withSuite(api.Suite{Filter: "Adds", Require: []string{"Adds"}})
	submission.Files[2].Hidden = true
	g.expectResults(g.expect(submission, "passed full"), "Adds passed")
}

func failsWhenTheHostExits(g gate) {
	tests := `public class Tests { [Fact] public void Passes() { } [Fact] public void Exits() => Environment.Exit(0); }`
	build := g.expect(files{"Tests.cs": tests}.withSuite(api.Suite{}), "failed tests full GATE0011")
	g.expectMention(build.Diagnostics[0].Message, "before its runner's report was whole")
}

func shopSolution() files {
	const frameworks = "<TargetFramework></TargetFramework><TargetFrameworks>net9.0;net8.0</TargetFrameworks>"
	const onlyOnNine = "\n#if !NET9_0\nAssert.Equal(9, 8);\n#endif\n"
	const readsData = `Assert.Equal(3, Shop.Cart.Add(1, int.Parse(File.ReadAllText("../../../two.txt"))));`
	return files{
		"Shop/Shop.csproj":     project("", ""),
		"Shop/Cart.cs":         cart,
		"Marked/Marked.csproj": project(frameworks, testPackages),
		"Marked/Tests.cs":      testsIn("Newest", onlyOnNine),
		"Plain/Plain.csproj":   project("", xunitPackages+refersTo("Shop")),
		"Plain/Tests.cs":       testsIn("Reads", readsData),
		"Plain/two.txt":        "2",
	}
}

func runsEachTestProject(g gate) {
	submission := shopSolution().withSuite(api.Suite{})
	job, refusal := admitting.Admit(submission, buildgate.Grant{Tenant: g.tenant, Scopes: buildgate.AllScopes()}, admission.Base{})
	if refusal != nil || job.BuildLogic != api.LogicGate {
		g.Fatalf("test packages count as the submitter's build logic: %v", refusal)
	}
	g.expectResults(g.expect(submission, "passed full"), "Newest passed", "Reads passed")
}

// The test SDK's generated entry point wins over an asynchronous one, which is no reason to fail a suite.
func runsOnlyTheEntry(g gate) {
	submission := files{
		"A/A.csproj": project("", xunitPackages),
		"A/Tests.cs": testsIn("Fails", "Assert.Equal(1, 2);"),
		"B/B.csproj": project("<NoWarn>CS8892</NoWarn>", testPackages),
		"B/Tests.cs": testsIn("Passes", "") + "class Tool { static Task Main() => Task.CompletedTask; }",
	}.withSuite(api.Suite{})
	submission.Tests.Entry, submission.Files[3].Hidden = "B", true
	g.expectResults(g.expect(submission, "passed full"), "Passes passed")
}

func failsWithNoTestProject(g gate) {
	build := g.expect(files{"Cart.cs": cart}.withSuite(api.Suite{}), "failed tests full GATE0011")
	g.expectMention(build.Diagnostics[0].Message, "there is no test project")
}

func refusesAReplacedAssembly(g gate) {
	const replaces = `<Target Name="Replace" AfterTargets="Build"><WriteLinesToFile File="$(OutDir)Shop.dll" Lines="other" /></Target>`
	build := g.expect(files{
		"Shop/Shop.csproj":   project("", ""),
		"Shop/Cart.cs":       cart,
		"Tests/Tests.csproj": project("", testPackages+refersTo("Shop")+replaces),
		"Tests/Tests.cs":     testsIn("Passes", ""),
	}.withSuite(api.Suite{}), "failed tests full GATE0011")
	g.expectMention(build.Diagnostics[0].Message, "Shop.dll is not the one that the compiler made")
}
