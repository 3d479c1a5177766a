// Package httpapi is the REST API. It admits submissions and reads records; it never builds, and never imports the
// sandbox. routes.go lists all that it serves, but for other services' protocols.
package httpapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/buildgate/buildgate/api/openapi"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/service/auth"
	"github.com/buildgate/buildgate/internal/service/budget"
	"github.com/buildgate/buildgate/internal/service/dispatch"
	"github.com/buildgate/buildgate/internal/service/store"
	"github.com/buildgate/buildgate/internal/version"
)

// DefaultMaxBatchLines is the bound that the manual gives.
const DefaultMaxBatchLines = 100_000

// Config is what the operator allows, and to whom.
type Config struct {
	Keyring       *auth.Keyring
	Admission     admission.Admission
	Rules         store.Rules
	MaxBatchLines int
	// InFlightBytes bounds the memory that requests hold. Zero is the default.
	InFlightBytes int
	// Pace is how slow an upload may be. A field that is zero is the default.
	Pace Pace
	// Dashboard serves / and /assets/.
	Dashboard http.Handler
	// Protocols names those of other services that are served too.
	Protocols []string
}

// Check reports settings that contradict each other, or leave something unlimited.
func (c Config) Check() error {
	if c.MaxBatchLines <= 0 {
		return errors.New("GATE_MAX_BATCH_LINES must be above 0")
	}
	if c.InFlightBytes < budget.Least || c.Pace.BytesPerSecond <= 0 {
		return fmt.Errorf("GATE_MAX_IN_FLIGHT_BYTES must be at least %d, and GATE_MIN_UPLOAD_RATE above 0", budget.Least)
	}
	return errors.Join(c.Admission.Policy.Check(), c.Rules.Check())
}

type server struct {
	Config
	dispatcher *dispatch.Dispatcher
	store      *store.Store
	watcher    *store.Watcher
	fleet      fleet
	budget     *budget.Budget
	requests   counts
	refused    *refusedTokens
	document   []byte
	// closing ends waits and streams, which would otherwise hold up a shutdown.
	closing <-chan struct{}
}

// New returns the API's handler. When ctx ends, waits answer with what there is and streams end.
func New(ctx context.Context, dispatcher *dispatch.Dispatcher, config Config) (http.Handler, error) {
	s := &server{Config: config, dispatcher: dispatcher, store: dispatcher.Store, closing: ctx.Done()}
	s.fleet.store, s.requests.of, s.refused = s.store, map[string]int{}, newRefusedTokens()
	s.InFlightBytes = cmp.Or(s.InFlightBytes, DefaultInFlightBytes)
	s.Pace = Pace{cmp.Or(s.Pace.BytesPerSecond, DefaultPace.BytesPerSecond), cmp.Or(s.Pace.Slack, DefaultPace.Slack)}
	s.budget = budget.New(s.InFlightBytes, memoryPatience)
	dispatcher.Metrics.WatchMemory(s.budget.Used, s.InFlightBytes)
	dispatcher.Metrics.WatchRedis(s.store)
	dispatcher.Metrics.WatchTenants(s.usages)
	e := echo.New()
	e.HTTPErrorHandler = s.refuse
	e.Use(s.observe, s.keepPace)

	var operations []openapi.Operation
	for _, route := range s.routes() {
		operations = append(operations, route.Operation)
		e.Add(route.Method, strings.Replace(route.Path, "{id}", ":id", 1), s.guard(route))
	}
	e.GET("/", echo.WrapHandler(config.Dashboard))
	e.GET("/assets/*", echo.WrapHandler(config.Dashboard))
	if err := s.mountProtocols(e); err != nil {
		return nil, err
	}

	var err error
	s.document, err = openapi.Document(version.String(), operations)
	if err != nil {
		return nil, err
	}
	s.watcher = s.store.NewWatcher(store.Events)
	context.AfterFunc(ctx, func() { _ = s.watcher.Close() })
	return e, nil
}
