package sandbox

import (
	"context"
	"fmt"
	"net"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/docker/docker/api/types/network"
	"golang.org/x/sys/unix"

	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

func TestASandboxCannotReachAListenerThatAContainerWithANetworkCan(t *testing.T) {
	d := newDocker(t)
	closed := must(d.Engine.docker.NetworkCreate(t.Context(), d.Owner.ID, network.CreateOptions{Internal: true}))
	defer func() { _ = d.Engine.docker.NetworkRemove(context.Background(), closed.ID) }()
	gateway := must(d.Engine.docker.NetworkInspect(t.Context(), closed.ID, network.InspectOptions{})).IPAM.Config[0].Gateway
	listener, err := listenOnEnginesSide(gateway + ":0")
	if err != nil {
		t.Fatalf("this test must run on the engine's machine: %v", err)
	}
	defer func() { _ = listener.Close() }()
	go greet(listener)
	dial := fmt.Sprintf("cat </dev/tcp/%s/%d", gateway, listener.Addr().(*net.TCPAddr).Port)

	control := gatetest.Docker(t, "", "run", "--rm", "--network", d.Owner.ID, "--entrypoint", "/bin/bash", d.Image.ID, "-c", dial)
	if control != greeting {
		t.Fatalf("a container on the listener's network got %q, so this test would prove nothing", control)
	}

	box := must(d.Start(t.Context(), limits, false))
	defer box.Close()
	request := guest.Request{Op: guest.OpExec, Argv: []string{"/bin/bash", "-c", dial}, Timeout: time.Minute, MaxOutput: 1024}
	reply, _, err := box.Do(t.Context(), request, nil, nil)
	if err != nil || reply.TimedOut || *reply.Exit == 0 || reply.Stdout.Text() != "" {
		t.Errorf("the sandbox got %q, %q, %v", reply.Stdout.Text(), reply.Stderr.Text(), err)
	}
}

const greeting = "reached"

func greet(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		_, _ = fmt.Fprintln(conn, greeting)
		_ = conn.Close()
	}
}

// listenOnEnginesSide listens in the network namespace of the private engine that set-up starts, if that is in use.
func listenOnEnginesSide(address string) (net.Listener, error) {
	path := os.Getenv("GATE_ENGINE_NETNS")
	if path == "" {
		return net.Listen("tcp", address)
	}
	namespace, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = namespace.Close() }()
	var listener net.Listener
	failed := make(chan error)
	go func() {
		// The thread is never unlocked, so it ends with this goroutine and nothing else runs in the namespace.
		runtime.LockOSThread()
		err := unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET)
		if err == nil {
			listener, err = net.Listen("tcp", address)
		}
		failed <- err
	}()
	err = <-failed
	return listener, err
}
