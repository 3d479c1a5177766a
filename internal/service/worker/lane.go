package worker

import (
	"context"
	"errors"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/queue"
	"github.com/buildgate/buildgate/internal/service/store"
)

// lane fills a worker's slots in one lane, from all the toolchains that it serves. It makes one claim at a time.
type lane struct {
	*Worker
	name     api.Lane
	slots    slots
	consumer *queue.Consumer
}

// openLane returns a lane that takes nothing until the worker is serving.
func (w *Worker) openLane(building context.Context, name api.Lane) (l *lane, err error) {
	l = &lane{Worker: w, name: name, slots: slots{size: w.config.Concurrency}}
	config := queue.Config{
		AtOnce: 1, Log: w.dispatcher.Log,
		Wants: func() bool { return l.offer().Free },
		Handle: func(task store.Ref) error {
			_ = l.claim(building, task) // the record, not the queue, says what is tried again
			return nil
		},
		// A build has no task if that started another build, if it was lost, or if Redis was too full for it.
		Idle: func() time.Duration { return l.claim(building, store.Ref{}) },
	}
	for _, toolchain := range w.toolchains {
		config.Queues = append(config.Queues, string(store.TrackOf(toolchain, name)))
	}
	l.consumer, err = w.dispatcher.Queue.Consume(config)
	return l, err
}

// tracks returns those from which it takes builds now.
func (l *lane) tracks() (tracks []store.Track) {
	if !l.open.Load() {
		return nil
	}
	for _, toolchain := range l.fit() {
		tracks = append(tracks, store.TrackOf(toolchain, l.name))
	}
	return tracks
}

func (l *lane) offer() store.Offer {
	tracks := l.tracks()
	if len(tracks) == 0 {
		return store.Offer{}
	}
	offer := l.slots.offer()
	offer.Tracks = tracks
	return offer
}

// claim starts the build whose turn it is, if there is room for it, and returns how soon another claim is worth making.
func (l *lane) claim(building context.Context, task store.Ref) time.Duration {
	offer := l.offer()
	if !offer.Free && !offer.Extra && len(offer.Spare) == 0 {
		return queue.IdlePoll
	}
	// A claim that was cut short might still have been made, and would then count as a lost attempt.
	record, err := l.dispatcher.Store.Claim(context.WithoutCancel(building), task, offer, l.config.Lease)
	switch {
	case errors.Is(err, store.ErrStale) && !offer.Free:
		return store.SpareAfter
	case err != nil: // the sweeper logs that Redis is away
		return queue.IdlePoll
	}
	release := l.slots.take(holder{record.Ref.Tenant, record.Kind()})
	l.builds.Go(func() {
		l.work(building, record)
		release()
		l.consumer.Wake()
	})
	return 0
}
