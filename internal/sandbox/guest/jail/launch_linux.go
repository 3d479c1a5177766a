package jail

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// LauncherArgument makes gate-init the launcher: a short-lived process that restricts itself, starts the program as a
// child of the guest, and exits. The program inherits those restrictions, and none of the guest's peak memory.
const LauncherArgument = "launch"

const (
	// The launcher reads its command from one descriptor, and writes its report to the other.
	commandFD, reportFD = 3, 4
	launchTimeout       = 4 * time.Second
	// niceness puts the guest ahead of however many threads a program spins. It counts only within the sandbox.
	niceness = 10
)

// launched is the launcher's report.
type launched struct {
	Pid   int
	Errno syscall.Errno
	Error string
}

// Launch implements guest.Jail.
func (*Jail) Launch(command guest.Command) (int, error) {
	commandIn, commandOut, commandErr := os.Pipe()
	reportIn, reportOut, reportErr := os.Pipe()
	defer closeAll(commandIn, commandOut, reportIn, reportOut)
	if err := errors.Join(commandErr, reportErr); err != nil {
		return 0, err
	}
	launcher, err := os.StartProcess("/proc/self/exe", []string{"gate-init", LauncherArgument}, &os.ProcAttr{
		Env: []string{"GOMAXPROCS=1"}, Files: append(command.Files, commandIn, reportOut),
	})
	if err != nil {
		return 0, err
	}
	closeAll(commandIn, reportOut)

	var report launched
	deadline := time.Now().Add(launchTimeout) // the program can stop the launcher before it has reported
	err = errors.Join(commandOut.SetDeadline(deadline), reportIn.SetDeadline(deadline), json.NewEncoder(commandOut).Encode(command))
	if err == nil {
		err = json.NewDecoder(reportIn).Decode(&report)
	}
	stalled := errors.Is(err, os.ErrDeadlineExceeded) && !isStopped(launcher.Pid)
	_ = launcher.Kill() // it has most likely ended
	_, _ = launcher.Wait()
	switch {
	case stalled:
		return 0, guest.ErrLaunchStalled
	case err != nil:
		return 0, guest.ErrLaunchKilled
	case report.Error != "":
		return 0, fmt.Errorf("%s (%w)", report.Error, report.Errno)
	}
	return report.Pid, nil
}

// isStopped reports whether a signal, which only the program could have sent, has stopped or ended a process.
func isStopped(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return bytes.Contains(status, []byte("\nState:\tT")) || bytes.Contains(status, []byte("\nState:\tZ"))
}

// BeLauncher is the whole life of the launcher.
func BeLauncher() {
	pid, err := launch()
	report := launched{Pid: pid}
	if err != nil {
		report.Error = err.Error()
		report.Errno, _ = errors.AsType[syscall.Errno](err)
	}
	_ = json.NewEncoder(os.NewFile(reportFD, "report")).Encode(report) // the guest notices a report that is missing
}

func launch() (int, error) {
	runtime.LockOSThread() // a priority and a filter belong to one thread, which must be the one that forks
	syscall.CloseOnExec(commandFD)
	syscall.CloseOnExec(reportFD)
	var command guest.Command
	if err := json.NewDecoder(os.NewFile(commandFD, "command")).Decode(&command); err != nil {
		return 0, err
	}
	guest.PreferToKill(os.Getpid())
	err := errors.Join(becomeUndumpable(), limitStack(command.StackBytes), syscall.Setpriority(syscall.PRIO_PROCESS, 0, niceness), installFilter())
	if err != nil {
		return 0, err
	}
	pid, err := syscall.ForkExec(command.Argv[0], command.Argv, &syscall.ProcAttr{
		Dir: command.Dir, Env: command.Env, Files: []uintptr{0, 1, 2},
		Sys: &syscall.SysProcAttr{Setpgid: true, Cloneflags: syscall.CLONE_PARENT},
	})
	if err != nil {
		return 0, fmt.Errorf("starting %s: %w", command.Argv[0], err)
	}
	return pid, nil
}

func limitStack(bytes int64) error {
	if bytes == 0 {
		return nil
	}
	return syscall.Setrlimit(syscall.RLIMIT_STACK, &syscall.Rlimit{Cur: uint64(bytes), Max: uint64(bytes)})
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // some are closed already
	}
}
