package sandbox

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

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

// podmanVariables are those that Podman adds to a container's, some of them from its own environment.
var podmanVariables = []string{
	"container", "TERM", "http_proxy", "https_proxy", "ftp_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "NO_PROXY",
}

// diskKB is the size of each folder that can be written to.
func diskKB(limits api.Limits) int64 { return limits.MemoryMB << 10 / 2 }

// unwanted names the variables that the image or the engine would add.
func (d *Docker) unwanted() []string {
	var names []string
	for _, inherited := range d.Image.environment {
		name, _, _ := strings.Cut(inherited, "=")
		names = append(names, name)
	}
	if d.Engine.Info.Podman {
		names = append(names, podmanVariables...)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(d.environment(), func(own string) bool { return strings.HasPrefix(own, name+"=") })
	})
}

// spec is the whole boundary. A job sets only the limits. None of them may be zero, which Docker takes for unlimited.
func (d *Docker) spec(w *workspace.Workspace, limits api.Limits, diskKB int64, background bool) (*containerConfig, *hostConfig) {
	size := strconv.FormatInt(diskKB<<10, 10)
	config := &containerConfig{
		Image: d.Image.ID, Entrypoint: []string{"/usr/local/bin/gate-init"}, Cmd: []string{}, WorkingDir: "/",
		User: strconv.Itoa(user) + ":" + strconv.Itoa(user), Hostname: hostname, Env: append(d.environment(), d.unwanted()...), // a bare name unsets a variable
		Labels: map[string]string{OwnerLabel: d.Owner.ID, RootLabel: d.Owner.Root},
		// With StdinOnce, the worker's death closes gate-init's input.
		OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true,
		// With the mode "none" alone, the engine still sets up its network stack, which is half the cost of a start.
		// The runtime gives the container an empty network namespace either way.
		NetworkDisabled: true,
		Healthcheck:     &healthConfig{Test: []string{"NONE"}},
	}
	host := &hostConfig{
		NetworkMode: "none", IpcMode: "none", ReadonlyRootfs: true, CapDrop: []string{"ALL"},
		SecurityOpt: []string{"no-new-privileges", "seccomp=" + seccompProfile()}, LogConfig: logConfig{Type: "none"},
		AutoRemove: true, Init: new(false), Runtime: d.Runtime,
		// Files in a tmpfs count as memory, so a full disk must come before the memory limit.
		Tmpfs:     map[string]string{"/tmp": "rw,exec,nosuid,nodev,mode=1777,size=" + size, "/dev/shm": "rw,noexec,nosuid,nodev,mode=1777,size=" + size},
		Mounts:    []mountConfig{readOnly(w.Dir, "/src"), readOnly(w.HostsFile(), hostsFile)},
		Resources: cgroupLimits(limits),
	}
	// Anyone can make queues in /dev/mqueue, and a core dump would go to the host's handler.
	host.CPUShares, host.Ulimits = normalShares, []*ulimit{{Name: "msgqueue"}, {Name: "core"}}
	if d.Feed != "" {
		host.Mounts = append(host.Mounts, readOnly(d.Feed, FeedDir))
	}
	if background {
		host.CPUShares = backgroundShares
	}
	if d.Engine.Info.Podman {
		d.adaptToPodman(w, config, host)
	}
	return config, host
}

func cgroupLimits(limits api.Limits) resources {
	memory := limits.MemoryMB << 20
	return resources{Memory: memory, MemorySwap: memory, PidsLimit: &limits.Pids, NanoCPUs: int64(math.Round(limits.CPUs * 1e9))}
}

// adaptToPodman asks for the same boundary in the ways that Podman's Docker socket understands.
func (d *Docker) adaptToPodman(w *workspace.Workspace, config *containerConfig, host *hostConfig) {
	// It does not unset a bare name. The guest checks that these are empty, and passes none of them on.
	config.Env = d.environment()
	for _, name := range d.unwanted() {
		config.Env = append(config.Env, name+"=")
	}
	config.Healthcheck = nil // it would set up a timer even for "NONE"; the gate's images have no check
	host.SecurityOpt = []string{"no-new-privileges", "seccomp=" + profileFile(w)}
	// Beside a read-only root, it makes these writable unless they are mounted already.
	for _, dir := range []string{"/run", "/var/tmp"} {
		host.Tmpfs[dir] = "ro,noexec,nosuid,nodev,notmpcopyup,mode=755,size=4k"
	}
	// As root, it asks for about a million of each, and fails where it may not raise its own limits.
	if !d.Engine.Info.Rootless {
		host.Ulimits = append(host.Ulimits, &ulimit{Name: "nofile", Soft: 4096, Hard: 4096}, &ulimit{Name: "nproc", Soft: 32768, Hard: 32768})
	}
}

// profileFile holds the seccomp profile for Podman, which takes a path where Docker takes the profile itself.
func profileFile(w *workspace.Workspace) string { return filepath.Join(w.Dir, "seccomp.json") }

// readOnly binds without submounts, which older engines and kernels would leave writable.
func readOnly(source, target string) mountConfig {
	return mountConfig{
		Type: "bind", Source: source, Target: target, ReadOnly: true,
		BindOptions: &bindOptions{NonRecursive: true},
	}
}

func (d *Docker) expected(box *Box, limits api.Limits) isolation.Expected {
	return isolation.Expected{
		User: user, Environment: d.environment(), Emptied: d.unwanted(),
		Nonce: box.workspace.Nonce, SharedKB: box.diskKB, ImageSearched: d.imageSearched.Load(),
		MemoryBytes: limits.MemoryMB << 20, Pids: limits.Pids, CPUs: limits.CPUs,
	}
}
