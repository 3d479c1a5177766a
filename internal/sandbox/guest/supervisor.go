package guest

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox/guest/frame"
	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
)

// Jail is what only process 1 of a container can do.
type Jail interface {
	// Check makes the isolation checks.
	Check(isolation.Expected) []isolation.Check
	// Hits counts the kills for memory and the refused forks so far.
	Hits() (memory, pids int64)
	// Launch starts a program as this process's child, cut off from all that would outlast a reset.
	Launch(Command) (pid int, err error)
	// Gauge returns the processor time that all other processes have used so far, and the memory that they hold now.
	Gauge() (cpu time.Duration, memoryKB int64)
	// Reset removes all that programs have left, and checks that. None of them may be running.
	Reset() isolation.Check
}

// Command is a program to start.
type Command struct {
	Argv, Env  []string
	Dir        string
	StackBytes int64
	// Files become its descriptors, from 0.
	Files []*os.File `json:"-"`
}

// Supervisor serves one worker.
type Supervisor struct {
	SourceDir, WorkDir string
	Environment        []string
	// Jail is nil on the host backend, where everything runs unchecked and nothing can be reset.
	Jail Jail

	permitted bool
	tool      *child // the resident tool, if one runs
	hangup    chan struct{}
	out       io.Writer
	writing   sync.Mutex
}

// Serve answers requests until in ends, even in the middle of one, and leaves nothing running.
func (s *Supervisor) Serve(in io.Reader, out io.Writer) {
	type received struct {
		Request
		body []byte
	}
	s.out, s.hangup, s.permitted = out, make(chan struct{}), s.Jail == nil
	requests := make(chan received, 1)
	go func() {
		defer close(requests)
		defer close(s.hangup)
		buffered := bufio.NewReader(in)
		for {
			var request Request
			body, err := frame.Read(buffered, &request, math.MaxUint32)
			if err != nil {
				return
			}
			requests <- received{request, body}
		}
	}()
	for r := range requests {
		reply, body, err := s.handle(r.Request, r.body)
		if err != nil {
			reply, body = Reply{Error: err.Error()}, nil
		}
		s.send(reply, body)
	}
	s.dropTool()
}

func (s *Supervisor) send(reply Reply, body []byte) {
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = frame.Write(s.out, reply, body) // if the worker is gone, its requests end too
}

func (s *Supervisor) sendLive(output []byte) { s.send(Reply{Live: true}, output) }

func (s *Supervisor) handle(request Request, body []byte) (Reply, []byte, error) {
	if request.Op == OpCheck && s.Jail != nil {
		checks := s.Jail.Check(request.Expected)
		s.permitted, s.Environment = isolation.Permit(checks, request.AllowUnknown), request.Expected.Environment
		return Reply{Version: Version, Checks: checks}, nil, nil
	}
	if !s.permitted {
		return Reply{}, nil, errors.New("nothing runs until the isolation checks permit it")
	}
	switch request.Op {
	case OpCall, OpExec:
		return s.loadAndRun(request, body)
	case OpList:
		return listFiles(request.Dir), nil, nil
	case OpRead:
		reply, contents := readFiles(request.Dir, request.Paths, request.MaxOutput)
		return reply, contents, nil
	case OpReset:
		return s.reset(), nil, nil
	}
	return Reply{}, nil, fmt.Errorf("there is no operation %q", request.Op)
}

func (s *Supervisor) loadAndRun(request Request, body []byte) (Reply, []byte, error) {
	if len(request.Argv) == 0 || !filepath.IsAbs(request.Argv[0]) {
		return Reply{}, nil, fmt.Errorf("%q is not an absolute path to a program", request.Argv)
	}
	used := s.meter()
	err := s.load(request)
	if errors.Is(err, syscall.ENOSPC) {
		return Reply{Exit: new(1), NotStarted: true, Usage: Usage{Disk: true}}, nil, nil
	}
	if err != nil {
		return Reply{}, nil, err
	}
	var reply Reply
	var answer []byte
	if request.Op == OpCall {
		reply, answer, err = s.call(request, body)
	} else {
		reply, err = s.exec(request, body)
	}
	if errors.Is(err, syscall.EAGAIN) {
		return Reply{Exit: new(1), NotStarted: true, Usage: Usage{Processes: true}}, nil, nil
	}
	reply.Usage = used()
	return reply, answer, err
}

func (s *Supervisor) reset() Reply {
	s.dropTool()
	check := isolation.Check{Name: isolation.ResetCheck, Outcome: isolation.Unknown, Detail: "only a container can be reset"}
	if s.Jail != nil {
		check = s.Jail.Reset()
	}
	s.permitted = check.Outcome == isolation.Held
	return Reply{Checks: []isolation.Check{check}}
}

// meter returns a function that says which of the sandbox's limits were hit since.
func (s *Supervisor) meter() func() Usage {
	if s.Jail == nil {
		return func() Usage { return Usage{} }
	}
	memory, pids := s.Jail.Hits()
	return func() Usage {
		memoryNow, pidsNow := s.Jail.Hits()
		return Usage{Memory: memoryNow > memory, Processes: pidsNow > pids, Disk: isNearlyFull(filepath.Dir(s.WorkDir))}
	}
}

// isNearlyFull allows for a tool that found the disk full, and removed a small file or two before it ended.
func isNearlyFull(dir string) bool {
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) != nil {
		return false
	}
	return disk.Bavail*uint64(disk.Bsize) < 1<<20 || disk.Files > 0 && disk.Ffree < 16
}
