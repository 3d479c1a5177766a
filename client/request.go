package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/version"
)

const (
	// longPoll is short enough for the idle limits of common proxies.
	longPoll = 25 * time.Second
	// grace is how long an interrupted call may still take to stop what it started.
	grace = 10 * time.Second
	// maxQuoted is how much of a strange answer an error repeats.
	maxQuoted = 200
)

// request is one call, which can be sent any number of times.
type request struct {
	method string
	path   []string // the segments after /v1
	query  url.Values
	accept string
	// unversioned leaves out the /v1.
	unversioned bool
	// A request with a body starts something, and has a key.
	body        *io.SectionReader
	contentType string
	key         string
}

func get(query url.Values, path ...string) request {
	return request{method: http.MethodGet, path: path, query: query}
}

func waitFor(d time.Duration) url.Values { return url.Values{"wait": {strconv.Itoa(int(d.Seconds()))}} }

// HTTPError is an answer that is not the gate's, as a proxy or another service may give.
type HTTPError struct {
	Status int
	Body   string // its start
}

func (e *HTTPError) Error() string {
	return fmt.Sprintf("the answer is not the gate's: HTTP %d: %q", e.Status, e.Body)
}

// call sends r until it succeeds or cannot, and returns the answer's JSON.
func call[T any](ctx context.Context, c *Client, r request) (T, error) {
	var value T
	body, err := c.fetch(ctx, r)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(body, &value); err != nil || !plausible(value) {
		return value, &HTTPError{Status: http.StatusOK, Body: string(body[:min(len(body), maxQuoted)])}
	}
	return value, nil
}

// plausible keeps a caller from waiting for ever on another service's JSON.
func plausible(answer any) bool {
	switch answer := answer.(type) {
	case api.Build:
		return answer.ID != ""
	case api.Batch:
		return answer.ID != ""
	case api.Health:
		return answer.Status == "ok"
	case api.Grant:
		return answer.Tenant != ""
	}
	return true
}

func (c *Client) fetch(ctx context.Context, r request) (body []byte, err error) {
	err = c.retry(ctx, func() error {
		return c.send(ctx, r, func(answer io.Reader) (err error) {
			body, err = io.ReadAll(answer)
			return err
		})
	})
	return body, err
}

// send makes one attempt, and passes the body of a successful answer to read.
func (c *Client) send(ctx context.Context, r request, read func(io.Reader) error) error {
	var body io.Reader
	if r.body != nil {
		// An upload stops with ctx, and then starts nothing. But a whole one may have started something, whose id the
		// caller needs in order to cancel it, so the answer is awaited a little longer.
		body = untilDone{ctx.Err, io.NewSectionReader(r.body, 0, r.body.Size())}
		var release func()
		ctx, release = withGrace(ctx)
		defer release()
	}
	req, err := http.NewRequestWithContext(ctx, r.method, c.url(r), body)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	req.Header.Set("User-Agent", "buildgate-client/"+version.String())
	if r.accept != "" {
		req.Header.Set("Accept", r.accept)
	}
	if r.body != nil {
		req.ContentLength = r.body.Size()
		req.Header.Set("Content-Type", r.contentType)
		req.Header.Set("Idempotency-Key", r.key)
	}
	response, err := c.http.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode/100 != 2 {
		return failure(response)
	}
	return read(response.Body)
}

func (c *Client) url(r request) string {
	address := strings.TrimRight(c.base.String(), "/")
	if !r.unversioned {
		address += "/v1"
	}
	for _, segment := range r.path {
		// An id is one segment, whatever it holds.
		address += "/" + strings.ReplaceAll(url.PathEscape(segment), ".", "%2E")
	}
	if len(r.query) > 0 {
		address += "?" + r.query.Encode()
	}
	return address
}

func failure(response *http.Response) error {
	const maxRefusal = 1 << 20
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusal)) // the status says enough if the body is lost
	var err error = &HTTPError{Status: response.StatusCode, Body: string(body[:min(len(body), maxQuoted)])}
	if refusal := new(api.Refusal); json.Unmarshal(body, refusal) == nil && refusal.Reason != "" {
		err = refusal
	}
	switch response.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return &busy{err: err, after: time.Duration(seconds) * time.Second}
	}
	return &final{err}
}

// withGrace returns a context that ends a while after ctx does.
func withGrace(ctx context.Context) (context.Context, func()) {
	late, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return late, func() { stop(); cancel() }
}

// untilDone is a reader that fails once done does.
type untilDone struct {
	done func() error
	*io.SectionReader
}

func (r untilDone) Read(p []byte) (int, error) {
	if err := r.done(); err != nil {
		if at, _ := r.Seek(0, io.SeekCurrent); at < r.Size() {
			return 0, err
		}
	}
	return r.SectionReader.Read(p)
}
