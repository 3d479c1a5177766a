package httpapi

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/service/store"
)

// refuse answers every error in the one format.
func (s *server) refuse(err error, c echo.Context) {
	refusal := s.refusalOf(err, c)
	s.dispatcher.Metrics.Refused(refusal.Reason)
	switch header := c.Response().Header(); refusal.Status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		header.Set("Retry-After", "5")
	case http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	}
	answerEarly(c, func() {
		_ = writeRefusal(c, refusal) // the caller has gone
	})
}

func (s *server) refusalOf(err error, c echo.Context) *api.Refusal {
	request := c.Request()
	if refusal, ok := errors.AsType[*api.Refusal](err); ok {
		return refusal
	}
	if errors.Is(err, store.ErrNotFound) {
		return api.Refuse(api.ReasonNotFound, "id", "%q is unknown, or has expired", clip(c.Param("id")))
	}
	if errors.Is(err, echo.ErrMethodNotAllowed) {
		refusal := api.Refuse(api.ReasonInvalidRequest, "",
			"this route does not take %q; the Allow header lists what it does", clip(request.Method))
		refusal.Status, refusal.Title = http.StatusMethodNotAllowed, "Method not allowed"
		return refusal
	}
	if errors.Is(err, echo.ErrNotFound) {
		return api.Refuse(api.ReasonNotFound, "", "there is no route %q; /openapi.json lists them", clip(request.URL.Path))
	}

	// The cause can name hosts, so it is for the log only.
	if request.Context().Err() == nil {
		s.dispatcher.Log.Warn("could not answer", "route", routeOf(c), "error", err)
	}
	refusal := api.Refuse(api.ReasonUnavailable, "", "the gate's store, Redis, does not answer; try again")
	down, ok := errors.AsType[*store.UnavailableError](err)
	switch {
	case !ok:
		refusal.Detail = "the gate could not answer; its log says why"
		if request.Method != http.MethodGet {
			refusal.ExecutionState = api.ExecutionUnknown
		}
	case down.Full:
		refusal.Detail = "the gate's store, Redis, is full; try again when builds have expired, or were deleted"
	case down.Unreplicated:
		refusal.Detail = "the gate's store, Redis, has fewer replicas than GATE_REDIS_REPLICAS; try again"
	case down.Slow:
		refusal.Detail = "the gate's store, Redis, is busy or frozen, and did not answer in time; try again"
	}
	if ok && down.MayHaveWritten {
		refusal.Detail += ", with the same Idempotency-Key if you sent one, since the request may have been taken"
		refusal.ExecutionState = api.ExecutionUnknown
	}
	return refusal
}

// clip bounds a caller's text in a refusal.
func clip(text string) string { return diagnostics.Clip(text, 80) }
