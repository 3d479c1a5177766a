package dotnet

import (
	"regexp"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

var included = regexp.MustCompile(`Include="([^"]+)"(?: Version="([^"]+)")?`)

// suppliedItems lists what the project that a suite gets refers to.
func suppliedItems(t *testing.T, job *buildgate.Job, feed ...api.Package) string {
	t.Helper()
	job.Tests = &buildgate.Tests{Suite: &api.Suite{}}
	l, refusal := NewLayout(job)
	if refusal != nil {
		t.Fatal(refusal)
	}
	l.SupplyTestProject(job, feed)
	var items []string
	for _, m := range included.FindAllStringSubmatch(string(l.Files[len(l.Files)-1].Content), -1) {
		items = append(items, strings.TrimSuffix(m[1]+"@"+m[2], "@"))
	}
	return strings.Join(items, " ")
}

func TestAttributesChooseTheFrameworkOfBareSources(t *testing.T) {
	const xunit, nunit = "xunit@* Xunit", "NUnit@* NUnit.Framework"
	for source, want := range map[string]string{
		`class T { [Fact] void A() { } }`:                                xunit,
		`class T { [Trait("a]", "b"), Xunit.FactAttribute()] int A; }`:   xunit,
		"class T\n{\n  [Theory]\n  void A() { } }":                       xunit,
		`using NUnit.Framework; class T { [Theory] void A() { } }`:       nunit,
		`class T { [TestCase(1)] void A(int a) { } }`:                    nunit,
		`[TestClass] class T { }`:                                        "MSTest.TestFramework@* Microsoft.VisualStudio.TestTools.UnitTesting",
		"// [Fact]\nclass T { string s = \"; [Fact]\"; /* ; [Test] */ }": "",
		`class T { int A() => scores[Test]; }`:                           "",
	} {
		if got := suppliedItems(t, files{"T.cs": source}.job()); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestVisibleCodeCannotChooseTheFrameworkOfHiddenTests(t *testing.T) {
	job := files{"Code.cs": `[TestClass] class C { }`, "Tests.cs": `class T { [Fact] void A() { } }`}.job()
	job.Files[1].Hidden = true
	if got := suppliedItems(t, job); got != "xunit@* Xunit" {
		t.Errorf("got %q", got)
	}
}

func TestTheSuppliedTestProjectTakesTheFeedsNewestReleases(t *testing.T) {
	got := suppliedItems(t, files{"T.cs": `class T { [Fact] void A() { } }`}.job(),
		api.Package{Name: "xunit", Version: "2.10.0"}, api.Package{Name: "xunit", Version: "2.9.3"},
		api.Package{Name: "xunit", Version: "3.0.0-pre.1"}, api.Package{Name: "XUnit.Runner.VisualStudio", Version: "4.0.0-pre.2"})
	if want := "xunit@2.10.0 xunit.runner.visualstudio@4.0.0-pre.2 Xunit"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
