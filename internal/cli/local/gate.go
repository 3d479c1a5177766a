// Package local is the gate with no service: it admits and builds in this process, and answers as the client of a
// service does. It knows no HTTP or Redis, and reaches Docker only through the [Engine] that it is given.
package local

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/buildgate/blame"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
	"github.com/buildgate/buildgate/internal/buildgate/lru"
	"github.com/buildgate/buildgate/internal/buildgate/rounds"
	"github.com/buildgate/buildgate/internal/executor/attempt"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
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
	attempt.Builder
	// Serve gets a toolchain ready, unless it is. Its error may be an [*api.Refusal].
	Serve(ctx context.Context, toolchain string) error
	// Toolchains describes those that are ready.
	Toolchains() []api.Toolchain
	Close() error
}

// Config says how a [Gate] admits and builds.
type Config struct {
	Admission admission.Admission
	// Open is not called before a submission is admitted, so that a refusal needs no engine.
	Open func() (Engine, error)
	// Concurrency is the number of builds at once in each lane.
	Concurrency int
	Log         *slog.Logger
}

// Gate is safe for concurrent use. Its owner must close it.
type Gate struct {
	admission   admission.Admission
	concurrency int
	log         *slog.Logger
	slots       map[api.Lane]*semaphore.Weighted
	recent      *lru.Cache[admission.Base]
	cache       *lru.Cache[api.Result]

	open   func() (Engine, error)
	once   sync.Once
	engine Engine
	err    error
}

// New returns a gate that has not opened its engine yet.
func New(config Config) *Gate {
	n := max(config.Concurrency, 1)
	return &Gate{
		admission: config.Admission, concurrency: n, open: config.Open, log: cmp.Or(config.Log, slog.Default()),
		slots: map[api.Lane]*semaphore.Weighted{
			api.LaneFast: semaphore.NewWeighted(int64(n)), api.LaneFull: semaphore.NewWeighted(int64(n)),
		},
		recent: lru.New[admission.Base](recentBytes), cache: lru.New[api.Result](cacheBytes),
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

// Toolchains returns those that have an image on this machine, and the limits.
func (g *Gate) Toolchains(ctx context.Context) (api.Toolchains, error) {
	if err := g.Start(); err != nil {
		return api.Toolchains{}, err
	}
	for _, name := range g.admission.Toolchains.Names() {
		err := g.engine.Serve(ctx, name)
		if _, notSetUp := errors.AsType[*api.Refusal](err); err != nil && !notSetUp {
			return api.Toolchains{}, err
		}
	}
	policy := g.admission.Policy
	return api.Toolchains{Toolchains: g.engine.Toolchains(), Defaults: policy.Defaults, Ceilings: policy.Ceilings}, nil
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
	g.recent.Put(build.ID, admission.Base{Build: build, Job: job}, resultSize(build.Result)+jobSize(job))
	return build, nil
}

func (g *Gate) admit(body []byte) (*buildgate.Job, *api.Refusal) {
	submission, refusal := decode.Decode(body, g.admission.Policy)
	if refusal != nil {
		return nil, refusal
	}
	base, _ := g.recent.Get(submission.Base) // admission refuses one that is named and not found
	return g.admission.Admit(submission, buildgate.Grant{Tenant: buildgate.DefaultTenant, Scopes: buildgate.AllScopes()}, base)
}

func (g *Gate) build(ctx context.Context, job *buildgate.Job) (api.Build, error) {
	build := buildgate.NewBuild(job, time.Now())
	if err := g.Start(); err != nil {
		return api.Build{}, err
	}
	if err := g.engine.Serve(ctx, job.Toolchain); err != nil {
		if refusal, ok := errors.AsType[*api.Refusal](err); ok {
			refusal.Ref, refusal.Labels = job.Ref, job.Labels
		}
		return api.Build{}, err
	}
	if err := g.serveParts(ctx, job); err != nil {
		return api.Build{}, err
	}
	build.Toolchains = job.Toolchains()
	try := attempt.Attempt{Job: job, Number: 1, Max: maxAttempts, Cached: g.cache.Get, Log: g.log}
	for {
		switch outcome := g.runInSlot(ctx, try, &build); outcome.Next {
		case attempt.Stopped:
			return api.Build{}, ctx.Err()
		case attempt.HandedOver:
			job.Lane = api.LaneFull
		case attempt.Retry:
			try.Number++
		case attempt.Ended:
			if outcome.CacheKey != "" {
				g.cache.Put(outcome.CacheKey, outcome.Result, resultSize(outcome.Result))
			}
			build.Cached, build.Attempts = outcome.Cached, try.Number
			if outcome.Cached { // as from the service, where no worker takes it
				build.Attempts, build.StartedAt = 0, time.Time{}
			}
			return rounds.Finish(build, job, outcome.Result, blame.Sources{Language: registry.LanguageOf}, time.Now()), nil
		}
	}
}

// serveParts skips those of the job's other languages that are not set up.
func (g *Gate) serveParts(ctx context.Context, job *buildgate.Job) (fault error) {
	job.KeepServed(func(toolchain string) bool {
		err := g.engine.Serve(ctx, toolchain)
		if _, refused := errors.AsType[*api.Refusal](err); !refused && !errors.Is(err, buildgate.ErrNotServed) {
			fault = errors.Join(fault, err)
		}
		return err == nil
	})
	return fault
}

func (g *Gate) runInSlot(ctx context.Context, try attempt.Attempt, build *api.Build) attempt.Outcome {
	slots := g.slots[try.Job.Lane]
	if slots.Acquire(ctx, 1) != nil {
		return attempt.Outcome{Next: attempt.Stopped}
	}
	defer slots.Release(1)
	if build.StartedAt.IsZero() {
		build.StartedAt = time.Now().UTC()
	}
	return try.Run(ctx, g.engine)
}
