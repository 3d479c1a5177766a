package httpapi

import (
	"errors"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/buildgate/buildgate/api"
)

const (
	// stallTimeout bounds each piece of an answer, not the whole: waits and streams may be long.
	stallTimeout = 30 * time.Second
	writePiece   = 256 << 10
	// drainTimeout is how long the rest of a refused request is read, to be thrown away.
	drainTimeout = 3 * time.Second
)

// Pace is the least rate of an upload, which holds memory for as long as it lasts.
type Pace struct {
	BytesPerSecond int
	// Slack is how far an upload may fall behind that rate. Being ahead of it earns no more.
	Slack time.Duration
}

// DefaultPace is the one that the manual gives.
var DefaultPace = Pace{BytesPerSecond: 32 << 10, Slack: 20 * time.Second}

// keepPace drops a caller who sends or reads too slowly.
func (s *server) keepPace(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request, response := c.Request(), c.Response()
		control := http.NewResponseController(response.Writer)
		response.Writer = pacedWriter{response.Writer, control}
		if request.ContentLength != 0 {
			// The request is copied, since the server looks at the body of its own request to see whether it was read.
			paced := request.WithContext(request.Context())
			paced.Body = &pacedBody{ReadCloser: request.Body, control: control, pace: s.Pace, slack: s.Pace.Slack}
			c.SetRequest(paced)
			_ = control.SetReadDeadline(time.Now().Add(stallTimeout))
		}
		return next(c)
	}
}

type pacedWriter struct {
	http.ResponseWriter
	control *http.ResponseController
}

func (w pacedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w pacedWriter) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		_ = w.control.SetWriteDeadline(time.Now().Add(stallTimeout))
		var n int
		n, err = w.ResponseWriter.Write(data[written:min(written+writePiece, len(data))])
		written += n
	}
	return written, err
}

// pacedBody is a request's body. Its errors are refusals.
type pacedBody struct {
	io.ReadCloser
	control *http.ResponseController
	pace    Pace
	slack   time.Duration // what is left of it
	meter   func(read int64) error
	read    int64

	mu              sync.Mutex
	done, displaced bool
}

// displace ends an upload that is still coming, even one that waits in Read. Any goroutine may call it.
func (b *pacedBody) displace() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.done {
		b.displaced = true
		_ = b.control.SetReadDeadline(time.Now())
	}
}

// readUntil reads with a deadline, unless the upload is displaced.
func (b *pacedBody) readUntil(deadline time.Time, data []byte) (n int, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.displaced {
		_ = b.control.SetReadDeadline(deadline)
		b.mu.Unlock()
		n, err = b.ReadCloser.Read(data)
		b.mu.Lock()
	}
	if b.displaced {
		return n, errDisplaced
	}
	b.done = err != nil
	return n, err
}

var errDisplaced = errors.New("displaced")

// meterBody has meter called before each read of the body, with the bytes that were read so far. Nil ends that.
func (c *call) meterBody(meter func(read int64) error) {
	if body, ok := c.Request().Body.(*pacedBody); ok {
		body.meter = meter
	}
}

// Read counts only the time in which it waits for the caller, and none that the gate takes between reads.
func (b *pacedBody) Read(data []byte) (int, error) {
	if b.meter != nil {
		if err := b.meter(b.read); err != nil {
			return 0, err
		}
	}
	start := time.Now()
	n, err := b.readUntil(start.Add(b.slack), data)
	earned := time.Duration(n) * time.Second / time.Duration(b.pace.BytesPerSecond)
	b.slack, b.read = min(b.slack-time.Since(start)+earned, b.pace.Slack), b.read+int64(n)
	switch {
	case err == nil:
		return n, nil
	case errors.Is(err, io.EOF):
		_ = b.control.SetReadDeadline(time.Time{}) // a deadline that stayed would cut a long wait short
		return n, io.EOF
	case errors.Is(err, errDisplaced):
		return n, api.Refuse(api.ReasonQueueFull, "",
			"the upload held more than the tenant's share of the gate's memory while another tenant waited; send it faster, or in rounds")
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, api.Refuse(api.ReasonInvalidRequest, "", "the upload is too slow: after %d bytes, it fell %v behind the least rate of %d bytes a second",
			b.read, b.pace.Slack, b.pace.BytesPerSecond).WithLimit(int64(b.pace.BytesPerSecond))
	}
	return n, api.Refuse(api.ReasonInvalidRequest, "", "the upload broke off after %d bytes", b.read)
}

// answerEarly sends an answer at once, even while the request is still coming, and then reads on for a little. Many
// clients read nothing until they have sent everything, and would see only a broken connection.
func answerEarly(c echo.Context, answer func()) {
	body, ok := c.Request().Body.(*pacedBody)
	if !ok || body.done {
		answer()
		return
	}
	_ = body.control.EnableFullDuplex()
	c.Response().Header().Set("Connection", "close")
	answer()
	_ = body.control.Flush()
	_ = body.control.SetReadDeadline(time.Now().Add(drainTimeout))
	_, _ = io.Copy(io.Discard, body.ReadCloser)
}
