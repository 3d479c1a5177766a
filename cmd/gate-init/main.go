//go:build linux

// Gate-init is process 1 of every sandbox. It checks the isolation from inside, runs tools for the worker, and reports
// how they ended. It exits when its standard input closes, which takes all else in the container with it.
package main

import (
	"fmt"
	"net"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"

	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
)

// spareThreads covers the calls that can block at once: input, output, waiting for the tool, signals and the runtime's.
const spareThreads = 6

func main() {
	// A tool has the same user id, and could otherwise open this process's descriptors under /proc.
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_DUMPABLE, 0, 0); errno != 0 {
		fmt.Fprintln(os.Stderr, "gate-init: cannot become undumpable:", errno)
		os.Exit(1)
	}
	// A tool's signal must not end this process, or its own mischief would count as the gate's fault.
	signal.Notify(make(chan os.Signal, 1))
	reserveThreads()

	system := isolation.System{
		Root: os.DirFS("/"), Environment: os.Environ(), Interfaces: net.Interfaces,
		CanWrite: func(path string) bool { return syscall.Access(path, 2) == nil },
		CanEnter: func(path string) bool { return syscall.Access(path, 1) == nil },
	}
	(&guest.Supervisor{
		SourceDir: guest.SourceDir, WorkDir: guest.WorkDir, Environment: system.Environment,
		Check: func(want isolation.Expected) []isolation.Check { return isolation.Run(system, want) },
		Hits:  isolation.OpenCgroup(system.Root).Hits,
	}).Serve(os.Stdin, os.Stdout)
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
