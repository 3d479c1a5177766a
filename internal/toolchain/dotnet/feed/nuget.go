package feed

import (
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
	"github.com/buildgate/buildgate/internal/workspace"
)

// NuGet implements toolchain.Feed. It holds the paths, in the image, of the dotnet command and the gate's tool.
type NuGet struct{ Dotnet, Gate string }

// Help implements toolchain.Feed.
func (NuGet) Help() toolchain.FeedHelp {
	return toolchain.FeedHelp{
		Arguments: "NAME@VERSION|PROJECT.csproj|FILE.nupkg...",
		Description: `NuGet fetches them in a container of its own, from its default source unless --source names others.
A .nupkg's dependencies are looked for beside it.
A project file is evaluated with the network on, so give only one that you trust.`,
		Example: `  gate packages add Newtonsoft.Json@13.0.3
  gate packages add src/App/App.csproj --source ./vendor
  gate packages add out/My.Library.1.2.0.nupkg
  gate packages add --set testing`,
		Set: "a set of packages to add; testing is xunit, NUnit and MSTest, with what runs them",
	}
}

// restoreScript restores each project, and prints the packages as a tar archive if any restore succeeded.
const restoreScript = `cp -r /src/files /tmp/in && mkdir -p /tmp/in/local /tmp/out && cd /tmp/in || exit 2
for project in $PROJECTS; do
  "$DOTNET" "$GATE" restore "/tmp/in/$project" /tmp/out "$@" >>/tmp/log 2>&1 && restored=yes
done
[ "$restored" ] || { sed 's,/tmp/in/[^ ]*proj : ,,' /tmp/log | awk '!seen[$0]++' >&2; exit 1; }
tar -C /tmp/out -c .`

// Plan implements toolchain.Feed.
func (n NuGet) Plan(what string, sources []string) (toolchain.Fetch, error) {
	r, err := newRequest(what, sources)
	fetch := toolchain.Fetch{
		Fill: r.fill, Network: r.needsNetwork(),
		Command:     append([]string{"/bin/sh", "-c", restoreScript, "restore"}, r.urls...),
		Environment: []string{"PROJECTS=" + strings.Join(r.projects, " "), "DOTNET=" + n.Dotnet, "GATE=" + n.Gate},
	}
	if r.local {
		fetch.Command = append(fetch.Command, "/tmp/in/local")
	}
	return fetch, err
}

// lowestVersion matches a range that has one, which is the version that NuGet takes.
var lowestVersion = regexp.MustCompile(`^\[?\s*(\d[\w.+-]*)\s*($|[,\]])`)

// Needs implements toolchain.Feed.
func (NuGet) Needs(job *buildgate.Job) (known, unknown []string) {
	for _, want := range dotnet.WantedBy(job.Files) {
		if m := lowestVersion.FindStringSubmatch(want.Versions); m != nil {
			known = append(known, want.Name+"@"+m[1])
		} else {
			unknown = append(unknown, want.Name)
		}
	}
	return known, unknown
}

// fill writes the request's files, and holds only one of them in memory at a time.
func (r request) fill(dir string) error {
	var readErr error
	err := workspace.WriteTree(dir, func(yield func(string, []byte) bool) {
		for name, f := range r.files {
			if f.content == nil {
				f.content, readErr = os.ReadFile(f.from)
			}
			if readErr != nil || !yield(name, f.content) {
				return
			}
		}
	})
	return errors.Join(readErr, err)
}

// List implements toolchain.Feed.
func (NuGet) List(dir string) ([]api.Package, error) {
	contents, err := Scan(dir, Contents{})
	return contents.Packages, err
}
