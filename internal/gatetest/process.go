package gatetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// Process is a program that a test can signal and start again. It is stopped at clean-up.
type Process struct {
	// MetricsURL is where an API or a worker serves its metrics.
	MetricsURL string

	tb        TB
	path      string
	args, env []string
	logFile   string

	mu    sync.Mutex
	cmd   *exec.Cmd
	ended chan struct{}
}

func startProcess(tb TB, path string, args, env []string) *Process {
	tb.Helper()
	p := &Process{tb: tb, path: path, args: args, env: env, logFile: filepath.Join(tempDir(tb), "log")}
	p.start()
	tb.Cleanup(func() {
		p.Stop(syscall.SIGINT)
		if t, ok := tb.(interface{ Failed() bool }); ok && t.Failed() {
			tb.Logf("the end of %s's log:\n%s", filepath.Base(path), p.tail())
		}
	})
	return p
}

func (p *Process) start() {
	p.tb.Helper()
	log, err := os.OpenFile(p.logFile, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	check(p.tb, err)
	defer func() { _ = log.Close() }()
	cmd := exec.Command(p.path, p.args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), p.env...), log, log
	cmd.SysProcAttr = dieWithParent()
	check(p.tb, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ExitCode reports it
		close(ended)
	}()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cmd, p.ended = cmd, ended
}

func (p *Process) current() (*exec.Cmd, chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.cmd, p.ended
}

// Pid returns the id of the latest process.
func (p *Process) Pid() int {
	cmd, _ := p.current()
	return cmd.Process.Pid
}

// Running reports whether the process has not ended.
func (p *Process) Running() bool {
	_, ended := p.current()
	select {
	case <-ended:
		return false
	default:
		return true
	}
}

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal os.Signal) {
	cmd, _ := p.current()
	_ = cmd.Process.Signal(signal)
}

// Stop sends a signal, waits for the process to end, and returns its exit code, which is -1 if a signal ended it.
// After a minute it kills the process.
func (p *Process) Stop(signal os.Signal) int {
	cmd, ended := p.current()
	p.Signal(signal)
	p.Signal(syscall.SIGCONT) // a frozen process could not act on the signal
	kill := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	defer kill.Stop()
	<-ended
	return cmd.ProcessState.ExitCode()
}

// Restart kills the process if it still runs, and starts it again on the same address. It does not wait for it.
func (p *Process) Restart() {
	p.tb.Helper()
	p.Stop(syscall.SIGKILL)
	p.start()
}

// Log returns all that the process has printed, over all its starts.
func (p *Process) Log() string {
	log, _ := os.ReadFile(p.logFile)
	return string(log)
}

func (p *Process) tail() string {
	log := p.Log()
	return log[max(len(log)-4000, 0):]
}

// await waits until done reports true, and fails at once if one of the processes ends first.
func await(tb TB, what string, done func() bool, processes ...*Process) {
	tb.Helper()
	Eventually(tb, 4*time.Minute, what, func() bool {
		for _, p := range processes {
			if !p.Running() {
				tb.Fatalf("%s ended:\n%s", filepath.Base(p.path), p.tail())
			}
		}
		return done()
	})
}
