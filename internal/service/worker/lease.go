package worker

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/store"
)

// outputInterval is how often live output goes to Redis. A fast build ends sooner, and so writes none.
const outputInterval = 100 * time.Millisecond

// progressInterval is the same for its progress.
const progressInterval = 500 * time.Millisecond

// lease keeps an attempt current, and carries its live output.
type lease struct {
	release    context.CancelFunc
	build, run liveOutput
	progress   atomic.Pointer[api.Progress]
}

// liveOutput is what a build, or its program, has printed and Redis does not have yet.
type liveOutput struct {
	mu     sync.Mutex
	unsent store.Output
	room   int
}

// hold renews an attempt's lease until it is released, and calls lost if the build moves on without it. While Redis is
// away the build goes on: its verdict will most likely still be wanted, and the store refuses it if it is not.
func (w *Worker) hold(record store.Record, stop *store.Watch, lost func()) *lease {
	ctx, release := context.WithCancel(context.Background())
	l := &lease{release: release, build: liveOutput{room: record.Job.MaxOutput}, run: liveOutput{room: record.Job.MaxOutput}}
	go func() {
		ticker := time.NewTicker(outputInterval)
		defer ticker.Stop()
		var told *api.Progress
		for renewed := time.Now(); ; {
			select {
			case <-ctx.Done():
				return
			case <-stop.C:
			case <-ticker.C:
				isNews := l.progress.Load() != told && time.Since(renewed) >= progressInterval
				if !isNews && l.build.pending().Text == "" && l.run.pending().Text == "" && time.Since(renewed) < w.config.Lease/7 {
					continue
				}
			}
			build, run := l.build.pending(), l.run.pending()
			told = l.progress.Load()
			switch err := w.dispatcher.Store.Renew(ctx, record, w.config.Lease, build, run, told); {
			case errors.Is(err, store.ErrStale):
				lost()
				return
			case err == nil:
				renewed = time.Now()
				l.build.sent(len(build.Text))
				l.run.sent(len(run.Text))
			}
		}
	}()
	return l
}

// add never blocks the build. Output past the bound is not streamed, and shows only in the ended build.
func (l *liveOutput) add(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.room -= len(text)
	if l.room >= 0 {
		l.unsent.Text += text
	}
}

func (l *liveOutput) pending() store.Output {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.unsent
}

func (l *liveOutput) sent(n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unsent = store.Output{Offset: l.unsent.Offset + n, Text: l.unsent.Text[n:]}
}
