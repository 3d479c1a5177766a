package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"strings"
	"sync/atomic"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
	"github.com/buildgate/buildgate/internal/workspace"
)

// Docker starts sandboxes as containers.
type Docker struct {
	Engine *Engine
	Image  Image
	Owner  *workspace.Owner
	Log    *slog.Logger
	// Environment is the tools' variables. With HOME, PATH and HOSTNAME, it is all that a sandbox has.
	Environment []string
	Feed        string // a folder on the engine's host; empty if the toolchain takes no packages from one
	Runtime     string // empty for the engine's default
	// AllowUnknown lets a sandbox serve when a check could not be made. A violated check never does.
	AllowUnknown bool

	// weaken lets this package's tests take one part of the boundary away.
	weaken func(*container.Config, *container.HostConfig)
	// imageSearched says that a sandbox has found no socket among the image's own files.
	imageSearched atomic.Bool
}

// Start returns a sandbox whose isolation was checked from inside. In the background, it yields the CPU to all others
// until it is promoted.
func (d *Docker) Start(ctx context.Context, limits api.Limits, background bool) (*Box, error) {
	if limits.MemoryMB <= 0 || limits.Pids <= 0 || limits.CPUs <= 0 {
		return nil, fmt.Errorf("the limits %+v would leave something unlimited", limits)
	}
	w, name, release, err := d.reserve()
	if err != nil {
		return nil, err
	}
	box := newBox(w, guest.SourceDir, guest.WorkDir)
	box.Image, box.release = d.Image.ID, release
	box.promote = func(ctx context.Context) error {
		update := container.UpdateConfig{Resources: container.Resources{CPUShares: normalShares}}
		_, err := d.Engine.docker.ContainerUpdate(ctx, name, update)
		return err
	}
	err = d.launch(ctx, box, name, limits, background)
	if err == nil {
		err = d.verify(ctx, box, limits)
	}
	if err != nil {
		box.Close()
		return nil, err
	}
	return box, nil
}

// reserve returns a workspace and a container's name, which the reaper leaves alone until release has removed both.
func (d *Docker) reserve() (w *workspace.Workspace, name string, release func(), err error) {
	w, err = d.Owner.New()
	if err != nil {
		return nil, "", nil, err
	}
	name = "buildgate-" + w.Name
	d.Engine.live.Store(name, true)
	return w, name, func() {
		defer d.Engine.live.Delete(name)
		if err := errors.Join(d.Engine.remove(name), w.Remove()); err != nil {
			d.Log.Warn("a sandbox was not removed, and is left to the reaper", "container", name, "error", err)
		}
	}, nil
}

func (d *Docker) launch(ctx context.Context, box *Box, name string, limits api.Limits, background bool) error {
	config, host := d.spec(box.workspace, limits, background)
	if d.weaken != nil {
		d.weaken(config, host)
	}
	return d.Engine.start(ctx, name, config, host, func(attached types.HijackedResponse) {
		box.connect(attached.Conn, func(stdout, stderr io.Writer) { _, _ = stdcopy.StdCopy(stdout, stderr, attached.Reader) })
	})
}

// start creates a container, gives its streams to listen, and only then starts it, since it may end at once.
func (e *Engine) start(ctx context.Context, name string, config *container.Config, host *container.HostConfig,
	listen func(types.HijackedResponse),
) error {
	// A create or a start that is cancelled may still happen, after the removal. So cancellation waits for each.
	detached, cancel := context.WithTimeout(context.WithoutCancel(ctx), engineTimeout)
	defer cancel()
	created, err := e.docker.ContainerCreate(detached, config, host, nil, nil, name)
	if cerrdefs.IsInvalidArgument(err) { // most often, the source of a mount is missing
		return fmt.Errorf("creating a container: %w; "+
			"the engine must see GATE_WORKSPACE_ROOT and GATE_FEED_DIR at the same paths as this process does", err)
	}
	if err != nil {
		return fmt.Errorf("creating a container: %w", err)
	}
	if len(created.Warnings) > 0 {
		if err := e.checkLimitsKept(detached, name, host.Resources, created.Warnings); err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	streams := container.AttachOptions{Stream: true, Stdin: config.OpenStdin, Stdout: true, Stderr: true}
	attached, err := e.docker.ContainerAttach(detached, name, streams)
	if err != nil {
		return fmt.Errorf("attaching to a container: %w", err)
	}
	listen(attached)
	if err := e.docker.ContainerStart(detached, name, container.StartOptions{}); err != nil {
		return fmt.Errorf("starting a container: %w", err)
	}
	return nil
}

// checkLimitsKept finds a limit that the engine has dropped, as it does with only a warning when the kernel lacks it.
func (e *Engine) checkLimitsKept(ctx context.Context, name string, asked container.Resources, warnings []string) error {
	created, err := e.docker.ContainerInspect(ctx, name)
	if err != nil {
		return fmt.Errorf("inspecting a container: %w", err)
	}
	kept := created.HostConfig.Resources
	if kept.Memory == asked.Memory && kept.MemorySwap == asked.MemorySwap && kept.NanoCPUs == asked.NanoCPUs &&
		reflect.DeepEqual(kept.PidsLimit, asked.PidsLimit) {
		return nil
	}
	message := "The engine cannot enforce a limit, so nothing was run: " + strings.Join(warnings, " ")
	return &buildgate.Fault{Code: api.CodeNotIsolated, Message: message}
}

// verify has gate-init make its checks, and holds its report against the same rule as gate-init does.
func (d *Docker) verify(ctx context.Context, box *Box, limits api.Limits) error {
	reply, _, err := box.Do(ctx, guest.Request{
		Op: guest.OpCheck, Expected: d.expected(box.workspace, limits), AllowUnknown: d.AllowUnknown, Timeout: engineTimeout,
	}, nil, nil)
	switch {
	case err != nil:
		return err
	case len(reply.Checks) == 0:
		return errors.New("gate-init did not report its checks")
	case reply.Version != guest.Version:
		return &StaleImageError{Image: d.Image}
	}
	var doubts []string
	for _, check := range reply.Checks {
		box.Isolation.Checks = append(box.Isolation.Checks, toCheck(check))
		if check.Outcome != isolation.Held {
			doubts = append(doubts, fmt.Sprintf("%s is %s: %s", check.Name, check.Outcome, check.Detail))
		}
	}
	box.Isolation.Reason = strings.Join(doubts, "; ")
	switch {
	case !isolation.Permit(reply.Checks, d.AllowUnknown):
		message := "Isolation could not be verified, so nothing was run: " + box.Isolation.Reason
		return &buildgate.Fault{Code: api.CodeNotIsolated, Isolation: &box.Isolation, Message: message}
	case len(doubts) > 0:
		box.Isolation.Claim = api.ClaimWithheld
	default:
		box.Isolation.Claim = api.ClaimVerified
		d.imageSearched.Store(true)
	}
	return nil
}

// remove kills a container and returns once it is gone. No cancellation reaches it.
func (e *Engine) remove(name string) error {
	ctx, cancel := context.WithTimeout(context.Background(), engineTimeout)
	defer cancel()
	err := e.docker.ContainerRemove(ctx, name, container.RemoveOptions{Force: true, RemoveVolumes: true})
	if cerrdefs.IsConflict(err) { // it has ended, and the engine is removing it already
		err = e.awaitRemoval(ctx, name)
	}
	if cerrdefs.IsNotFound(err) {
		return nil
	}
	return err
}
