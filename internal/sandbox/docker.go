package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"

	cerrdefs "github.com/containerd/errdefs"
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
	Feed        string // a folder on the engine's host
	Runtime     string // empty for the engine's default
	// AllowUnknown lets a sandbox serve when a check could not be made. A violated check never does.
	AllowUnknown bool

	// weaken lets this package's tests take one part of the boundary away.
	weaken func(*container.Config, *container.HostConfig)
	// live holds the names of the containers that are in use or on their way out.
	live sync.Map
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
		_, err := d.Engine.docker.ContainerUpdate(ctx, name, container.UpdateConfig{Resources: container.Resources{CPUShares: normalShares}})
		return err
	}
	if err = d.launch(ctx, box, name, limits, background); err == nil {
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
	if w, err = d.Owner.New(); err != nil {
		return nil, "", nil, err
	}
	name = "buildgate-" + w.Name
	d.live.Store(name, true)
	return w, name, func() {
		defer d.live.Delete(name)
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
	// A create or a start that is cancelled may still happen, after the removal. So cancellation waits for each.
	detached, cancel := context.WithTimeout(context.WithoutCancel(ctx), engineTimeout)
	defer cancel()
	created, err := d.Engine.docker.ContainerCreate(detached, config, host, nil, nil, name)
	if err != nil && strings.Contains(err.Error(), "bind source path does not exist") {
		return fmt.Errorf("the engine must see GATE_WORKSPACE_ROOT and GATE_FEED_DIR at the same paths as this process does: %w", err)
	} else if err != nil {
		return fmt.Errorf("creating a container: %w", err)
	}
	for _, warning := range created.Warnings {
		// The engine drops a limit that the kernel lacks, with only a warning.
		if strings.Contains(strings.ToLower(warning), "limit") || strings.Contains(warning, "discarded") {
			return &buildgate.Fault{Code: api.CodeNotIsolated, Message: "The engine cannot enforce a limit, so nothing was run: " + warning}
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	attached, err := d.Engine.docker.ContainerAttach(detached, name, container.AttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	if err != nil {
		return fmt.Errorf("attaching to a container: %w", err)
	}
	box.connect(attached.Conn, func(stdout, stderr io.Writer) { _, _ = stdcopy.StdCopy(stdout, stderr, attached.Reader) })
	if err := d.Engine.docker.ContainerStart(detached, name, container.StartOptions{}); err != nil {
		return fmt.Errorf("starting a container: %w", err)
	}
	return nil
}

// verify has gate-init make its checks, and holds its report against the same rule as gate-init does.
func (d *Docker) verify(ctx context.Context, box *Box, limits api.Limits) error {
	request := guest.Request{Op: guest.OpCheck, Expected: d.expected(box.workspace, limits), AllowUnknown: d.AllowUnknown, Timeout: engineTimeout}
	reply, _, err := box.Do(ctx, request, nil, nil)
	if err != nil {
		return err
	}
	var doubts []string
	for _, check := range reply.Checks {
		box.Isolation.Checks = append(box.Isolation.Checks, api.Check{Name: check.Name, Outcome: api.Outcome(check.Outcome), Detail: check.Detail})
		if check.Outcome != isolation.Held {
			doubts = append(doubts, fmt.Sprintf("%s is %s: %s", check.Name, check.Outcome, check.Detail))
		}
	}
	box.Isolation.Reason = strings.Join(doubts, "; ")
	switch {
	case len(reply.Checks) == 0:
		return errors.New("gate-init did not report its checks")
	case !isolation.Permit(reply.Checks, d.AllowUnknown):
		return &buildgate.Fault{Code: api.CodeNotIsolated, Isolation: &box.Isolation, Message: "Isolation could not be verified, so nothing was run: " + box.Isolation.Reason}
	case len(doubts) > 0:
		box.Isolation.Claim = api.ClaimWithheld
	default:
		box.Isolation.Claim = api.ClaimVerified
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
