package service

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/auth"
	"github.com/buildgate/buildgate/internal/service/dispatch"
	"github.com/buildgate/buildgate/internal/service/httpapi"
	"github.com/buildgate/buildgate/internal/service/store"
	"github.com/buildgate/buildgate/internal/service/webhook"
	"github.com/buildgate/buildgate/internal/service/worker"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

const (
	patience      = time.Minute
	lease         = 10 * time.Second // longer than a worker's own, so that a crowded machine loses no attempt
	webhookSecret = "whsec_MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIzNDU2Nzg5"
)

func TestMain(m *testing.M) {
	logging.Disable()
	m.Run()
}

// gate is an API with a sweeper and a sender of webhooks. It has no worker until a test adds one.
type gate struct {
	gatetest.Caller
	t           *testing.T
	redisURL    string
	redis       *gatetest.Process
	dispatcher  *dispatch.Dispatcher
	config      httpapi.Config
	tokens      []auth.Entry
	tokensFile  string
	baseWait    time.Duration
	workerBytes int
	log         *logBuffer
}

func newGate(t *testing.T, changes ...func(*httpapi.Config)) *gate {
	t.Helper()
	t.Parallel()
	url, process := gatetest.StartRedis(t)
	g := newGateOn(t, url, 0, changes...)
	g.redis = process
	return g
}

func newGateOn(t *testing.T, redisURL string, replicas int, changes ...func(*httpapi.Config)) *gate {
	t.Helper()
	g := &gate{t: t, redisURL: redisURL, tokensFile: filepath.Join(t.TempDir(), "tokens.json"), baseWait: patience, log: new(logBuffer)}
	g.dispatcher = g.connect()
	g.dispatcher.Log = slog.New(slog.NewMultiHandler(g.dispatcher.Log.Handler(), slog.NewTextHandler(g.log, nil)))
	g.dispatcher.Store.NeedReplicas(replicas)
	must(t, os.WriteFile(g.tokensFile, []byte("[]"), 0o600))
	keyring, err := auth.Open("the-token", g.tokensFile)
	must(t, err)
	g.config = httpapi.Config{
		Keyring: keyring, Admission: registry.Admission(buildgate.DefaultPolicy()),
		Rules: store.DefaultRules(), MaxBatchLines: httpapi.DefaultMaxBatchLines, Dashboard: http.NotFoundHandler(),
	}
	for _, change := range changes {
		change(&g.config)
	}
	handler, err := httpapi.New(t.Context(), g.dispatcher, g.config)
	must(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	sender, err := webhook.NewSender(g.dispatcher, g.config.Admission.Policy, webhookSecret)
	must(t, err)
	sender.Keyring = keyring
	var background sync.WaitGroup
	background.Go(func() { g.dispatcher.Sweep(t.Context()) })
	background.Go(func() { _ = sender.Run(t.Context()) })
	t.Cleanup(background.Wait)
	g.Caller = gatetest.Caller{TB: t, URL: server.URL, Token: "the-token"}
	return g
}

func (g *gate) connect() *dispatch.Dispatcher {
	dispatcher, err := dispatch.Open(g.redisURL, slog.New(slog.NewTextHandler(g.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})))
	must(g.t, err)
	g.t.Cleanup(func() { _ = dispatcher.Close() })
	return dispatcher
}

func (g *gate) rawRedis() *redis.Client { return gatetest.RedisClient(g.t, g.redisURL) }

// as returns a caller with a new token. With no scopes it has them all.
func (g *gate) as(tenant string, expires time.Time, scopes ...buildgate.Scope) gatetest.Caller {
	if len(scopes) == 0 {
		scopes = buildgate.AllScopes()
	}
	token, entry, err := auth.NewToken(tenant, scopes, expires)
	must(g.t, err)
	g.addEntry(entry)
	return gatetest.Caller{TB: g.t, URL: g.URL, Token: token}
}

func (g *gate) addEntry(entry auth.Entry) {
	g.tokens = append(g.tokens, entry)
	must(g.t, os.WriteFile(g.tokensFile, []byte(jsonOf(g.tokens)), 0o600))
	must(g.t, g.config.Keyring.Reload())
}

func (g *gate) metric(series string) float64 {
	return gatetest.Scrape(g.t, g.dispatcher.Metrics.Handler())[series]
}

func (g *gate) erase(path string) {
	g.t.Helper()
	want(g.t, "DELETE "+path, g.Do("DELETE "+path, nil).Status, http.StatusNoContent)
}

// logBuffer is a log that a test can read while it is written.
type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logBuffer) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

type scriptedWorker struct {
	*scripted
	t       *testing.T
	metrics http.Handler
	log     *logBuffer
	// stopTaking is what SIGTERM starts with, and interrupt is SIGINT. interrupt returns once the worker has ended.
	stopTaking, interrupt func()
}

func (g *gate) addWorker(concurrency int) scriptedWorker {
	return g.addWorkerOf("toolchain-1", concurrency)
}

func (g *gate) addWorkerOf(digest string, concurrency int) scriptedWorker {
	return g.addWorkerFor([]string{"dotnet"}, digest, concurrency)
}

func (g *gate) addWorkerFor(toolchains []string, digest string, concurrency int) scriptedWorker {
	executor := &scripted{toolchains: toolchains, digest: digest, release: make(chan struct{})}
	dispatcher, log := g.connect(), new(logBuffer)
	dispatcher.Log = slog.New(slog.NewMultiHandler(dispatcher.Log.Handler(), slog.NewTextHandler(log, nil)))
	w := worker.New(dispatcher, executor, worker.Config{Concurrency: concurrency, Lease: lease, BaseWait: g.baseWait, InFlightBytes: g.workerBytes})
	building, stopBuilding := context.WithCancel(context.Background())
	taking, stopTaking := context.WithCancel(building)
	var running sync.WaitGroup
	running.Go(func() {
		if err := w.Run(taking, building); err != nil {
			g.t.Error(err)
		}
	})
	interrupt := func() {
		stopBuilding()
		running.Wait()
	}
	g.t.Cleanup(interrupt)
	gatetest.Eventually(g.t, patience, "the worker is ready", w.Ready)
	return scriptedWorker{executor, g.t, dispatcher.Metrics.Handler(), log, stopTaking, interrupt}
}

func (w scriptedWorker) waitHolding(n int) {
	w.t.Helper()
	gatetest.Eventually(w.t, patience, "the worker holds that many builds", func() bool {
		_, held, _ := w.state()
		return held == n
	})
}

// script returns a submission with one file of these lines, which is also its ref.
func script(lines ...string) api.Submission {
	text := strings.Join(lines, "\n")
	return api.Submission{Ref: text[:min(len(text), 100)], Files: []api.File{file("A.cs", text, "")}}
}

func file(path, content, author string) api.File { return api.NewFile(path, []byte(content), author) }

func jsonOf(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func wantRefusal(t *testing.T, answer gatetest.Answer, status int, reason api.Reason) api.Refusal {
	t.Helper()
	refusal := gatetest.Decode[api.Refusal](answer, status)
	want(t, "reason", refusal.Reason, reason)
	want(t, "type", refusal.Type, "urn:buildgate:refusal:"+string(reason))
	want(t, "status in the body", refusal.Status, status)
	want(t, "content type", answer.Header.Get("Content-Type"), "application/problem+json")
	want(t, "execution state", refusal.ExecutionState, api.ExecutionNotStarted)
	return refusal
}

func wantFault(t *testing.T, build api.Build, code string, attempts int) {
	t.Helper()
	if build.Status != api.StatusError || build.Diagnostics[0].Code != code || build.Attempts != attempts {
		t.Errorf("want %s after %d attempts, got %s", code, attempts, jsonOf(build))
	}
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (g *gate) stats() api.Stats {
	return gatetest.Decode[api.Stats](g.Do("GET /v1/stats", nil), http.StatusOK)
}
