package worker

import (
	"context"
	"slices"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/store"
)

const (
	healthInterval = 200 * time.Millisecond
	engineTimeout  = 3 * time.Second
	// probeInterval is how often a toolchain that cannot build is tried.
	probeInterval = 2 * time.Second
	probeTimeout  = time.Minute
	// warmUpPatience is how long a cold worker leaves builds to warm ones.
	warmUpPatience = 20 * time.Second
)

// fit returns the toolchains that have not failed their last probe.
func (w *Worker) fit() []string {
	return slices.DeleteFunc(slices.Clone(w.toolchains), func(name string) bool {
		_, unfit := w.unfit.Load(name)
		return unfit
	})
}

// Ready reports whether the worker can build, and the API can know it.
func (w *Worker) Ready() bool { return w.listed.Load() }

// Report returns the worker's present state.
func (w *Worker) Report() api.Worker {
	report := w.identity
	report.Pools, report.Toolchains = append([]api.Pool{}, w.executor.Pools()...), w.executor.Toolchains()
	report.Ready = w.executor.Ready() && len(w.fit()) > 0
	report.Running, report.SeenAt, report.Toolchain = int(w.running.Load()), time.Now().UTC(), report.Toolchains[0]
	return report
}

// watchHealth takes builds only while they can be built, and keeps the worker's report in Redis, until ctx ends.
func (w *Worker) watchHealth(ctx context.Context, lanes []*lane) {
	var last api.Worker
	var served []store.Track
	for readyAt := time.Now(); ctx.Err() == nil; pause(ctx, healthInterval) {
		report := w.Report()
		if report.Ready {
			readyAt = time.Now()
		}
		if report.Ready != last.Ready {
			w.dispatcher.Log.Info("worker's state changed", "worker", report.ID, "ready", report.Ready)
		}
		w.open.Store(report.Ready || time.Since(readyAt) > warmUpPatience && w.engineUp(ctx))
		var serving []store.Track
		for _, l := range lanes {
			serving = append(serving, l.tracks()...)
			if !slices.Equal(serving, served[:min(len(served), len(serving))]) {
				l.consumer.Wake()
			}
		}
		sameDigest := func(a, b api.Toolchain) bool { return a.Digest == b.Digest }
		changed := report.Ready != last.Ready || !slices.EqualFunc(report.Toolchains, last.Toolchains, sameDigest)
		if changed || time.Since(last.SeenAt) >= store.ReportInterval {
			err := w.dispatcher.Store.ReportWorker(ctx, report, serving) // the sweeper logs that Redis is away
			w.listed.Store(err == nil && report.Ready)
			last = report
		}
		served = serving
	}
	w.open.Store(false)
	w.listed.Store(false)
	_ = w.dispatcher.Store.WithdrawWorker(context.WithoutCancel(ctx), w.identity.ID) // else it lapses by itself
}

// watchUnfit probes the toolchains that cannot build, until ctx ends.
func (w *Worker) watchUnfit(ctx context.Context) {
	for ; ctx.Err() == nil; pause(ctx, probeInterval) {
		for toolchain := range w.unfit.Range {
			w.probe(ctx, toolchain.(string))
		}
	}
}

// probe reports whether the worker can build with a toolchain. While it cannot, as with a full disk or no image, it
// takes none of those builds.
func (w *Worker) probe(ctx context.Context, toolchain string) bool {
	bounded, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_, err := w.executor.Probe(bounded, toolchain)
	if err == nil {
		if _, was := w.unfit.LoadAndDelete(toolchain); was {
			w.dispatcher.Log.Info("can build again", "toolchain", toolchain)
		}
	} else if ctx.Err() == nil {
		if _, was := w.unfit.Swap(toolchain, err); !was {
			w.dispatcher.Log.Error("cannot build, so this toolchain's builds wait", "toolchain", toolchain, "error", err)
		}
	}
	return err == nil
}

func (w *Worker) engineUp(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	return w.executor.EngineUp(ctx) == nil
}
