package lanes

import (
	"context"
	"fmt"
	"path"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
)

const (
	builderRounds = 2                // of warm-up: an MSBuild sandbox serves only one build
	warmTimeout   = 10 * time.Minute // in the background it gets only the CPU that nobody wants
)

// optimiseLate is for an MSBuild that starts cold. The runtime would spend over a quarter of a short build optimising code
// that is never used again. The value is in hexadecimal: 2 s.
const optimiseLate = "DOTNET_TC_CallCountingDelayMs=7d0"

// tools says where the dotnet command and the gate's own tool are, as a sandbox sees them.
type tools struct {
	dotnet, gate string
	// baked says that the default project's plans were made with the tool.
	baked bool
}

// imageTools are those of images/dotnet-build.
var imageTools = tools{dotnet: "/usr/share/dotnet/dotnet", gate: "/opt/gate/Gate.dll", baked: true}

// vstest returns the path of the SDK's test runner.
func (t tools) vstest() string {
	return path.Join(path.Dir(t.dotnet), "sdk", dotnet.SDK, "vstest.console.dll")
}

// request returns the request that passes a message to one mode of the gate's tool.
func (t tools) request(mode string, message toolRequest, maxOutput int) guest.Request {
	return guest.Request{
		Op: guest.OpCall, Argv: []string{t.dotnet, t.gate, mode}, Dir: "/",
		Message: message.encode(), MaxOutput: maxOutput,
	}
}

func (d *driver) warmCompiler(ctx context.Context, sandbox toolchain.Guest, awaited bool) error {
	switch {
	case !d.tools.baked:
		return nil
	case awaited: // the first build pays for loading in any case, and meanwhile its plan may still be in the making
		return d.warm(ctx, sandbox, "compiler", toolRequest{Rounds: 1})
	}
	return d.warm(ctx, sandbox, "compiler", toolRequest{Rounds: d.config.WarmUpBuilds})
}

// warmMSBuild returns the warm-up of a sandbox that builds or, with no compiler, of one that only plans.
func (d *driver) warmMSBuild(skipCompiler bool) func(context.Context, toolchain.Guest, bool) error {
	return func(ctx context.Context, sandbox toolchain.Guest, awaited bool) error {
		if awaited {
			return nil
		}
		return d.warm(ctx, sandbox, "msbuild", toolRequest{Rounds: min(builderRounds, d.config.WarmUpBuilds), SkipCompiler: skipCompiler})
	}
}

func (d *driver) warm(ctx context.Context, sandbox toolchain.Guest, mode string, how toolRequest) error {
	how.Op = "warm"
	request := d.tools.request(mode, how, 2048)
	request.Timeout = warmTimeout
	reply, _, err := sandbox.Do(ctx, request, nil, nil)
	if err != nil {
		return err
	}
	if got := decodeAnswer(reply, nil); got == nil || got.ExitCode != 0 {
		return fmt.Errorf("the %s did not build the gate's own sample (%+v): %s", mode, reply.Usage, reply.Stdout.Text())
	}
	return nil
}
