package guest

import (
	"errors"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"
)

const (
	// A running program's guest sends a sign of life every aliveEvery. One that leads a talk says every busyEvery that it is at work.
	aliveEvery = time.Second
	busyEvery  = 50 * time.Millisecond
	// interruptTime is how long an interrupted program has to end.
	interruptTime = 200 * time.Millisecond
)

var errStarved = errors.New("the program was hardly given a processor; the machine is overloaded")

// exec runs a program until it ends, passes a limit, or the worker hangs up. Then it kills all that the program started.
func (s *Supervisor) exec(r received) (Reply, error) {
	s.dropTool()
	w := &watch{jail: s.Jail, limits: r.Limits, inbox: r.inbox, flooded: make(chan struct{}, 1)}
	if r.Program != nil && s.Jail != nil {
		w.clock = &clock{processors: s.processors, every: lookEvery(r.Timeout, r.Limits.CPU)}
	}
	var program *child
	var err error
	w.streams, err = s.openStreams(r, w.countOutput)
	defer w.streams.close()
	if err == nil {
		program, err = s.launch(r, w)
	}
	switch {
	case errors.Is(err, ErrLaunchKilled):
		return Reply{}, nil // with no exit, the worker tries a new sandbox
	case errors.Is(err, syscall.E2BIG): // the kernel gives arguments a quarter of the stack limit
		why := []byte("the arguments and variables are too large for the stack limit")
		return Reply{Exit: new(126), NotStarted: true, Stderr: Output{Head: why}}, nil
	case err != nil:
		return Reply{}, err
	}
	w.streams.flow(r, program.ended)
	reply, err := s.await(r, program, w)
	ended := time.Now()
	if (reply.TimedOut || w.exceeded() == CPU) && r.Program != nil && r.Program.Interrupt {
		interrupt(program)
	}
	if s.Jail == nil || !program.hasEnded() || !s.Jail.Settled() {
		program.stop()
	}
	if reply.Skipped || err != nil {
		return reply, err
	}
	w.finish(program.used, ended)
	reply.Stdout, reply.Stderr = w.streams.end()
	reply.Exit, reply.Measures = &program.exit, w.seen
	if !reply.TimedOut {
		reply.Exceeded = w.exceeded()
	}
	return reply, nil
}

func (s *Supervisor) launch(r received, w *watch) (_ *child, err error) {
	command := Command{
		Argv: r.Argv, Dir: r.Dir, Env: slices.Concat(s.Environment, r.Env), StackBytes: r.Limits.StackBytes, Files: w.streams.theirs,
	}
	if r.Program != nil && w.streams.spool != nil { // a forker has started with files for its streams
		command.Forker = r.Program.Forker
	}
	start, launchers := startProcess, []int(nil)
	if s.Jail != nil {
		if launchers, err = s.Jail.Prepare(command); err != nil {
			return nil, err
		}
		start = s.Jail.Launch
	}
	w.beforeLaunch()
	pid, err := start(command)
	if err != nil {
		return nil, err
	}
	w.afterLaunch()
	return newChild(pid, launchers), nil
}

// await returns once the program has ended or must be stopped. The reply says if that is for its time, or for the worker's sake.
func (s *Supervisor) await(r received, program *child, w *watch) (Reply, error) {
	var stopped <-chan struct{}
	if r.inbox != nil {
		stopped = r.inbox.stopped
	}
	every := lookEvery(r.Timeout, r.Limits.CPU)
	next, signalled := time.NewTimer(min(every/2, r.Timeout)), time.Now()
	defer next.Stop()
	for w.exceeded() == "" {
		select {
		case <-next.C:
		case <-w.flooded:
		case <-stopped:
			return Reply{Stopped: !program.hasEnded()}, nil
		case <-program.ended:
			return Reply{}, nil
		case <-s.hangup:
			return Reply{}, nil
		}
		began, spooled := time.Now(), w.spooled
		busy := w.look() && r.Program.Leads
		switch wall := time.Since(w.began); {
		case program.hasEnded():
			return Reply{}, nil
		case w.seen.Time >= r.Timeout:
			return Reply{TimedOut: true}, nil
		case wall > Patience(r.Timeout) && r.inbox != nil: // the two sides have kept each other waiting
			return Reply{TimedOut: true}, nil
		case wall > Patience(r.Timeout):
			return Reply{}, errStarved
		case wall > seriesTime && r.Series.Follows && r.Series.Tentative:
			return Reply{Skipped: true}, nil
		}
		if since := time.Since(signalled); busy && since > busyEvery || r.Program != nil && since > aliveEvery {
			s.send(Reply{Live: true, Busy: busy}, nil, true)
			signalled = time.Now()
		}
		next.Reset(untilNextLook(every, time.Since(began), w.spooled-spooled))
	}
	return Reply{}, nil
}

// untilNextLook is random, so that a program cannot sleep between looks unseen. It is short while output floods in, and
// longer if a look takes long, as with many threads.
func untilNextLook(every, took time.Duration, printed int64) time.Duration {
	if printed > 256<<10 {
		return time.Millisecond
	}
	return max(every/2+rand.N(every), min(10*took, 3*every))
}

func interrupt(program *child) {
	_ = syscall.Kill(program.pid, syscall.SIGINT) // it may just have ended
	select {
	case <-program.ended:
	case <-time.After(interruptTime):
	}
}
