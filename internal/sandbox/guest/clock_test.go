package guest

import (
	"testing"
	"time"
)

func TestOnlyAProgramsOwnTimeCounts(t *testing.T) {
	const ms = time.Millisecond
	// Each program is looked at 100 times in one second.
	for name, c := range map[string]struct {
		processors   float64
		runnable     int
		cpu, busiest time.Duration // in each 10 ms
		want         time.Duration
	}{
		"a sleeper":                       {2, 0, 0, 0, 1000 * ms},
		"a loop":                          {2, 1, 10 * ms, 10 * ms, 1000 * ms},
		"a loop among others":             {2, 1, 2 * ms, 2 * ms, 200 * ms},
		"threads that hold each other up": {2, 8, 20 * ms, 3 * ms, 1000 * ms},
		"those threads among others":      {2, 8, 4 * ms, ms / 2, 200 * ms},
		"one thread and an idle helper":   {2, 2, 2 * ms, 2 * ms, 200 * ms},
		"a loop that its quota holds up":  {0.5, 1, 5 * ms, 5 * ms, 1000 * ms},
	} {
		clock := clock{processors: c.processors}
		for look := range time.Duration(100) {
			clock.advance(10*ms, (look+1)*c.cpu, Threads{Runnable: c.runnable, Busiest: (look + 1) * c.busiest})
		}
		if got := clock.read(time.Second); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}
