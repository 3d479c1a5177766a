package lanes_test

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// No real test framework can be fetched offline. These stand in for xunit's packages, and are laid out as those are.

const frameworkSource = `namespace Xunit;
public class FactAttribute : Attribute { public string? Skip { get; set; } }
public class TheoryAttribute : FactAttribute;
[AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
public class InlineDataAttribute(double value) : Attribute { public double Value => value; }
public static class Assert
{
    public static void Equal(double want, double got)
    {
        if (want != got) throw new Exception($"Expected {want}, got {got}");
    }
}`

const adapterSource = `using System.Reflection;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;
using Xunit;

[FileExtension(".dll"), DefaultExecutorUri(Id), ExtensionUri(Id)]
public class Adapter : ITestDiscoverer, ITestExecutor
{
    const string Id = "executor://stand-in";

    public void DiscoverTests(IEnumerable<string> sources, IDiscoveryContext context, IMessageLogger log, ITestCaseDiscoverySink sink) { }
    public void RunTests(IEnumerable<TestCase>? tests, IRunContext? context, IFrameworkHandle? handle) { }
    public void Cancel() { }

    public void RunTests(IEnumerable<string>? sources, IRunContext? context, IFrameworkHandle? handle)
    {
        var filter = context!.GetTestCaseFilter(["FullyQualifiedName"], _ => null);
        var source = sources!.Single();
        foreach (var method in Assembly.LoadFrom(source).GetTypes().SelectMany(type => type.GetMethods()))
        {
            var fact = method.GetCustomAttribute<FactAttribute>();
            var test = new TestCase($"{method.DeclaringType}.{method.Name}", new Uri(Id), source);
            if (fact is null || filter?.MatchTestCase(test, _ => test.FullyQualifiedName) == false) continue;
            foreach (var row in method.GetCustomAttributes<InlineDataAttribute>().DefaultIfEmpty())
            {
                var result = new TestResult(test) { Outcome = TestOutcome.Skipped, ErrorMessage = fact.Skip };
                result.DisplayName = test.FullyQualifiedName + (row is null ? "" : $"(a: {row.Value})");
                if (fact.Skip is null) Run(method, row is null ? [] : [row.Value], result);
                handle!.RecordResult(result);
            }
        }
    }

    static void Run(MethodInfo method, object[] arguments, TestResult result)
    {
        try
        {
            method.Invoke(Activator.CreateInstance(method.DeclaringType!), arguments);
            result.Outcome = TestOutcome.Passed;
        }
        catch (TargetInvocationException e)
        {
            result.Outcome = TestOutcome.Failed;
            (result.ErrorMessage, result.ErrorStackTrace) = (e.InnerException!.Message, e.InnerException.StackTrace);
        }
    }
}`

// packerSource zips the test host out of the SDK, and leaves it with the two assemblies where a run can fetch them.
const packerSource = `using System.IO.Compression;
var sdk = Directory.GetDirectories(Path.Join(Path.GetDirectoryName(Environment.ProcessPath), "sdk")).Single();
using var zip = ZipFile.Open("host.zip", ZipArchiveMode.Create);
foreach (var pattern in new[] { "testhost.dll", "Newtonsoft.Json.dll", "Microsoft.TestPlatform.*.dll", "*.TestPlatform.Common.dll", "*.ObjectModel.dll" })
    foreach (var file in Directory.GetFiles(sdk, pattern))
        zip.CreateEntryFromFile(file, "lib/net8.0/" + Path.GetFileName(file));
foreach (var file in Directory.GetFiles(AppContext.BaseDirectory, "xunit.*.dll"))
    File.Copy(file, Path.GetFileName(file));`

const copiesAdapter = `<Project><ItemGroup>
<None Include="$(MSBuildThisFileDirectory)xunit.runner.visualstudio.testadapter.dll" Link="%(Filename)%(Extension)"
      CopyToOutputDirectory="PreserveNewest" /></ItemGroup></Project>`

const addsEntryPoint = `<Project><PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>
<ItemGroup Condition="'$(GenerateProgramFile)' != 'false'"><Compile Include="$(MSBuildThisFileDirectory)Program.cs" /></ItemGroup></Project>`

// packTestPackages builds the stand-ins in the gate, and returns a folder with their packages.
func (g gate) packTestPackages() string {
	built := g.buildStandIns()
	host, err := zip.NewReader(strings.NewReader(built["host.zip"]), int64(len(built["host.zip"])))
	if err != nil {
		g.Fatal(err)
	}
	dir := g.TempDir()
	g.pack(dir, "xunit", "2.9.3", nil, files{"lib/net8.0/xunit.core.dll": built["xunit.core.dll"]})
	g.pack(dir, "xunit.runner.visualstudio", "3.0.0", nil, files{
		"build/net8.0/xunit.runner.visualstudio.props":           copiesAdapter,
		"build/net8.0/xunit.runner.visualstudio.testadapter.dll": built["xunit.runner.visualstudio.testadapter.dll"],
	})
	g.pack(dir, "Microsoft.NET.Test.Sdk", "17.14.1", host.File, files{
		"build/net8.0/Microsoft.NET.Test.Sdk.props":   `<Project><PropertyGroup><IsTestProject>true</IsTestProject></PropertyGroup></Project>`,
		"build/net8.0/Microsoft.NET.Test.Sdk.targets": addsEntryPoint,
		"build/net8.0/Program.cs":                     "// <auto-generated/>\nclass AutoGeneratedProgram { static void Main(string[] args) { } }",
	})
	return dir
}

func (g gate) buildStandIns() files {
	const objectModel = `<ItemGroup><Reference Include="$(MSBuildExtensionsPath)Microsoft.VisualStudio.TestPlatform.ObjectModel.dll"
		Private="false" /></ItemGroup>`
	library := func(name, rest string) string {
		return project("<TargetFramework>net8.0</TargetFramework><AssemblyName>"+name+"</AssemblyName>", rest)
	}
	build := g.expect(files{
		"Core/Core.csproj":       library("xunit.core", ""),
		"Core/Core.cs":           frameworkSource,
		"Adapter/Adapter.csproj": library("xunit.runner.visualstudio.testadapter", objectModel+refersTo("Core")),
		"Adapter/Adapter.cs":     adapterSource,
		"Packer/Packer.csproj":   project("<OutputType>Exe</OutputType>", refersTo("Adapter")),
		"Packer/Packer.cs":       packerSource,
	}.running(api.Run{Fetch: []string{"host.zip", "xunit.*.dll"}}), "passed full")
	built := files{}
	for _, f := range *build.Run.Files {
		content, err := base64.StdEncoding.DecodeString(*f.ContentBase64)
		if err != nil {
			g.Fatal(err)
		}
		built[path.Base(f.Path)] = string(content)
	}
	return built
}

func refersTo(name string) string {
	return fmt.Sprintf(`<ItemGroup><ProjectReference Include="../%[1]s/%[1]s.csproj" /></ItemGroup>`, name)
}

func (g gate) pack(dir, name, version string, zipped []*zip.File, contents files) {
	contents[name+".nuspec"] = fmt.Sprintf(`<package><metadata><id>%s</id><version>%s</version>
		<authors>tests</authors><description>A stand-in.</description></metadata></package>`, name, version)
	var packed bytes.Buffer
	var err error
	archive := zip.NewWriter(&packed)
	for _, f := range zipped {
		err = errors.Join(err, archive.Copy(f))
	}
	for file, content := range contents {
		w, _ := archive.Create(file)
		_, _ = w.Write([]byte(content))
	}
	err = errors.Join(err, archive.Close(), os.WriteFile(filepath.Join(dir, name+"."+version+".nupkg"), packed.Bytes(), 0o600))
	if err != nil {
		g.Fatal(err)
	}
}
