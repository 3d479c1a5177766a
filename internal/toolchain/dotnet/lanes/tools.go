package lanes

import (
	"context"
	"fmt"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
)

const (
	builderRounds = 2                // of warm-up: an MSBuild sandbox serves only one build
	warmTimeout   = 10 * time.Minute // in the background it gets only the CPU that nobody wants
)

// tools says where the dotnet command and the gate's own tool are, as a sandbox sees them.
type tools struct {
	dotnet, gate string
	// baked says that the default project's plans were made with the tool.
	baked bool
}

// imageTools are those of images/dotnet-build.
var imageTools = tools{dotnet: "/usr/share/dotnet/dotnet", gate: "/opt/gate/Gate.dll", baked: true}

var environment = []string{
	"DOTNET_NOLOGO=1", "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_CLI_UI_LANGUAGE=en", "LANG=C.UTF-8",
	"DOTNET_GENERATE_ASPNET_CERTIFICATE=false", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1",
	"DOTNET_EnableDiagnostics=0", // the debugger's socket would let one process read another's memory
	"DOTNET_TieredPGO=0",
	"DOTNET_EnableWriteXorExecute=0",
	"DOTNET_gcServer=0",                   // the compiler server asks for a heap for each core
	"MSBuildEnableWorkloadResolver=false", // the image has no workloads to look for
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
		return d.warm(ctx, sandbox, "compiler", 1)
	}
	return d.warm(ctx, sandbox, "compiler", d.config.WarmUpBuilds)
}

func (d *driver) warmBuilder(ctx context.Context, sandbox toolchain.Guest, awaited bool) error {
	if awaited {
		return nil
	}
	return d.warm(ctx, sandbox, "msbuild", builderRounds)
}

func (d *driver) warm(ctx context.Context, sandbox toolchain.Guest, mode string, rounds int) error {
	request := d.tools.request(mode, toolRequest{Op: "warm", Rounds: rounds}, 2048)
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
