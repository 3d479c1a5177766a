package golang

import (
	"context"
	"path"

	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

const goCommand = "/usr/local/go/bin/go"

// withCache gives the build a cache that it can write to, whose entries for the standard library are links into the
// image. trim.txt tells the go command that it need not look for old entries.
const withCache = `cp -rs /opt/gate/cache /tmp/cache && date +%s >/tmp/cache/trim.txt`

// environment must agree with the Dockerfile's, or the standard library's cache is missed.
func (b *build) environment() []string {
	modules := "-mod=mod" // which asks for no go.sum
	if b.module.isVendored() {
		modules = "-mod=vendor"
	}
	var proxies string
	for _, tree := range b.Packages.Dirs() {
		proxies += "file://" + tree + ","
	}
	return []string{
		"CGO_ENABLED=0", "GOCACHE=/tmp/cache", "XDG_CONFIG_HOME=/opt/gate/config",
		"GOPROXY=" + proxies + "file:///opt/packages/cache/download,off", "GOMODCACHE=/tmp/modules",
		"GOSUMDB=off", "GOTOOLCHAIN=local", "GOWORK=off", "GOFLAGS=-buildvcs=false -pgo=off -modcacherw " + modules,
	}
}

// shell is a toolchain.Built's.
func (b *build) shell() string {
	script := withCache + " && export PATH=" + path.Dir(goCommand) + ":$PATH"
	for _, variable := range b.environment() {
		script += " " + packages.Quoted(variable)
	}
	return script
}

// runGo runs the go command in the module, and notes how it ended. It returns what the command printed to standard
// output, and reports whether that is all of it.
func (b *build) runGo(ctx context.Context, args ...string) (printed []byte, whole bool, err error) {
	command := run.Command{Argv: append([]string{goCommand}, args...), Dir: path.Join(guest.WorkDir, b.module.dir), Env: b.environment()}
	printed, whole, complaints, err := b.Run(ctx, command)
	b.LastWords = b.diagnoser.scrub(complaints)
	return printed, whole, err
}
