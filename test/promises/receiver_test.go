package promises

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/buildgate/buildgate/internal/gatetest"
)

const (
	webhookSecret = "whsec_YSBzZWNyZXQgZm9yIHRoZXNlIHRlc3RzIGFsb25l"
	webhookPath   = "/ended"
	// recordedReceiver stands for the receiver's address in a dump, since the port of the recording may not be free later.
	recordedReceiver = "http://127.0.0.1:00000"
)

// receiver keeps the webhooks that are rightly signed, by their build's id.
type receiver struct {
	url    string
	down   atomic.Bool
	bodies sync.Map
}

func startReceiver(t *testing.T) *receiver {
	verifier, err := standardwebhooks.NewWebhook(webhookSecret)
	check(t, err)
	r := &receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil || r.down.Load() || request.URL.Path != webhookPath || verifier.Verify(body, request.Header) != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		r.bodies.Store(request.Header.Get(standardwebhooks.HeaderWebhookID), body)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *receiver) settings() []string {
	return []string{"GATE_WEBHOOK_ALLOW=" + r.url, "GATE_WEBHOOK_SECRET=" + webhookSecret}
}

// wait returns the body of a build's webhook once it has come.
func (r *receiver) wait(t *testing.T, id string) []byte {
	t.Helper()
	var body any
	gatetest.Eventually(t, time.Minute, "the webhook of "+id+" arrives", func() bool {
		body, _ = r.bodies.Load(id)
		return body != nil
	})
	return body.([]byte)
}
