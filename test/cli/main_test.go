// Package cli_test drives the real gate binary, on a real engine and against a real service.
package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
	"github.com/buildgate/buildgate/internal/gatetest"
)

// patience bounds a hang. It says nothing about speed.
const patience = 3 * time.Minute

var (
	scope   = new(gatetest.Scope)
	service = sync.OnceValue(func() *gatetest.Stack {
		return gatetest.Start(scope, gatetest.Options{WorkerEnv: gatetest.SmallWorker()})
	})
)

func TestMain(m *testing.M) {
	defer scope.Close()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// user has a folder to work in, and settings.
type user struct {
	t          *testing.T
	dir        string
	workspaces string
	env        []string
	stdin      string
}

// offline returns a user with no service and no engine.
func offline(t *testing.T) user {
	t.Helper()
	u := user{t: t, dir: t.TempDir(), workspaces: filepath.Join(t.TempDir(), "workspaces")}
	return u.with("GATE_URL=", "GATE_TOKEN=", "GATE_KEEP_WARM=", "NO_COLOR=", "TERM=xterm", "GATE_CONCURRENCY=1",
		"GATE_WORKSPACE_ROOT="+u.workspaces, "DOCKER_HOST=unix://"+filepath.Join(u.dir, "no-engine"), "PATH="+gatetest.Binaries(t)+":"+os.Getenv("PATH"))
}

// embedded returns a user with only an engine, who must leave nothing behind on it.
func embedded(t *testing.T) user {
	t.Helper()
	gatetest.SkipShort(t)
	u := offline(t).with("DOCKER_HOST=" + os.Getenv("DOCKER_HOST"))
	t.Cleanup(u.leftNothing)
	return u
}

// remote returns a user with only the service.
func remote(t *testing.T) user {
	t.Helper()
	gatetest.SkipShort(t)
	return offline(t).with("GATE_URL="+service().URL, "GATE_TOKEN="+service().Token)
}

func serviceClient(t *testing.T) *client.Client {
	t.Helper()
	gate, err := client.New(service().URL, service().Token)
	must(t, err)
	return gate
}

func (u user) with(env ...string) user {
	u.env = slices.Concat(u.env, env)
	return u
}

func (u user) typing(stdin string) user {
	u.stdin = stdin
	return u
}

func (u user) write(name, content string) {
	u.t.Helper()
	path := filepath.Join(u.dir, name)
	must(u.t, os.MkdirAll(filepath.Dir(path), 0o750))
	must(u.t, os.WriteFile(path, []byte(content), 0o600))
}

func (u user) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(u.dir, name)) // one that is not there yet is empty
	return string(content)
}

// command returns a command that is not started. The program "gate" is the one built from this checkout.
func (u user) command(program string, args ...string) *exec.Cmd {
	if program == "gate" {
		program = filepath.Join(gatetest.Binaries(u.t), program)
	}
	ctx, cancel := context.WithTimeout(u.t.Context(), patience)
	u.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = u.dir, append(os.Environ(), u.env...), 20*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd
}

// process is a command that was started.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

// start keeps the streams that cmd has already.
func (u user) start(cmd *exec.Cmd) *process {
	u.t.Helper()
	p := &process{Cmd: cmd, t: u.t}
	if cmd.Stdin == nil {
		cmd.Stdin = strings.NewReader(u.stdin)
	}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.stderr
	}
	must(u.t, cmd.Start())
	return p
}

func (p *process) exits(code int) (stdout, stderr string) {
	p.t.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != code {
		p.t.Fatalf("%q: want exit code %d, got %v\nstdout: %s\nstderr: %s", p.Args[1:], code, err, &p.stdout, &p.stderr)
	}
	return p.stdout.String(), p.stderr.String()
}

// gate runs the command to its end, which must be the exit code.
func (u user) gate(code int, args ...string) (stdout, stderr string) {
	u.t.Helper()
	return u.start(u.command("gate", args...)).exits(code)
}

func docker(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(context.WithoutCancel(t.Context()), "docker", args...).Output()
	must(t, err)
	return string(out)
}

func (u user) containers() []string {
	return strings.Fields(docker(u.t, "ps", "--all", "--quiet", "--filter", "label=buildgate.root="+u.workspaces))
}

// sleeping reports whether a sandbox of this user's has got as far as the target of [hanging].
func (u user) sleeping() bool {
	return slices.ContainsFunc(u.containers(), func(id string) bool {
		out, _ := exec.CommandContext(u.t.Context(), "docker", "top", id).Output() // it may have ended, or not begun
		return bytes.Contains(out, []byte("sleep infinity"))
	})
}

func (u user) leftNothing() {
	u.t.Helper()
	entries, err := os.ReadDir(u.workspaces)
	if containers := u.containers(); len(containers)+len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		u.t.Errorf("left behind: containers %v, workspaces %v, %v", containers, entries, err)
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	return value
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

const (
	good   = "public class Lamp { public int Size => 1; }"
	broken = "public class Lamp { public int Size => nothing; }"
	// hanging is a project whose build never ends.
	hanging = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
<Target Name="Hang" BeforeTargets="Restore;CoreCompile"><Exec Command="sleep infinity" /></Target></Project>`
)

// submission returns a line of JSON, with a project file if one is given.
func submission(ref, source string, project ...string) string {
	s := api.Submission{Ref: ref, Labels: map[string]string{"ref": ref}, Files: []api.File{api.NewFile("Lamp.cs", []byte(source), "")}}
	for _, content := range project {
		s.Files = append(s.Files, api.NewFile("Lamp.csproj", []byte(content), ""))
	}
	line, _ := json.Marshal(s) // it has only strings
	return string(line) + "\n"
}

// serviceHas waits until the service's newest build with this ref has the status.
func serviceHas(t *testing.T, ref string, status api.Status) {
	t.Helper()
	gate := serviceClient(t)
	gatetest.Eventually(t, patience, ref+" is "+string(status), func() bool {
		list, err := gate.List(t.Context(), client.Filter{Labels: map[string]string{"ref": ref}, Limit: 1})
		return err == nil && len(list.Builds) == 1 && list.Builds[0].Status == status
	})
}
