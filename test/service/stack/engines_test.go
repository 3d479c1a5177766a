package stack

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/store"
)

func TestTwoEnginesShareARedisOverTLSAndOneRestarts_long(t *testing.T) {
	gatetest.SkipShort(t)
	engine := newEngine(t)
	redisURL := "GATE_REDIS_URL=" + redisOverTLS(t)
	s := gatetest.Start(t, gatetest.Options{Workers: -1, APIEnv: []string{redisURL}, WorkerEnv: gatetest.SmallWorker(redisURL)})
	first := s.AddWorker()
	engine.run("start_private_engine", `docker -H "$FIRST_ENGINE" save "${GATE_IMAGE:-buildgate/dotnet-build:latest}" | docker load`)
	second := s.AddWorker("DOCKER_HOST="+engine.host, "GATE_WORKSPACE_ROOT="+t.TempDir())
	s.WaitReady()
	caller := s.Caller(t)

	// Each worker has one slot in the lane, so each takes one of these.
	for _, build := range []api.Build{startSleeper(t, caller, 1), caller.Submit(gatetest.WithCommand(gatetest.Source(2, 0), "true"))} {
		wantVerdict(t, caller.Wait(build.ID), api.StatusPassed, 1)
	}
	for _, worker := range []*gatetest.Process{first, second} {
		// A worker logs a build's end after it has stored the verdict.
		gatetest.Eventually(t, time.Minute, "each worker has built one", func() bool { return strings.Contains(worker.Log(), "build ended") })
	}

	first.Stop(syscall.SIGINT)
	build := startSleeper(t, caller, 3)
	// Its containerd dies with it, but a new engine would wait in vain for one that is still in the process table.
	engine.run(`kill -KILL "$(cat "$private_run/docker.pid")"`,
		`wait_for 60 test ! -e "/proc/$(cat "$private_run/exec/containerd/containerd.pid" 2>/dev/null || echo none)"`)
	caller.WaitFor(build.ID, api.StatusQueued)
	engine.run("start_private_engine")
	wantVerdict(t, caller.Wait(build.ID), api.StatusPassed, 1)
	wantVerdict(t, caller.Build(gatetest.Source(4, 1)), api.StatusFailed, 1)
	second.Stop(syscall.SIGINT)
	if left := gatetest.Docker(t, engine.host, "ps", "--all", "--quiet"); left != "" {
		t.Errorf("containers left on the second engine: %s", left)
	}
}

// engine is a Docker engine of the test's own, in its own network namespace.
type engine struct {
	t    *testing.T
	host string
	env  []string
}

func newEngine(t *testing.T) engine {
	if _, err := exec.LookPath("dockerd"); err != nil || os.Geteuid() != 0 {
		t.Fatal("a second engine needs root and dockerd; leave this test out with -skip TwoEngines")
	}
	dir, err := os.MkdirTemp("", "gate") // short, since it holds sockets
	must(t, err)
	first := gatetest.Docker(t, "", "context", "inspect", "--format", "{{.Endpoints.docker.Host}}")
	if host := os.Getenv("DOCKER_HOST"); host != "" {
		first = host
	}
	e := engine{t, "unix://" + dir + "/docker.sock", append(os.Environ(), "GATE_PRIVATE_HOME="+dir, "GATE_PRIVATE_RUN="+dir, "FIRST_ENGINE="+first)}
	t.Cleanup(func() {
		// An engine that was killed leaves containers, which only a start ends, and folders that are still mounted.
		e.run("start_private_engine", "stop_private_engine", `findmnt -rno TARGET | grep "^$private_home/" | sort -r | xargs -r umount`)
		must(t, os.RemoveAll(dir))
	})
	return e
}

func (e engine) run(commands ...string) {
	e.t.Helper()
	script := "set -e; for part in common install engine; do . scripts/lib/$part.sh; done\n" + strings.Join(commands, "\n")
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir, cmd.Env = gatetest.Root(e.t), e.env
	if out, err := cmd.CombinedOutput(); err != nil {
		e.t.Fatalf("%s: %v\n%s", commands, err, out)
	}
}

// redisOverTLS starts a Redis with a password and a certificate of its own authority, and returns its URL.
func redisOverTLS(t *testing.T) string {
	lender := httptest.NewTLSServer(nil) // for its certificate, which is for 127.0.0.1
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	dir := t.TempDir()
	certificate, keyFile := filepath.Join(dir, "certificate.pem"), filepath.Join(dir, "key.pem")
	must(t, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	address := gatetest.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	gatetest.StartRedis(t, "--port", "0", "--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", keyFile,
		"--tls-auth-clients", "no", "--requirepass", "secret")

	url := "rediss://:secret@" + address
	if _, err := store.CheckRedis(t.Context(), url); !store.Misconfigured(err) {
		t.Errorf("a certificate of an unknown authority gave %v", err)
	}
	return fmt.Sprintf("%s?ca_file=%s", url, certificate)
}
