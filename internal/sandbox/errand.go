package sandbox

import (
	"context"
	"io"
	"slices"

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
	config, host := d.spec(w, limits, diskKB(limits), false)
	config.Entrypoint, config.Env = errand.Command, append(config.Env, errand.Environment...)
	config.OpenStdin, config.AttachStdin = false, false
	host.AutoRemove = false // so that its exit code can still be read
	if errand.Network {
		config.NetworkDisabled, host.NetworkMode = false, "default"
		host.Mounts = slices.DeleteFunc(host.Mounts, func(m mountConfig) bool { return m.Target == hostsFile })
	}
	var attached streams
	_, err = d.Engine.start(ctx, name, config, host, func(s streams) { attached = s })
	if attached.input != nil {
		hangUp := func() { _ = attached.input.Close() }
		defer hangUp()
		defer context.AfterFunc(ctx, hangUp)()
	}
	if err != nil {
		return 0, err
	}
	if err := attached.copyOutput(errand.Stdout, errand.Stderr); err != nil {
		return 0, err
	}
	return d.Engine.docker.wait(ctx, name)
}
