package executor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/executor/images"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
	"github.com/buildgate/buildgate/internal/version"
)

// Every station has these pools besides its driver's. Checkers have their own, so that a job which holds its program's
// sandbox never waits for another job's.
const (
	runners  = "run"
	checkers = "check"
)

// leastAside is how many sandboxes a station keeps for programs that may be sent again.
const leastAside = 16

// station is all that the executor keeps for one toolchain: its driver, its image and its pools.
type station struct {
	language toolchain.Language
	driver   toolchain.Driver
	backend  sandbox.Backend
	// image is the id of the image, and holds identifies its contents.
	image, holds string
	defaults     api.Limits
	pools        map[string]pool
	// reuse says whose programs may follow each other in a sandbox.
	reuse string
	// listed says that it builds submissions, and not only checkers.
	listed atomic.Bool
}

type pool struct {
	*sandbox.Pool
	kind toolchain.Pool
}

// Serve gets a toolchain ready, unless it is. Its error says how to mend what is missing. For a toolchain that has no
// image and that the settings do not ask for, it is an [*api.Refusal].
func (e *Executor) Serve(ctx context.Context, name string) error {
	s, err := e.station(ctx, name)
	if err == nil {
		s.listed.Store(true)
	}
	if _, missing := errors.AsType[*sandbox.NoImageError](err); missing && !slices.Contains(e.settings.Served(), name) {
		return api.Refuse(api.ReasonDisabled, "toolchain", "the toolchain %s is not set up: %v", name, err)
	}
	return err
}

func (e *Executor) station(ctx context.Context, name string) (*station, error) {
	if s, found := e.openedStation(name); found {
		return s, nil
	}
	e.opening.Lock()
	defer e.opening.Unlock()
	if s, found := e.openedStation(name); found {
		return s, nil
	}
	language, known := registry.Find(name)
	if !known {
		return nil, fmt.Errorf("there is no toolchain %q", name)
	}
	s, err := e.newStation(ctx, language)
	if err != nil {
		return nil, err
	}
	e.stations.Store(new(append(slices.Clone(*e.stations.Load()), s)))
	return s, nil
}

func (e *Executor) openedStation(name string) (*station, bool) {
	for _, s := range *e.stations.Load() {
		if s.language.Name() == name {
			return s, true
		}
	}
	return nil, false
}

func (e *Executor) newStation(ctx context.Context, language toolchain.Language) (*station, error) {
	s := &station{language: language, defaults: e.enforceable(e.options.Defaults), pools: map[string]pool{}}
	config := toolchain.Config{
		Log: e.log, Defaults: s.defaults, FeedDir: e.feedDir, Upstream: e.settings.Upstream, Packages: e.Feed(language),
		MaxCompilers: cmp.Or(e.settings.MaxCompilers, e.compilersThatFit()),
	}
	if e.options.Warm {
		config.Warm, config.WarmUpBuilds = e.settings.Concurrency, e.settings.WarmUpBuilds
	} else if cache, err := os.UserCacheDir(); err == nil {
		config.CacheDir = filepath.Join(cache, "buildgate")
	}
	openDriver := e.openInImage
	if e.engine == nil {
		openDriver = e.openOnHost
	}
	if err := openDriver(ctx, s, config); err != nil {
		return nil, err
	}
	if e.options.Warm { // now, and not at the first build: a sandbox that cannot be started or verified has a cause to name
		if _, err := e.probe(ctx, s); err != nil {
			return nil, err
		}
	}
	// Only the first toolchain's sandboxes are kept ready at all times.
	onDemand := len(*e.stations.Load()) > 0
	running := toolchain.Pool{Name: runners, Size: config.Warm, Reset: true}
	if s.reuse = e.settings.SandboxReuse; s.reuse == setup.ReuseByTenant {
		// One for each of both lanes' slots, but for the spare; past that, an idle tenant's makes way.
		running.Max = 2*(e.settings.Concurrency+1) + running.Size
	}
	for _, kind := range append(s.driver.Pools(), running, toolchain.Pool{Name: checkers, Reset: true}) {
		s.pools[kind.Name] = pool{e.newPool(s, kind, onDemand), kind}
	}
	return s, nil
}

// compilersThatFit is how many take half of the engine's memory at their limit, and at least one for each slot of both
// lanes, but for the spare.
func (e *Executor) compilersThatFit() int {
	least := 2 * (e.settings.Concurrency + 1)
	if e.engine == nil {
		return least
	}
	return max(least, int(e.engine.Info.MemoryMB/2/e.options.Defaults.MemoryMB))
}

func (e *Executor) openInImage(ctx context.Context, s *station, config toolchain.Config) error {
	docker, err := e.Docker(ctx, s.language)
	if err != nil {
		return err
	}
	s.image, s.holds, config.Image = docker.Image.ID, docker.Image.Contents, docker.Image.Contents
	s.backend, s.driver = docker, s.language.Open(config)
	return nil
}

// Docker returns what starts a language's containers.
func (e *Executor) Docker(ctx context.Context, language toolchain.Language) (*sandbox.Docker, error) {
	image, err := images.Find(ctx, e.engine, e.settings, language)
	if _, stale := errors.AsType[*sandbox.StaleImageError](err); stale {
		e.log.Warn(err.Error()) // it serves if its guest still speaks this protocol
	} else if err != nil {
		return nil, err
	}
	docker := &sandbox.Docker{
		Engine: e.engine, Image: image, Owner: e.owner, Log: e.log, Environment: language.Image.Environment,
		Runtime: e.settings.Runtime, AllowUnknown: e.settings.AllowUnknownIsolation,
	}
	if language.Feed != nil || language.Packages != nil {
		docker.Feed = e.feedDir
	}
	return docker, nil
}

func (e *Executor) openOnHost(ctx context.Context, s *station, config toolchain.Config) error {
	if s.language.OpenOnHost == nil {
		return fmt.Errorf("%w: %s has no host backend, and needs a Docker engine", buildgate.ErrNotServed, s.language.Name())
	}
	config.Image = "host:"
	driver, environment, err := s.language.OpenOnHost(ctx, config)
	s.backend, s.image, s.driver = &sandbox.Host{Owner: e.owner, Log: e.log, Environment: environment}, config.Image, driver
	return err
}

func (e *Executor) newPool(s *station, kind toolchain.Pool, onDemand bool) *sandbox.Pool {
	config := sandbox.PoolConfig{
		Name: kind.Name, Backend: s.backend, Limits: s.defaults, Log: e.log,
		Size: kind.Size, Max: kind.Max, Spare: kind.Resident, OnDemand: onDemand, KeepIdle: e.options.KeepIdle,
	}
	if kind.Name == runners || kind.Name == checkers {
		config.Backend = s.backend.ForPrograms()
		if s.reuse == setup.ReuseByProgram || kind.Name == checkers {
			config.Aside = max(leastAside, 4*e.settings.Concurrency)
		}
	}
	if name := s.language.Name(); name != buildgate.DefaultToolchain {
		config.Name = name + "." + kind.Name
	}
	if kind.WarmUp != nil {
		config.Prepare = func(ctx context.Context, box *sandbox.Box, awaited bool) error { return kind.WarmUp(ctx, box, awaited) }
	}
	return sandbox.NewPool(config)
}

func (s *station) ready() bool {
	for _, p := range s.pools {
		if !p.Ready() {
			return false
		}
	}
	return true
}

func (s *station) describe() api.Toolchain {
	contents := s.driver.Contents()
	digest := func(feed string) string {
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", version.String(), s.holds, feed)))
	}
	return api.Toolchain{
		Name: s.language.Name(), SDK: contents.SDK, Image: s.image, Digest: digest(contents.Digest), BareDigest: digest(""),
		Frameworks: append([]string{}, contents.Frameworks...), Packages: append([]api.Package{}, contents.Packages...),
	}
}
