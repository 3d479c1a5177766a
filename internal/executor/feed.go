package executor

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/executor/proxy"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/sandbox/guest/relay"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
	"github.com/buildgate/buildgate/internal/workspace"
)

// Feed returns a language's part of the feed, or nil if it has no ecosystem.
func (e *Executor) Feed(language toolchain.Language) *packages.Feed {
	if language.Packages == nil {
		return nil
	}
	feed := &packages.Feed{Ecosystem: language.Packages, Dir: e.feedDir, Mounted: sandbox.FeedDir, Run: errands{e, language}.run}
	if upstream := e.settings.UpstreamOf(language.Packages.Name); upstream.URL != "" {
		feed.OnDemand(upstream.Demand(e.log))
	}
	return feed
}

// errands runs a language's package tool in its image, with no network but the gate's proxy.
type errands struct {
	*Executor
	language toolchain.Language
}

const (
	socketName = "proxy"
	// errandScript keeps standard output for the tree. The fixed order makes equal trees equal streams.
	errandScript = `mkdir ` + packages.TreeDir + `; cp -r ` + guest.SourceDir + `/errand ` + packages.ErrandDir + `; cd ` + packages.ErrandDir +
		`; sh -ec "$0" >&2; tar -c --sort=name --hard-dereference -C ` + packages.TreeDir + ` .`
)

// run implements packages.Runner.
func (e errands) run(ctx context.Context, plan func(func(string) string) (packages.Errand, error), bounds packages.Bounds, tree, messages io.Writer) (bool, error) {
	docker, err := e.Docker(ctx, e.language)
	if err != nil {
		return false, err
	}
	docker.Feed = ""
	way := &proxy.Proxy{Hosts: bounds.Hosts, Bytes: bounds.Bytes}
	planned, err := plan(way.Reach)
	if err != nil {
		return false, err
	}
	files := map[string][]byte{path.Join("errand", path.Base(packages.Certificates)): trusted()}
	for name, content := range planned.Files {
		files[path.Join("errand", name)] = content
	}
	hangUp := func() {}
	defer func() { hangUp() }()
	const address = "http://" + relay.Address
	errand := sandbox.Errand{
		Command:     []string{"/usr/local/bin/gate-init", relay.Argument, path.Join(guest.SourceDir, socketName), "/bin/sh", "-ec", errandScript, planned.Script},
		Environment: slices.Concat([]string{"http_proxy=" + address, "https_proxy=" + address, "SSL_CERT_FILE=" + packages.Certificates}, planned.Env),
		Stdout:      tree, Stderr: messages,
		Fill: func(dir string) error {
			listener, err := listenIn(dir)
			if err != nil {
				return fmt.Errorf("the proxy's socket: %w", err)
			}
			hangUp = way.Serve(listener)
			return workspace.WriteTree(dir, maps.All(files))
		},
	}
	limits := buildgate.DefaultPolicy().Ceilings
	limits.CPUs = 1
	exit, err := docker.Run(ctx, errand, limits)
	if way.Exceeded() {
		return false, packages.ErrTooLarge
	}
	return exit == 0, cmp.Or(ctx.Err(), err)
}

// listenIn names the folder by a descriptor where its path is longer than a socket's may be.
func listenIn(dir string) (net.Listener, error) {
	const longest = 100
	name := filepath.Join(dir, socketName)
	if len(name) > longest {
		folder, err := os.Open(dir)
		if err != nil {
			return nil, err
		}
		defer func() { _ = folder.Close() }()
		name = fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), socketName)
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: name})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false) // it goes with its workspace
	return listener, os.Chmod(name, 0o666)
}

// trusted returns the certificates that the user's own tools trust. The images have none.
func trusted() (pem []byte) {
	for _, file := range []string{
		os.Getenv("SSL_CERT_FILE"), os.Getenv("NODE_EXTRA_CA_CERTS"), os.Getenv("REQUESTS_CA_BUNDLE"), os.Getenv("PIP_CERT"),
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem",
	} {
		content, _ := os.ReadFile(file) // a machine has only some of them
		pem = append(append(pem, content...), '\n')
	}
	return pem
}
