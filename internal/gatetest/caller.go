package gatetest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
)

// Caller makes plain HTTP requests. Unlike the client it never retries, so a test sees each answer as it was.
type Caller struct {
	TB         TB
	URL, Token string
}

// Caller returns a caller with the stack's token, whose failures go to tb.
func (s *Stack) Caller(tb TB) Caller { return Caller{TB: tb, URL: s.URL, Token: s.Token} }

// Answer is a whole response.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
	tb     TB
}

// Open sends a request such as "GET /v1/builds". body is nil, a string, a reader, or a value to send as JSON. header
// holds names and values in turn.
func (c Caller) Open(route string, body any, header ...string) (*http.Response, error) {
	var content io.Reader
	switch body := body.(type) {
	case nil:
	case string:
		content = strings.NewReader(body)
	case io.Reader:
		content = body
	default:
		data, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		content = bytes.NewReader(data)
	}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(context.Background(), method, c.URL+path, content)
	if err != nil {
		return nil, err
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for i := 0; i+1 < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	return (&http.Client{Timeout: 6 * time.Minute}).Do(request)
}

// Try is [Caller.Open] that reads the whole response.
func (c Caller) Try(route string, body any, header ...string) (Answer, error) {
	response, err := c.Open(route, body, header...)
	if err != nil {
		return Answer{}, err
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	return Answer{Status: response.StatusCode, Header: response.Header, Body: data, tb: c.TB}, err
}

// Do is [Caller.Try] that fails the test if there is no answer.
func (c Caller) Do(route string, body any, header ...string) Answer {
	c.TB.Helper()
	answer, err := c.Try(route, body, header...)
	check(c.TB, err)
	return answer
}

// Decode returns the answer's JSON, and fails the test unless the answer has that status.
func Decode[T any](answer Answer, status int) (value T) {
	answer.tb.Helper()
	if answer.Status != status {
		answer.tb.Fatalf("got %d, want %d: %.600s", answer.Status, status, answer.Body)
	}
	check(answer.tb, json.Unmarshal(answer.Body, &value))
	return value
}

// Submit queues a build, and fails the test if it is refused or ends at once.
func (c Caller) Submit(submission api.Submission) api.Build {
	c.TB.Helper()
	return Decode[api.Build](c.Do("POST /v1/builds", submission), http.StatusAccepted)
}

// Build submits, and returns the ended build.
func (c Caller) Build(submission api.Submission) api.Build {
	c.TB.Helper()
	return Decode[api.Build](c.Do("POST /v1/builds?wait=120", submission), http.StatusOK)
}

// Get returns a build as it stands.
func (c Caller) Get(id string) api.Build {
	c.TB.Helper()
	return Decode[api.Build](c.Do("GET /v1/builds/"+id, nil), http.StatusOK)
}

// Wait returns a build once it has ended.
func (c Caller) Wait(id string) api.Build {
	c.TB.Helper()
	return Decode[api.Build](c.Do("GET /v1/builds/"+id+"?wait=120", nil), http.StatusOK)
}

// WaitFor returns once a build has that status.
func (c Caller) WaitFor(id string, status api.Status) {
	c.TB.Helper()
	Eventually(c.TB, 2*time.Minute, id+" is "+string(status), func() bool { return c.Get(id).Status == status })
}

// Results returns a batch's lines as they stand.
func (c Caller) Results(id string) (results []api.BatchResult) {
	c.TB.Helper()
	answer := c.Do("GET /v1/batches/"+id+"/results", nil)
	for line := range bytes.Lines(answer.Body) {
		results = append(results, Decode[api.BatchResult](Answer{Status: answer.Status, Body: line, tb: c.TB}, http.StatusOK))
	}
	return results
}
