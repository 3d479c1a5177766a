// Package browser_test drives the dashboard of a real service in real Chromium and Firefox.
package browser_test

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/auth"
)

// patience bounds a hang. It says nothing about speed.
const patience = 2 * time.Minute

var (
	scope      = new(gatetest.Scope)
	tokensFile string
	service    = sync.OnceValue(func() *gatetest.Stack {
		dir, err := os.MkdirTemp("", "tokens-")
		if err == nil {
			scope.Cleanup(func() { _ = os.RemoveAll(dir) })
			tokensFile = filepath.Join(dir, "tokens.json")
			err = os.WriteFile(tokensFile, []byte("[]"), 0o600)
		}
		if err != nil {
			scope.Fatalf("%v", err)
		}
		return gatetest.Start(scope, gatetest.Options{APIEnv: []string{"GATE_TOKENS_FILE=" + tokensFile}, WorkerEnv: gatetest.SmallWorker("GATE_CONCURRENCY=2", "GATE_TOOLCHAINS=dotnet,python")})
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

func gate(t *testing.T) *client.Client {
	t.Helper()
	gatetest.SkipShort(t)
	c, err := client.New(service().URL, service().Token)
	must(t, err)
	return c
}

func build(t *testing.T, submission api.Submission) api.Build {
	t.Helper()
	build, err := gate(t).Build(t.Context(), submission)
	must(t, err)
	return build
}

// start submits a build, which is cancelled at the test's end so that it holds up no other.
func start(t *testing.T, submission api.Submission) api.Build {
	t.Helper()
	build, err := gate(t).Submit(t.Context(), submission)
	must(t, err)
	t.Cleanup(func() { cancel(t, build) })
	return build
}

func cancel(t *testing.T, build api.Build) {
	t.Helper()
	caller(t, service().Token).Do("POST /v1/builds/"+build.ID+"/cancel", nil)
}

func caller(t *testing.T, token string) gatetest.Caller {
	return gatetest.Caller{TB: t, URL: service().URL, Token: token}
}

// newTenant returns the token of a tenant that has built nothing. The token of the one before stops working.
func newTenant(t *testing.T, scopes ...buildgate.Scope) string {
	t.Helper()
	return newTokenOf(t, rand.Text(), scopes...)
}

func newTokenOf(t *testing.T, tenant string, scopes ...buildgate.Scope) string {
	t.Helper()
	token, entry, err := auth.NewToken(tenant, scopes, time.Time{})
	must(t, err)
	entries, err := json.Marshal([]auth.Entry{entry})
	must(t, err)
	must(t, os.WriteFile(tokensFile, entries, 0o600))
	service().API.Signal(syscall.SIGHUP)
	gatetest.Eventually(t, patience, "the API takes the token", func() bool { return caller(t, token).Do("GET /v1/grant", nil).Status == 200 })
	return token
}

func file(path, content string) api.File { return api.NewFile(path, []byte(content), "") }
