package worker

import (
	"context"
	"errors"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/executor/attempt"
	"github.com/buildgate/buildgate/internal/service/budget"
	"github.com/buildgate/buildgate/internal/service/store"
)

const (
	// retryPause gives a passing fault the time to pass.
	retryPause = 250 * time.Millisecond
	basePause  = 10 * time.Millisecond
)

// work builds a claimed build, and writes down what came of that. If that fails, the lease runs out, and the sweeper
// queues the build again.
func (w *Worker) work(building context.Context, record store.Record) {
	log := w.dispatcher.About(record.Ref)
	stop := w.stops.Ended(record.Ref) // a stop that came before this shows at the first renewal
	defer stop.Close()
	log.Debug("build started", "lane", record.Build.Lane, "attempt", record.Build.Attempts)
	memory := w.memory.Share(record.Ref.Tenant)
	defer memory.Release()
	w.running.Add(1)
	defer w.running.Add(-1)

	ctx, cancel := context.WithCancel(building)
	defer cancel()
	lease := w.hold(record, stop, cancel)
	defer lease.release()
	ctx = buildgate.WatchProgress(ctx, func(now api.Progress) { lease.progress.Store(&now) })

	err := w.settle(ctx, record, w.build(buildgate.WatchRun(ctx, lease.run.add), record, memory, lease.build.add))
	if errors.Is(err, store.ErrStale) {
		log.Info("attempt dropped: the build has ended, or is with another worker")
	} else if err != nil {
		log.Warn("could not write down an attempt; the sweeper will queue the build again", "error", err)
	}
}

func (w *Worker) build(ctx context.Context, record store.Record, memory *budget.Share, live func(string)) attempt.Outcome {
	try := attempt.Attempt{
		Job: record.Job, Number: record.Build.Attempts, Max: record.MaxAttempts, Live: live, Log: w.dispatcher.About(record.Ref),
	}
	if err := w.load(ctx, record.Job, memory); ctx.Err() != nil {
		return attempt.Outcome{Next: attempt.Stopped}
	} else if err != nil {
		return try.Fail(err)
	}
	if record.Build.Batch != "" { // the API has looked up the others
		try.Cached = func(key string) (api.Result, bool) {
			result, found, _ := w.dispatcher.Cached(ctx, record.Job, key) // if Redis is away, it is built
			return result, found
		}
	}
	return try.Run(ctx, w.executor)
}

// settle writes down what follows an attempt. A fault costs the build nothing if the worker is stopping, or
// could build nothing else either.
func (w *Worker) settle(ctx context.Context, record store.Record, o attempt.Outcome) error {
	requeue := func(why store.Why, reason string) error {
		return persist(ctx, func(ctx context.Context) error {
			return w.dispatcher.Requeue(ctx, record.Ref, record.Token, why, reason)
		})
	}
	switch {
	case o.Next == attempt.HandedOver:
		w.dispatcher.Metrics.HandedOver(o.Reason)
		return requeue(store.HandOver, "hand_over")
	case o.Next == attempt.Ended && (o.Fault == nil || buildgate.IsFinal(o.Fault) && !attempt.Unisolated(o.Fault)):
		w.awaitBase(ctx, record)
		return w.finish(ctx, record, o)
	}
	pause(ctx, retryPause)
	engineUp := w.engineUp(ctx)
	unfit := engineUp && o.Fault != nil && !attempt.Unisolated(o.Fault) && !w.probe(ctx, record.Job.Toolchain)
	switch {
	case ctx.Err() != nil:
		return requeue(store.PutBack, "shutdown")
	case !engineUp:
		w.open.Store(false) // until the next look at its health
		return requeue(store.PutBack, "engine_down")
	case unfit:
		return requeue(store.PutBack, "cannot_build")
	case o.Next == attempt.Retry:
		return requeue(store.Retry, "fault")
	}
	return w.finish(ctx, record, o)
}

// awaitBase waits for the base of a round that has finished first, so that the round can say which diagnostics are new.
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

func (w *Worker) finish(ctx context.Context, record store.Record, o attempt.Outcome) error {
	record.Build.Cached = o.Cached
	return persist(ctx, func(ctx context.Context) error {
		verdict, err := w.dispatcher.Verdict(ctx, record, o.Result)
		if err != nil {
			return err
		}
		verdict.CacheKey = o.CacheKey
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
