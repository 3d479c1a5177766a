// Package proxy is the outer end of an errand's only way out. It reaches package sources as this process would, holds a
// fetch to its hosts and its size, and lets a folder or a source with credentials stand behind a plain address.
package proxy

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/buildgate/buildgate/internal/sandbox/guest/relay"
)

// secureHost stands before a host's name in a plain URL, for a tool that cannot be given the user's certificates:
// http://https.gate/HOST/PATH is fetched as https://HOST/PATH.
const secureHost = "https.gate"

// Proxy serves one errand.
type Proxy struct {
	// Hosts are the URLs whose hosts it may reach. With none, it may reach any. Bytes, unless it is 0, bounds all its answers.
	Hosts []string
	Bytes int64

	aliases sync.Map // of handlers, by host
	count   atomic.Int64
	sent    atomic.Int64
}

// Exceeded reports whether the errand was cut off at the bound on size.
func (p *Proxy) Exceeded() bool { return p.Bytes > 0 && p.sent.Load() > p.Bytes }

// Reach returns the plain URL that stands for a folder, a file: URL, or another URL with its credentials.
func (p *Proxy) Reach(source string) string {
	var handler http.Handler
	if target, err := url.Parse(source); err == nil && (target.Scheme == "http" || target.Scheme == "https") {
		handler = p.forward(func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			if password, _ := target.User.Password(); target.User != nil {
				r.Out.SetBasicAuth(target.User.Username(), password)
			}
		})
	} else if err == nil && target.Scheme == "file" {
		handler = http.FileServer(http.Dir(target.Path))
	} else {
		handler = http.FileServer(http.Dir(source))
	}
	host := fmt.Sprintf("source-%d.gate", p.count.Add(1))
	p.aliases.Store(host, handler)
	return "http://" + host + "/"
}

// Serve answers on a listener until stop is called, which also ends every connection.
func (p *Proxy) Serve(listener net.Listener) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	server := &http.Server{Handler: p, BaseContext: func(net.Listener) context.Context { return ctx }, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(metered{listener, p}) }()
	return func() {
		cancel()
		_ = server.Close()
	}
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Host == secureHost {
		host, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		r.URL = &url.URL{Scheme: "https", Host: host, Path: "/" + rest, RawQuery: r.URL.RawQuery}
		r.Host = host
	}
	alias, isAlias := p.aliases.Load(r.URL.Host)
	switch {
	case r.Method != http.MethodConnect && r.Method != http.MethodGet && r.Method != http.MethodHead:
		http.Error(w, "a fetch only reads", http.StatusMethodNotAllowed)
	case isAlias:
		alias.(http.Handler).ServeHTTP(w, r)
	case !p.mayReach(r.URL):
		http.Error(w, r.URL.Host+" is not a host of the operator's source", http.StatusForbidden)
	case r.Method == http.MethodConnect:
		tunnel(w, r)
	default:
		p.forward(func(*httputil.ProxyRequest) {}).ServeHTTP(w, r)
	}
}

func (p *Proxy) mayReach(target *url.URL) bool {
	return len(p.Hosts) == 0 || slices.ContainsFunc(p.Hosts, func(source string) bool {
		allowed, err := url.Parse(source)
		return err == nil && strings.EqualFold(addressOf(allowed), addressOf(target))
	})
}

func addressOf(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
}

// forward follows redirects itself, since a tool that was given a plain address may have no way to.
func (p *Proxy) forward(rewrite func(*httputil.ProxyRequest)) http.Handler {
	client := &http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > 10 || !p.mayReach(next.URL) {
			return errors.New("a redirect leads to " + next.URL.Host + ", which is not a host of the operator's source")
		}
		return nil
	}}
	return &httputil.ReverseProxy{
		Rewrite: rewrite, ErrorLog: log.New(io.Discard, "", 0),
		Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			r.RequestURI = ""
			return client.Do(r)
		}),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if failed, ok := errors.AsType[*url.Error](err); ok {
				err = failed.Err // without the URL, which may hold a key
			}
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func tunnel(w http.ResponseWriter, r *http.Request) {
	outer, err := dial(r.Context(), r.URL.Host)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer func() { _ = outer.Close() }()
	inner, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer context.AfterFunc(r.Context(), func() { _ = outer.Close() })()
	_, _ = io.WriteString(inner, "HTTP/1.1 200 OK\r\n\r\n")
	relay.Join(inner, outer)
}

// dial goes through this process's own proxy, if it has one for that address.
func dial(ctx context.Context, address string) (net.Conn, error) {
	via, err := http.ProxyFromEnvironment(&http.Request{URL: &url.URL{Scheme: "https", Host: address}})
	if err != nil {
		return nil, err
	}
	var dialer net.Dialer
	if via == nil {
		return dialer.DialContext(ctx, "tcp", address)
	}
	conn, err := dialer.DialContext(ctx, "tcp", addressOf(via))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if password, _ := via.User.Password(); via.User != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	_ = request.Write(conn)                                          // the read fails too
	answer, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // its body is the tunnel
	if err == nil && answer.StatusCode != http.StatusOK {
		err = errors.New("the proxy answered " + answer.Status)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// metered counts what its connections are sent.
type metered struct {
	net.Listener
	proxy *Proxy
}

func (m metered) Accept() (net.Conn, error) {
	conn, err := m.Listener.Accept()
	return meteredConn{conn, m.proxy}, err
}

type meteredConn struct {
	net.Conn
	proxy *Proxy
}

func (c meteredConn) Write(p []byte) (int, error) {
	if c.proxy.sent.Add(int64(len(p))); c.proxy.Exceeded() {
		return 0, errors.New("the fetch is too large")
	}
	return c.Conn.Write(p)
}
