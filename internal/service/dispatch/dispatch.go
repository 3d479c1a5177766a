// Package dispatch moves builds along, for the API and the workers alike: it writes the record, then puts on the queue
// what that calls for, then counts and logs it. Its sweeper completes whatever a crash left half done. It knows no HTTP
// or Docker.
package dispatch

import (
	"context"
	"errors"
	"log/slog"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/service/metrics"
	"github.com/buildgate/buildgate/internal/service/queue"
	"github.com/buildgate/buildgate/internal/service/store"
)

// Dispatcher is safe for concurrent use.
type Dispatcher struct {
	Store   *store.Store
	Queue   *queue.Queue
	Metrics *metrics.Metrics
	Log     *slog.Logger
}

// Open returns a dispatcher on the Redis at address. It does not connect.
func Open(address string, log *slog.Logger) (*Dispatcher, error) {
	records, err := store.Open(address)
	if err != nil {
		return nil, err
	}
	tasks, err := queue.Open(address)
	if err != nil {
		return nil, errors.Join(err, records.Close())
	}
	d := &Dispatcher{Store: records, Queue: tasks, Metrics: metrics.New(), Log: log}
	d.Metrics.WatchQueues(records)
	return d, nil
}

// Close closes the connections.
func (d *Dispatcher) Close() error { return errors.Join(d.Queue.Close(), d.Store.Close()) }

// About returns a logger for one build.
func (d *Dispatcher) About(ref store.Ref) *slog.Logger {
	return d.Log.With("build", ref.ID, "tenant", ref.Tenant)
}

// Submit stores a build and queues it, with the errors of [store.Store.Submit].
func (d *Dispatcher) Submit(ctx context.Context, rules store.Rules, sub store.Submission) error {
	tasks, err := d.Store.Submit(ctx, rules, sub)
	if err != nil {
		return err
	}
	d.put(ctx, tasks)
	if sub.Cached != nil {
		d.ended(*sub.Cached)
	}
	return nil
}

// OpenBatch starts an upload's lines, with the errors of [store.Upload.Open].
func (d *Dispatcher) OpenBatch(ctx context.Context, upload *store.Upload, idempotency store.Idempotency) (api.Batch, error) {
	batch, tasks, err := upload.Open(ctx, idempotency)
	d.put(ctx, tasks)
	return batch, err
}

// Requeue queues a build once more, or returns [store.ErrStale]. reason is for the log and the metrics.
func (d *Dispatcher) Requeue(ctx context.Context, ref store.Ref, token string, why store.Why, reason string) error {
	tasks, err := d.Store.Requeue(ctx, ref, token, why)
	if err != nil {
		return err
	}
	d.put(ctx, tasks)
	d.Metrics.Requeued(reason)
	d.About(ref).Info("build queued again", "reason", reason)
	return nil
}

// Cached returns the result that is kept for a job, if the job allows it and there is one.
func (d *Dispatcher) Cached(ctx context.Context, job *buildgate.Job, key string) (api.Result, bool, error) {
	if key == "" || !job.Options.Cache {
		return api.Result{}, false, nil
	}
	result, err := d.Store.Cached(ctx, job.Tenant, key)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return api.Result{}, false, err
	}
	d.Metrics.CacheLookup(err == nil)
	return result, err == nil, nil
}

// put cannot fail. A worker finds a build that has no task, and the sweeper a webhook.
func (d *Dispatcher) put(ctx context.Context, tasks []store.Task) {
	ctx = context.WithoutCancel(ctx)
	for _, task := range tasks {
		err := d.Queue.Put(ctx, task)
		if err == nil && task.Queue == store.WebhookQueue {
			err = d.Store.WebhookQueued(ctx, task.Ref)
		}
		if err != nil {
			d.About(task.Ref).Debug("could not queue a task", "queue", task.Queue, "error", err)
			return
		}
	}
}
