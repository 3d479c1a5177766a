package executor

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet/feed"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet/lanes"
	"github.com/buildgate/buildgate/internal/workspace"
)

// ErrNotRestored says that NuGet could not fetch what was asked for, and has said why.
var ErrNotRestored = errors.New("NuGet could not fetch it with all its dependencies, so nothing was added")

// restoreScript restores each project, and prints the packages as a tar archive if any restore succeeded.
const restoreScript = `cp -r /src/files /tmp/in && mkdir -p /tmp/in/local /tmp/out && cd /tmp/in || exit 2
for project in $PROJECTS; do
  "$DOTNET" "$GATE" restore "/tmp/in/$project" /tmp/out "$@" >>/tmp/log 2>&1 && restored=yes
done
[ "$restored" ] || { sed 's,/tmp/in/[^ ]*proj : ,,' /tmp/log | awk '!seen[$0]++' >&2; exit 1; }
tar -C /tmp/out -c .`

// AddPackages has NuGet fetch the request, in a container of its own, and adds what it fetched to the feed.
func (e *Executor) AddPackages(ctx context.Context, request feed.Request, messages io.Writer) ([]api.Package, error) {
	archive, err := os.CreateTemp("", "buildgate-packages")
	if err != nil {
		return nil, err
	}
	defer func() { _ = archive.Close() }()
	if err := os.Remove(archive.Name()); err != nil { // it lives on until it is closed
		return nil, err
	}
	errand := restoreErrand(request, lanes.ImageTools())
	errand.Stdout, errand.Stderr = archive, messages
	limits := buildgate.DefaultPolicy().Ceilings
	limits.CPUs = 1
	exit, err := e.docker.Run(ctx, errand, limits)
	if err != nil {
		return nil, err
	} else if exit != 0 {
		return nil, ErrNotRestored
	}
	if _, err := archive.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	defer e.scanFeed()
	return feed.Import(e.feedDir, archive)
}

func restoreErrand(request feed.Request, tools lanes.Tools) sandbox.Errand {
	errand := sandbox.Errand{
		Command: append([]string{"/bin/sh", "-c", restoreScript, "restore"}, request.URLs...), Network: request.NeedsNetwork(),
		Environment: []string{"PROJECTS=" + strings.Join(request.Projects, " "), "DOTNET=" + tools.Dotnet, "GATE=" + tools.Gate},
		Fill: func(dir string) error {
			var readErr error
			err := workspace.WriteTree(dir, func(yield func(string, []byte) bool) {
				for name, f := range request.Files {
					if f.Content == nil {
						f.Content, readErr = os.ReadFile(f.From)
					}
					if readErr != nil || !yield(name, f.Content) {
						return
					}
				}
			})
			return errors.Join(readErr, err)
		},
	}
	if request.Local {
		errand.Command = append(errand.Command, "/tmp/in/local")
	}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"} {
		if value := os.Getenv(name); value != "" && errand.Network {
			errand.Environment = append(errand.Environment, name+"="+value)
		}
	}
	return errand
}
