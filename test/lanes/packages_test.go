package lanes_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/executor/fetch"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

func (g gate) addPackages(what string, sources ...string) ([]api.Package, error) {
	language, _ := registry.Find("dotnet")
	planned, err := language.Feed.Plan(what, sources)
	if err != nil || planned.Network {
		g.Fatalf("%v, or it would use the network", err)
	}
	var said bytes.Buffer
	added, err := fetch.Add(g.Context(), g.Executor, language, planned, &said)
	g.Log(said.String())
	return added, err
}

// writeNupkg makes a package that brings a target, and depends on NUnit.
func writeNupkg(t *testing.T) string {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for name, text := range map[string]string{
		"Stamps.nuspec": `<package><metadata><id>Stamps</id><version>1.0.0</version><authors>tests</authors><description>d</description>
			<dependencies><dependency id="NUnit" version="2.6.4" /></dependencies></metadata></package>`,
		"build/Stamps.targets": `<Project><Target Name="Stamp" BeforeTargets="Build"><Message Importance="high" Text="stamped" /></Target></Project>`,
	} {
		w, _ := archive.Create(name)
		_, _ = w.Write([]byte(text))
	}
	path := filepath.Join(t.TempDir(), "download (1).nupkg")
	if err := errors.Join(archive.Close(), os.WriteFile(path, content.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func reference(name, version string) string {
	return fmt.Sprintf(`<ItemGroup><PackageReference Include="%s" Version="%s" /></ItemGroup>`, name, version)
}

func TestASolutionWithAWebProjectAndARealPackageBuildsOffline_long(t *testing.T) {
	g := newOwnGate(t)
	if err := g.Serve(t.Context(), "dotnet"); err != nil {
		t.Fatal(err)
	}
	before := g.Toolchains()[0].Digest
	if added, err := g.addPackages("Newtonsoft.Json@6.0.8", gatetest.Packages(t)); err != nil || fmt.Sprint(added) != "[{Newtonsoft.Json 6.0.8}]" || g.Toolchains()[0].Digest == before {
		t.Fatalf("added %v, %v", added, err)
	}

	// The package is for the .NET Framework, which NuGet warns of.
	const quiet, core = "<NoWarn>NU1701;NU1903</NoWarn>", `<ItemGroup><ProjectReference Include="../Core/Core.csproj" /></ItemGroup>`
	solution := files{
		"Shop.slnx":        `<Solution><Project Path="Core/Core.csproj" /><Project Path="Web/Web.csproj" /><Project Path="Tool/Tool.csproj" /></Solution>`,
		"Core/Core.csproj": project(quiet, reference("Newtonsoft.Json", "6.0.8")),
		"Core/Price.cs":    `public static class Price { public static string Json() => Newtonsoft.Json.JsonConvert.ToString(12); }`,
		"Web/Web.csproj":   web(project(quiet, core)),
		"Web/Program.cs":   `var app = WebApplication.Create(); app.MapGet("/", () => Price.Json()); app.Run();`,
		"Tool/Tool.csproj": project(quiet+"<OutputType>Exe</OutputType>", core),
		"Tool/Program.cs":  `Console.Write(Price.Json());`,
	}
	g.expect(solution.submission(), "passed fast")
	g.expect(solution.inFullLane(), "passed full")

	tool := solution.running(api.Run{})
	tool.Entry, tool.Options.AllowUncompiled = "Tool/Tool.csproj", []string{"Web"}
	if build := g.expect(tool, "passed fast"); build.Run.Stdout != "12" {
		t.Errorf("it printed %q", build.Run.Stdout)
	}

	solution["Core/Price.cs"] = `public static class Price { public static string Json() => 12; }`
	g.expect(solution.submission(), "failed code fast CS0029@Core/Price.cs")

	stamps := writeNupkg(t)
	if added, err := g.addPackages(stamps); !errors.Is(err, fetch.ErrNotFetched) || len(g.Toolchains()[0].Packages) != 1 {
		t.Fatalf("without its dependency, added %v, %v", added, err)
	}
	if added, err := g.addPackages(stamps, gatetest.Packages(t)); err != nil || fmt.Sprint(added) != "[{NUnit 2.6.4} {Stamps 1.0.0}]" {
		t.Fatalf("added %v, %v", added, err)
	}
	if build := g.expect(files{"A.cs": "class A { }", "A.csproj": project(quiet, reference("Stamps", "1.0.0"))}.submission(), "passed full"); !strings.Contains(build.Output, "stamped") {
		t.Errorf("the package's target did not run: %s", build.Output)
	}
	build := g.expect(files{"A.cs": "class A { }", "A.csproj": project(quiet, reference("NUnit", "4.0.0"))}.inFullLane(), "failed unavailable full NU1102@A.csproj")
	if !strings.Contains(build.Diagnostics[0].Hint, "only at 2.6.4") {
		t.Errorf("the hint is %q", build.Diagnostics[0].Hint)
	}
}
