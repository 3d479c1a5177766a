package proxy_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/buildgate/buildgate/internal/executor/proxy"
)

func through(t *testing.T, p *proxy.Proxy, trusting *httptest.Server) func(string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Serve(listener))
	transport := trusting.Client().Transport.(*http.Transport).Clone()
	transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: listener.Addr().String()})
	return func(address string) string {
		answer, err := transport.RoundTrip(httptest.NewRequestWithContext(t.Context(), http.MethodGet, address, nil))
		if err != nil {
			return "failed"
		}
		defer func() { _ = answer.Body.Close() }()
		body, err := io.ReadAll(answer.Body)
		if err != nil || answer.StatusCode != http.StatusOK {
			return "failed"
		}
		return string(body)
	}
}

func TestAFetchReachesOnlyItsSources(t *testing.T) {
	var strayed atomic.Int64
	stray := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Add(1) })
	other, otherSecure := httptest.NewServer(stray), httptest.NewTLSServer(stray)
	serve := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/index/away" {
			http.Redirect(w, r, other.URL, http.StatusFound)
		}
		_, password, _ := r.BasicAuth()
		_, _ = fmt.Fprint(w, r.URL.Path, password, strings.Repeat("x", len(r.URL.RawQuery)<<20))
	})
	source, secure := httptest.NewServer(serve), httptest.NewTLSServer(serve)
	for _, server := range []*httptest.Server{other, otherSecure, source, secure} {
		defer server.Close()
	}
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "a"), []byte("kept"), 0o600); err != nil {
		t.Fatal(err)
	}
	p := &proxy.Proxy{Hosts: []string{source.URL + "/index", secure.URL}, Bytes: 1 << 19}
	get, index := through(t, p, secure), p.Reach(strings.Replace(source.URL, "//", "//ann:secret@", 1)+"/index")
	for address, want := range map[string]string{
		source.URL + "/a": "/a", secure.URL + "/a": "/a", index + "a": "/index/asecret", p.Reach(folder) + "a": "kept", p.Reach("file://"+folder) + "a": "kept",
		other.URL: "failed", otherSecure.URL: "failed", index + "away": "failed", "http://https.gate/" + strings.TrimPrefix(otherSecure.URL, "https://"): "failed",
	} {
		if got := get(address); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
	if strayed.Load() > 0 || p.Exceeded() {
		t.Fatalf("%d requests strayed; exceeded: %t", strayed.Load(), p.Exceeded())
	}
	if got := get(secure.URL + "/a?1"); got != "failed" || !p.Exceeded() {
		t.Errorf("got %d bytes past the bound", len(got))
	}
}
