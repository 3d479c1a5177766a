package sandbox

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
	"github.com/buildgate/buildgate/internal/workspace"
)

// Every sandbox has these labels. The first holds its owner's id, and the second the workspace root where that lives.
const (
	OwnerLabel = "buildgate.sandbox"
	RootLabel  = "buildgate.root"
)

// FeedDir is where a sandbox sees the offline feed.
const FeedDir = "/feed"

const (
	user     = 65532
	hostname = "sandbox"
	// hostsFile is the gate's own, since the engine writes none for a container with no network stack.
	hostsFile = "/etc/hosts"
	// CPU shares while a sandbox warms up in the background, and once it serves.
	backgroundShares, normalShares = 2, 1024
)

func (d *Docker) environment() []string {
	return append([]string{"HOSTNAME=" + hostname, "HOME=/tmp", "PATH=/usr/local/bin:/usr/bin:/bin"}, d.Environment...)
}

// spec is the whole boundary. A job sets only the limits. None of them may be zero, which Docker takes for unlimited.
func (d *Docker) spec(w *workspace.Workspace, limits api.Limits, background bool) (*container.Config, *container.HostConfig) {
	environment := d.environment()
	for _, inherited := range d.Image.environment {
		name, _, _ := strings.Cut(inherited, "=")
		if !slices.ContainsFunc(environment, func(own string) bool { return strings.HasPrefix(own, name+"=") }) {
			environment = append(environment, name) // a bare name unsets the image's variable
		}
	}
	config := &container.Config{
		Image: d.Image.ID, Entrypoint: []string{"/usr/local/bin/gate-init"}, Cmd: []string{}, WorkingDir: "/",
		User: strconv.Itoa(user) + ":" + strconv.Itoa(user), Hostname: hostname, Env: environment,
		Labels: map[string]string{OwnerLabel: d.Owner.ID, RootLabel: d.Owner.Root},
		// With StdinOnce, the worker's death closes gate-init's input.
		OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true,
		// With the mode "none" alone, the engine still sets up its network stack, which is half the cost of a start.
		// The runtime gives the container an empty network namespace either way.
		NetworkDisabled: true,
		Healthcheck:     &container.HealthConfig{Test: []string{"NONE"}},
	}
	memory := limits.MemoryMB << 20
	host := &container.HostConfig{
		NetworkMode: "none", IpcMode: "none", ReadonlyRootfs: true, CapDrop: []string{"ALL"},
		SecurityOpt: []string{"no-new-privileges"}, LogConfig: container.LogConfig{Type: "none"},
		AutoRemove: true, Init: new(false), Runtime: d.Runtime,
		// Files in a tmpfs count as memory, so a full disk must come before the memory limit.
		Tmpfs:  map[string]string{"/tmp": "rw,exec,nosuid,nodev,mode=1777,size=" + strconv.FormatInt(memory/2, 10)},
		Mounts: []mount.Mount{readOnly(w.Dir, "/src"), readOnly(w.HostsFile(), hostsFile)},
		Resources: container.Resources{
			Memory: memory, MemorySwap: memory, PidsLimit: &limits.Pids,
			NanoCPUs: int64(math.Round(limits.CPUs * 1e9)), CPUShares: normalShares,
			// Anyone can make queues in /dev/mqueue, and a core dump would go to the host's handler.
			Ulimits: []*container.Ulimit{{Name: "msgqueue"}, {Name: "core"}},
		},
	}
	if d.Feed != "" {
		host.Mounts = append(host.Mounts, readOnly(d.Feed, FeedDir))
	}
	if background {
		host.CPUShares = backgroundShares
	}
	return config, host
}

// readOnly binds without submounts, which older engines and kernels would leave writable.
func readOnly(source, target string) mount.Mount {
	return mount.Mount{
		Type: mount.TypeBind, Source: source, Target: target, ReadOnly: true,
		BindOptions: &mount.BindOptions{NonRecursive: true},
	}
}

func (d *Docker) expected(w *workspace.Workspace, limits api.Limits) isolation.Expected {
	return isolation.Expected{
		User: user, Environment: d.environment(), Nonce: w.Nonce, ImageSearched: d.imageSearched.Load(),
		MemoryBytes: limits.MemoryMB << 20, Pids: limits.Pids, CPUs: limits.CPUs,
	}
}
