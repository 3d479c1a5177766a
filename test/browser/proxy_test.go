package browser_test

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// behindProxy puts a reverse proxy between the tab and the gate. meddle gets each answer whose request's path ends so.
func (b *tab) behindProxy(suffix string, meddle func(*http.Response) error) {
	target, err := url.Parse(service().URL)
	must(b.t, err)
	server := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:  func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ErrorLog: log.New(io.Discard, "", 0),
		ModifyResponse: func(response *http.Response) error {
			if !strings.HasSuffix(response.Request.Method+" "+response.Request.URL.Path, suffix) {
				return nil
			}
			return meddle(response)
		},
	})
	b.t.Cleanup(func() {
		b.do("browsingContext.navigate", object{"url": "about:blank", "wait": "complete"}) // Close waits for the page's requests
		server.CloseClientConnections()
		server.Close()
	})
	b.origin = server.URL
}

// countsOn waits until the talking program's output has grown, and checks that none of it is missing or there twice.
func (b *tab) countsOn() {
	b.t.Helper()
	const output = `document.querySelector('.output').textContent`
	b.shows("één <1>")
	b.await(output + `.length > ` + eval[string](b, `String(`+output+`.length)`))
	if text := eval[string](b, output); !eval[bool](b, quoted(text)+`.split(' ').every((word, i) => word === (i ? '<' + i + '>' : 'één'))`) {
		b.t.Errorf("the output is %q", text)
	}
}

func TestOutputIsWholeBehindAProxyThatRefusesAndThenCutsTheStream(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		var letThrough atomic.Bool
		b.behindProxy("/events", func(response *http.Response) error {
			if !letThrough.Load() {
				return http.ErrNotSupported
			}
			response.Body = &cutAfterOutput{ReadCloser: response.Body}
			return nil
		})
		b.openSignedIn("builds/"+start(t, talking()).ID, "HTTP 502")
		b.shows("running", "Live output is not getting through")
		letThrough.Store(true)
		b.countsOn()
		b.countsOn()
		b.lacks("Trying again")
	})
}

// cutAfterOutput lets one piece of a program's output through, and ends the stream just short of the next one's end.
type cutAfterOutput struct {
	io.ReadCloser
	pieces int
}

func (c *cutAfterOutput) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	if strings.Contains(string(p[:n]), "run_output") {
		c.pieces++
	}
	if c.pieces > 1 {
		return n - 1, io.EOF
	}
	return n, err
}

func TestTheStatusIsLiveBehindAProxyThatHoldsTheStreamBack(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.behindProxy("/events", func(response *http.Response) error {
			<-response.Request.Context().Done()
			return nil
		})
		running := start(t, talking())
		b.openSignedIn("builds/"+running.ID, "HTTP 502")
		b.showsIn("h1", "running")
		cancel(t, running)
		b.showsIn("h1", "cancelled")
	})
}

// openAnswered opens a build's page, through a proxy that gives this verdict in place of the gate's.
func (b *tab) openAnswered(id string, verdict any) {
	answer, err := json.Marshal(verdict)
	must(b.t, err)
	b.behindProxy("/builds/"+id, func(response *http.Response) error {
		response.Header.Del("Content-Length")
		original := response.Body
		response.Body = io.NopCloser(bytes.NewReader(answer))
		return original.Close()
	})
	b.openSignedIn("builds/" + id)
}
