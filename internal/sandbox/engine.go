// Package sandbox is the boundary: it starts locked-down containers, talks to gate-init in them, keeps some warm, and
// removes them on every path. It is the only importer of the Docker client, and knows no language.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/docker/docker/client"
)

// engineTimeout bounds one call to the engine, so that a hung engine is an error and not a hang.
const engineTimeout = 60 * time.Second

// Engine is a Docker engine.
type Engine struct {
	docker *client.Client
	// live holds the names of this process's containers that are in use or on their way out.
	live sync.Map
}

// Connect reaches the engine that the Docker CLI would. If none answers, the error says what to do.
func Connect(ctx context.Context) (*Engine, error) {
	options, err := contextOptions()
	if err != nil {
		return nil, err
	}
	docker, err := client.NewClientWithOpts(append(options, client.WithAPIVersionNegotiation())...)
	if err != nil {
		return nil, fmt.Errorf("the Docker engine's address is wrong: %w; check DOCKER_HOST", err)
	}
	e := &Engine{docker: docker}
	if err := e.Ping(ctx); err != nil {
		return nil, errors.Join(err, e.Close())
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
	// MissingLimits names the cgroup limits that the engine cannot enforce.
	MissingLimits []string
	Runtimes      []string
}

// Info asks the engine about itself.
func (e *Engine) Info(ctx context.Context) (Info, error) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	got, err := e.docker.Info(ctx)
	if err != nil {
		return Info{}, fmt.Errorf("asking the engine about itself: %w", err)
	}
	info := Info{Host: e.docker.DaemonHost(), Version: got.ServerVersion, CgroupVersion: got.CgroupVersion, CPUs: got.NCPU}
	for _, limit := range []struct {
		name string
		has  bool
	}{{"memory", got.MemoryLimit}, {"swap", got.SwapLimit}, {"CPU", got.CPUCfsQuota}, {"process", got.PidsLimit}} {
		if !limit.has {
			info.MissingLimits = append(info.MissingLimits, limit.name)
		}
	}
	for name := range got.Runtimes {
		info.Runtimes = append(info.Runtimes, name)
	}
	return info, nil
}
