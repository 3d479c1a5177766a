package sandbox

import (
	"context"
	"io"
	"slices"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/pkg/stdcopy"

	"github.com/buildgate/buildgate/api"
)

// Errand is a command of the operator's, run in the sandbox's image. No submission is ever part of one.
type Errand struct {
	// Fill writes its input into the folder that it sees, read-only, at /src/files.
	Fill    func(dir string) error
	Command []string
	// Network gives it the engine's default network, and Environment is added to the sandbox's.
	Network        bool
	Environment    []string
	Stdout, Stderr io.Writer
}

// Run runs an errand to its end, and returns its exit code.
func (d *Docker) Run(ctx context.Context, errand Errand, limits api.Limits) (int64, error) {
	w, name, release, err := d.reserve()
	if err != nil {
		return 0, err
	}
	defer release()
	if err := errand.Fill(w.FilesDir()); err != nil {
		return 0, err
	}
	config, host := d.spec(w, limits, false)
	config.Entrypoint, config.Env = errand.Command, append(config.Env, errand.Environment...)
	config.OpenStdin, config.AttachStdin = false, false
	if errand.Network {
		config.NetworkDisabled, host.NetworkMode = false, "default"
		host.Mounts = slices.DeleteFunc(host.Mounts, func(m mount.Mount) bool { return m.Target == hostsFile })
	}
	var attached types.HijackedResponse
	var ended <-chan container.WaitResponse
	var failed <-chan error
	err = d.Engine.start(ctx, name, config, host, func(streams types.HijackedResponse) {
		attached = streams
		ended, failed = d.Engine.docker.ContainerWait(ctx, name, container.WaitConditionNextExit)
	})
	if attached.Conn != nil {
		defer attached.Close()
		defer context.AfterFunc(ctx, attached.Close)()
	}
	if err != nil {
		return 0, err
	}
	if _, err := stdcopy.StdCopy(errand.Stdout, errand.Stderr, attached.Reader); err != nil {
		return 0, err
	}
	select {
	case result := <-ended:
		return result.StatusCode, nil
	case err := <-failed:
		return 0, err
	}
}
