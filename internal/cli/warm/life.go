package warm

import (
	"sync"
	"time"
)

// life decides when the process ends: once no command is connected, and it has retired or its time has run out.
type life struct {
	over chan struct{}

	mu        sync.Mutex
	connected int
	until     time.Time
	retired   bool
	ended     bool
	timer     *time.Timer
}

func newLife() *life { return &life{over: make(chan struct{})} }

func (l *life) enter() { l.change(func() { l.connected++ }) }
func (l *life) leave() { l.change(func() { l.connected-- }) }

// retire lets the builds in flight finish, and takes no more.
func (l *life) retire() { l.change(func() { l.retired = true }) }

func (l *life) keepFor(d time.Duration) { l.change(func() { l.until = time.Now().Add(d) }) }

func (l *life) takesBuilds() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.retired
}

// change applies a change under the lock, and then does whatever follows from the new state.
func (l *life) change(apply func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	apply()
	if l.timer != nil {
		l.timer.Stop()
	}
	switch left := time.Until(l.until); {
	case l.ended || l.connected > 0:
	case l.retired || left <= 0:
		l.retired, l.ended = true, true
		close(l.over)
	default:
		l.timer = time.AfterFunc(left, func() { l.change(func() {}) })
	}
}
