package dotnet

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
)

// testFramework is one for which bare sources get a test project.
type testFramework struct {
	namespace string
	// library and adapter are its packages. bundle, if there is one, stands for both.
	library, adapter, bundle string
	attributes               *regexp.Regexp
}

// testFrameworks has NUnit last, since it also has a [Theory], and its [Test] is the likeliest name for something else.
var testFrameworks = []testFramework{
	{
		namespace: "Microsoft.VisualStudio.TestTools.UnitTesting", attributes: anyAttribute("TestClass|TestMethod|DataTestMethod"),
		library: "MSTest.TestFramework", adapter: "MSTest.TestAdapter", bundle: "MSTest",
	},
	{namespace: "Xunit", attributes: anyAttribute("Fact|Theory"), library: "xunit", adapter: "xunit.runner.visualstudio"},
	{
		namespace: "NUnit.Framework", attributes: anyAttribute("Test|TestCase|TestCaseSource|TestFixture|Theory"),
		library: "NUnit", adapter: "NUnit3TestAdapter",
	},
}

// anyAttribute matches a list of attributes that has one of these names. An index, as in scores[Test], does not match.
func anyAttribute(names string) *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\]{};)]|\n)\s*\[(?:[^\[\]]*,)?\s*(?:[\w.:]+\.)?(?:` + names + `)(?:Attribute)?\s*[\](,]`)
}

// notCode matches comments and the usual literals.
var notCode = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|""".*?"""|@"(?:[^"]|"")*"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'`)

// frameworkOf returns the framework whose attributes the sources use. Where several fit, one that they name wins.
func frameworkOf(sources []buildgate.File) (testFramework, bool) {
	var all strings.Builder
	for _, f := range sources {
		all.WriteString(notCode.ReplaceAllString(text.String(f.Content), " ") + "\n")
	}
	code := all.String()
	used := slices.DeleteFunc(slices.Clone(testFrameworks), func(f testFramework) bool { return !f.attributes.MatchString(code) })
	if len(used) == 0 {
		return testFramework{}, false
	}
	named := slices.IndexFunc(used, func(f testFramework) bool { return strings.Contains(code, f.namespace) })
	return used[max(named, 0)], true
}

// SupplyTestProject makes the default project a test project, if the job has a suite and its sources have tests. It
// takes the newest versions in the feed, and returns the name of the adapter's package if the feed lacks that.
func (l *Layout) SupplyTestProject(job *buildgate.Job, feed []api.Package) (missingAdapter string) {
	if !l.IsDefault() || !job.RunsSuite() {
		return ""
	}
	// Hidden and protected tests decide first, so that the code under test cannot choose another framework for them.
	framework, found := frameworkOf(slices.DeleteFunc(l.SourceFiles(), func(f buildgate.File) bool { return !job.Guards(f.Path) }))
	if !found {
		framework, found = frameworkOf(l.SourceFiles())
	}
	if !found {
		return ""
	}
	i := slices.IndexFunc(l.Files, func(f buildgate.File) bool { return f.Path == l.Supplied })
	project := strings.Replace(string(l.Files[i].Content), "</Project>", framework.settings(feed)+"</Project>", 1)
	l.Files[i] = buildgate.NewFile(l.Supplied, []byte(project))
	if NewestVersion(feed, framework.adapter) == "" {
		return framework.adapter
	}
	return ""
}

// settings are what the SDK's template for the framework adds to a project. The test SDK's entry point is left out,
// since the sources may have their own.
func (f testFramework) settings(feed []api.Package) string {
	library := f.library
	if NewestVersion(feed, library) == "" && NewestVersion(feed, f.bundle) != "" {
		library = f.bundle
	}
	var items strings.Builder
	for _, name := range []string{library, f.adapter, testSDK} {
		version := NewestVersion(feed, name)
		if version == "" && name == library {
			version = "*" // NuGet then reports that the feed lacks it
		}
		if version != "" {
			fmt.Fprintf(&items, "    <PackageReference Include=\"%s\" Version=\"%s\" />\n", name, escapeXML(version))
		}
	}
	return fmt.Sprintf(`  <PropertyGroup>
    <IsTestProject>true</IsTestProject>
    <GenerateProgramFile>false</GenerateProgramFile>
  </PropertyGroup>
  <ItemGroup>
%s    <Using Include="%s" />
  </ItemGroup>
`, items.String(), f.namespace)
}

// MissingAdapter is the error for bare sources whose tests compile, but have nothing to run them.
func MissingAdapter(name string) api.Diagnostic {
	return api.Diagnostic{
		Severity: api.SeverityError, Origin: api.OriginBuild, Code: Toolchain{}.Name(),
		Message: fmt.Sprintf("The tests need the adapter in the package %s.", name), Hint: testingHint(name),
	}
}
