package guest

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// child is a running tool. There is one at a time.
type child struct {
	pid   int
	ended chan struct{}
	exit  int // set before ended is closed

	stdout, stderr    *capture // stderr is nil for a resident tool
	input             *os.File // a program's standard input, or a resident tool's requests
	answers           *os.File
	parentEnds, given []*os.File
}

// pipe returns the supervisor's end of a new pipe, and keeps the other for the child.
func (c *child) pipe(childReads bool) (*os.File, error) {
	mine, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if childReads {
		mine, theirs = theirs, mine
	}
	c.parentEnds, c.given = append(c.parentEnds, mine), append(c.given, theirs)
	return mine, nil
}

// start runs a program by its absolute path, with pipes of its own and none of the supervisor's descriptors.
func start(request Request, environment []string) (*child, error) {
	if len(request.Argv) == 0 || !filepath.IsAbs(request.Argv[0]) {
		return nil, fmt.Errorf("%q is not an absolute path to a program", request.Argv)
	}
	c := &child{ended: make(chan struct{})}
	defer func() { closeAll(c.given) }()
	for _, childReads := range []bool{true, false, false} {
		if _, err := c.pipe(childReads); err != nil {
			return nil, err
		}
	}
	c.input, c.stdout = c.parentEnds[0], newCapture(c.parentEnds[1])
	files := c.given
	if request.Op == OpCall {
		null, err := os.Open(os.DevNull)
		if err != nil {
			return nil, err
		}
		c.answers, c.given = c.parentEnds[2], append(c.given, null)
		files = []*os.File{null, c.given[1], c.given[1], c.given[0], c.given[2]}
	} else {
		c.stderr = newCapture(c.parentEnds[2])
	}
	process, err := os.StartProcess(request.Argv[0], request.Argv,
		&os.ProcAttr{Dir: request.Dir, Env: environment, Files: files, Sys: &syscall.SysProcAttr{Setpgid: true}})
	if err != nil {
		closeAll(c.parentEnds)
		return nil, err
	}
	c.pid = process.Pid
	_ = process.Release() // wait does the waiting
	// So that the kernel, out of memory, picks the tool and not the one who reports it. Not every system has this.
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", c.pid), []byte("1000"), 0)
	go c.wait()
	return c, nil
}

// wait waits for the child. As process 1 it also reaps the orphans that the child leaves.
func (c *child) wait() {
	defer close(c.ended)
	target := c.pid
	if os.Getpid() == 1 {
		target = -1
	}
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(target, &status, 0, nil)
		switch {
		case err != nil && err != syscall.EINTR:
			c.exit = 255
			return
		case pid == c.pid && status.Signaled():
			c.exit = 128 + int(status.Signal())
			return
		case pid == c.pid:
			c.exit = status.ExitStatus()
			return
		}
	}
}

func (c *child) hasEnded() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

// stop kills the child and what it started, and waits for it.
func (c *child) stop() {
	target := -c.pid
	if os.Getpid() == 1 {
		target = -1 // all else in the container
	}
	_ = syscall.Kill(target, syscall.SIGKILL) // fails only if none is left
	<-c.ended
}

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close() // pipes hold nothing that closing could lose
	}
}
