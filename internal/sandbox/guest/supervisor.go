package guest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox/guest/frame"
	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
)

// The folders of a sandbox. SourceDir is read-only; the sources are copied from it to WorkDir to be built.
const (
	SourceDir = "/src/files"
	WorkDir   = "/tmp/work"
)

// Supervisor serves one worker.
type Supervisor struct {
	SourceDir, WorkDir string
	Environment        []string
	// Check makes the isolation checks. If it is nil, as on the host backend, tools run without them.
	Check func(isolation.Expected) []isolation.Check
	// Hits counts the kills for memory and the refused forks so far. It may be nil.
	Hits func() (memory, pids int64)

	permitted bool
	child     *child
	hangup    chan struct{}
	out       io.Writer
	writing   sync.Mutex
}

// Serve answers requests until in ends, even in the middle of one, and leaves no tool running.
func (s *Supervisor) Serve(in io.Reader, out io.Writer) {
	type received struct {
		Request
		body []byte
	}
	s.out, s.hangup, s.permitted = out, make(chan struct{}), s.Check == nil
	requests := make(chan received, 1)
	go func() {
		defer close(requests)
		defer close(s.hangup)
		for in := bufio.NewReader(in); ; {
			var r received
			var err error
			if r.body, err = frame.Read(in, &r.Request, math.MaxUint32); err != nil {
				return
			}
			requests <- r
		}
	}()
	for r := range requests {
		reply, body, err := s.handle(r.Request, r.body)
		if err != nil {
			reply = Reply{Error: err.Error()}
		}
		s.send(reply, body)
	}
	s.dropChild()
}

func (s *Supervisor) send(reply Reply, body []byte) {
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = frame.Write(s.out, reply, body) // if the worker is gone, its requests end too
}

func (s *Supervisor) handle(request Request, body []byte) (Reply, []byte, error) {
	if request.Op == OpCheck && s.Check != nil {
		checks := s.Check(request.Expected)
		s.permitted = isolation.Permit(checks, request.AllowUnknown)
		return Reply{Checks: checks}, nil, nil
	}
	if !s.permitted {
		return Reply{}, nil, errors.New("nothing runs until the isolation checks permit it")
	}
	used := s.meter()
	if err := s.load(request.Load); errors.Is(err, syscall.ENOSPC) {
		return Reply{Exit: new(1), Usage: Usage{Disk: true}}, nil, nil
	} else if err != nil {
		return Reply{}, nil, err
	}
	reply, answer, err := s.run(request, body)
	if errors.Is(err, syscall.EAGAIN) {
		return Reply{Exit: new(1), Usage: Usage{Processes: true}}, nil, nil
	}
	reply.Usage = used()
	return reply, answer, err
}

// run starts the tool if need be, and waits for its answer, its end, the time limit or the worker's hang-up.
func (s *Supervisor) run(request Request, body []byte) (reply Reply, answer []byte, err error) {
	if s.child != nil && s.child.hasEnded() { // while it was idle, so through no fault of this request
		s.dropChild()
	}
	fresh := s.child == nil
	if fresh {
		if s.child, err = start(request, s.Environment); err != nil {
			return reply, nil, err
		}
	}
	c := s.child
	var live func([]byte)
	if request.Stream {
		live = func(text []byte) { s.send(Reply{Live: text}, nil) }
	}
	for _, stream := range []*capture{c.stdout, c.stderr} {
		if stream != nil {
			if stream.begin(request.MaxOutput, live); fresh {
				go stream.drain()
			}
		}
	}

	answered := make(chan toolAnswer, 1)
	go c.feed(request, body, answered)
	deadline := time.NewTimer(request.Timeout)
	defer deadline.Stop()
	select {
	case a := <-answered:
		if reply.Garbled = a.err != nil; !reply.Garbled {
			reply.Message, reply.Stdout = a.message, c.stdout.end()
			return reply, a.body, nil
		}
	case <-deadline.C:
		reply.TimedOut = true
	case <-c.ended:
	case <-s.hangup:
	}
	c.stop()
	if reply.Exit, reply.Stdout = &c.exit, c.stdout.end(); c.stderr != nil {
		reply.Stderr = c.stderr.end()
	}
	s.dropChild()
	return reply, nil, nil
}

type toolAnswer struct {
	message json.RawMessage
	body    []byte
	err     error
}

// feed gives the child its input. A pipe that breaks is no answer: the child's end tells that story.
func (c *child) feed(request Request, body []byte, answered chan<- toolAnswer) {
	if c.answers == nil {
		_, _ = c.input.Write(body)
		_ = c.input.Close()
		return
	}
	if frame.Write(c.input, request.Message, body) != nil {
		return
	}
	var a toolAnswer
	a.body, a.err = frame.Read(c.answers, &a.message, frame.MaxBody)
	if len(a.message) > frame.MaxHeader/8 { // the reply must fit a frame, whatever JSON's escapes make of this
		if compact, _ := json.Marshal(a.message); len(compact) > frame.MaxHeader/2 {
			a.err = frame.ErrMalformed
		}
	}
	if a.err == nil || errors.Is(a.err, frame.ErrMalformed) {
		answered <- a
	}
}

func (s *Supervisor) dropChild() {
	if s.child != nil {
		s.child.stop()
		closeAll(s.child.parentEnds)
		s.child = nil
	}
}

// load copies the workspace to the work folder, and fails if it is not all there.
func (s *Supervisor) load(want int) error {
	if want == 0 {
		return nil
	}
	source, got := os.DirFS(s.SourceDir), 0
	err := fs.WalkDir(source, ".", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got++
		}
		return err
	})
	if err == nil && got != want {
		err = fmt.Errorf("it shows %d files, not %d", got, want)
	}
	if err != nil {
		return fmt.Errorf("reading the workspace: %w", err)
	}
	return os.CopyFS(s.WorkDir, source)
}

// meter returns a function that says which limits were hit since.
func (s *Supervisor) meter() func() Usage {
	if s.Hits == nil {
		return func() Usage { return Usage{} }
	}
	memory, pids := s.Hits()
	return func() Usage {
		var disk syscall.Statfs_t
		// A tool that finds the disk full often removes a small file or two before it ends.
		full := syscall.Statfs(filepath.Dir(s.WorkDir), &disk) == nil && (disk.Bavail*uint64(disk.Bsize) < 1<<20 || disk.Files > 0 && disk.Ffree < 16)
		memoryNow, pidsNow := s.Hits()
		return Usage{Memory: memoryNow > memory, Processes: pidsNow > pids, Disk: full}
	}
}
