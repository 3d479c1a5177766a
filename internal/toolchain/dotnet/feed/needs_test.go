package feed_test

import (
	"fmt"
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet/feed"
)

func TestAFoldersProjectsAreReadAndNotEvaluated(t *testing.T) {
	project := func(path, items string) buildgate.File {
		return buildgate.NewFile(path, []byte(`<Project Sdk="Microsoft.NET.Sdk"><ItemGroup>`+items+"</ItemGroup></Project>"))
	}
	known, unknown := feed.NuGet{}.Needs(&buildgate.Job{Files: []buildgate.File{
		project("a/A.csproj", `<PackageReference Include="One" Version="1.2.3" /><PackageReference Include="Floating" Version="1.*" />`),
		project("b/B.csproj", `<PackageReference Include="Two" Version="[2.0, 3.0)" />`),
	}})
	if got := fmt.Sprint(known, unknown); got != "[One@1.2.3 Two@2.0] [Floating]" {
		t.Errorf("got %s", got)
	}
}
