package dotnet

import (
	"slices"
	"strings"
	"testing"

	sources "github.com/buildgate/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate"
)

func TestWithNoOptionsTheSuppliedProjectIsTheOneThatTheImagePlanned(t *testing.T) {
	planned, err := sources.ImageSources.ReadFile("images/dotnet-build/default/" + DefaultProject)
	if got := (&Layout{}).defaultProject(); err != nil || string(got) != string(planned) {
		t.Errorf("got %s, want %s (%v)", got, planned, err)
	}
}

func TestAFrameworkIsOneName(t *testing.T) {
	for name, good := range map[string]bool{
		"net8.0": true, "net472": true, "netstandard2.0": true, "net9.0-windows10.0.19041": true,
		"net8.0;net9.0": false, "8": false, "$(X)": false, "net8.0</TargetFramework>": false, "net8.0\n": false,
	} {
		job := files{"A.cs": ""}.job()
		job.Options.Project.Framework = name
		if _, refusal := NewLayout(job); (refusal == nil) != good || !good && refusal.Target != "options.framework" {
			t.Errorf("%q: %v", name, refusal)
		}
	}
}

func TestAnUnreadFileIsLogicOnlyBesideLogic(t *testing.T) {
	l, _ := NewLayout(files{"A.cs": "", "A.csproj": project(`<Target Name="X" />`), "a.tpl": "", "a.md": ""}.job())
	if len(l.logic) != 2 || !slices.ContainsFunc(l.logic, func(f buildgate.Finding) bool { return f.Path == "a.tpl" }) {
		t.Errorf("got %v", l.logic)
	}
}

func TestAFileBasedAppIsFastIfItCompilesAllThatIsBesideIt(t *testing.T) {
	for want, apps := range map[string][]files{
		"fast": {
			{"A.cs": "#!/x"}, {"a/A.cs": "#:include b/B.cs\r\n#:include d.json", "a/b/B.cs": "", "a/d.json": ""},
		},
		"full":  {{"A.cs": "#!/x", "B.cs": ""}},
		"logic": {{"A.cs": "#:include B.cs", "B.cs": "", "C.cs": ""}, {"A.cs": "#:include Gone.cs"}, {"A.cs": "#:include *.cs"}},
	} {
		for _, f := range apps {
			if got := f.kind(); got != want {
				t.Errorf("%v: got %s", f, got)
			}
		}
	}
}

func TestOnlyAProjectThatNuGetHasNoSayInSkipsItsRestore(t *testing.T) {
	const framework = "<PropertyGroup><TargetFramework>net9.0</TargetFramework></PropertyGroup>"
	restored := func(more string, others files) string {
		others["A.cs"], others["A.csproj"] = "", project(framework+more)
		l, _ := NewLayout(others.job())
		return l.RestoredAhead()
	}
	for _, more := range []string{"", `<Target Name="X" BeforeTargets="Build; corecompile"><Exec Command="true" /></Target>`} {
		if got := restored(more, files{".editorconfig": "", "a.json": ""}); got != "net9.0" {
			t.Errorf("%s: got %q", more, got)
		}
	}
	for more := range strings.Lines(`<ItemGroup><packagereference Include="A" /></ItemGroup>
		<ItemGroup><FrameworkReference Include="A" /></ItemGroup>
		<PropertyGroup><RuntimeIdentifier>linux-x64</RuntimeIdentifier></PropertyGroup>
		<PropertyGroup><TargetFramework>$(Other)</TargetFramework></PropertyGroup>
		<PropertyGroup Condition="false"><TargetFramework>net8.0</TargetFramework></PropertyGroup>
		<Target Name="X" BeforeTargets="Build;CollectPackageReferences" />
		<Import Project="x" />`) {
		if got := restored(more, files{}); got != "" {
			t.Errorf("%s: got %q", more, got)
		}
	}
	for _, other := range []string{"Directory.Build.props", "Directory.Build.targets", "packages.lock.json", "A.sln"} {
		if got := restored("", files{other: "<Project />"}); got != "" {
			t.Errorf("%s: got %q", other, got)
		}
	}
}
