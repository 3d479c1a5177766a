package guest

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// child is a running tool or program. There is one at a time.
type child struct {
	pid int
	// launchers are children too, but what they use is not the program's.
	launchers []int
	ended     chan struct{}
	// exit and used are set before ended is closed.
	exit int
	used Measures
}

func newChild(pid int, launchers []int) *child {
	c := &child{pid: pid, launchers: launchers, ended: make(chan struct{})}
	go c.wait()
	return c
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
		pid, status, err := c.reap(target)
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

// reap waits for a process to end, and adds what it used to the child's.
func (c *child) reap(target int) (int, syscall.WaitStatus, error) {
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
		if !slices.Contains(c.launchers, pid) {
			c.used.CPU += time.Duration(used.Utime.Nano() + used.Stime.Nano())
			c.used.MemoryKB = max(c.used.MemoryKB, used.Maxrss)
		}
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

// stop kills the child and what it started, and waits for them. As process 1 it kills all others, the launchers too.
func (c *child) stop() {
	target := -c.pid
	if isInit() {
		target = -1
	}
	_ = syscall.Kill(target, syscall.SIGKILL) // fails only if none is left
	<-c.ended
	for isInit() {
		_ = syscall.Kill(-1, syscall.SIGKILL)
		if _, _, err := c.reap(-1); err != nil {
			break
		}
	}
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // none holds anything that closing could lose, and some are nil or closed
	}
}
