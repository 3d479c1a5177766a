// Package client calls a buildgate service.
//
// A failed build is a result, not an error. A request that the gate did not take is an [*api.Refusal], found with
// [errors.As]. Any other error means that the gate could not be reached, or that the context ended.
//
// Every call is tried again after a lost connection or a busy gate. That is safe, since each submission carries an
// Idempotency-Key: however often it is sent, it starts one build.
package client

import (
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"
)

// Client calls one service with one token. It is safe for concurrent use.
type Client struct {
	base     *url.URL
	token    string
	http     *http.Client
	patience time.Duration
}

// Option changes a [Client].
type Option func(*Client)

// WithHTTPClient sends the requests through h, which must allow a response to take a minute.
func WithHTTPClient(h *http.Client) Option { return func(c *Client) { c.http = h } }

// WithRetryFor sets how long a call goes on trying after its first failure. The default is 30 seconds; zero means one try.
func WithRetryFor(d time.Duration) Option { return func(c *Client) { c.patience = d } }

// New returns a client of the service at baseURL, such as http://127.0.0.1:8080.
func New(baseURL, token string, options ...Option) (*Client, error) {
	// Neither value is repeated in an error, since either may hold a secret.
	base, err := url.Parse(strings.TrimSpace(baseURL))
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, errors.New("the gate's URL must look like http://127.0.0.1:8080")
	}
	if base.User != nil || base.RawQuery != "" || base.Fragment != "" {
		return nil, errors.New("the gate's URL cannot have a user, a query or a fragment")
	}
	token = strings.TrimSpace(token)
	if token == "" || strings.ContainsFunc(token, unicode.IsControl) {
		return nil, errors.New("the gate needs a token, of one line")
	}
	c := &Client{base: base, token: token, http: newHTTPClient(), patience: 30 * time.Second}
	for _, option := range options {
		option(c)
	}
	return c, nil
}

func newHTTPClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:                 http.ProxyFromEnvironment,
			DialContext:           (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			ForceAttemptHTTP2:     true,
			TLSHandshakeTimeout:   10 * time.Second,
			ResponseHeaderTimeout: longPoll + 30*time.Second,
			MaxIdleConnsPerHost:   64,
			IdleConnTimeout:       30 * time.Second,
		},
		// A redirect would turn a submission into a GET, or carry the sources somewhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
