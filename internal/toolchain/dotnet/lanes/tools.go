package lanes

import (
	"context"
	"fmt"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

const (
	builderRounds = 2                // of warm-up: an MSBuild sandbox serves only one build
	warmTimeout   = 10 * time.Minute // in the background it gets only the CPU that nobody wants
)

// Tools says where the dotnet command and the gate's own tool are, as a sandbox sees them.
type Tools struct {
	Dotnet, Gate string
	// Baked says that the default project's plans were made with the tool.
	Baked bool
}

// ImageTools are those of images/dotnet-build.
func ImageTools() Tools {
	return Tools{Dotnet: "/usr/share/dotnet/dotnet", Gate: "/opt/gate/Gate.dll", Baked: true}
}

// Environment is all that the tools and a submission's logic see, besides HOME, PATH and HOSTNAME.
func Environment() []string {
	return []string{
		"DOTNET_NOLOGO=1", "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_CLI_UI_LANGUAGE=en", "LANG=C.UTF-8",
		"DOTNET_GENERATE_ASPNET_CERTIFICATE=false", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1",
		"DOTNET_EnableDiagnostics=0", // the debugger's socket would let one process read another's memory
		"DOTNET_TieredPGO=0",
		"DOTNET_EnableWriteXorExecute=0",
		"DOTNET_gcServer=0",                   // the compiler server asks for a heap for each core
		"MSBuildEnableWorkloadResolver=false", // the image has no workloads to look for
	}
}

// request returns the request that passes a message to one mode of the gate's tool.
func (t Tools) request(mode string, message toolRequest, timeout time.Duration, maxOutput int) guest.Request {
	return guest.Request{
		Op: guest.OpCall, Argv: []string{t.Dotnet, t.Gate, mode}, Dir: "/",
		Message: message.encode(), Timeout: timeout, MaxOutput: maxOutput,
	}
}

func (l *Lanes) warmCompiler(ctx context.Context, box *sandbox.Box, awaited bool) error {
	switch {
	case !l.config.Tools.Baked:
		return nil
	case awaited: // the first build pays for loading in any case, and meanwhile its plan may still be in the making
		return l.warm(ctx, box, "compiler", 1)
	}
	return l.warm(ctx, box, "compiler", l.config.WarmUpBuilds)
}

func (l *Lanes) warmBuilder(ctx context.Context, box *sandbox.Box, awaited bool) error {
	if awaited {
		return nil
	}
	return l.warm(ctx, box, "msbuild", builderRounds)
}

func (l *Lanes) warm(ctx context.Context, box *sandbox.Box, mode string, rounds int) error {
	reply, _, err := box.Do(ctx, l.config.Tools.request(mode, toolRequest{Op: "warm", Rounds: rounds}, warmTimeout, 2048), nil, nil)
	if err != nil {
		return err
	}
	if got := decodeAnswer(reply, nil); got == nil || got.ExitCode != 0 {
		return fmt.Errorf("the %s did not build the gate's own sample (%+v): %s%s", mode, reply.Usage, reply.Stdout.Head, reply.Stdout.Tail)
	}
	return nil
}
