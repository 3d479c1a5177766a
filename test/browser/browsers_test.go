package browser_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

// Each browser starts once, and can resolve no name, so that it reaches nothing but the test's own servers.
var browsers = []struct {
	name    string
	session func() *session
}{{"chromium", sync.OnceValue(startChromium)}, {"firefox", sync.OnceValue(startFirefox)}}

// inEachBrowser runs a test in the browsers side by side, each with a new tab.
func inEachBrowser(t *testing.T, test func(t *testing.T, b *tab)) {
	t.Helper()
	inTurn(t, func(t *testing.T, b *tab) {
		t.Parallel()
		test(t, b)
	})
}

// everyBrowser returns a new tab of each, for a test in which all see the same thing happen.
func everyBrowser(t *testing.T) (tabs []*tab) {
	t.Helper()
	gatetest.SkipShort(t)
	for _, browser := range browsers {
		tabs = append(tabs, newTab(t, browser.session()))
	}
	return tabs
}

// inTurn runs a test in one browser after the other, where the two would get in each other's way.
func inTurn(t *testing.T, test func(t *testing.T, b *tab)) {
	t.Helper()
	gatetest.SkipShort(t)
	for _, browser := range browsers {
		t.Run(browser.name, func(t *testing.T) { test(t, newTab(t, browser.session())) })
	}
}

// startChromium goes through chromedriver, since Chromium does not speak BiDi itself.
func startChromium() *session {
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--disable-component-update", "--disable-dev-shm-usage", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--remote-debugging-pipe", // with it, the browser ends when its driver does
	}
	if os.Geteuid() == 0 { // as root it will not start with one
		args = append(args, "--no-sandbox")
	}
	address := serve(newHome(), "chromedriver", "--port=")
	request, err := json.Marshal(object{"capabilities": object{"alwaysMatch": object{"webSocketUrl": true, "goog:chromeOptions": object{"args": args}}}})
	check(err)
	response, err := (&http.Client{Timeout: patience}).Post("http://"+address+"/session", "application/json", bytes.NewReader(request))
	check(err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	check(err)
	var created struct {
		Value struct{ Capabilities struct{ WebSocketURL string } }
	}
	if json.Unmarshal(answer, &created) != nil || created.Value.Capabilities.WebSocketURL == "" {
		scope.Fatalf("chromedriver started no browser: %s", answer)
	}
	s, err := connect("Chromium", created.Value.Capabilities.WebSocketURL)
	check(err)
	check(s.hearComplaints())
	return s
}

const firefoxPreferences = `
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.trr.mode", 5);
// Starting a process for each site, and spare ones, is most of a short test's time.
user_pref("fission.autostart", false);
user_pref("dom.ipc.processCount", 1);
user_pref("dom.ipc.processPrelaunch.enabled", false);
`

func startFirefox() *session {
	program := "firefox-esr"
	if _, err := exec.LookPath(program); err != nil {
		program = "firefox"
	}
	home := newHome()
	check(os.WriteFile(filepath.Join(home, "user.js"), []byte(firefoxPreferences), 0o600))
	address := serve(home, program, "--remote-debugging-port=", "--headless", "--no-remote", "--profile", home)
	var s *session
	gatetest.Eventually(scope, patience, "Firefox takes a connection", func() bool { // it listens before it has the route
		var err error
		s, err = connect("Firefox", "ws://"+address+"/session")
		return err == nil
	})
	check(s.call("session.new", object{"capabilities": object{}}, nil))
	check(s.hearComplaints())
	return s
}

func newHome() string {
	home, err := os.MkdirTemp("", "browser-")
	check(err)
	scope.Cleanup(func() { _ = os.RemoveAll(home) })
	return home
}

// serve starts a program that keeps all its files in home, and returns its address once it listens there.
func serve(home, program, portFlag string, args ...string) string {
	address := gatetest.FreeAddress(scope)
	_, port, err := net.SplitHostPort(address)
	check(err)
	server := exec.Command(program, append(args, portFlag+port)...)
	server.Env = append(os.Environ(), "TMPDIR="+home, "HOME="+home)
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL} // a test that panics cleans nothing up
	if err := server.Start(); err != nil {
		scope.Fatalf("%v; `make test` installs it", err)
	}
	scope.Cleanup(func() {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL) // its children are in its group
		_ = server.Wait()
	})
	gatetest.Eventually(scope, patience, program+" listens", func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
	return address
}

func check(err error) {
	if err != nil {
		scope.Fatalf("starting a browser: %v", err)
	}
}
