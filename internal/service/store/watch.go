package store

import (
	"context"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Topic is a stream of news about builds and batches.
type Topic string

// Events has every change. Stops has only the running builds that someone other than their worker ended.
const (
	Events Topic = "gate:v2:events"
	Stops  Topic = "gate:v2:stops"
)

// Watcher shares one subscription among all of a process's waits. News can be lost, so a wake-up only means "read the
// record now", and whoever waits must also read it from time to time.
type Watcher struct {
	subscription *redis.PubSub

	mu      sync.Mutex
	watches map[string]map[*Watch]struct{}
}

// Watch is one wait for news about a build or a batch.
type Watch struct {
	// C gets a value when there is news. It never holds more than one, so a slow reader holds up nobody.
	C chan struct{}

	watcher     *Watcher
	ref         string
	everyChange bool
}

// NewWatcher subscribes to a topic, and again whenever the connection was lost, until Close.
func (s *Store) NewWatcher(topic Topic) *Watcher {
	w := &Watcher{subscription: s.client.Subscribe(context.Background(), string(topic)), watches: map[string]map[*Watch]struct{}{}}
	go func() {
		for news := range w.subscription.ChannelWithSubscriptions(redis.WithChannelSize(4096)) {
			w.deliver(news)
		}
	}()
	return w
}

// Close ends the subscription.
func (w *Watcher) Close() error { return w.subscription.Close() }

func (w *Watcher) deliver(news any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if message, ok := news.(*redis.Message); ok {
		event, ref, _ := strings.Cut(message.Payload, " ")
		for watch := range w.watches[ref] {
			if event == "ended" || watch.everyChange {
				watch.wake()
			}
		}
		return
	}
	// The subscription is new, so anything may have been missed.
	for _, watches := range w.watches {
		for watch := range watches {
			watch.wake()
		}
	}
}

// Ended watches for the end of a build or a batch.
func (w *Watcher) Ended(ref Ref) *Watch { return w.add(ref, false) }

// Changes watches for every change of a build's status or output.
func (w *Watcher) Changes(ref Ref) *Watch { return w.add(ref, true) }

func (w *Watcher) add(ref Ref, everyChange bool) *Watch {
	watch := &Watch{C: make(chan struct{}, 1), watcher: w, ref: ref.String(), everyChange: everyChange}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watches[watch.ref] == nil {
		w.watches[watch.ref] = map[*Watch]struct{}{}
	}
	w.watches[watch.ref][watch] = struct{}{}
	return watch
}

func (w *Watch) wake() {
	select {
	case w.C <- struct{}{}:
	default:
	}
}

// Close ends the watch.
func (w *Watch) Close() {
	w.watcher.mu.Lock()
	defer w.watcher.mu.Unlock()
	if delete(w.watcher.watches[w.ref], w); len(w.watcher.watches[w.ref]) == 0 {
		delete(w.watcher.watches, w.ref)
	}
}
