package browser_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

// Each browser starts once, and can resolve no name, so that it reaches nothing but the test's own servers.
var browsers = []struct {
	name    string
	session func() *session
}{
	{"chromium", sync.OnceValue(func() *session {
		args := []string{
			"--headless", "--disable-gpu", "--disable-quic", "--disable-component-update", "--disable-dev-shm-usage", "--no-proxy-server",
			"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
			"--remote-debugging-pipe", // with it, the browser ends when its driver does
		}
		if os.Geteuid() == 0 { // as root it will not start with one
			args = append(args, "--no-sandbox")
		}
		return startBrowser("chromedriver", object{"goog:chromeOptions": object{"args": args}})
	})},
	{"firefox", sync.OnceValue(func() *session {
		return startBrowser("geckodriver", object{"moz:firefoxOptions": object{
			"args": []string{"-headless"}, "prefs": object{"network.dns.disabled": true, "network.proxy.type": 0, "network.trr.mode": 5},
		}}, "--websocket-port=0")
	})},
}

// inEachBrowser runs a test in one browser after the other, each time with a new tab.
func inEachBrowser(t *testing.T, test func(t *testing.T, b *tab)) {
	t.Helper()
	gatetest.SkipShort(t)
	for _, browser := range browsers {
		t.Run(browser.name, func(t *testing.T) { test(t, newTab(t, browser.session())) })
	}
}

// startBrowser has a WebDriver server start its browser.
func startBrowser(driver string, capabilities object, args ...string) *session {
	check := func(err error) {
		if err != nil {
			scope.Fatalf("%s, which `make test` installs: %v", driver, err)
		}
	}
	address := gatetest.FreeAddress(scope)
	_, port, err := net.SplitHostPort(address)
	check(err)
	profiles, err := os.MkdirTemp("", "browser-")
	check(err)
	scope.Cleanup(func() { _ = os.RemoveAll(profiles) })
	server := exec.Command(driver, append(args, "--port="+port)...)
	server.Env, server.SysProcAttr = append(os.Environ(), "TMPDIR="+profiles, "HOME="+profiles), &syscall.SysProcAttr{Setpgid: true}
	check(server.Start())
	scope.Cleanup(func() {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL) // the browser is in its group
		_ = server.Wait()
	})

	capabilities["webSocketUrl"] = true
	request, err := json.Marshal(object{"capabilities": object{"alwaysMatch": capabilities}})
	check(err)
	var answer []byte
	gatetest.Eventually(scope, patience, driver+" answers", func() bool {
		response, err := (&http.Client{Timeout: patience}).Post("http://"+address+"/session", "application/json", bytes.NewReader(request))
		if err != nil {
			return false
		}
		defer func() { _ = response.Body.Close() }()
		answer, err = io.ReadAll(response.Body)
		return err == nil
	})
	var created struct {
		Value struct{ Capabilities struct{ WebSocketURL string } }
	}
	if json.Unmarshal(answer, &created) != nil || created.Value.Capabilities.WebSocketURL == "" {
		scope.Fatalf("%s started no browser: %s", driver, answer)
	}
	s, err := connect(created.Value.Capabilities.WebSocketURL)
	check(err)
	return s
}
