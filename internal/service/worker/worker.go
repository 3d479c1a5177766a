// Package worker claims builds when the queue wakes it, has them built, and writes their verdicts. It holds each build under a
// lease, so a worker that dies or freezes loses its builds to another. It knows no HTTP or Docker.
package worker

import (
	"cmp"
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/lru"
	"github.com/buildgate/buildgate/internal/executor/attempt"
	"github.com/buildgate/buildgate/internal/service/budget"
	"github.com/buildgate/buildgate/internal/service/dispatch"
	"github.com/buildgate/buildgate/internal/service/store"
	"github.com/buildgate/buildgate/internal/version"
)

// DefaultLease lets a worker miss five renewals, and another worker start within 5 s of its death.
const DefaultLease = 3500 * time.Millisecond

// DefaultBaseWait covers a base that starts cold in the full lane.
const DefaultBaseWait = 5 * time.Second

// Executor builds, and says how it is doing.
type Executor interface {
	attempt.Builder
	// Ready reports whether the engine answers and the first sandboxes are warm.
	Ready() bool
	EngineUp(ctx context.Context) error
	// Probe returns the reason why no job at all could be built with a toolchain now, if there is one.
	Probe(ctx context.Context, toolchain string) (api.Isolation, error)
	Pools() []api.Pool
}

// Config is a worker's settings.
type Config struct {
	// Concurrency is the number of ordinary slots in each lane. Up to two more builds may run.
	Concurrency int
	// Lease is how long a build stays with a worker that is not heard from.
	Lease time.Duration
	// BaseWait is how long after its submission a round waits for a base that has not ended. It holds a slot meanwhile.
	BaseWait time.Duration
	// InFlightBytes bounds the sources of the running builds. A further quarter caches sources for later builds.
	InFlightBytes int
}

// Worker runs once.
type Worker struct {
	config     Config
	dispatcher *dispatch.Dispatcher
	executor   Executor
	identity   api.Worker
	toolchains []string

	stops   *store.Watcher
	running atomic.Int64
	listed  atomic.Bool // Redis has the report that says that the worker is ready
	open    atomic.Bool // it takes builds
	unfit   sync.Map    // why it cannot build, by toolchain
	builds  sync.WaitGroup
	memory  *budget.Budget
	sources *lru.Cache[[]byte] // by tenant and digest
}

// New returns a worker that has not started.
func New(dispatcher *dispatch.Dispatcher, executor Executor, config Config) *Worker {
	host, _ := os.Hostname() // only for show
	size := cmp.Or(config.InFlightBytes, DefaultInFlightBytes)
	w := &Worker{config: config, dispatcher: dispatcher, executor: executor, memory: budget.New(size, 0), sources: lru.New[[]byte](size / 4)}
	w.identity = api.Worker{
		ID: buildgate.NewID("w"), Host: host, Version: version.String(), Concurrency: config.Concurrency, StartedAt: time.Now().UTC(),
	}
	for _, toolchain := range executor.Toolchains() {
		w.toolchains = append(w.toolchains, toolchain.Name)
	}
	dispatcher.Metrics.WatchMemory(w.memory.Used, size)
	return w
}

// Run takes builds until taking ends, and returns once it has none left. When building ends, it stops the builds that
// it has and puts them back on the queue.
func (w *Worker) Run(taking, building context.Context) error {
	w.stops = w.dispatcher.Store.NewWatcher(store.Stops)
	defer func() { _ = w.stops.Close() }()
	defer w.builds.Wait()
	var lanes []*lane
	for _, name := range []api.Lane{api.LaneFast, api.LaneFull} {
		l, err := w.openLane(building, name)
		if err != nil {
			return err
		}
		defer l.consumer.Close()
		lanes = append(lanes, l)
	}
	w.dispatcher.Log.Info("worker started", "worker", w.identity.ID, "concurrency", w.config.Concurrency)
	w.builds.Go(func() { w.watchUnfit(taking) })
	w.watchHealth(taking, lanes)
	return nil
}
