package lanes

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	sources "github.com/buildgate/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
)

// openOnHost builds with this machine's SDK, for a machine that has no engine.
func openOnHost(ctx context.Context, config toolchain.Config) (toolchain.Driver, []string, error) {
	command, err := exec.LookPath("dotnet")
	if err == nil {
		command, err = filepath.EvalSymlinks(command)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("the host backend needs the .NET SDK %s on the PATH: %w", dotnet.SDK, err)
	}
	variables := append(slices.Clone(dotnet.Environment), "BUILDGATE_FEED="+config.FeedDir)
	tool, err := hostTool(ctx, command, variables, config.FeedDir)
	if err != nil {
		return nil, nil, err
	}
	config.Image += tool // so that no plan of another SDK's is taken for this one's
	return newDriver(config, tools{dotnet: command, gate: tool}), variables, nil
}

// hostTool builds the gate's tool into the user's cache, once for each version of its sources and of the SDK.
func hostTool(ctx context.Context, command string, environment []string, emptySource string) (string, error) {
	dotnetCommand := func(dir string, args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, command, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), environment...)
		return cmd.CombinedOutput()
	}
	cache, cacheErr := os.UserCacheDir()
	files, _ := fs.Sub(sources.ImageSources, "images/dotnet-build") // the name is valid
	sdk, sdkErr := dotnetCommand("/", "--version")
	if err := errors.Join(cacheErr, sdkErr); err != nil {
		return "", fmt.Errorf("preparing the host backend: %w: %s", err, sdk)
	}
	var release string
	_, _ = fmt.Sscan(string(sdk), &release) // an empty one only makes the folder's name shorter
	dir := filepath.Join(cache, "buildgate", "tool-"+digestOf(files)[:16]+"-"+filepath.Base(release))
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
	if err := os.CopyFS(scratch, files); err != nil {
		return "", err
	}
	said, err := dotnetCommand(scratch, "build", "tool", "-c", "Release", "-o", "out",
		"-p:RestoreSources="+emptySource, "-p:NuGetAudit=false", "--disable-build-servers")
	if err != nil {
		return "", fmt.Errorf("the gate's tool does not build with the SDK %s; install %s: %w: %s", release, dotnet.SDK, err, said)
	}
	if err := os.Rename(filepath.Join(scratch, "out"), dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return tool, nil
}

// digestOf covers embedded files, which can always be read.
func digestOf(files fs.FS) string {
	digest := sha256.New()
	_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := fs.ReadFile(files, name)
		digest.Write(fmt.Appendf(nil, "%q %q\n", name, content))
		return nil
	})
	return fmt.Sprintf("%x", digest.Sum(nil))
}
