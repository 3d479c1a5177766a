package guest

import (
	"sync/atomic"
	"time"
)

// watch measures one program, and holds it against its limits.
type watch struct {
	jail    Jail // nil on the host backend, where only time and output are measured
	limits  Limits
	streams *streams
	inbox   *inbox
	// clock is nil if all of the wall clock's time counts.
	clock *clock
	seen  Measures

	began, looked time.Time
	// These are what the sandbox had used and held before the program started.
	cpuBefore    time.Duration
	heldBeforeKB int64

	piped   atomic.Int64
	spooled int64
	// flooded wakes the supervisor once the pipes' output has passed the limit.
	flooded chan struct{}
}

// beforeLaunch and afterLaunch leave the launcher's own work out of the measures.
func (w *watch) beforeLaunch() {
	if w.jail != nil {
		w.heldBeforeKB = w.jail.HeldKB()
	}
	w.began = time.Now()
}

func (w *watch) afterLaunch() {
	if w.jail != nil {
		w.cpuBefore = w.jail.CPU()
	}
	w.looked = time.Now()
}

// countOutput may be called from any goroutine.
func (w *watch) countOutput(bytes int) {
	if passes(w.piped.Add(int64(bytes)), w.limits.OutputBytes) {
		select {
		case w.flooded <- struct{}{}:
		default:
		}
	}
}

// look measures a program that runs, and reports whether it is at work.
func (w *watch) look() (busy bool) {
	w.gauge()
	now := time.Now()
	if w.clock != nil {
		threads, elapsed := w.jail.Threads(), now.Sub(w.looked)
		if busy = threads.Runnable > 0; w.inbox.excuses() {
			elapsed = 0
		}
		w.clock.advance(elapsed, w.seen.CPU, threads)
	}
	w.looked = now
	w.readClock(now)
	return busy
}

func (w *watch) gauge() {
	if w.jail == nil {
		return
	}
	heldKB, outputKB := w.jail.HeldKB()-w.heldBeforeKB, int64(0)
	if w.streams.spool != nil {
		w.spooled, outputKB = w.streams.spool.look()
	}
	w.raise(w.jail.CPU()-w.cpuBefore, heldKB-outputKB)
}

func (w *watch) readClock(now time.Time) {
	w.seen.Time = now.Sub(w.began)
	if w.clock != nil {
		w.seen.Time = w.clock.read(w.seen.Time)
	}
}

// finish adds the kernel's own account of the ended processes, which has the peaks that fell between two looks.
func (w *watch) finish(reaped Measures, ended time.Time) {
	w.gauge()
	w.raise(reaped.CPU, max(reaped.MemoryKB-w.streams.mappedKB(w.jail), min(reaped.MemoryKB, 1<<10)))
	if w.clock != nil {
		w.clock.advance(0, w.seen.CPU, Threads{})
	}
	w.readClock(ended)
}

func (w *watch) raise(cpu time.Duration, memoryKB int64) {
	w.seen.CPU, w.seen.MemoryKB = max(w.seen.CPU, cpu), max(w.seen.MemoryKB, memoryKB)
}

// exceeded names a limit that the program has passed. It is empty if there is none.
func (w *watch) exceeded() Resource {
	switch {
	case passes(w.piped.Load()+w.spooled, w.limits.OutputBytes):
		return Bytes
	case passes(w.seen.MemoryKB, w.limits.MemoryKB):
		return Memory
	case passes(w.seen.CPU, w.limits.CPU):
		return CPU
	}
	return ""
}

func passes[N ~int64](used, limit N) bool { return limit > 0 && used > limit }
