package sandbox

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/network"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/workspace"
)

var limits = api.Limits{MemoryMB: 300, CPUs: 0.75, Pids: 77}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// folder returns a new folder with a short path and exactly this mode.
func folder(t *testing.T, mode os.FileMode) string {
	dir := must(os.MkdirTemp("", "gate"))
	t.Cleanup(func() { _ = errors.Join(os.Chmod(dir, 0o700), os.RemoveAll(dir)) })
	return must(dir, os.Chmod(dir, mode))
}

func newDocker(t *testing.T) *Docker {
	gatetest.SkipShort(t)
	engine, err := Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	d := &Docker{Engine: engine, Owner: must(workspace.NewOwner(t.TempDir())), Log: slog.Default(), Feed: folder(t, 0o755), Environment: []string{"ONE=1"}}
	d.Runtime = os.Getenv("GATE_RUNTIME")
	if d.Image, err = engine.Image(t.Context(), cmp.Or(os.Getenv("GATE_IMAGE_GO"), "buildgate/go-build:latest")); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = errors.Join(d.Owner.Close(), engine.Close())
		if containers, folders := gatetest.Leftovers(t, d.Owner.Root); len(containers)+len(folders) > 0 {
			t.Errorf("left behind: %v %v", containers, folders)
		}
	})
	return d
}

func TestTheEngineReportsTheBoundaryThatWasAskedFor(t *testing.T) {
	d := newDocker(t)
	box := must(d.Start(t.Context(), limits, false))
	defer box.Close()
	got := must(d.Engine.docker.ContainerInspect(t.Context(), "buildgate-"+box.workspace.Name))
	h := got.HostConfig
	for name, ok := range map[string]bool{
		"claim":        box.Isolation.Claim == api.ClaimVerified && len(box.Isolation.Checks) == 12,
		"memory":       h.Memory == 300<<20 && h.MemorySwap == 300<<20,
		"CPUs":         h.NanoCPUs == 750_000_000,
		"processes":    *h.PidsLimit == 77,
		"network":      h.NetworkMode == "none",
		"root":         h.ReadonlyRootfs && !h.Privileged,
		"capabilities": slices.Equal(h.CapDrop, []string{"ALL"}) && len(h.CapAdd) == 0,
		"security":     slices.Equal(h.SecurityOpt, []string{"no-new-privileges", "seccomp=" + seccompProfile()}),
		"user":         got.Config.User == "65532:65532",
		"shm":          h.IpcMode == "none",
		"log":          h.LogConfig.Type == "none",
		"tmpfs":        len(h.Tmpfs) == 2 && h.Tmpfs["/dev/shm"] == "rw,noexec,nosuid,nodev,mode=1777,size=157286400" && h.Tmpfs["/tmp"] == "rw,exec,nosuid,nodev,mode=1777,size=157286400",
		"mounts":       len(got.Mounts) == 3 && !got.Mounts[0].RW && !got.Mounts[1].RW && !got.Mounts[2].RW && h.Mounts[0].BindOptions.NonRecursive,
		"label":        got.Config.Labels["buildgate.sandbox"] == d.Owner.ID,
		"init":         got.Path == "/usr/local/bin/gate-init",
	} {
		if !ok {
			t.Errorf("%s is wrong in %+v", name, h)
		}
	}
}

type config = *containerConfig

func bind(source, target string, readOnly bool) func(config, *hostConfig) {
	return func(_ config, h *hostConfig) {
		h.Mounts = append(h.Mounts, mount.Mount{Type: mount.TypeBind, Source: source, Target: target, ReadOnly: readOnly})
	}
}

func TestEachWeakeningOfARealContainerFailsJustItsCheck(t *testing.T) {
	d := newDocker(t)
	sockets, nested := folder(t, 0o755), folder(t, 0o755)
	listener := must(net.Listen("unix", filepath.Join(sockets, "s")))
	defer func() { _ = listener.Close() }()
	file := filepath.Join(nested, "file")
	must(0, errors.Join(os.WriteFile(file, []byte("keep me"), 0o666), os.Mkdir(filepath.Join(nested, "inner"), 0o755)))
	closed := must(d.Engine.docker.NetworkCreate(t.Context(), d.Owner.ID, network.CreateOptions{Internal: true}))
	defer func() { _ = d.Engine.docker.NetworkRemove(context.Background(), closed.ID) }()

	oddName := "/a b\tc\nd\\012"
	if d.Engine.Info.Podman { // it cannot take a line feed in a mount
		oddName = strings.ReplaceAll(oddName, "\n", "")
	}
	for _, c := range []struct {
		check, detail string
		weaken        func(config, *hostConfig)
	}{
		{"user", "Uid", func(c config, _ *hostConfig) { c.User = "1000:65532" }},
		{"user", "Groups", func(_ config, h *hostConfig) { h.GroupAdd = []string{"5"} }},
		{"no_capabilities", "Cap", func(_ config, h *hostConfig) { h.CapAdd = []string{"CHOWN"} }},
		{"no_new_privileges", "is 0", func(_ config, h *hostConfig) { h.SecurityOpt = h.SecurityOpt[1:] }},
		{"seccomp", "is 0", func(_ config, h *hostConfig) { h.SecurityOpt[1] = "seccomp=unconfined" }},
		{"no_network", "eth0", func(c config, h *hostConfig) {
			c.NetworkDisabled, h.NetworkMode = false, container.NetworkMode(d.Owner.ID)
		}},
		// The engine then mounts /etc/hosts and its kind writable too.
		{"read_only_root read_only_mounts", "/ is writable", func(_ config, h *hostConfig) { h.ReadonlyRootfs = false }},
		{"read_only_mounts", `"/src"`, func(_ config, h *hostConfig) { h.Mounts[0].ReadOnly = false }},
		{"read_only_mounts", `"/dev/shm"`, func(_ config, h *hostConfig) { h.Tmpfs["/dev/shm"] = "rw,mode=1777" }},
		{"read_only_mounts", `"/dev/shm"`, func(c config, h *hostConfig) {
			delete(h.Tmpfs, "/dev/shm")
			bind(nested, "/dev/shm", false)(c, h)
		}},
		{"read_only_mounts", `"/etc/debian_version"`, bind(file, "/etc/debian_version", false)},
		{"read_only_mounts", `"/tmp2"`, bind(nested, "/tmp2", false)},
		{"read_only_mounts", `"/tmp/in"`, bind(nested, "/tmp/in", false)},
		{"read_only_mounts", strconv.Quote(oddName), bind(nested, oddName, false)},
		{"read_only_mounts", `"/mnt/inner"`, func(c config, h *hostConfig) {
			bind(nested, "/mnt", true)(c, h)
			bind(folder(t, 0o755), "/mnt/inner", false)(c, h)
		}},
		{"no_sockets", `"/mnt/s"`, bind(sockets, "/mnt", true)},
		{"no_sockets", `"/etc/debian_version"`, bind(filepath.Join(sockets, "s"), "/etc/debian_version", true)},
		{"environment", "LEAK", func(c config, _ *hostConfig) { c.Env = append(c.Env, "LEAK=value") }},
		{"environment trusted_path", `"/tmp/bin"`, func(c config, _ *hostConfig) { c.Env[2] = "PATH=/tmp/bin:/usr/bin" }},
		{"limits", "memory", func(_ config, h *hostConfig) { h.Memory, h.MemorySwap = 400<<20, 400<<20 }},
		{"limits", "swap", func(_ config, h *hostConfig) { h.MemorySwap = 400 << 20 }},
		{"limits", "process", func(_ config, h *hostConfig) { h.PidsLimit = nil }},
		{"limits", "CPU", func(_ config, h *hostConfig) { h.NanoCPUs = 0 }},
		{"workspace", "GATE_WORKSPACE_ROOT", func(_ config, h *hostConfig) { h.Mounts[0].Source = folder(t, 0o755) }},
	} {
		d.weaken, d.AllowUnknown = c.weaken, true // allowing the unknown never allows a violation
		box, err := d.Start(t.Context(), limits, false)
		fault, ok := errors.AsType[*buildgate.Fault](err)
		if !ok {
			if t.Errorf("%s, %s: got %v", c.check, c.detail, err); box != nil {
				box.Close()
			}
			continue
		}
		var failed []string
		for _, check := range fault.Isolation.Checks {
			if check.Outcome != api.OutcomeHeld {
				failed = append(failed, check.Name)
			}
		}
		if strings.Join(failed, " ") != c.check || fault.Code != api.CodeNotIsolated || !strings.Contains(fault.Message, c.detail) || strings.Contains(fault.Message, "value") {
			t.Errorf("%s, %s: got %s", c.check, c.detail, fault.Message)
		}
	}
	if kept := must(os.ReadFile(file)); string(kept) != "keep me" {
		t.Errorf("a check changed a file to %q", kept)
	}
}

func TestAFolderThatCannotBeListedRunsOnlyIfAllowedAndWithholdsTheClaim(t *testing.T) {
	d := newDocker(t)
	d.weaken = bind(folder(t, 0o711), "/mnt", true)
	_, err := d.Start(t.Context(), limits, false)
	if fault, ok := errors.AsType[*buildgate.Fault](err); !ok || !strings.Contains(fault.Message, "no_sockets is unknown") {
		t.Fatalf("got %v", err)
	}
	d.AllowUnknown = true
	box := must(d.Start(t.Context(), limits, false))
	defer box.Close()
	if box.Isolation.Claim != api.ClaimWithheld || !strings.Contains(box.Isolation.Reason, `"/mnt" can be entered but not listed`) {
		t.Errorf("got %+v", box.Isolation)
	}
}

func TestAWorkspaceThatShowsOtherFilesThanWereWrittenRunsNothing(t *testing.T) {
	box := must(newDocker(t).Start(t.Context(), limits, false))
	defer box.Close()
	must(0, box.Fill([]buildgate.File{{Path: "A.cs"}}))
	_, _, err := box.Do(t.Context(), guest.Request{Op: guest.OpExec, Argv: []string{"/bin/true"}, Load: 2, Timeout: time.Minute}, nil, nil)
	if err == nil || !strings.Contains(err.Error(), "1 files, not 2") {
		t.Errorf("got %v", err)
	}
}

func TestTheReaperTakesADeadOwnersLeftoversAndNotALiveOnes(t *testing.T) {
	d := newDocker(t)
	other := func() *Docker {
		engine := must(Connect(t.Context()))
		t.Cleanup(func() { _ = engine.Close() })
		return &Docker{Engine: engine, Image: d.Image, Owner: must(workspace.NewOwner(d.Owner.Root)), Log: d.Log, Feed: d.Feed}
	}
	live, dead := other(), other()
	kept, own := must(live.Start(t.Context(), limits, false)), must(d.Start(t.Context(), limits, false))
	left := must(dead.Start(t.Context(), limits, false))
	must(0, dead.Owner.Close())

	if reaped := must(d.Engine.Reap(t.Context(), d.Owner)); reaped != 1 {
		t.Errorf("reaped %d", reaped)
	}
	<-left.lost
	for _, box := range []*Box{kept, own} {
		reply, _, err := box.Do(t.Context(), guest.Request{Op: guest.OpExec, Argv: []string{"/bin/true"}, Timeout: time.Minute}, nil, nil)
		if err != nil || *reply.Exit != 0 {
			t.Errorf("a live sandbox was harmed: %v", err)
		}
		box.Close()
	}
	must(0, live.Owner.Close())
}

func TestACancelledStartLeavesNothingAtAnyMoment(t *testing.T) {
	d := newDocker(t)
	for delay := time.Millisecond; delay < time.Second; delay *= 3 {
		ctx, cancel := context.WithTimeout(t.Context(), delay)
		if box, err := d.Start(ctx, limits, false); err == nil {
			box.Close()
		}
		cancel()
		if containers, _ := gatetest.Leftovers(t, d.Owner.Root); len(containers) > 0 {
			t.Errorf("after %v: %v", delay, containers)
		}
	}
}

func TestTheCurrentDockerContextNamesTheEngine(t *testing.T) {
	dir := t.TempDir()
	meta := filepath.Join(dir, "contexts/meta/2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881") // "x"
	must(0, errors.Join(os.MkdirAll(meta, 0o700), os.WriteFile(dir+"/config.json", []byte(`{"currentContext": "x"}`), 0o600),
		os.WriteFile(meta+"/meta.json", []byte(`{"Endpoints": {"docker": {"Host": "unix://`+dir+`/none.sock"}}}`), 0o600)))
	t.Setenv("DOCKER_CONFIG", dir)
	t.Setenv("DOCKER_HOST", "")
	t.Setenv("DOCKER_CONTEXT", "")
	_, err := Connect(t.Context())
	if missing, ok := errors.AsType[*NoEngineError](err); !ok || missing.Host != "unix://"+dir+"/none.sock" {
		t.Errorf("got %v", err)
	}
}
