// Package executor takes one job from start to end: it has the toolchain's driver compile it, runs what was built, and
// has the result judged. It owns the sandboxes' pools, the job's clock and the evidence, and knows no language. The
// worker and the gate with no service both build through it.
package executor

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/lru"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/workspace"
)

// upkeepEvery is how often the engine, the feed and the leftovers are looked at.
const upkeepEvery = 2 * time.Second

// Options are the program's choices, as opposed to the operator's.
type Options struct {
	Defaults api.Limits
	// Warm keeps sandboxes ready, for a process that builds many times.
	Warm bool
	// KeepIdle keeps a sandbox that has served for as long as the executor is open, however long it is idle.
	KeepIdle bool
	Log      *slog.Logger
}

// Executor is a buildgate.Builder.
type Executor struct {
	settings *setup.Settings
	options  Options
	log      *slog.Logger
	engine   *sandbox.Engine // nil on the host backend
	cpus     int             // the engine's
	owner    *workspace.Owner
	feedDir  string

	opening  sync.Mutex
	stations atomic.Pointer[[]*station] // in the order in which they were opened

	compilations *compilations

	engineDown atomic.Bool
	reaped     atomic.Int64
	stop       context.CancelFunc
	upkeep     sync.WaitGroup
}

// Open returns an executor, which must be closed. Its error says how to mend what is missing. A warm one serves the
// toolchains of its settings from the start, and any other once [Executor.Serve] is called.
func Open(ctx context.Context, settings *setup.Settings, options Options) (*Executor, error) {
	if err := settings.Check(); err != nil {
		return nil, err
	}
	e := &Executor{settings: settings, options: options, log: cmp.Or(options.Log, slog.Default()), stop: func() {}}
	e.stations.Store(&[]*station{})
	e.compilations = &compilations{kept: lru.New[compilation](keptCompilationBytes)}
	if err := e.open(ctx); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	e.stop = stop
	e.upkeep.Go(func() { e.keepUp(background) })
	return e, nil
}

func (e *Executor) open(ctx context.Context) (err error) {
	e.feedDir, err = workspace.PrepareFeed(e.settings.FeedDir)
	if err != nil {
		return err
	}
	e.owner, err = workspace.NewOwner(e.settings.WorkspaceRoot)
	if err != nil {
		return err
	}
	if err := e.connect(ctx); err != nil {
		return err
	}
	if !e.options.Warm {
		return nil
	}
	for _, name := range e.settings.Served() {
		if err := e.Serve(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// connect reaches the engine or, for the host backend, makes sure that there is none.
func (e *Executor) connect(ctx context.Context) error {
	engine, err := sandbox.Connect(ctx)
	switch onHost := e.settings.Backend == "host"; {
	case onHost && err == nil:
		const why = "a Docker engine answers, and the host backend is only for a machine with none; leave out --backend host"
		return errors.Join(errors.New(why), engine.Close())
	case onHost:
		e.log.Warn("NO SANDBOX: the host backend runs the submission's build logic as you, with your files and your network")
		e.cpus = runtime.NumCPU()
		return nil
	case err != nil:
		return err
	}
	e.engine, e.cpus = engine, engine.Info.CPUs
	if engine.Info.SELinux {
		if err := workspace.LabelForContainers(e.feedDir); err != nil { // it may be mounted read-only, and labelled already
			e.log.Warn("sandboxes may be unable to read the offline feed", "error", err)
		}
	}
	return nil
}

// Ready reports whether the engine answers and the first sandboxes are warm.
func (e *Executor) Ready() bool {
	isCold := func(s *station) bool { return !s.ready() }
	return !e.engineDown.Load() && !slices.ContainsFunc(*e.stations.Load(), isCold)
}

// EngineUp asks the engine now.
func (e *Executor) EngineUp(ctx context.Context) error {
	if e.engine == nil {
		return nil
	}
	err := e.engine.Ping(ctx)
	if ctx.Err() == nil {
		e.engineDown.Store(err != nil)
	}
	return err
}

// Toolchains says what the executor serves, and what each of those builds with now.
func (e *Executor) Toolchains() []api.Toolchain {
	var all []api.Toolchain
	for _, s := range *e.stations.Load() {
		if s.listed.Load() {
			all = append(all, s.describe())
		}
	}
	return all
}

// Pools counts the sandboxes.
func (e *Executor) Pools() []api.Pool {
	var all []api.Pool
	for _, s := range *e.stations.Load() {
		for _, name := range slices.Sorted(maps.Keys(s.pools)) {
			all = append(all, s.pools[name].Stats())
		}
	}
	return all
}

// FeedDir returns the offline feed's folder, which exists.
func (e *Executor) FeedDir() string { return e.feedDir }

// Reaped counts the containers and folders that were left behind, and that this executor removed.
func (e *Executor) Reaped() int64 { return e.reaped.Load() }

// Close removes every container and workspace. No build may be running.
func (e *Executor) Close() (err error) {
	e.stop()
	var closing sync.WaitGroup
	for _, s := range *e.stations.Load() {
		for _, p := range s.pools {
			closing.Go(p.Close)
		}
	}
	closing.Wait()
	e.upkeep.Wait()
	if e.engine != nil {
		if e.options.Warm && !e.engineDown.Load() { // an engine that has just come back may still have some from before
			e.reap(context.Background())
		}
		err = e.engine.Close()
	}
	if e.owner != nil {
		err = errors.Join(err, e.owner.Close())
	}
	return err
}

func (e *Executor) keepUp(ctx context.Context) {
	tick := time.Tick(upkeepEvery)
	for {
		if e.EngineUp(ctx) == nil {
			e.reap(ctx)
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		e.Refresh()
	}
}

// Refresh looks at the feed now, as the executor does by itself every few seconds.
func (e *Executor) Refresh() {
	for _, s := range *e.stations.Load() {
		s.driver.Refresh()
	}
}

func (e *Executor) reap(ctx context.Context) {
	var count int
	var err error
	if e.engine == nil {
		count, err = e.owner.Reap()
	} else {
		count, err = e.engine.Reap(ctx, e.owner)
	}
	e.reaped.Add(int64(count))
	if count > 0 {
		e.log.Info("removed what was left behind", "containers_and_folders", count)
	}
	if err != nil && ctx.Err() == nil {
		e.log.Warn("could not remove all that was left behind", "error", err)
	}
}
