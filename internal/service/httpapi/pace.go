package httpapi

import (
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
)

const (
	// stallTimeout bounds each read and write, not the whole request: uploads, waits and streams may be long.
	stallTimeout = 30 * time.Second
	writePiece   = 256 << 10
	// drainTimeout is how long the rest of a refused request is read, to be thrown away.
	drainTimeout = 3 * time.Second
)

// keepPace drops a caller who has stopped sending or reading.
func keepPace(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request, response := c.Request(), c.Response()
		control := http.NewResponseController(response.Writer)
		response.Writer = pacedWriter{response.Writer, control}
		if request.ContentLength != 0 {
			// The request is copied, since the server looks at the body of its own request to see whether it was read.
			paced := request.WithContext(request.Context())
			paced.Body = &pacedBody{ReadCloser: request.Body, control: control}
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

type pacedBody struct {
	io.ReadCloser
	control *http.ResponseController
	done    bool
}

func (b *pacedBody) Read(data []byte) (int, error) {
	_ = b.control.SetReadDeadline(time.Now().Add(stallTimeout))
	n, err := b.ReadCloser.Read(data)
	b.done = err != nil
	if err == io.EOF {
		_ = b.control.SetReadDeadline(time.Time{}) // a deadline that stayed would cut a long wait short
	}
	return n, err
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
