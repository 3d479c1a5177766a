package guest

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox/guest/frame"
	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
)

// Supervisor serves one worker.
type Supervisor struct {
	SourceDir, WorkDir string
	Environment        []string
	// Jail is nil on the host backend, where everything runs unchecked and nothing can be reset.
	Jail Jail

	permitted  bool
	processors float64 // how many a program can use at once
	tool       *tool   // the resident tool, if one runs
	hangup     chan struct{}
	// seriesEnds is when the present series stops starting programs.
	seriesEnds time.Time

	writing sync.Mutex
	out     *bufio.Writer
}

// seriesTime is how long a series goes on starting programs. It also bounds how long a finished one's reply is held back.
const seriesTime = 100 * time.Millisecond

// received is a request with its body. One for a program that talks has an inbox.
type received struct {
	Request
	body  []byte
	inbox *inbox
}

// Serve answers requests until in ends, even in the middle of one, and leaves nothing running.
func (s *Supervisor) Serve(in io.Reader, out io.Writer) {
	s.out, s.hangup, s.permitted = bufio.NewWriterSize(out, 64<<10), make(chan struct{}), s.Jail == nil
	requests := make(chan received, MaxSeries)
	go s.receive(bufio.NewReaderSize(in, 64<<10), requests)
	for r := range requests {
		if !r.Series.Follows {
			s.seriesEnds = time.Now().Add(seriesTime)
		}
		reply, body, err := s.handle(r)
		if err != nil {
			reply, body = Reply{Error: err.Error()}, nil
		}
		if reply.Exit == nil {
			s.seriesEnds = time.Time{}
		}
		s.send(reply, body, !r.Series.More)
	}
	s.dropTool()
}

func (s *Supervisor) receive(in io.Reader, requests chan<- received) {
	defer close(requests)
	defer close(s.hangup)
	var latest *inbox
	for {
		var r received
		var err error
		if r.body, err = frame.Read(in, &r.Request, math.MaxUint32); err != nil {
			return
		}
		if r.Op == OpInput {
			latest.add(r.body, r.Notice)
			continue
		}
		if r.Program != nil && r.Program.Talks {
			r.inbox = newInbox(r.Program.Leads)
		}
		latest = r.inbox
		requests <- r
	}
}

func (s *Supervisor) send(reply Reply, body []byte, atOnce bool) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if frame.Write(s.out, reply, body) == nil && atOnce {
		_ = s.out.Flush() // if the worker is gone, its requests end too
	}
}

func (s *Supervisor) sendLive(output []byte) { s.send(Reply{Live: true}, output, true) }

func (s *Supervisor) handle(r received) (Reply, []byte, error) {
	switch {
	case r.Op == OpCheck && s.Jail != nil:
		checks := s.Jail.Check(r.Expected)
		s.permitted, s.Environment = isolation.Permit(checks, r.AllowUnknown), r.Expected.Environment
		s.processors = min(r.Expected.CPUs, float64(runtime.NumCPU()))
		return Reply{Version: Version, Checks: checks}, nil, nil
	case r.Series.Follows && time.Now().After(s.seriesEnds):
		return Reply{Skipped: true}, nil, nil
	case !s.permitted:
		return Reply{}, nil, errors.New("nothing runs until the isolation checks permit it")
	}
	switch r.Op {
	case OpCall, OpExec:
		return s.resetAndRun(r)
	case OpList:
		return listFiles(r.Dir), nil, nil
	case OpRead:
		reply, contents := readFiles(r.Dir, r.Paths, r.MaxOutput)
		return reply, contents, nil
	case OpReset:
		return s.reset(), nil, nil
	}
	return Reply{}, nil, fmt.Errorf("there is no operation %q", r.Op)
}

func (s *Supervisor) resetAndRun(r received) (Reply, []byte, error) {
	var reset Reply
	if r.Reset {
		if reset = s.reset(); !s.permitted {
			return reset, nil, nil
		}
	}
	reply, answer, err := s.loadAndRun(r)
	reply.Checks = reset.Checks
	return reply, answer, err
}

func (s *Supervisor) loadAndRun(r received) (reply Reply, answer []byte, err error) {
	if len(r.Argv) == 0 || !filepath.IsAbs(r.Argv[0]) {
		return Reply{}, nil, fmt.Errorf("%q is not an absolute path to a program", r.Argv)
	}
	used := s.meter()
	if err = s.load(r.Request); err == nil {
		r.body, err = s.addFiles(r.Files, r.body)
	}
	if errors.Is(err, syscall.ENOSPC) {
		return Reply{Exit: new(1), NotStarted: true, Usage: Usage{Disk: true}}, nil, nil
	}
	if err != nil {
		return Reply{}, nil, err
	}
	if r.Op == OpCall {
		reply, answer, err = s.call(r.Request, r.body)
	} else {
		reply, err = s.exec(r)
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
