package worker

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/service/store"
)

const (
	// retryPause gives a passing fault the time to pass.
	retryPause = 250 * time.Millisecond
	basePause  = 10 * time.Millisecond
)

// outcome is what came of an attempt.
type outcome struct {
	result   api.Result
	cached   bool
	cacheKey string
	err      error
}

// attempt claims a build, builds it, and writes down what came of that. If anything of it fails, the lease runs out or
// the task is missed, and the sweeper queues the build again.
func (w *Worker) attempt(building context.Context, ref store.Ref, lane api.Lane) {
	log := w.dispatcher.About(ref)
	stop := w.stops.Ended(ref)
	defer stop.Close()
	// A claim that was cut short might still have been made, and would then count as a lost attempt.
	record, err := w.dispatcher.Store.Claim(context.WithoutCancel(building), ref, lane, w.config.Lease)
	if err != nil {
		if !errors.Is(err, store.ErrStale) {
			log.Warn("could not claim a build", "error", err)
		}
		return
	}
	log.Debug("build started", "lane", lane, "attempt", record.Build.Attempts)
	w.running.Add(1)
	defer w.running.Add(-1)

	ctx, cancel := context.WithCancel(building)
	defer cancel()
	lease := w.hold(record, stop, cancel)
	defer lease.release()

	err = w.settle(ctx, record, w.build(ctx, record, lease.addOutput))
	if errors.Is(err, store.ErrStale) {
		log.Info("attempt dropped: the build has ended, or is with another worker")
	} else if err != nil {
		log.Warn("could not write down an attempt; the sweeper will queue the build again", "error", err)
	}
}

func (w *Worker) build(ctx context.Context, record store.Record, live func(string)) (o outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			w.dispatcher.About(record.Ref).Error("panic", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			o = outcome{err: errors.New("the worker panicked; its log says where")}
		}
	}()
	if path, missing := record.MissingSource(); missing {
		return outcome{err: fmt.Errorf("the content of %q is gone from Redis, which must not evict keys", path)}
	}
	job, digest := record.Job, w.executor.Toolchain().Digest
	o.cacheKey = buildgate.CacheKey(job, digest)
	if record.Build.Batch != "" { // the API has looked up the others
		if o.result, o.cached, _ = w.dispatcher.Cached(ctx, job, o.cacheKey); o.cached {
			return o
		}
	}
	o.result, o.err = w.executor.Build(ctx, job, live)
	// What is unavailable is about to be added to the feed, sooner than the API hears of the new digest.
	if !buildgate.Cacheable(o.result) || o.result.Cause == api.CauseUnavailable || w.executor.Toolchain().Digest != digest {
		o.cacheKey = ""
	}
	return o
}

// settle has the rules for what follows an attempt.
func (w *Worker) settle(ctx context.Context, record store.Record, o outcome) error {
	requeue := func(why store.Why, reason string) error {
		return persist(ctx, func(ctx context.Context) error {
			return w.dispatcher.Requeue(ctx, record.Ref, record.Token, why, reason)
		})
	}
	if o.err == nil {
		w.awaitBase(ctx, record)
		return w.finish(ctx, record, o)
	}
	if errors.Is(o.err, buildgate.ErrHandOver) && record.Job.Lane == api.LaneFast {
		return requeue(store.HandOver, "hand_over")
	}
	if ctx.Err() == nil {
		w.dispatcher.About(record.Ref).Warn("the gate is at fault", "attempt", record.Build.Attempts, "error", o.err)
		pause(ctx, retryPause)
	}
	engineUp := w.engineUp(ctx)
	fault, _ := errors.AsType[*buildgate.Fault](o.err)
	switch {
	case ctx.Err() != nil:
		return requeue(store.PutBack, "shutdown")
	case !engineUp:
		w.setOpen(false) // until the next look at its health
		return requeue(store.PutBack, "engine_down")
	case record.Build.Attempts < record.MaxAttempts && (fault == nil || fault.Code != api.CodeNotIsolated):
		return requeue(store.Retry, "fault")
	}
	return w.finish(ctx, record, outcome{result: buildgate.FaultResult(record.Job, o.err)})
}

// awaitBase lets a base end that its round has overtaken, so that the round can say which diagnostics are new.
func (w *Worker) awaitBase(ctx context.Context, record store.Record) {
	job := record.Job
	if job.Base == "" || job.Baseline != nil {
		return
	}
	// The API's clock may be ahead of this one.
	ctx, cancel := context.WithTimeout(ctx, w.config.BaseWait-max(time.Since(record.Build.CreatedAt), 0))
	defer cancel()
	for ; ctx.Err() == nil; pause(ctx, basePause) {
		base, err := w.dispatcher.Store.Read(ctx, store.Ref{Tenant: job.Tenant, ID: job.Base}, store.BuildOnly)
		if err != nil || base.Build.Status.Ended() {
			return
		}
	}
}

func (w *Worker) finish(ctx context.Context, record store.Record, o outcome) error {
	record.Build.Cached = o.cached
	return persist(ctx, func(ctx context.Context) error {
		verdict, err := w.dispatcher.Verdict(ctx, record, o.result)
		if err != nil {
			return err
		}
		verdict.CacheKey = o.cacheKey
		written, err := w.dispatcher.Finish(ctx, verdict)
		if err == nil && written == 0 {
			return store.ErrStale
		}
		return err
	})
}

// persist repeats a write for as long as Redis is away, and tries it once more after ctx has ended.
func persist(ctx context.Context, write func(context.Context) error) error {
	for {
		last := ctx.Err() != nil
		err := write(context.WithoutCancel(ctx))
		if _, away := errors.AsType[*store.UnavailableError](err); !away || last {
			return err
		}
		pause(ctx, retryPause)
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
