package guest

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"time"
)

// child is a running tool or program. There is one at a time.
type child struct {
	pid   int
	ended chan struct{}
	// exit and used are set before ended is closed.
	exit int
	used Measures

	input  *os.File // a program's standard input, or a tool's requests
	stdout *capture
	second *os.File // a program's standard error, or a tool's answers
}

// startChild makes three pipes, and has launch start a process on their other ends.
func startChild(launch func(input, output, second *os.File) (pid int, err error)) (*child, error) {
	var readers, writers [3]*os.File
	var err error
	for i := range readers {
		var pipeErr error
		readers[i], writers[i], pipeErr = os.Pipe()
		err = errors.Join(err, pipeErr)
	}
	defer closeAll(readers[0], writers[1], writers[2])
	c := &child{ended: make(chan struct{}), input: writers[0], stdout: newCapture(readers[1]), second: readers[2]}
	if err == nil {
		c.pid, err = launch(readers[0], writers[1], writers[2])
	}
	if err != nil {
		c.close()
		return nil, err
	}
	go c.wait()
	return c, nil
}

// startProcess starts a command as it is, in a process group of its own.
func startProcess(command Command) (int, error) {
	process, err := os.StartProcess(command.Argv[0], command.Argv, &os.ProcAttr{
		Dir: command.Dir, Env: command.Env, Files: command.Files, Sys: &syscall.SysProcAttr{Setpgid: true},
	})
	if err != nil {
		return 0, err
	}
	pid := process.Pid
	_ = process.Release() // child.wait does the waiting
	PreferToKill(pid)
	return pid, nil
}

// PreferToKill makes the kernel, when it is out of memory, pick that process and its later children before the guest.
// Not every system can.
func PreferToKill(pid int) {
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", pid), []byte("1000"), 0)
}

func isInit() bool { return os.Getpid() == 1 }

// wait waits for the child. As process 1 it also reaps the orphans that the child leaves meanwhile.
func (c *child) wait() {
	defer close(c.ended)
	target := c.pid
	if isInit() {
		target = -1
	}
	for {
		pid, status, err := reap(target, &c.used)
		switch {
		case err != nil:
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

// reap waits for a process to end, and adds what it used to total.
func reap(target int, total *Measures) (int, syscall.WaitStatus, error) {
	for {
		var status syscall.WaitStatus
		var used syscall.Rusage
		pid, err := syscall.Wait4(target, &status, 0, &used)
		if errors.Is(err, syscall.EINTR) {
			continue
		}
		if runtime.GOOS == "darwin" { // it counts bytes
			used.Maxrss >>= 10
		}
		total.CPU += time.Duration(used.Utime.Nano() + used.Stime.Nano())
		total.MemoryKB = max(total.MemoryKB, used.Maxrss)
		return pid, status, err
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

// stop kills the child and what it started, and waits for them.
func (c *child) stop() {
	target := -c.pid
	if isInit() {
		target = -1
	}
	_ = syscall.Kill(target, syscall.SIGKILL) // fails only if none is left
	<-c.ended
	rest := killOthers()
	c.used.CPU, c.used.MemoryKB = c.used.CPU+rest.CPU, max(c.used.MemoryKB, rest.MemoryKB)
}

// killOthers kills and reaps every other process of the container, and returns what they used. Only process 1 does so.
func killOthers() (used Measures) {
	for isInit() {
		_ = syscall.Kill(-1, syscall.SIGKILL) // fails only if none is left
		if _, _, err := reap(-1, &used); err != nil {
			break
		}
	}
	return used
}

func (c *child) close() { closeAll(c.input, c.stdout.pipe, c.second) }

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // pipes hold nothing that closing could lose
	}
}
