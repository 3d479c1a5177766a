package worker

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/buildgate/buildgate/internal/service/queue"
	"github.com/buildgate/buildgate/internal/service/store"
)

// sparePatience is how long a build is left to a slot that may come free, here or on another worker.
const sparePatience = 50 * time.Millisecond

// lane is a worker's slots for one lane, and who holds them.
type lane struct {
	tracks   []store.Track
	consumer *queue.Consumer

	mu sync.Mutex
	// holders counts each tenant's running interactive builds.
	holders map[string]int
}

func (l *lane) count(tenant string, n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.holders[tenant] += n; l.holders[tenant] == 0 {
		delete(l.holders, tenant)
	}
}

func (l *lane) tenants() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.holders))
}

// serveSpare runs the lane's spare slot until taking ends. Turns are only decided when a slot comes free, which slow
// builds can put off for minutes. So while all are held, one more build may run, of a tenant who holds none.
func (w *Worker) serveSpare(taking, building context.Context, l *lane) {
	for taking.Err() == nil {
		barred := l.tenants()
		if len(barred) == 0 || !l.consumer.Busy() {
			pause(taking, sparePatience)
			continue
		}
		spare := store.Spare{Tracks: l.tracks, Barred: barred, Waited: sparePatience}
		record, err := w.dispatcher.Store.ClaimSpare(context.WithoutCancel(building), spare, w.config.Lease)
		switch {
		case err == nil:
			w.work(building, l, record)
		case errors.Is(err, store.ErrStale):
			pause(taking, sparePatience)
		default: // the sweeper logs that Redis is away
			pause(taking, retryPause)
		}
	}
}
