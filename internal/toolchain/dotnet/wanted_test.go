package dotnet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

func TestWantedPackagesAreFoundWhereverTheirVersionsAre(t *testing.T) {
	l := &Layout{Projects: []string{"src/A.csproj"}, Files: []buildgate.File{
		buildgate.NewFile("Directory.Build.props", []byte(`<Project><PropertyGroup><Ver>2.0</Ver><TargetFrameworks>net8.0;net48</TargetFrameworks></PropertyGroup></Project>`)),
		buildgate.NewFile("Directory.Packages.props", []byte(`<Project><ItemGroup><GlobalPackageReference Include="Global" Version="1" />
			<PackageVersion Include="central" Version="$(Ver)" /><PackageVersion Include="Overridden;Unused" Version="1" /></ItemGroup></Project>`)),
		buildgate.NewFile("src/A.csproj", []byte("\uFEFF"+`<Project><ItemGroup><PackageReference Include="Central" />
			<PackageReference Include="Overridden" VersionOverride="3" /><PackageReference Include="Child"><Version> [4,5) </Version></PackageReference>
			<PackageReference Include="Odd" Version="$([System.DateTime]::Now.Year)" /><PackageReference Include="Bare" /></ItemGroup></Project>`)),
	}}
	if got, want := fmt.Sprint(l.Wanted()), "{[{Global 1} {Central 2.0} {Overridden 3} {Child [4,5)} {Odd ?} {Bare }] map[] [net8.0]}"; got != want {
		t.Errorf("%s, want %s", got, want)
	}
}

func TestTheOperatorsTestPackagesComeBeforeThoseThatCanBeFetched(t *testing.T) {
	got := WithTestingPackages([]api.Package{{Name: "xunit", Version: "2.4.0"}}, func(name string) bool { return !strings.HasPrefix(name, "NUnit") })
	for name, want := range map[string]string{"xunit": "2.4.0", "xunit.runner.visualstudio": "3.1.4", "MSTest.TestAdapter": "4.0.2", "NUnit": ""} {
		if version := NewestVersion(got, name); version != want {
			t.Errorf("%s is at %q", name, version)
		}
	}
}
