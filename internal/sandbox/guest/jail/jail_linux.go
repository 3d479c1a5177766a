package jail

import (
	"fmt"
	"net"
	"os"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
)

// spareThreads covers the calls that can block at once: input, output, waiting for the child, and the runtime's own.
const spareThreads = 6

// Jail implements guest.Jail.
type Jail struct {
	system isolation.System
	cgroup isolation.Cgroup
	// fresh is the state to which a reset must return. It is taken before anything runs.
	fresh state
	// plain starts any command, and forker one runtime's programs. Either is nil until it is needed.
	plain, forker *launcher
}

// Enter shields this process from the programs that it will run, which have its user id.
func Enter() (*Jail, error) {
	if err := becomeUndumpable(); err != nil {
		return nil, err
	}
	if err := forbidQueuesAndDumps(); err != nil {
		return nil, err
	}
	reserveThreads()
	if err := refuseSignals(); err != nil {
		return nil, err
	}
	system := isolation.System{
		Root: os.DirFS("/"), Environment: os.Environ(), Interfaces: net.Interfaces,
		CanWrite: func(path string) bool { return syscall.Access(path, 2) == nil },
		CanEnter: func(path string) bool { return syscall.Access(path, 1) == nil },
	}
	return &Jail{system: system, cgroup: isolation.OpenCgroup(kernelFiles{system.Root})}, nil
}

// Check implements guest.Jail.
func (j *Jail) Check(want isolation.Expected) []isolation.Check {
	j.fresh = j.readState()
	return isolation.Run(j.system, want)
}

// Hits implements guest.Jail.
func (j *Jail) Hits() (memory, pids int64) { return j.cgroup.Hits() }

// becomeUndumpable keeps a program from opening this process's descriptors and memory under /proc.
func becomeUndumpable() error {
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_DUMPABLE, 0, 0); errno != 0 {
		return fmt.Errorf("cannot become undumpable: %w", errno)
	}
	return nil
}

// forbidQueuesAndDumps sets two limits that all its children inherit. Anyone could make a queue in /dev/mqueue, and a
// core dump would go to the host's handler. The worker asks the engine for the same, which rootless Podman ignores.
func forbidQueuesAndDumps() error {
	const messageQueueBytes = 12
	for _, resource := range []int{messageQueueBytes, syscall.RLIMIT_CORE} {
		if err := syscall.Setrlimit(resource, &syscall.Rlimit{}); err != nil {
			return fmt.Errorf("cannot lower the limit %d: %w", resource, err)
		}
	}
	return nil
}

// refuseSignals takes away the Go runtime's signal handlers. The kernel drops every signal from inside the container
// for which process 1 has no handler, so a program can neither end the guest nor keep it busy with signals.
func refuseSignals() error {
	const lastSignal, maskBytes = 64, 8
	var defaultAction [4]uint64
	for signal := syscall.Signal(1); signal <= lastSignal; signal++ {
		if signal == syscall.SIGKILL || signal == syscall.SIGSTOP {
			continue
		}
		action := unsafe.Pointer(&defaultAction)
		if _, _, errno := syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), uintptr(action), 0, maskBytes, 0, 0); errno != 0 {
			return fmt.Errorf("cannot refuse signal %d: %w", signal, errno)
		}
	}
	return nil
}

// reserveThreads starts threads now, since the runtime dies if it needs one while a tool has used up the process limit.
func reserveThreads() {
	runtime.GOMAXPROCS(1)
	var locked, done sync.WaitGroup
	locked.Add(spareThreads)
	for range spareThreads {
		done.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			locked.Done()
			locked.Wait()
		})
	}
	done.Wait()
}
