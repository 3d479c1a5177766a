package dispatch

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/service/store"
)

const (
	sweepInterval = time.Second
	// stepTime bounds each step of a sweep, so that a backlog in one does not hold up the others.
	stepTime = 400 * time.Millisecond
	// outage is a pause in the sweeps that is long enough for leases to have run out with Redis away.
	outage = 2500 * time.Millisecond
	// outageGrace is how long workers get to renew their leases after Redis was away.
	outageGrace = 4 * time.Second
	// taskGrace is how long a task may be on its way to the queue.
	taskGrace = 2 * time.Second
)

// Sweep heals what crashes leave behind, and drops what has expired, until ctx ends. Every process sweeps, so none is
// needed for it; they take turns, though each step is also safe to run twice at once.
func (d *Dispatcher) Sweep(ctx context.Context) {
	ticker := time.NewTicker(sweepInterval)
	defer ticker.Stop()
	for failing := false; ; {
		err := d.sweep(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			d.Log.Warn("cannot sweep; trying again every second", "error", err)
		case err == nil && failing:
			d.Log.Info("sweeping again")
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}

// step does a bounded piece of work, and reports whether more may be left.
type step func(context.Context) (more bool, err error)

func (d *Dispatcher) sweep(ctx context.Context) error {
	mine, cancelling, err := d.Store.SweepTurn(ctx, sweepInterval*9/10, outage, outageGrace)
	if !mine {
		return err
	}
	var errs []error
	for _, step := range []step{d.settleOverdue, d.queueMissedWebhooks, d.clearUnneeded, d.Store.Expire, d.completeCancels(cancelling)} {
		errs = append(errs, step.repeat(ctx))
	}
	return errors.Join(errs...)
}

// repeat takes the step until it has nothing left, fails, or has used its time.
func (s step) repeat(ctx context.Context) error {
	start := time.Now()
	for time.Since(start) < stepTime {
		more, err := s(ctx)
		if err != nil || !more {
			return err
		}
	}
	return nil
}

// settleOverdue gives a build whose worker is gone to another, and ends one that is out of attempts or of patience.
func (d *Dispatcher) settleOverdue(ctx context.Context) (bool, error) {
	records, err := d.Store.Overdue(ctx)
	if err != nil {
		return false, err
	}
	var verdicts []store.Verdict
	for _, record := range records {
		why := "No worker took the build in time. See whether the workers are up: GET /readyz."
		if record.Build.Status == api.StatusRunning {
			if record.Build.Attempts < record.MaxAttempts {
				if err := d.Requeue(ctx, record.Ref, record.Token, store.Retry, "lost_worker"); err != nil && !errors.Is(err, store.ErrStale) {
					return false, err
				}
				continue
			}
			why = fmt.Sprintf("The build's worker was lost, on the last of %d attempts.", record.Build.Attempts)
		}
		verdict, err := d.Verdict(ctx, record, buildgate.FaultResult(record.Job, &buildgate.Fault{Code: api.CodeNoWorker, Message: why}))
		if err != nil {
			return false, err
		}
		verdict.Imposed = true
		verdicts = append(verdicts, verdict)
	}
	_, err = d.Finish(ctx, verdicts...)
	return len(records) > 0, err
}

// queueMissedWebhooks queues those whose task never reached the queue.
func (d *Dispatcher) queueMissedWebhooks(ctx context.Context) (bool, error) {
	tasks, err := d.Store.MissedWebhooks(ctx, taskGrace)
	d.put(ctx, tasks)
	return false, err
}

// clearUnneeded drops the tasks of builds that ended in the queue. A worker would drop them too, so this matters only
// when there is none. A task that arrives meanwhile is dropped with them, and its build is found without it.
func (d *Dispatcher) clearUnneeded(ctx context.Context) (bool, error) {
	workers, err := d.Store.Workers(ctx)
	if err != nil || len(workers) > 0 {
		return false, err
	}
	backlogs, err := d.Store.Backlogs(ctx)
	depths := map[string]int{}
	for _, backlog := range backlogs {
		track, _, _ := strings.Cut(backlog.Name, "-")
		depths[track] += backlog.Depth
	}
	for track, depth := range depths {
		if depth == 0 && track != store.WebhookQueue {
			_ = d.Queue.Clear(track) // it fails for a queue that was never used
		}
	}
	return false, err
}

// completeCancels goes on with the batches whose cancel was cut short.
func (d *Dispatcher) completeCancels(batches []store.Ref) step {
	return func(ctx context.Context) (bool, error) {
		if len(batches) == 0 {
			return false, nil
		}
		records, err := d.Store.CancelBatch(ctx, batches[0])
		if len(records) == 0 {
			batches = batches[1:]
		}
		return true, errors.Join(err, d.cancel(ctx, records...))
	}
}
