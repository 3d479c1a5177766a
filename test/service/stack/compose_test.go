package stack

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestComposeStackBuildsOverHTTP_long(t *testing.T) {
	gatetest.SkipShort(t)
	dir, project, address := t.TempDir(), fmt.Sprint("buildgate-test-", os.Getpid()), gatetest.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	root := filepath.Join(dir, "work spaces")
	shell := func(script string) string {
		t.Helper()
		cmd := exec.Command("bash", "-ec", "umask 077\n"+script)
		cmd.Dir = gatetest.Root(t)
		cmd.Env = append(os.Environ(), "GATE_STACK_NAME="+project, "GATE_STACK_DIR="+dir, "GATE_PORT="+port, "GATE_WORKSPACE_ROOT="+root,
			"GATE_FEED_DIR="+filepath.Join(dir, "feed"), "GATE_WORKERS=2", "GATE_CONCURRENCY=1")
		var complaints strings.Builder
		cmd.Stderr = &complaints
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s%s", script, err, out, &complaints)
		}
		return string(out)
	}
	t.Cleanup(func() {
		shell("scripts/stack.sh down --volumes")
		wantNoLeftovers(t, root)
		gatetest.Docker(t, "", "image", "rm", "buildgate/api:"+project, "buildgate/worker:"+project)
	})

	must(t, os.WriteFile(filepath.Join(dir, "worker.env"), []byte("GATE_WARM_UP_BUILDS=1\n"), 0o600))
	_, printed, _ := strings.Cut(shell("scripts/stack.sh up"), "Try it:")
	answer, token, _ := strings.Cut(shell(printed+`printf %s "$GATE_TOKEN"`), "\n")
	var build api.Build
	if err := json.Unmarshal([]byte(answer), &build); err != nil || build.Status != api.StatusFailed || build.Diagnostics[0].Code != "CS0029" {
		t.Fatalf("the printed curl line gave %s", answer)
	}
	caller := gatetest.Caller{TB: t, URL: "http://" + address, Token: token}
	wantVerdict(t, caller.Build(gatetest.WithCommand(gatetest.Source(1, 0), "true")), api.StatusPassed, 1)
	if workers := gatetest.Decode[api.WorkerList](caller.Do("GET /v1/workers", nil), http.StatusOK).Workers; len(workers) != 2 {
		t.Errorf("got %d workers, want 2", len(workers))
	}

	for service, want := range map[string]string{
		"api":   "user=65532:65532 mounts=/etc/buildgate ports=127.0.0.1",
		"redis": "user= mounts=/data ports=",
	} {
		const format = "user={{.Config.User}} mounts={{range .Mounts}}{{.Destination}}{{end}} ports={{range .HostConfig.PortBindings}}{{range .}}{{.HostIp}}{{end}}{{end}}"
		if got := gatetest.Docker(t, "", "inspect", "--format", format, project+"-"+service+"-1"); got != want {
			t.Errorf("%s has %q, want %q", service, got, want)
		}
	}
	if got := gatetest.Docker(t, "", "exec", project+"-redis-1", "sh", "-c", "unset REDISCLI_AUTH; redis-cli ping"); !strings.Contains(got, "NOAUTH") {
		t.Errorf("Redis without its password answers %q", got)
	}

	shell("scripts/stack.sh compose kill -s HUP api && scripts/stack.sh compose kill -s QUIT api") // a reload, and then a crash
	gatetest.Eventually(t, patience, "the API is started again", func() bool {
		return gatetest.Docker(t, "", "inspect", "--format", "{{.RestartCount}} {{.State.Health.Status}}", project+"-api-1") == "1 healthy"
	})
	shell("scripts/stack.sh compose restart redis")
	gatetest.Eventually(t, patience, "the stack is ready again", func() bool { return caller.Do("GET /readyz", nil).Status == http.StatusOK })
	wantVerdict(t, caller.Get(build.ID), api.StatusFailed, 1)
}
