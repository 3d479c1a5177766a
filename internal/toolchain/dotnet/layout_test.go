package dotnet

import (
	"encoding/binary"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

type files map[string]string

func (f files) job() *buildgate.Job {
	job := &buildgate.Job{}
	for _, path := range slices.Sorted(maps.Keys(f)) {
		job.Files = append(job.Files, buildgate.NewFile(path, []byte(f[path])))
	}
	return job
}

func (f files) kind() string {
	switch l, refusal := NewLayout(f.job()); {
	case refusal != nil:
		return "refused"
	case len(l.logic) > 0:
		return "logic"
	case l.Fast():
		return "fast"
	}
	return "full"
}

func project(inside string) string {
	return `<Project Sdk="Microsoft.NET.Sdk">` + inside + `</Project>`
}
func property(xml string) string { return project("<PropertyGroup>" + xml + "</PropertyGroup>") }
func item(xml string) string     { return project("<ItemGroup>" + xml + "</ItemGroup>") }

var declarative = []string{
	"\uFEFF<?xml version=\"1.0\" encoding=\"utf-8\"?>\r\n<!-- note -->" + property("<nullable>enable</nullable><NoWarn>$(NoWarn);CS1</NoWarn>"),
	property("<Description>100% C#, by a@b.test &amp; co</Description>"),
	item(`<Using Include="System.Math" Static="true" /><PackageReference Include="A"><Version>1.*</Version></PackageReference>`),
	item(`<None Update="data/*.json" CopyToOutputDirectory="Always" />`),
}

var withLogic = []string{
	project(`<Target Name="X" />`), project(`<Import Project="x" />`), project(`<UsingTask />`), project(`<Sdk Name="X" />`),
	`<Project />`, `<Project Sdk="Other" />`, `<Project Sdk="Microsoft.NET.Sdk" InitialTargets="X" />`, `<Project`, project("") + project(""),
	`<!DOCTYPE Project []>` + project(""), `<?xml version="1.0" encoding="utf-7"?>` + project(""),
	project(`<PropertyGroup Condition="Exists('/x')" />`), project(`<x:PropertyGroup xmlns:x="other" />`),
	property("<PreBuildEvent>x</PreBuildEvent>"), property("<CompilerResponseFile>x</CompilerResponseFile>"),
	property(`<NoWarn Condition="x">1</NoWarn>`), property("<NoWarn>$(HOME)</NoWarn>"), property("<NoWarn>1 /analyzer:x</NoWarn>"),
	property("<AssemblyName>../x</AssemblyName>"), property("<Title>$([System.IO.File]::ReadAllText('x'))</Title>"),
	property("<Title>&#36;(X)</Title>"), property("<Title>$<![CDATA[(X)]]></Title>"), property("<Title>%24(X)</Title>"),
	property("<Title><![CDATA[a]]><!--$(X)--></Title>"),
	item(`<Compile Include="/etc/passwd" />`), item(`<EmbeddedResource Include="x" />`), item(`<Analyzer Include="x" />`),
	item(`<ProjectReference Include="B.csproj" OutputItemType="Analyzer" />`), item(`<ProjectReference Include="b.txt" />`),
	item(`<ProjectReference Include="B.csproj"><OutputItemType>Analyzer</OutputItemType></ProjectReference>`),
	item(`<None Include="a.txt;..\..\etc\passwd" />`), item(`<None Include="**/../../x" />`), item(`<Using Include="@(X)" />`),
}

func TestOnlyWhatIsOnTheAllowlistIsDeclarative(t *testing.T) {
	for want, projects := range map[string][]string{"fast": declarative, "logic": withLogic} {
		for _, content := range projects {
			if got := (files{"A.cs": "", "A.csproj": content}).kind(); got != want {
				t.Errorf("%s: got %s", content, got)
			}
		}
	}
}

func TestAFilesKindAndPlacePickTheLane(t *testing.T) {
	for want, paths := range map[string][]string{
		"fast":  {"README.md", "LICENSE", "NuGet.config", ".editorconfig", "obj/x.targets", "My Dir/Größe (2).cs", "wwwroot/a.css", ".meta/Generator.tpl", "a.csx"},
		"full":  {"a;b.cs", "a%20.cs", "B.CS", ".draft/B.cs", "Old/obj/B.cs", ".git/HEAD", "obj", "A.razor.css", "empty/.editorconfig"},
		"logic": {"global.json", "Directory.Build.targets", "Directory.Build.rsp", "A.csproj.user", "a.razor", "a.resx", "a.dll", "packages.lock.json", "A.FSPROJ", "App.config"},
	} {
		for _, path := range paths {
			if got := (files{"A.cs": "", path: ""}).kind(); got != want {
				t.Errorf("%s: got %s, want %s", path, got, want)
			}
		}
	}
}

func TestWhatGetsBuilt(t *testing.T) {
	for want, f := range map[string]files{
		"Submission.csproj": {"A.cs": "var s = \"\"\"\n#:sdk X\n\"\"\";", "obj/A.g.cs": ""},
		"a/A.csproj":        {"A.cs": "#!/x", "a/A.csproj": ""},
		"Submission.slnx":   {"A.cs": "", "a/A.csproj": "", "b/A.csproj": ""},
		"Top.sln":           {"A.cs": "", "Top.sln": "", "a/Deep.slnx": ""},
		"A.cs.csproj":       {"A.cs": "/* a\n*/ // b\n#:sdk Microsoft.NET.Sdk.Web\n"},
	} {
		if l, refusal := NewLayout(f.job()); refusal != nil || l.Entry != want || len(l.Sources) != 1 {
			t.Errorf("%v: got %+v, %v", f, l, refusal)
		}
	}
	for _, f := range []files{{"A.cs": "", "A.sln": "", "B.slnx": ""}, {"A.cs": "#!/x", "B.cs": "#!/x"}} {
		if _, refusal := NewLayout(f.job()); refusal == nil || refusal.Target != "entry" || !strings.Contains(refusal.Detail, `"B.`) {
			t.Errorf("%v: got %v", f, refusal)
		}
	}
}

func TestASolutionThatListsMoreThanSubmittedProjectsIsLogic(t *testing.T) {
	for _, solution := range []string{`<Project Path="../A.csproj" />`, `<Project Path="A.csproj" Type="Web" />`, `<Folder Name="/$(X)/" />`} {
		if got := (files{"A.cs": "", "A.csproj": project(""), "A.slnx": "<Solution>" + solution + "</Solution>"}).kind(); got != "logic" {
			t.Errorf("%s: got %s", solution, got)
		}
	}
}

// MSBuild reads UTF-32 and the gate does not, so the gate cannot know what such a solution lists.
func TestASolutionInUTF32IsLogic(t *testing.T) {
	const listsOutsider = `Project("{9A19103F-16F7-4668-BE54-9A1E7A4F7556}") = "B", "../B.csproj", "{1}"`
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		var solution []byte
		for _, r := range "\uFEFF\r\n" + listsOutsider + "\r\nEndProject\r\n" {
			solution = order.AppendUint32(solution, uint32(r))
		}
		if got := (files{"A.cs": "", "A.csproj": project(""), "A.sln": string(solution)}).kind(); got != "logic" {
			t.Errorf("%s: got %s", order, got)
		}
	}
}

func TestAPlanDoesNotDependOnTheSources(t *testing.T) {
	plan := func(f files) (paths []string) {
		l, _ := NewLayout(f.job())
		for _, file := range l.PlanFiles(false) {
			paths = append(paths, file.Path)
		}
		return paths
	}
	if got := plan(files{"a/A.csproj": project(""), "a/b/.editorconfig": "", "a/b/X.cs": "", "notes.md": ""}); !slices.Equal(got, []string{"a/A.csproj", "a/" + Probe, "a/b/.editorconfig", "a/b/" + Probe}) {
		t.Errorf("got %v", got)
	}
}

func TestHintsNameWhatModelsGetWrong(t *testing.T) {
	job := files{"Cut.cs": "class A {\n int M() { return\n", "Whole.cs": "class B { int n = (1; }"}.job()
	for _, c := range []struct {
		d    api.Diagnostic
		want string
	}{
		{api.Diagnostic{Path: "Cut.cs", Code: "CS1513", Line: 2}, "cut off"},
		{api.Diagnostic{Path: "Cut.cs", Code: "CS1513", Line: 1}, ""},
		{api.Diagnostic{Path: "Whole.cs", Code: "CS1026", Line: 1}, ""},
	} {
		c.d.Severity, c.d.Origin = api.SeverityError, api.OriginCompiler
		list := []api.Diagnostic{c.d}
		if (Toolchain{}).AddHints(job, list); !strings.Contains(list[0].Hint, c.want) || (c.want == "") != (list[0].Hint == "") {
			t.Errorf("%+v", list[0])
		}
	}
}

// Whatever the bytes, nothing panics, and what is called declarative has no element that runs or imports anything.
func FuzzProjectFiles(f *testing.F) {
	for _, content := range slices.Concat(declarative, withLogic, []string{"#:package A@1\n#:project x\n/* */", "<Solution><Project Path=\"A.csproj\"/></Solution>"}) {
		f.Add(content)
	}
	inert := regexp.MustCompile(`(?s)<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>`)
	runs := regexp.MustCompile(`<(Target|Import|UsingTask|Exec|PreBuildEvent)[\s/>]`)
	f.Fuzz(func(t *testing.T, content string) {
		if (files{"A.cs": "", "A.csproj": content}).kind() != "logic" && content[0] < 0xFE && runs.MatchString(inert.ReplaceAllString(content, "")) {
			t.Error("called declarative")
		}
		files{"A.cs": "", "A.csproj": project(""), "A.sln": content, "a/B.slnx": content}.kind()
		files{"A.cs": content}.kind()
	})
}
