package dispatch

import (
	"context"
	"errors"
	"time"
	"unicode/utf8"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/blame"
	"github.com/buildgate/buildgate/internal/buildgate/rounds"
	"github.com/buildgate/buildgate/internal/service/store"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// Verdict returns the verdict that ends a record with a result, as long as the record stays as it is.
func (d *Dispatcher) Verdict(ctx context.Context, record store.Record, result api.Result) (store.Verdict, error) {
	if job := record.Job; job.Base != "" && job.Baseline == nil { // the base had not ended when the job was admitted
		base, err := d.Store.Read(ctx, store.Ref{Tenant: job.Tenant, ID: job.Base}, store.BuildOnly)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return store.Verdict{}, err
		}
		if language, known := registry.Find(job.Toolchain); known {
			job.Baseline = rounds.NewBaseline(base.Build, language)
		}
	}
	sources := blame.Sources{Language: registry.LanguageOf}
	var away error
	sources.Load = func(f *buildgate.File) { // an earlier version expires with the last build that has it
		if away != nil {
			return
		}
		if err := d.Store.Load(ctx, record.Job.Tenant, []*buildgate.File{f}); !errors.Is(err, store.ErrSourceGone) {
			away = err
		}
	}
	build := rounds.Finish(record.Build, record.Job, result, sources, time.Now())
	return store.Verdict{Ref: record.Ref, Token: record.Token, Build: build}, away
}

// Finish writes verdicts, and returns how many of them were the first for their build.
func (d *Dispatcher) Finish(ctx context.Context, verdicts ...store.Verdict) (int, error) {
	if len(verdicts) == 0 {
		return 0, nil
	}
	written, tasks, err := d.Store.Finish(ctx, verdicts...)
	d.put(ctx, tasks)
	count := 0
	for i, ok := range written {
		if ok {
			count++
			d.ended(verdicts[i])
		}
	}
	return count, err
}

func (d *Dispatcher) ended(verdict store.Verdict) {
	build := verdict.Build
	d.Metrics.Ended(build)
	d.Log.Info("build ended", "build", build.ID, "tenant", verdict.Ref.Tenant, "status", build.Status, "lane", build.Lane,
		"cached", build.Cached, "attempts", build.Attempts, "errors", build.Counts.Errors,
		"queued_ms", build.Timings.QueuedMS, "build_ms", build.Timings.BuildMS)
}

// Cancel ends a build at once, unless it has ended, and tells its worker to stop.
func (d *Dispatcher) Cancel(ctx context.Context, ref store.Ref) error {
	record, err := d.Store.Read(ctx, ref, store.WithProgress)
	if err != nil || record.Build.Status.Ended() {
		return err
	}
	return d.cancel(ctx, record)
}

// CancelBatch ends all of a batch's unfinished builds. If ctx ends first, the sweeper does the rest.
func (d *Dispatcher) CancelBatch(ctx context.Context, ref store.Ref) error {
	for {
		records, err := d.Store.CancelBatch(ctx, ref)
		if err != nil || len(records) == 0 {
			return err
		}
		if err := d.cancel(ctx, records...); err != nil {
			return err
		}
	}
}

func (d *Dispatcher) cancel(ctx context.Context, records ...store.Record) error {
	verdicts := make([]store.Verdict, len(records))
	for i, record := range records {
		verdict, err := d.Verdict(ctx, record, cancelled(record))
		if err != nil {
			return err
		}
		verdict.Token, verdict.Imposed = "", true // it holds even if a worker has just taken the build
		verdicts[i] = verdict
	}
	_, err := d.Finish(ctx, verdicts...)
	return err
}

// cancelled returns a result that claims nothing, but keeps the output that had been streamed.
func cancelled(record store.Record) api.Result {
	result := buildgate.EmptyResult(record.Job, api.StatusCancelled)
	result.Output = record.Output
	if stdout := record.RunOutput; stdout != "" {
		const killed = 128 + 9
		// The stream stops at half the bound, less any part of a character.
		result.Run = &api.RunResult{ExitCode: killed, Stdout: stdout, Truncated: len(stdout)+utf8.UTFMax > record.Job.MaxOutput/2}
	}
	return result
}
