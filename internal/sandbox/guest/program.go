package guest

import (
	"errors"
	"os"
	"slices"
	"syscall"
	"time"
)

// gaugeEvery is how often a program's processor time and memory are looked at.
const gaugeEvery = 10 * time.Millisecond

// A program's launcher can fail to report in two ways.
var (
	// ErrLaunchKilled says that the program killed or stopped it.
	ErrLaunchKilled = errors.New("the launcher was killed")
	// ErrLaunchStalled says that the machine did not let it finish, which is the gate's fault.
	ErrLaunchStalled = errors.New("the program's launcher stalled; the machine may be overloaded")
)

// exec runs a program until it ends, passes a limit, or the worker hangs up. Then it kills all that the program started.
func (s *Supervisor) exec(request Request, stdin []byte) (Reply, error) {
	s.dropTool()
	launch := startProcess
	if s.Jail != nil {
		launch = s.Jail.Launch
	}
	began := time.Now()
	program, err := startChild(func(stdin, stdout, stderr *os.File) (int, error) {
		return launch(Command{
			Argv: request.Argv, Dir: request.Dir, Env: slices.Concat(s.Environment, request.Env),
			StackBytes: request.Limits.StackBytes, Files: []*os.File{stdin, stdout, stderr},
		})
	})
	if errors.Is(err, ErrLaunchKilled) {
		killOthers()
		return Reply{}, nil // with no exit, the worker tries a new sandbox
	}
	if errors.Is(err, syscall.E2BIG) { // the kernel gives arguments a quarter of the stack limit
		why := []byte("the arguments and variables are too large for the stack limit")
		return Reply{Exit: new(126), NotStarted: true, Stderr: Output{Head: why}}, nil
	}
	if err != nil {
		return Reply{}, err
	}
	defer program.close()

	watch := newWatch(s.Jail, request.Limits)
	stdout, stderr := program.stdout, newCapture(program.second)
	stdout.begin(request.MaxOutput, request.Stream, s.sendLive)
	stderr.begin(request.MaxOutput, 0, nil)
	for _, stream := range []*capture{stdout, stderr} {
		stream.count = watch.countOutput
		go stream.drain()
	}
	go func() {
		_, _ = program.input.Write(stdin) // a program need not read all of its input
		_ = program.input.Close()
	}()

	var reply Reply
	reply.TimedOut = s.await(program, watch, request.Timeout)
	wall := time.Since(began)
	program.stop()
	reply.Exit, reply.Stdout, reply.Stderr = &program.exit, stdout.end(), stderr.end()
	watch.finish(program.used)
	reply.Exceeded, reply.Measures = watch.exceeded(), watch.seen
	reply.Measures.Wall = wall
	return reply, nil
}

// await returns once the program has ended or must be stopped, and reports whether its time ran out.
func (s *Supervisor) await(program *child, watch *watch, timeout time.Duration) (timedOut bool) {
	deadline, gauge := time.After(timeout), time.Tick(gaugeEvery)
	for watch.exceeded() == "" {
		select {
		case <-gauge:
			watch.look()
		case <-watch.flooded:
		case <-deadline:
			return true
		case <-program.ended:
			return false
		case <-s.hangup:
			return false
		}
	}
	return false
}
