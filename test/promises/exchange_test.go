package promises

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

// request is kept byte for byte, since an idempotent retry must be.
type request struct {
	Route string `json:"route"`
	Key   string `json:"key,omitempty"`
	Body  string `json:"body,omitempty"`
}

// exchange is a request with the answer that it got.
type exchange struct {
	request
	Status int             `json:"status"`
	Answer json.RawMessage `json:"answer"`
}

func (q request) send(t *testing.T, stack *gatetest.Stack) exchange {
	t.Helper()
	var header []string
	if q.Key != "" {
		header = []string{"Idempotency-Key", q.Key}
	}
	answer := stack.Caller(t).Do(q.Route, q.Body, header...)
	body := answer.Body
	switch kind := answer.Header.Get("Content-Type"); {
	case strings.HasPrefix(kind, "application/x-ndjson"):
		body = encode(t, decodeLines[json.RawMessage](t, body))
	case strings.HasPrefix(kind, "text/event-stream"):
		body = encode(t, eventsByName(t, string(body)))
	case strings.HasPrefix(kind, "application/problem+json"):
		// These two are for people, so their wording is free.
		refusal := decode[map[string]any](t, body)
		delete(refusal, "title")
		delete(refusal, "detail")
		body = encode(t, refusal)
	}
	return exchange{request: q, Status: answer.Status, Answer: body}
}

// eventsByName returns the data of a stream that has each event once, as an ended build's does.
func eventsByName(t *testing.T, stream string) map[string]any {
	events, name := map[string]any{}, ""
	for line := range strings.Lines(stream) {
		switch field, value, _ := strings.Cut(line, ":"); field {
		case "event":
			name = strings.TrimSpace(value)
		case "data":
			events[name] = decode[any](t, []byte(value))
		}
	}
	return events
}

// replay repeats recorded requests, and fails the test unless each answer has all that the release's had.
func replay(t *testing.T, stack *gatetest.Stack, exchanges []exchange) {
	t.Helper()
	if len(exchanges) == 0 {
		t.Fatal("nothing was recorded")
	}
	for _, was := range exchanges {
		now := was.send(t, stack)
		if now.Status != was.Status {
			t.Errorf("%+v: the status was %d, and is %d: %.300s", was.request, was.Status, now.Status, now.Answer)
			continue
		}
		wantKept(t, was.Route, was.Answer, now.Answer)
	}
}

func (r release) exchanges(t *testing.T, name string) []exchange {
	t.Helper()
	return decodeLines[exchange](t, r.read(t, name))
}
