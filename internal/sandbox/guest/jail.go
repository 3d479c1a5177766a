package guest

import (
	"errors"
	"os"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
)

// Jail is what only process 1 of a container can do.
type Jail interface {
	// Check makes the isolation checks.
	Check(isolation.Expected) []isolation.Check
	// Reset removes all that programs have left, and checks that. None of them may be running.
	Reset() isolation.Check

	// Prepare starts the launchers that a command needs, and returns the ids of all that run.
	Prepare(Command) (launchers []int, err error)
	// Launch starts a prepared command as this process's child, cut off from all that would outlast a reset.
	Launch(Command) (pid int, err error)
	// Settled reports whether no process is left but this one and its launchers. Nothing may be reaping meanwhile.
	Settled() bool

	// NewFile returns a file in memory that has no name, for reading or for appending.
	NewFile(content []byte, appends bool) (*os.File, error)
	// MayBeMapped reports whether such a file has been used, but not read through the descriptor that it was made with.
	MayBeMapped(file *os.File) bool
	// Hollow frees a part of such a file.
	Hollow(file *os.File, from, to int64)

	// Hits counts the kills for memory and the refused forks so far.
	Hits() (memory, pids int64)
	// CPU returns the processor time that all other processes have used so far.
	CPU() time.Duration
	// HeldKB returns the memory that all other processes and all files hold now. A shared page counts once.
	HeldKB() int64
	// Threads looks at the threads of all other processes but the launchers.
	Threads() Threads
}

// Threads is one look at a program's threads.
type Threads struct {
	// Runnable counts those that have a processor, or wait for one.
	Runnable int
	// Busiest is the most processor time that any one of them has used.
	Busiest time.Duration
}

// Command is a program to start.
type Command struct {
	Argv, Env  []string
	Dir        string
	StackBytes int64
	Forker     *Forker
	// Files become its descriptors, from 0.
	Files []*os.File
}

// A launcher can fail to report in two ways.
var (
	// ErrLaunchKilled says that a program killed or stopped it.
	ErrLaunchKilled = errors.New("the launcher was killed")
	// ErrLaunchStalled says that the machine did not let it finish, which is the gate's fault.
	ErrLaunchStalled = errors.New("the program's launcher stalled; the machine may be overloaded")
)
