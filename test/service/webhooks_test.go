package service

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/auth"
	"github.com/buildgate/buildgate/internal/service/httpapi"
)

func TestWebhookIsSignedRetriedAndFollowsNoRedirect(t *testing.T) {
	verifier, err := standardwebhooks.NewWebhook(webhookSecret)
	must(t, err)
	delivered := make(chan api.Build, 4)
	var attempts atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if err := verifier.Verify(body, r.Header); err != nil || r.URL.Path != "/hooks/mine" {
			t.Errorf("a request for %s, whose signature gives %v", r.URL.Path, err)
		}
		if attempts.Add(1) == 1 {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
			return
		}
		var build api.Build
		_ = json.Unmarshal(body, &build)
		delivered <- build
	}))
	t.Cleanup(receiver.Close)
	g := newGate(t, func(c *httpapi.Config) { c.Admission.Policy.WebhookAllow = []string{receiver.URL + "/hooks"} })
	g.addWorker(1)

	sub := script("error wrong")
	sub.Webhook = receiver.URL + "/elsewhere"
	wantRefusal(t, g.Do("POST /v1/builds", sub), http.StatusForbidden, api.ReasonDenied)
	sub.Webhook = receiver.URL + "/hooks/mine"
	for range 2 { // the second is answered from the cache
		build := g.Build(sub)
		select {
		case got := <-delivered:
			want(t, "the webhook's body", jsonOf(got), jsonOf(build))
		case <-time.After(patience):
			t.Fatal("no webhook came")
		}
	}
	want(t, "attempts", attempts.Load(), 3)
}

func TestWebhookStopsAt410WaitsAsAskedAndHasTheTenantsSecret(t *testing.T) {
	const ownSecret = "whsec_YW5vdGhlciB0ZW5hbnQncyBvd24gc2VjcmV0IGtleQ=="
	verifier, err := standardwebhooks.NewWebhook(ownSecret)
	must(t, err)
	var gone atomic.Int64
	busy := make(chan time.Time, 8)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if err := verifier.Verify(body, r.Header); err != nil {
			t.Errorf("the signature gives %v", err)
		}
		if r.URL.Path == "/gone" {
			gone.Add(1)
			w.WriteHeader(http.StatusGone)
			return
		}
		busy <- time.Now()
		w.Header().Set("Retry-After", "6")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	t.Cleanup(receiver.Close)
	g := newGate(t, func(c *httpapi.Config) { c.Admission.Policy.WebhookAllow = []string{receiver.URL} })
	must(t, os.WriteFile(filepath.Join(filepath.Dir(g.tokensFile), "own.secret"), []byte("\uFEFF"+ownSecret+"\r\n"), 0o600))
	g.addEntry(auth.Entry{Tenant: "default", Terms: auth.Terms{WebhookSecretFile: "own.secret"}})
	g.addWorker(1)
	for _, path := range []string{"/gone", "/busy"} {
		sub := script("print")
		sub.Webhook = receiver.URL + path
		g.Build(sub)
	}
	gatetest.Eventually(t, patience, "the second attempt", func() bool { return len(busy) == 2 })
	first, second := <-busy, <-busy
	want(t, "it waited as asked", second.Sub(first) >= 6*time.Second, true)
	want(t, "attempts at the one that is gone", gone.Load(), 1)
}
