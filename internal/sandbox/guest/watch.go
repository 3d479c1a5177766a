package guest

import (
	"sync/atomic"
	"time"
)

// watch measures one program, and holds it against its limits.
type watch struct {
	jail   Jail
	limits Limits
	seen   Measures
	// cpuBefore is what earlier programs in this sandbox had used.
	cpuBefore time.Duration
	printed   atomic.Int64
	// flooded wakes the supervisor once the output has passed its limit.
	flooded chan struct{}
}

func newWatch(jail Jail, limits Limits) *watch {
	w := &watch{jail: jail, limits: limits, flooded: make(chan struct{}, 1)}
	if jail != nil {
		w.cpuBefore, _ = jail.Gauge()
	}
	return w
}

// countOutput may be called from any goroutine.
func (w *watch) countOutput(bytes int) {
	if passes(w.printed.Add(int64(bytes)), w.limits.OutputBytes) {
		select {
		case w.flooded <- struct{}{}:
		default:
		}
	}
}

func (w *watch) look() {
	if w.jail != nil {
		cpu, memoryKB := w.jail.Gauge()
		w.raise(Measures{CPU: cpu - w.cpuBefore, MemoryKB: memoryKB})
	}
}

// finish adds the kernel's own account of the ended processes, which has the peaks that fell between two looks.
func (w *watch) finish(reaped Measures) {
	w.look()
	w.raise(reaped)
}

func (w *watch) raise(to Measures) {
	w.seen.CPU, w.seen.MemoryKB = max(w.seen.CPU, to.CPU), max(w.seen.MemoryKB, to.MemoryKB)
}

// exceeded names a limit that the program has passed. It is empty if there is none.
func (w *watch) exceeded() Resource {
	switch {
	case passes(w.printed.Load(), w.limits.OutputBytes):
		return Bytes
	case passes(w.seen.MemoryKB, w.limits.MemoryKB):
		return Memory
	case passes(w.seen.CPU, w.limits.CPU):
		return CPU
	}
	return ""
}

func passes[N ~int64](used, limit N) bool { return limit > 0 && used > limit }
