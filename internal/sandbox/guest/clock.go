package guest

import (
	"cmp"
	"time"
)

// lookEvery is how often, on average, a program with these limits is looked at. A look at a runtime with many threads takes
// half a millisecond.
func lookEvery(timeout, cpu time.Duration) time.Duration {
	return min(max(min(timeout, cmp.Or(cpu, timeout))/100, 4*time.Millisecond), 30*time.Millisecond)
}

// clock works out how long a program would have taken with the machine to itself: the time in which it had nothing to
// run, and the time that its work needs on the processors that it may use.
type clock struct {
	processors float64
	every      time.Duration // between two looks
	idle, work time.Duration
	cpu        time.Duration // as of the last look
}

// advance accounts for the time since the last look. cpu is all that the program has used so far. The threads are as
// they are now, and stand for that whole time.
func (c *clock) advance(elapsed, cpu time.Duration, threads Threads) {
	if threads.Runnable == 0 {
		c.idle += elapsed
	}
	atOnce := min(c.processors, float64(max(threads.Runnable, 1)))
	c.work += time.Duration(float64(max(cpu-c.cpu, 0)) / atOnce)
	// On a busy machine, threads that take turns are often runnable together. No number of processors speeds up one thread.
	c.work, c.cpu = max(c.work, threads.Busiest), max(cpu, c.cpu)
}

// read returns the time that counts. It allows for the part of a sleep that fell between two looks.
func (c *clock) read(wall time.Duration) time.Duration {
	return min(wall, c.idle+c.work+2*c.every)
}

// Patience is how long, by the wall clock, a program may take to use up its time. Past it the machine is at fault.
func Patience(timeout time.Duration) time.Duration {
	return min(30*timeout, timeout+10*time.Minute) + time.Minute
}
