package httpapi

import (
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/labstack/echo/v4"
)

// observe turns an error or a panic into a refusal, and counts and logs the answer. It logs no header, query or body.
func (s *server) observe(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		start := time.Now()
		c.Response().Header().Set("X-Content-Type-Options", "nosniff")
		echoRequestID(c)
		err := recovering(next, c)
		brokeOff := err != nil && c.Response().Committed
		if err != nil && !brokeOff {
			s.refuse(err, c)
		}
		route, status, took := routeOf(c), c.Response().Status, time.Since(start)
		s.dispatcher.Metrics.Answered(route, status, took)
		s.dispatcher.Log.Debug("request", "route", route, "id", clip(c.Param("id")), "status", status, "ms", took.Milliseconds())
		if brokeOff {
			panic(http.ErrAbortHandler) // cuts the connection, so that part of a stream cannot pass for all of it
		}
		return nil
	}
}

// echoRequestID lets a client check that an answer is to its own request.
func echoRequestID(c echo.Context) {
	const header, maxBytes = "Gate-Request-Id", 128
	if id := c.Request().Header.Get(header); id != "" && len(id) <= maxBytes {
		c.Response().Header().Set(header, id)
	}
}

func recovering(next echo.HandlerFunc, c echo.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return next(c)
}

// routeOf returns the route's pattern, which holds nothing of the caller's.
func routeOf(c echo.Context) string {
	if method := c.Request().Method; c.Path() != "" && (method == http.MethodGet || method == http.MethodPost || method == http.MethodDelete) {
		return method + " " + c.Path()
	}
	return "other"
}
