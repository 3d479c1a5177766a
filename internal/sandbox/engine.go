// Package sandbox is the boundary: it starts locked-down containers, talks to gate-init in them, keeps some warm, and
// removes them on every path. It is the only importer of the Docker client, and knows no language.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// engineTimeout bounds one call to the engine, so that a hung engine is an error and not a hang.
const engineTimeout = 60 * time.Second

// Engine is Docker, or Podman through its Docker socket.
type Engine struct {
	docker dockerClient
	// Info is what the engine said of itself when it was reached.
	Info Info
	// live holds the names of this process's containers that are in use or on their way out.
	live sync.Map
}

// Connect reaches the engine that the Docker CLI would. If none answers, the error says what to do.
func Connect(ctx context.Context) (*Engine, error) {
	at, err := findEndpoint()
	if err != nil {
		return nil, err
	}
	docker, err := newClient(at)
	if err != nil {
		return nil, fmt.Errorf("the Docker engine's address is wrong: %w; check DOCKER_HOST", err)
	}
	e := &Engine{docker: docker}
	if err := e.Ping(ctx); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	e.Info, err = docker.describe(ctx)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("asking the engine about itself: %w", err), e.Close())
	}
	return e, nil
}

// Ping reports whether the engine answers.
func (e *Engine) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if _, err := e.docker.Ping(ctx); err != nil {
		return &NoEngineError{Host: e.docker.DaemonHost(), Err: err}
	}
	return nil
}

// NoEngineError says that no engine answers.
type NoEngineError struct {
	Host string
	Err  error
}

func (e *NoEngineError) Error() string {
	return fmt.Sprintf("no Docker engine answers at %s; "+
		"start it (`systemctl start docker`, or `make setup` in a checkout) or set DOCKER_HOST: %v", e.Host, e.Err)
}

func (e *NoEngineError) Unwrap() error { return e.Err }

// Close drops the connections to the engine.
func (e *Engine) Close() error { return e.docker.Close() }

// Info describes the engine.
type Info struct {
	Host, Version, CgroupVersion string
	CPUs                         int
	MemoryMB                     int64
	// MissingLimits names the cgroup limits that the engine says it cannot enforce.
	MissingLimits []string
	// Runtimes has the program of each runtime, by its name.
	Runtimes                  map[string]string
	DefaultRuntime            string
	Podman, Rootless, SELinux bool
}

// IsGVisor reports whether a runtime is gVisor's. The empty name is the engine's default.
func (i Info) IsGVisor(runtime string) bool {
	return strings.Contains(i.Runtimes[cmp.Or(runtime, i.DefaultRuntime)], "runsc")
}

// start creates a container, gives its streams to listen, and only then starts it, since it may end at once. It returns
// the limits that the engine kept.
func (e *Engine) start(ctx context.Context, name string, config *containerConfig, host *hostConfig, listen func(streams)) (resources, error) {
	// A create or a start that is cancelled may still happen, after the removal. So cancellation waits for each.
	detached, cancel := context.WithTimeout(context.WithoutCancel(ctx), engineTimeout)
	defer cancel()
	kept, err := e.create(detached, name, config, host)
	if err != nil || ctx.Err() != nil {
		return kept, cmp.Or(err, ctx.Err())
	}
	attached, err := e.docker.attach(detached, name, config.OpenStdin)
	if err != nil {
		// Podman has the runtime set the container up now, and the client drops its account of a failure. A start repeats it.
		return kept, errors.Join(fmt.Errorf("attaching to a container: %w", err), e.docker.start(detached, name))
	}
	listen(attached)
	if err := e.docker.start(detached, name); err != nil {
		return kept, fmt.Errorf("starting a container: %w", err)
	}
	return kept, nil
}

// create refuses a container of which the engine has dropped a limit, as it does with only a warning when the kernel
// lacks one. Whether the limit on swap matters, the guest finds out.
func (e *Engine) create(ctx context.Context, name string, config *containerConfig, host *hostConfig) (resources, error) {
	asked := host.Resources
	warnings, err := e.docker.create(ctx, name, config, host)
	switch {
	case isInvalid(err): // most often, the source of a mount is missing
		return asked, fmt.Errorf("creating a container: %w; "+
			"the engine must see GATE_WORKSPACE_ROOT and GATE_FEED_DIR at the same paths as this process does", err)
	case err != nil:
		return asked, fmt.Errorf("creating a container: %w", err)
	case len(warnings) == 0:
		return asked, nil
	}
	kept, err := e.docker.resourcesOf(ctx, name)
	if err != nil {
		return asked, fmt.Errorf("inspecting a container: %w", err)
	}
	if kept.Memory != asked.Memory || kept.NanoCPUs != asked.NanoCPUs || !reflect.DeepEqual(kept.PidsLimit, asked.PidsLimit) {
		message := "The engine cannot enforce a limit, so nothing was run: " + strings.Join(warnings, " ")
		return kept, &buildgate.Fault{Code: api.CodeNotIsolated, Message: message}
	}
	return kept, nil
}

// remove kills a container and returns once it is gone. No cancellation reaches it.
func (e *Engine) remove(name string) error {
	ctx, cancel := context.WithTimeout(context.Background(), engineTimeout)
	defer cancel()
	if e.Info.Podman { // its forced removal first asks politely, and waits ten seconds
		_ = e.docker.kill(ctx, name) // it may have ended
	}
	err := e.docker.remove(ctx, name)
	if isConflict(err) || err != nil && e.Info.Podman { // it has ended, and the engine is removing it already
		err = e.awaitRemoval(ctx, name)
	}
	if isNotFound(err) {
		return nil
	}
	return err
}

// awaitRemoval polls, since a wait that begins just as the removal ends is never answered by some engines.
func (e *Engine) awaitRemoval(ctx context.Context, name string) error {
	for {
		if _, err := e.docker.resourcesOf(ctx, name); err != nil {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}
