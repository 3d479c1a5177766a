package stack

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/auth"
)

func TestHangupReloadsTheTokens(t *testing.T) {
	file := filepath.Join(t.TempDir(), "tokens.json")
	must(t, os.WriteFile(file, []byte("[]"), 0o600))
	s := gatetest.Start(t, gatetest.Options{Workers: -1, APIEnv: []string{"GATE_TOKENS_FILE=" + file}})
	token, entry, err := auth.NewToken("team", []buildgate.Scope{buildgate.ScopeRead}, time.Time{})
	must(t, err)
	list, err := json.Marshal([]auth.Entry{entry})
	must(t, err)
	caller := gatetest.Caller{TB: t, URL: s.URL, Token: token}
	for _, step := range []struct {
		content, logged string
		status          int
	}{
		{string(list), "tokens reloaded", http.StatusOK},
		{"[{", "stay in force", http.StatusOK},
		{"[]", "tokens reloaded", http.StatusUnauthorized},
	} {
		must(t, os.WriteFile(file, []byte(step.content), 0o600))
		before := len(s.API.Log())
		s.API.Signal(syscall.SIGHUP)
		gatetest.Eventually(t, patience, step.logged, func() bool { return strings.Contains(s.API.Log()[before:], step.logged) })
		if got := caller.Do("GET /v1/builds", nil).Status; got != step.status {
			t.Errorf("with the file %s: got %d, want %d", step.content, got, step.status)
		}
	}
}

func TestStoppingAPIEndsItsStreams(t *testing.T) {
	s := gatetest.Start(t, gatetest.Options{Workers: -1})
	caller := s.Caller(t)
	stream, err := caller.Open("GET /v1/builds/"+caller.Submit(gatetest.Source(1, 0)).ID+"/events", nil)
	must(t, err)
	defer func() { _ = stream.Body.Close() }()
	if code := s.API.Stop(syscall.SIGTERM); code != 0 {
		t.Errorf("the API exited with %d", code)
	}
	if err := stream.Write(new(strings.Builder)); err != nil {
		t.Errorf("the stream was cut, not ended: %v", err)
	}
}

func TestWrongSettingStopsStartUpAndSaysWhy(t *testing.T) {
	guarded, _ := gatetest.StartRedis(t, "--requirepass", "right")
	open := gatetest.Redis(t)
	for _, c := range []struct{ command, setting, says string }{
		{"gate-api", "GATE_TOKEN=", "there is no token"},
		{"gate-api", "GATE_TOKENS_FILE=/no/such/file", "/no/such/file"},
		{"gate-api", "GATE_RETENTION=soon", "GATE_RETENTION"},
		{"gate-api", "GATE_MAX_UNFINISHED=0", "GATE_MAX_UNFINISHED"},
		{"gate-api", "GATE_LISTEN=8080", "GATE_LISTEN"},
		{"gate-api", "GATE_WEBHOOK_ALLOW=http://127.0.0.1:1/", "GATE_WEBHOOK_SECRET"},
		{"gate-api", "GATE_REDIS_URL=redis://:hunter2%@127.0.0.1", "GATE_REDIS_URL"},
		{"gate-api", "GATE_REDIS_URL=" + strings.Replace(guarded, "//", "//:hunter2@", 1), "WRONGPASS"},
		{"gate-worker", "GATE_REDIS_URL=" + guarded, "NOAUTH"},
		{"gate-worker", "GATE_LOG_LEVEL=loud", "GATE_LOG_LEVEL"},
		{"gate-worker", "GATE_WARM_UP_BUILDS=0", "GATE_WARM_UP_BUILDS"},
		{"gate-worker", "GATE_IMAGE=buildgate/no-such-image", "gate image build"},
		{"gate-worker", "DOCKER_HOST=unix://" + filepath.Join(t.TempDir(), "none"), "engine"},
	} {
		cmd := exec.CommandContext(t.Context(), filepath.Join(gatetest.Binaries(t), c.command))
		cmd.Env = append(os.Environ(), "GATE_TOKEN=t", "GATE_LISTEN=127.0.0.1:0", "GATE_REDIS_URL="+open, "GATE_WORKSPACE_ROOT="+t.TempDir(), c.setting)
		stuck := time.AfterFunc(patience/4, func() { _ = cmd.Process.Signal(os.Interrupt) })
		out, err := cmd.CombinedOutput()
		stuck.Stop()
		if err == nil || !strings.Contains(string(out), c.says) || strings.Contains(string(out), "hunter2") {
			t.Errorf("%s %s: %v, and it must say %q but no password: %s", c.setting, c.command, err, c.says, out)
		}
	}
}
