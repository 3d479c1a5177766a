package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"path"

	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
)

const (
	goCommand = "/usr/local/go/bin/go"
	// maxReportBytes bounds the JSON that one go command may print.
	maxReportBytes = 16 << 20
)

// withCache gives the build a cache that it can write to, whose entries for the standard library are links into the
// image. trim.txt tells the go command that it need not look for old entries.
const withCache = `cp -rs /opt/gate/cache /tmp/cache && date +%s >/tmp/cache/trim.txt && exec "$@"`

// environment must agree with the Dockerfile's, or the standard library's cache is missed.
func (b *build) environment() []string {
	modules := "-mod=mod" // which asks for no go.sum
	if b.module.isVendored() {
		modules = "-mod=vendor"
	}
	return []string{
		"CGO_ENABLED=0", "GOCACHE=/tmp/cache", "XDG_CONFIG_HOME=/opt/gate/config",
		// The operator's modules, if the base image has any, are in the form of a proxy's files.
		"GOPROXY=file:///opt/packages/cache/download,off", "GOMODCACHE=/tmp/modules",
		"GOSUMDB=off", "GOTOOLCHAIN=local", "GOWORK=off", "GOFLAGS=-buildvcs=false -pgo=off -modcacherw " + modules,
	}
}

// runGo runs the go command in the module, and notes how it ended. It returns what the command printed to standard
// output, and reports whether that is all of it.
func (b *build) runGo(ctx context.Context, args ...string) (printed []byte, whole bool, err error) {
	request := guest.Request{
		Op: guest.OpExec, Argv: append([]string{goCommand}, args...), Dir: path.Join(guest.WorkDir, b.module.dir),
		Env: b.environment(), Stream: maxReportBytes, MaxOutput: 4096,
	}
	if !b.loaded {
		b.loaded = true
		request.Load, request.Argv = len(b.module.files), append([]string{"/bin/sh", "-c", withCache, "sh"}, request.Argv...)
	}
	reply, _, err := b.sandbox.Do(ctx, request, nil, func(chunk []byte) { printed = append(printed, chunk...) })
	b.Ending, b.LastWords = toolchain.Ending(reply), b.diagnoser.scrub(reply.Stderr.Text())
	return printed, len(printed) < maxReportBytes, err
}

// decodeAll reads JSON values up to the first that is cut off.
func decodeAll[T any](printed []byte) []T {
	var values []T
	for decoder := json.NewDecoder(bytes.NewReader(printed)); ; {
		var value T
		if decoder.Decode(&value) != nil {
			return values
		}
		values = append(values, value)
	}
}
