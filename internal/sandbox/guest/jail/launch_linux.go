package jail

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// Prepare implements guest.Jail.
func (j *Jail) Prepare(command guest.Command) (launchers []int, err error) {
	j.dropUnsound()
	if j.plain == nil {
		if j.plain, err = newLauncher(startPlain); err != nil {
			return nil, err
		}
	}
	if command.Forker != nil && !j.forks(command) {
		if j.forker != nil {
			j.forker.kill()
		}
		j.forker, _ = newLauncher(func(socket *os.File) (int, error) { return j.startForker(command, socket) })
		if j.forker != nil { // as with too few processes left for it; the plain command does the same
			j.forker.command = forkerKey(command)
		}
	}
	return j.launcherIDs(), nil
}

func startPlain(socket *os.File) (int, error) {
	return syscall.ForkExec("/proc/self/exe", []string{"gate-init", LauncherArgument}, &syscall.ProcAttr{
		Env: []string{"GOMAXPROCS=1", "GOGC=25"}, Files: []uintptr{2, 2, 2, socket.Fd()},
	})
}

// startForker gives it streams of the kinds that its programs will have, since a runtime looks at them as it starts.
func (j *Jail) startForker(command guest.Command, socket *os.File) (int, error) {
	stdin, stdinErr := j.NewFile(nil, false)
	stdout, stdoutErr := j.NewFile(nil, true)
	unread, stderr, stderrErr := os.Pipe()
	defer closeAll(stdin, stdout, unread, stderr)
	if err := errors.Join(stdinErr, stdoutErr, stderrErr); err != nil {
		return 0, err
	}
	return j.plain.start(guest.Command{
		Argv: command.Argv[:command.Forker.Words], Env: slices.Concat(command.Env, command.Forker.Env), Dir: "/",
		StackBytes: command.StackBytes, Files: []*os.File{stdin, stdout, stderr, socket},
	})
}

func forkerKey(command guest.Command) string {
	return fmt.Sprintf("%q %q %q %d", command.Argv[:command.Forker.Words], command.Env, command.Forker.Env, command.StackBytes)
}

func (j *Jail) forks(command guest.Command) bool {
	return command.Forker != nil && j.forker != nil && j.forker.command == forkerKey(command)
}

// Launch implements guest.Jail.
func (j *Jail) Launch(command guest.Command) (int, error) {
	if j.forks(command) {
		forked := command
		forked.Argv, forked.Env = command.Argv[command.Forker.Words:], command.Forker.Hints
		// A forker reports before the program runs, so if it does not, nothing has run.
		if pid, err := j.forker.start(forked); err == nil {
			return pid, nil
		}
		j.dropLaunchers()
		command.Forker = nil
		if _, err := j.Prepare(command); err != nil {
			return 0, err
		}
	}
	pid, err := j.plain.start(command)
	if errors.Is(err, guest.ErrLaunchKilled) || errors.Is(err, guest.ErrLaunchStalled) {
		j.dropLaunchers()
	}
	return pid, err
}

// Settled implements guest.Jail. One listing misses nothing: every process descends from a child of this one, which is
// listed until it is reaped. A launcher that has died may have left its id to a stranger.
func (j *Jail) Settled() bool {
	return len(j.strangers()) == 0 && !slices.ContainsFunc(j.launchers(), (*launcher).hasEnded)
}

func (j *Jail) launchers() []*launcher {
	return slices.DeleteFunc([]*launcher{j.plain, j.forker}, func(l *launcher) bool { return l == nil })
}

func (j *Jail) launcherIDs() (pids []int) {
	for _, l := range j.launchers() {
		pids = append(pids, l.pid)
	}
	return pids
}

// dropUnsound starts afresh if a launcher has been killed. One that was stopped is found when it does not answer.
func (j *Jail) dropUnsound() {
	if slices.ContainsFunc(j.launchers(), (*launcher).hasEnded) {
		j.dropLaunchers()
	}
}

// dropLaunchers ends every other process.
func (j *Jail) dropLaunchers() {
	for _, l := range j.launchers() {
		_ = l.socket.Close()
	}
	j.plain, j.forker = nil, nil
	for err := error(nil); !errors.Is(err, syscall.ECHILD); {
		_ = syscall.Kill(-1, syscall.SIGKILL) // fails only if none is left
		_, err = syscall.Wait4(-1, nil, 0, nil)
	}
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // some are nil, or closed already
	}
}
