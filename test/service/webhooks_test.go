package service

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/buildgate/buildgate/api"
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
