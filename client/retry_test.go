package client_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
)

// scripted returns a client of a server that gives the answers in turn, and then repeats the last.
func scripted(t *testing.T, answers ...http.HandlerFunc) (*client.Client, *atomic.Int32) {
	t.Helper()
	calls := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answers[min(int(calls.Add(1)), len(answers))-1](w, r)
	}))
	t.Cleanup(server.Close)
	gate, err := client.New(server.URL, "token", client.WithRetryFor(time.Minute))
	must(t, err)
	return gate, calls
}

func refuse(reason api.Reason, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		refusal := api.Refuse(reason, "", "no")
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(refusal.Status)
		_ = json.NewEncoder(w).Encode(refusal)
	}
}

func badGateway(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }

func TestABusyGateIsTriedAgainAndARefusalIsNot(t *testing.T) {
	gate, calls := scripted(t, refuse(api.ReasonQueueFull, ""), refuse(api.ReasonUnavailable, ""), badGateway, refuse(api.ReasonDenied, ""))
	_, err := gate.Submit(t.Context(), api.Submission{})
	if refusal, ok := errors.AsType[*api.Refusal](err); !ok || refusal.Reason != api.ReasonDenied || calls.Load() != 4 {
		t.Errorf("%v, after %d calls", err, calls.Load())
	}
}

func TestGivingUpAfterALostAnswerDoesNotClaimThatNothingStarted(t *testing.T) {
	gate, _ := scripted(t, badGateway, refuse(api.ReasonUnavailable, "3600"))
	_, err := gate.Submit(t.Context(), api.Submission{})
	if refusal, ok := errors.AsType[*api.Refusal](err); !ok || refusal.ExecutionState != api.ExecutionUnknown {
		t.Errorf("%#v", err)
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	gate, calls := scripted(t, http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP)
	_, err := gate.Submit(t.Context(), api.Submission{})
	if answer, ok := errors.AsType[*client.HTTPError](err); !ok || answer.Status != http.StatusFound || calls.Load() != 1 {
		t.Errorf("%v, after %d calls", err, calls.Load())
	}
}

func TestJSONFromAnotherServiceIsNoBuild(t *testing.T) {
	gate, _ := scripted(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"ok": true}`)) })
	if _, err := gate.Build(t.Context(), api.Submission{}); err == nil || !strings.Contains(err.Error(), "not the gate's") {
		t.Error(err)
	}
}

func TestBadSettingsAreRefusedWithoutRepeatingThem(t *testing.T) {
	for _, c := range [][2]string{{"localhost:8080", "secret"}, {"http://me:secret@localhost", "t"}, {"http://localhost", ""}, {"http://localhost", "secret\nX: y"}} {
		if _, err := client.New(c[0], c[1]); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", c, err)
		}
	}
}
