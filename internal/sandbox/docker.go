package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"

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
	weaken func(*containerConfig, *hostConfig)
	// imageSearched says that a sandbox has found no socket among the image's own files.
	imageSearched atomic.Bool
}

// Start returns a sandbox whose isolation was checked from inside. In the background, it yields the CPU to all others
// until it is promoted.
func (d *Docker) Start(ctx context.Context, limits api.Limits, background bool) (*Box, error) {
	return d.start(ctx, limits, api.Limits{}, background)
}

// programs starts sandboxes that have [ProgramRoom].
type programs struct{ *Docker }

func (p programs) Start(ctx context.Context, limits api.Limits, background bool) (*Box, error) {
	return p.start(ctx, limits, ProgramRoom, background)
}

// ChangesLimits implements Backend.
func (programs) ChangesLimits() bool { return false }

func (d *Docker) start(ctx context.Context, limits, room api.Limits, background bool) (*Box, error) {
	if limits.MemoryMB <= 0 || limits.Pids <= 0 || limits.CPUs <= 0 {
		return nil, fmt.Errorf("the limits %+v would leave something unlimited", limits)
	}
	w, name, release, err := d.reserve()
	if err != nil {
		return nil, err
	}
	box := newBox(w, guest.SourceDir, guest.WorkDir)
	box.Image, box.release, box.diskKB = d.Image.ID, release, diskKB(limits)
	limits.MemoryMB, limits.Pids = limits.MemoryMB+room.MemoryMB, limits.Pids+room.Pids
	box.promote = func(ctx context.Context) error {
		return d.Engine.docker.update(ctx, name, resources{CPUShares: normalShares})
	}
	box.limit = func(ctx context.Context, limits api.Limits) error { return d.limit(ctx, box, name, limits) }
	// Podman's Docker socket cannot change a container's share, so there it is never lowered.
	if d.Engine.Info.Podman {
		box.promote, background = func(context.Context) error { return nil }, false
	}
	expected, err := d.launch(ctx, box, name, limits, background)
	if err == nil {
		err = d.verify(ctx, box, expected)
	}
	if err != nil {
		box.Close()
		return nil, err
	}
	return box, nil
}

// ChangesLimits implements Backend.
func (d *Docker) ChangesLimits() bool { return !d.Engine.Info.Podman }

// ProgramRoom is for the guest, its launchers and a program's standard streams, none of which counts against the program.
var ProgramRoom = api.Limits{MemoryMB: 128, Pids: 6}

// ForPrograms implements Backend.
func (d *Docker) ForPrograms() Backend { return programs{d} }

func (d *Docker) limit(ctx context.Context, box *Box, name string, limits api.Limits) error {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	if err := d.Engine.docker.update(ctx, name, cgroupLimits(limits)); err != nil {
		return err
	}
	box.Isolation = api.Isolation{}
	return d.verify(ctx, box, d.expected(box, limits))
}

// reserve returns a workspace and a container's name, which the reaper leaves alone until release has removed both.
func (d *Docker) reserve() (w *workspace.Workspace, name string, release func(), err error) {
	w, err = d.Owner.New()
	if err != nil {
		return nil, "", nil, err
	}
	if err := d.prepareWorkspace(w); err != nil {
		return nil, "", nil, errors.Join(err, w.Remove())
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

// prepareWorkspace adds what only some engines need.
func (d *Docker) prepareWorkspace(w *workspace.Workspace) error {
	if d.Engine.Info.Podman {
		if err := os.WriteFile(profileFile(w), []byte(seccompProfile()), 0o644); err != nil {
			return err
		}
	}
	if d.Engine.Info.SELinux {
		return workspace.LabelForContainers(w.Dir)
	}
	return nil
}

// launch starts the container, and returns what its guest must find.
func (d *Docker) launch(ctx context.Context, box *Box, name string, limits api.Limits, background bool) (isolation.Expected, error) {
	config, host := d.spec(box.workspace, limits, box.diskKB, background)
	if d.weaken != nil {
		d.weaken(config, host)
	}
	kept, err := d.Engine.start(ctx, name, config, host, func(attached streams) {
		box.connect(attached.input, func(stdout, stderr io.Writer) { _ = attached.copyOutput(stdout, stderr) })
	})
	expected := d.expected(box, limits)
	expected.SwapUnlimited = kept.MemorySwap < 0
	return expected, err
}

// verify has gate-init make its checks, and holds its report against the same rule as gate-init does.
func (d *Docker) verify(ctx context.Context, box *Box, expected isolation.Expected) error {
	request := guest.Request{Op: guest.OpCheck, Expected: expected, AllowUnknown: d.AllowUnknown, Timeout: engineTimeout}
	reply, _, err := box.Do(ctx, request, nil, nil)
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
