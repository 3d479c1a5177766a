// Package local is the gate with no service: it admits and builds in this process, and answers as the client of a
// service does. It knows no HTTP or Redis, and reaches Docker only through the [Engine] that it is given.
package local

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// maxAttempts bounds the tries at a build that the gate itself keeps failing.
const maxAttempts = 3

// What a long-lived gate may keep in memory.
const (
	recentBytes = 256 << 20
	cacheBytes  = 64 << 20
)

// Engine builds jobs in sandboxes.
type Engine interface {
	buildgate.Builder
	Toolchain() api.Toolchain
	Close() error
}

// Config says how a [Gate] admits and builds.
type Config struct {
	Admission buildgate.Admission
	// Open is not called before a submission is admitted, so that a refusal needs no engine.
	Open func() (Engine, error)
	// Concurrency is the number of builds at once in each lane.
	Concurrency int
}

// Gate is safe for concurrent use. Its owner must close it.
type Gate struct {
	admission   buildgate.Admission
	concurrency int
	slots       map[api.Lane]*semaphore.Weighted
	recent      *memory[buildgate.Base]
	cache       *memory[api.Result]

	open   func() (Engine, error)
	once   sync.Once
	engine Engine
	err    error
}

// New returns a gate that has not opened its engine yet.
func New(config Config) *Gate {
	n := max(config.Concurrency, 1)
	return &Gate{
		admission: config.Admission, concurrency: n, open: config.Open,
		slots:  map[api.Lane]*semaphore.Weighted{api.LaneFast: semaphore.NewWeighted(int64(n)), api.LaneFull: semaphore.NewWeighted(int64(n))},
		recent: newMemory[buildgate.Base](recentBytes), cache: newMemory[api.Result](cacheBytes),
	}
}

// Start opens the engine now, and not at the first build.
func (g *Gate) Start() error {
	g.once.Do(func() { g.engine, g.err = g.open() })
	return g.err
}

// Close removes every sandbox and workspace.
func (g *Gate) Close() error {
	g.once.Do(func() { g.err = errors.New("the gate is closed") })
	if g.err != nil {
		return nil
	}
	return g.engine.Close()
}

// BuildJSON builds a submission and returns the ended build, which it remembers for a while. The error is an
// [*api.Refusal], the engine's failure to open, or that of ctx.
func (g *Gate) BuildJSON(ctx context.Context, body []byte) (api.Build, error) {
	job, refusal := g.admit(body)
	if refusal != nil {
		return api.Build{}, refusal
	}
	build, err := g.build(ctx, job)
	if err != nil {
		return api.Build{}, err
	}
	g.recent.put(build.ID, buildgate.Base{Build: build, Job: job}, resultSize(build.Result)+jobSize(job))
	return build, nil
}

func (g *Gate) admit(body []byte) (*buildgate.Job, *api.Refusal) {
	submission, refusal := buildgate.Decode(body, g.admission.Policy)
	if refusal != nil {
		return nil, refusal
	}
	var base *buildgate.Base
	if found, ok := g.recent.get(submission.Base); ok {
		base = &found
	}
	return g.admission.Admit(submission, buildgate.Grant{Tenant: buildgate.DefaultTenant, Scopes: buildgate.AllScopes()}, base)
}

func (g *Gate) build(ctx context.Context, job *buildgate.Job) (api.Build, error) {
	build := buildgate.NewBuild(job, time.Now())
	if err := g.Start(); err != nil {
		return api.Build{}, err
	}
	digest := g.engine.Toolchain().Digest
	key := buildgate.CacheKey(job, digest)
	result, cached := g.cache.get(key)
	if build.Cached = cached && job.Options.Cache; !build.Cached {
		var err error
		if result, err = g.persevere(ctx, job, &build); err != nil {
			return api.Build{}, err
		}
		// A feed that changed during the build leaves it unknown which one the verdict follows from.
		if key != "" && buildgate.Cacheable(result) && g.engine.Toolchain().Digest == digest {
			g.cache.put(key, result, resultSize(result))
		}
	}
	return buildgate.Finish(build, job, result, time.Now()), nil
}

// persevere follows a hand-over and tries again after a fault. It fails only if ctx ends.
func (g *Gate) persevere(ctx context.Context, job *buildgate.Job, build *api.Build) (api.Result, error) {
	for build.Attempts = 1; ; {
		result, err := g.attempt(ctx, job, build)
		switch {
		case err == nil:
			return result, nil
		case ctx.Err() != nil:
			return api.Result{}, ctx.Err()
		case errors.Is(err, buildgate.ErrHandOver) && job.Lane != api.LaneFull:
			job.Lane = api.LaneFull
		case build.Attempts < maxAttempts:
			build.Attempts++
		default:
			return buildgate.FaultResult(job, err), nil
		}
	}
}

func (g *Gate) attempt(ctx context.Context, job *buildgate.Job, build *api.Build) (api.Result, error) {
	slots := g.slots[job.Lane]
	if err := slots.Acquire(ctx, 1); err != nil {
		return api.Result{}, err
	}
	defer slots.Release(1)
	if build.StartedAt.IsZero() {
		build.StartedAt = time.Now().UTC()
	}
	return g.engine.Build(ctx, job, nil)
}
