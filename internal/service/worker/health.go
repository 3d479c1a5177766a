package worker

import (
	"context"
	"slices"
	"time"

	"github.com/buildgate/buildgate/api"
)

const (
	healthInterval = 200 * time.Millisecond
	reportInterval = 2 * time.Second
	reportLife     = 10 * time.Second
	engineTimeout  = 3 * time.Second
	// warmUpPatience is how long a cold worker leaves builds to warm ones. After that it takes them, so that a sandbox
	// which cannot start gives verdicts that say why.
	warmUpPatience = 20 * time.Second
)

// Ready reports whether the worker can build, and the API can know it.
func (w *Worker) Ready() bool { return w.listed.Load() }

// Report returns the worker's present state.
func (w *Worker) Report() api.Worker {
	report := w.identity
	report.Ready, report.Running, report.SeenAt = w.executor.Ready(), int(w.running.Load()), time.Now().UTC()
	report.Pools, report.Toolchains = append([]api.Pool{}, w.executor.Pools()...), w.executor.Toolchains()
	report.Toolchain = report.Toolchains[0]
	return report
}

// watchHealth takes builds only while they can be built, and keeps the worker's report in Redis, until ctx ends.
func (w *Worker) watchHealth(ctx context.Context) {
	ticker := time.NewTicker(healthInterval)
	defer ticker.Stop()
	var last api.Worker
	for readyAt := time.Now(); ctx.Err() == nil; {
		report := w.Report()
		if report.Ready {
			readyAt = time.Now()
		}
		if report.Ready != last.Ready {
			w.dispatcher.Log.Info("worker's state changed", "worker", report.ID, "ready", report.Ready)
		}
		w.setOpen(report.Ready || time.Since(readyAt) > warmUpPatience && w.engineUp(ctx))
		sameDigest := func(a, b api.Toolchain) bool { return a.Digest == b.Digest }
		changed := report.Ready != last.Ready || !slices.EqualFunc(report.Toolchains, last.Toolchains, sameDigest)
		if changed || time.Since(last.SeenAt) >= reportInterval {
			// The sweeper logs that Redis is away.
			err := w.dispatcher.Store.ReportWorker(ctx, report, reportLife)
			w.listed.Store(err == nil && report.Ready)
			last = report
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
	w.setOpen(false)
	w.listed.Store(false)
	_ = w.dispatcher.Store.ReportWorker(context.WithoutCancel(ctx), w.identity, 0) // else it lapses by itself
}

func (w *Worker) engineUp(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	return w.executor.EngineUp(ctx) == nil
}
