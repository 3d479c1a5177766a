package cli_test

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

const (
	goodGo   = "package main\n\nfunc main() {}\n"
	brokenGo = "package main\n\nfunc main() { nothing() }\n"
	sleeper  = "package main\n\nimport \"time\"\n\nfunc main() { time.Sleep(time.Hour) }\n"
)

// warmUser has GATE_KEEP_WARM, and a temporary folder of their own, so that they meet no other test's process.
type warmUser struct {
	user
	sockets string
}

func keepingWarm(u user) warmUser {
	u.t.Helper()
	temporary, err := os.MkdirTemp("/tmp", "gate") // short enough for a socket
	must(u.t, err)
	u.t.Cleanup(func() { _ = os.RemoveAll(temporary) })
	w := warmUser{u.with("GATE_KEEP_WARM=10m", "TMPDIR="+temporary), fmt.Sprintf("%s/buildgate-warm-%d", temporary, os.Geteuid())}
	u.t.Cleanup(func() {
		for _, pid := range w.processes() {
			_ = syscall.Kill(pid, syscall.SIGTERM) // it may have ended
		}
		w.awaitProcesses(0)
	})
	w.write("main.go", goodGo)
	return w
}

// processes returns the ids of the private processes that use this user's workspace root.
func (u user) processes() (pids []int) {
	entries, err := os.ReadDir("/proc")
	must(u.t, err)
	for _, entry := range entries {
		args, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "cmdline")) // most entries have none
		pid, err := strconv.Atoi(entry.Name())
		if err == nil && strings.Contains(string(args), "\x00--workspace-root="+u.workspaces+"\x00") {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (u user) awaitProcesses(n int) []int {
	u.t.Helper()
	var pids []int
	gatetest.Eventually(u.t, patience, fmt.Sprintf("there are %d private processes", n), func() bool {
		pids = u.processes()
		return len(pids) == n
	})
	return pids
}

func (w warmUser) leftNoSocket() {
	w.t.Helper()
	if entries, _ := os.ReadDir(w.sockets); len(entries) > 0 {
		w.t.Errorf("left behind: %v", entries)
	}
}

// reuses builds main.go, and reports whether its sandbox had served before.
func (u user) reuses() bool {
	u.t.Helper()
	out, _ := u.gate(0, "build", "main.go", "--format", "json")
	return decode[api.Build](u.t, out).Evidence.Isolation.Reused
}

// startSleeper returns once a program that never ends is running.
func (u user) startSleeper() *process {
	u.t.Helper()
	u.write("sleeper.go", sleeper)
	p := u.start(u.command("gate", "run", "sleeper.go", "--run-timeout", "3m", "--", "sleep", "infinity"))
	gatetest.Eventually(u.t, patience, "the program runs", u.sleeping)
	return p
}

var times = regexp.MustCompile(`[0-9.]+ ?(m?s|[KM]iB)\b`)

// answersAsWithout runs a command with the setting and without it, and returns all that it printed.
func (u user) answersAsWithout(code int, args ...string) string {
	u.t.Helper()
	printed := func(u user) string {
		stdout, stderr := u.gate(code, args...)
		return times.ReplaceAllString("stdout: "+stdout+"\nstderr: "+stderr, "TIME")
	}
	with, without := printed(u), printed(u.with("GATE_KEEP_WARM="))
	if with != without {
		u.t.Errorf("gate %q with the setting:\n%s\nand without:\n%s", args, with, without)
	}
	return with
}

func TestKeepWarmSharesOnePrivateProcessUntilStop(t *testing.T) {
	u := keepingWarm(embedded(t))
	// Both start at once, with a relative path in a setting, and with a pipe that the process must not keep.
	root, err := filepath.Rel(u.dir, u.workspaces)
	must(t, err)
	reader, writer, err := os.Pipe()
	must(t, err)
	var both []*process
	for range 2 {
		cmd := u.with("GATE_WORKSPACE_ROOT="+root).command("gate", "build", "main.go")
		cmd.ExtraFiles = []*os.File{writer, writer}
		both = append(both, u.start(cmd))
	}
	must(t, writer.Close())
	for _, p := range both {
		p.exits(0)
	}
	pids := u.processes()
	if len(pids) != 1 || !u.reuses() || !slices.Equal(u.processes(), pids) {
		t.Fatalf("the processes were %v and are %v, or the sandbox was new", pids, u.processes())
	}
	pipe, err := reader.Stat()
	must(t, err)
	held, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pids[0]))
	folder, err := os.Stat(u.dir)
	must(t, err)
	for _, path := range append(held, fmt.Sprintf("/proc/%d/cwd", pids[0])) {
		if info, err := os.Stat(path); err == nil && (os.SameFile(info, pipe) || os.SameFile(info, folder)) {
			t.Errorf("%s is the command's", path)
		}
	}
	sockets, _ := filepath.Glob(u.sockets + "/*.sock")
	for path, want := range map[string]fs.FileMode{u.sockets: 0o700, sockets[0]: 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}

	running := u.startSleeper()
	u.with("GATE_KEEP_WARM=", "GATE_WORKSPACE_ROOT=").gate(0, "stop")
	u.leftNothing()
	u.leftNoSocket()
	_, said := running.exits(3)
	contains(t, said, "stopped or killed")
	u.gate(0, "stop")
}

func TestKeepWarmAnswersAsWithoutIt(t *testing.T) {
	u := keepingWarm(embedded(t))
	u.write("broken.go", brokenGo)
	u.write("greeter/main.go", greeter)
	u.write("greeter/one.in", "world")
	u.write("greeter/one.out", "never")
	contains(t, u.answersAsWithout(1, "build", "broken.go"), "3 | func main() { nothing() }")
	contains(t, u.answersAsWithout(0, "run", "greeter", "--stdin", "greeter/one.in", "--", "hello"), "stdout: hello world\n")
	out, _ := u.gate(1, "test", "greeter", "--format", "json")
	tested := decode[api.Build](t, out)
	if tested.Tests == nil || tested.Tests.Results[0].Name != "one" {
		t.Errorf("got %s", out)
	}
	contains(t, u.answersAsWithout(2, "build", "main.go", "--base", tested.ID), "not_found")
	contains(t, u.answersAsWithout(2, "build", "main.go", "--memory-mb", "99999", "--format", "json"), "memory_mb")
	// Nor does a command get another's verdict.
	if out, _ := u.gate(1, "build", "broken.go", "--format", "json"); decode[api.Build](t, out).Cached {
		t.Errorf("got %s", out)
	}
}

func TestKeepWarmKeepsNothingWhenThereIsNothingToKeep(t *testing.T) {
	u := keepingWarm(offline(t))
	u.gate(0, "stop")
	contains(t, u.with("GATE_URL=http://"+gatetest.FreeAddress(t), "GATE_TOKEN=t", "GATE_RETRY_FOR=0").
		answersAsWithout(3, "build", "main.go"), "refused")
	contains(t, u.with("GATE_BACKEND=host").answersAsWithout(3, "build", "main.go", "--allow-unsandboxed"), "no host backend")
	for value, want := range map[string]string{"-1m": "such as 10m", "10": "GATE_KEEP_WARM"} {
		_, said := u.with("GATE_KEEP_WARM="+value).gate(2, "build", "main.go")
		contains(t, said, want)
	}
	if _, err := os.Stat(u.sockets); err == nil {
		t.Error("a command that keeps nothing warm made the sockets' folder")
	}
	contains(t, u.answersAsWithout(3, "build", "main.go"), "no-engine")
	contains(t, u.with("GATE_CONCURRENCY=0").answersAsWithout(3, "build", "main.go"), "GATE_CONCURRENCY")
	u.awaitProcesses(0)
	u.leftNoSocket()
}

func TestKeepWarmRefusesAFolderThatIsNotPrivate(t *testing.T) {
	spoil := map[string]func(path string) error{
		"open to other users": func(path string) error { return os.Chmod(path, 0o755) },
		"is a link":           func(path string) error { _ = os.Rename(path, path+"2"); return os.Symlink(path+"2", path) },
	}
	if os.Geteuid() == 0 { // nobody else can give a folder away
		spoil["belongs to another user"] = func(path string) error { return os.Chown(path, 65534, 65534) }
	}
	for want, change := range spoil {
		u := keepingWarm(offline(t))
		must(t, os.Mkdir(u.sockets, 0o700))
		must(t, change(u.sockets))
		for _, args := range [][]string{{"build", "main.go"}, {"stop"}} {
			_, said := u.gate(3, args...)
			contains(t, said, u.sockets, want)
		}
		u.leftNoSocket()
	}
}

func TestKeepWarmWorksBelowALongTemporaryFolder(t *testing.T) {
	u := keepingWarm(embedded(t))
	long := filepath.Join(t.TempDir(), strings.Repeat("long", 30))
	must(t, os.Mkdir(long, 0o700))
	u.user = u.with("TMPDIR=" + long)
	u.gate(0, "build", "main.go")
	links, _ := filepath.Glob("/tmp/buildgate-warm-*-*/*.root")
	for _, link := range links {
		if root, _ := os.Readlink(link); root == u.workspaces {
			u.sockets = filepath.Dir(link)
		}
	}
	u.gate(0, "stop")
	u.leftNothing()
	must(t, os.Remove(u.sockets)) // it is there, and empty
}

func TestKeepWarmLetsABuildOutlastIdleTimeAndReplacementUntilItIsInterrupted(t *testing.T) {
	u := keepingWarm(embedded(t))
	running := u.startSleeper()
	first := u.processes()
	u.with("GATE_KEEP_WARM=1ms").gate(0, "build", "main.go")
	if u.with("GATE_MAX_FILES=77").reuses() || len(u.processes()) != 2 || !u.sleeping() {
		t.Fatalf("the sandbox was reused under other settings, or the program has ended; processes: %v", u.processes())
	}
	must(t, running.Process.Signal(os.Interrupt))
	if stdout, stderr := running.exits(130); stdout != "" || stderr != "gate: interrupted\n" {
		t.Errorf("stdout %q, stderr %q", stdout, stderr)
	}
	if second := u.awaitProcesses(1); slices.Equal(second, first) || u.sleeping() {
		t.Error("the old process or its program goes on")
	}
	// The last command sets the time.
	if !u.with("GATE_MAX_FILES=77", "GATE_KEEP_WARM=200ms").reuses() {
		t.Error("the sandbox was new")
	}
	u.awaitProcesses(0)
	u.leftNoSocket()
}

func TestKeepWarmReplacesTheProcessForANewBinaryOrImage(t *testing.T) {
	images, _ := offline(t).gate(0, "image", "list", "all")
	names, tag := strings.Fields(images), "buildgate/test:"+strings.ToLower(rand.Text())
	u := keepingWarm(embedded(t).with("GATE_IMAGE_GO=" + tag))
	docker(t, "tag", names[slices.Index(names, "go")+1], tag)
	t.Cleanup(func() { docker(t, "rmi", tag) })
	u.gate(0, "build", "main.go")

	// The old sandbox would pass this. An image with no Go cannot, and each command is warned of it.
	docker(t, "tag", names[slices.Index(names, "dotnet")+1], tag)
	u.gate(1, "build", "main.go")
	contains(t, u.answersAsWithout(1, "build", "main.go"), "built by another version")
	before := u.awaitProcesses(1)

	content, err := os.ReadFile(filepath.Join(gatetest.Binaries(t), "gate"))
	must(t, err)
	other := filepath.Join(t.TempDir(), "gate")
	must(t, os.WriteFile(other, content, 0o700))
	u.start(u.command(other, "build", "main.go")).exits(1)
	if slices.Equal(u.awaitProcesses(1), before) {
		t.Error("another binary's process was used")
	}
}

func TestKeepWarmLeavesNothingOnceKilled(t *testing.T) {
	u := keepingWarm(embedded(t))
	kill := func() {
		must(t, syscall.Kill(u.awaitProcesses(1)[0], syscall.SIGKILL))
		u.awaitProcesses(0)
		gatetest.Eventually(t, patience, "the sandboxes are gone", func() bool { return len(u.containers()) == 0 })
	}
	u.gate(0, "build", "main.go")
	kill()
	u.gate(0, "build", "main.go") // past the stale socket
	if sockets, _ := filepath.Glob(u.sockets + "/*.sock"); len(sockets) != 1 {
		t.Errorf("the sockets are %v", sockets)
	}
	kill()
	u.with("GATE_WORKSPACE_ROOT=").gate(0, "stop")
	u.leftNothing()
	u.leftNoSocket()

	u.gate(0, "build", "main.go")
	kill()
	u.with("GATE_KEEP_WARM=").gate(2, "build", "main.go", "--memory-mb", "99999")
	u.leftNothing()
	u.leftNoSocket()
}
