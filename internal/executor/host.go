package executor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	sources "github.com/buildgate/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet/lanes"
)

// useHost builds with this machine's SDK, for a machine that has no engine.
func (e *Executor) useHost(ctx context.Context, config *lanes.Config) error {
	if engine, err := sandbox.Connect(ctx); err == nil {
		return errors.Join(errors.New("a Docker engine answers, and the host backend is only for a machine with none; leave out --backend host"), engine.Close())
	}
	e.log.Warn("NO SANDBOX: the host backend runs the submission's build logic as you, with your files and your network")
	command, err := exec.LookPath("dotnet")
	if err == nil {
		command, err = filepath.EvalSymlinks(command)
	}
	if err != nil {
		return fmt.Errorf("the host backend needs the .NET SDK %s on the PATH: %w", dotnet.SDK, err)
	}
	environment := append(lanes.Environment(), "BUILDGATE_FEED="+e.feedDir)
	tool, err := hostTool(ctx, command, environment, e.feedDir)
	config.Backend = &sandbox.Host{Owner: e.owner, Log: e.log, Environment: environment}
	config.Tools, config.CPUs = lanes.Tools{Dotnet: command, Gate: tool}, runtime.NumCPU()
	e.image = "host:" + tool // so that no plan of a container's is taken for the host's
	return err
}

// hostTool builds the gate's tool into the user's cache, once for each version of its sources and of the SDK.
func hostTool(ctx context.Context, command string, environment []string, emptySource string) (string, error) {
	dotnetCommand := func(dir string, args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, command, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), environment...)
		return cmd.CombinedOutput()
	}
	cache, cacheErr := os.UserCacheDir()
	from, contextErr := imageContext()
	sdk, sdkErr := dotnetCommand("/", "--version")
	if err := errors.Join(cacheErr, contextErr, sdkErr); err != nil {
		return "", fmt.Errorf("preparing the host backend: %w: %s", err, sdk)
	}
	var release string
	_, _ = fmt.Sscan(string(sdk), &release) // an empty one only makes the folder's name shorter
	dir := filepath.Join(cache, "buildgate", "tool-"+from.Digest[:16]+"-"+filepath.Base(release))
	tool := filepath.Join(dir, "Gate.dll")
	if _, err := os.Stat(tool); err == nil {
		return tool, nil
	}

	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), "new")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	files, _ := fs.Sub(sources.ImageSources, "images/dotnet-build") // the name is valid
	if err := os.CopyFS(scratch, files); err != nil {
		return "", err
	}
	said, err := dotnetCommand(scratch, "build", "tool", "-c", "Release", "-o", "out", "-p:RestoreSources="+emptySource, "-p:NuGetAudit=false", "--disable-build-servers")
	if err != nil {
		return "", fmt.Errorf("the gate's tool does not build with the SDK %s; install %s: %w: %s", release, dotnet.SDK, err, said)
	}
	if err := os.Rename(filepath.Join(scratch, "out"), dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return tool, nil
}
