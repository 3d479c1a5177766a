// Package executor puts an engine, an image, a workspace root and a feed together into the builder that the worker and
// the embedded commands call. It finds what is missing at start-up, and reaps what dead owners left.
package executor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet/feed"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet/lanes"
	"github.com/buildgate/buildgate/internal/version"
	"github.com/buildgate/buildgate/internal/workspace"
)

// upkeepEvery is how often the engine, the feed and the leftovers are looked at.
const upkeepEvery = 2 * time.Second

// Options are the program's choices, as opposed to the operator's.
type Options struct {
	Defaults api.Limits
	// Warm keeps sandboxes ready, for a process that builds many times.
	Warm bool
	Log  *slog.Logger
}

// Executor is a buildgate.Builder.
type Executor struct {
	lanes    *lanes.Lanes
	docker   *sandbox.Docker // nil on the host backend
	owner    *workspace.Owner
	backend  sandbox.Backend
	defaults api.Limits
	log      *slog.Logger

	feedDir, image string
	feed           atomic.Pointer[feed.Contents]
	engineDown     atomic.Bool
	reaped         atomic.Int64

	stop   context.CancelFunc
	upkeep sync.WaitGroup
}

// Open returns an executor, which must be closed. Its error says how to mend what is missing.
func Open(ctx context.Context, s *Settings, options Options) (_ *Executor, err error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	e := &Executor{log: cmp.Or(options.Log, slog.Default()), stop: func() {}}
	defer func() {
		if err != nil {
			err = errors.Join(err, e.Close())
		}
	}()
	if e.feedDir, err = feed.Prepare(s.FeedDir); err != nil {
		return nil, err
	}
	e.feed.Store(&feed.Contents{Packages: []api.Package{}})
	e.scanFeed()
	if e.owner, err = workspace.NewOwner(s.WorkspaceRoot); err != nil {
		return nil, err
	}

	config := lanes.Config{Log: e.log, Toolchain: e.Toolchain, Defaults: options.Defaults, MaxCompilers: cmp.Or(s.MaxCompilers, 2*s.Concurrency+2)}
	if s.Backend == "host" {
		err = e.useHost(ctx, &config)
	} else {
		err = e.useDocker(ctx, s, &config)
	}
	if err != nil {
		return nil, err
	}
	e.backend, e.defaults = config.Backend, options.Defaults
	e.defaults.CPUs = min(e.defaults.CPUs, float64(config.CPUs))
	if options.Warm {
		config.Warm, config.WarmUpBuilds = s.Concurrency, s.WarmUpBuilds
		// Now, and not at the first build: a sandbox that cannot be started or verified has a cause to name.
		if _, err := e.TrySandbox(ctx); err != nil {
			return nil, err
		}
	} else if cache, err := os.UserCacheDir(); err == nil {
		config.PlanDir = filepath.Join(cache, "buildgate", "plans")
	}
	e.lanes = lanes.New(config)

	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	e.stop = stop
	e.upkeep.Go(func() { e.keepUp(background) })
	return e, nil
}

func (e *Executor) useDocker(ctx context.Context, s *Settings, config *lanes.Config) error {
	engine, err := sandbox.Connect(ctx)
	if err != nil {
		return err
	}
	e.docker = &sandbox.Docker{
		Engine: engine, Owner: e.owner, Log: e.log, Environment: lanes.Environment(),
		Feed: e.feedDir, Runtime: s.Runtime, AllowUnknown: s.AllowUnknownIsolation,
	}
	if e.docker.Image, err = engine.Image(ctx, s.Image); err != nil {
		return err
	}
	if err := CheckImage(e.docker.Image); errors.Is(err, ErrStaleImage) {
		e.log.Warn(err.Error())
	} else if err != nil {
		return err
	}
	info, err := engine.Info(ctx)
	e.image, config.Backend, config.Tools, config.CPUs = e.docker.Image.ID, e.docker, lanes.ImageTools(), info.CPUs
	return err
}

// TrySandbox starts a sandbox with the default limits, and returns what it saw from inside.
func (e *Executor) TrySandbox(ctx context.Context) (api.Isolation, error) {
	box, err := e.backend.Start(ctx, e.defaults, false)
	if err != nil {
		return api.Isolation{}, fmt.Errorf("no sandbox can be started: %w", err)
	}
	e.upkeep.Go(box.Close)
	return box.Isolation, nil
}

// Build implements buildgate.Builder.
func (e *Executor) Build(ctx context.Context, job *buildgate.Job, live func(string)) (api.Result, error) {
	return e.lanes.Build(ctx, job, live)
}

// Ready reports whether the engine answers and the first sandboxes are warm.
func (e *Executor) Ready() bool { return !e.engineDown.Load() && e.lanes.Ready() }

// EngineUp asks the engine now.
func (e *Executor) EngineUp(ctx context.Context) error {
	if e.docker == nil {
		return nil
	}
	err := e.docker.Engine.Ping(ctx)
	if ctx.Err() == nil {
		e.engineDown.Store(err != nil)
	}
	return err
}

// Toolchain says what the image and the feed hold.
func (e *Executor) Toolchain() api.Toolchain {
	contents := e.feed.Load()
	return api.Toolchain{
		Name: dotnet.Toolchain{}.Name(), SDK: dotnet.SDK, Frameworks: dotnet.Frameworks(), Packages: contents.Packages, Image: e.image,
		Digest: fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", version.String(), e.image, contents.Digest))),
	}
}

// Pools counts the sandboxes.
func (e *Executor) Pools() []api.Pool { return e.lanes.Pools() }

// Reaped counts the containers and folders that were left behind, and that this executor removed.
func (e *Executor) Reaped() int64 { return e.reaped.Load() }

// Close removes every container and workspace. No build may be running.
func (e *Executor) Close() (err error) {
	e.stop()
	if e.lanes != nil {
		e.lanes.Close()
	}
	e.upkeep.Wait()
	if e.docker != nil {
		err = e.docker.Engine.Close()
	}
	if e.owner != nil {
		err = errors.Join(err, e.owner.Close())
	}
	return err
}

func (e *Executor) keepUp(ctx context.Context) {
	for tick := time.Tick(upkeepEvery); ; e.scanFeed() {
		if e.EngineUp(ctx) == nil {
			e.reap(ctx)
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

func (e *Executor) reap(ctx context.Context) {
	reap := func(context.Context) (int, error) { return e.owner.Reap() }
	if e.docker != nil {
		reap = e.docker.Reap
	}
	count, err := reap(ctx)
	if e.reaped.Add(int64(count)); count > 0 {
		e.log.Info("removed what was left behind", "containers_and_folders", count)
	}
	if err != nil && ctx.Err() == nil {
		e.log.Warn("could not remove all that was left behind", "error", err)
	}
}

func (e *Executor) scanFeed() {
	contents, err := feed.Scan(e.feedDir, *e.feed.Load())
	if err != nil {
		e.log.Warn("could not read the offline feed", "error", err)
	}
	e.feed.Store(&contents)
}
