package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/sandbox/guest/frame"
	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
	"github.com/buildgate/buildgate/internal/workspace"
)

// replyGrace is how long past a request's time limit gate-init has to report it. Then the container is killed anyway.
const replyGrace = 5 * time.Second

// resetTimeout is far above any honest reset. Past it, a new sandbox is quicker.
const resetTimeout = time.Second

// Backend starts sandboxes.
type Backend interface {
	Start(ctx context.Context, limits api.Limits, background bool) (*Box, error)
	// ChangesLimits reports whether a sandbox that runs can be given other limits.
	ChangesLimits() bool
	// ForPrograms returns a backend like this one, whose sandboxes have [ProgramRoom] beyond their limits.
	ForPrograms() Backend
}

// Box is one sandbox with its workspace. It serves one request at a time, and must be closed.
type Box struct {
	Image     string
	Isolation api.Isolation
	// SourceDir and WorkDir are as the tools see them.
	SourceDir, WorkDir string
	// Limits are those that it has now. Only a pool sets them.
	Limits api.Limits
	// Uses counts the times that a pool has had it back.
	Uses int
	// LastReset is the check of its latest reset that the guest reported on.
	LastReset api.Check

	diskKB    int64 // the size of each folder that can be written to
	alone     bool  // a pool started it for one caller
	workspace *workspace.Workspace
	requests  io.WriteCloser
	sending   sync.Mutex
	replies   *bufio.Reader
	pipe      *io.PipeReader
	lost      chan struct{} // closed when its output ends
	lastWords boundedText   // gate-init's standard error; read only once lost is closed

	release func()
	promote func(context.Context) error
	// limit gives it other limits, and checks its isolation again.
	limit   func(context.Context, api.Limits) error
	closing sync.Once
}

func newBox(w *workspace.Workspace, sourceDir, workDir string) *Box {
	return &Box{
		workspace: w, SourceDir: sourceDir, WorkDir: workDir,
		lost: make(chan struct{}), Isolation: api.Isolation{Checks: []api.Check{}},
	}
}

// connect takes the sandbox's input, and a function that copies its output until that ends.
func (b *Box) connect(requests io.WriteCloser, copyOutput func(stdout, stderr io.Writer)) {
	r, w := io.Pipe()
	b.requests, b.pipe, b.replies = requests, r, bufio.NewReaderSize(r, 32<<10)
	go func() {
		copyOutput(w, &b.lastWords)
		close(b.lost)
		_ = w.Close() // never fails
	}()
}

// Fill makes these files the workspace's only ones, for a request to load.
func (b *Box) Fill(files []buildgate.File) error {
	if err := b.workspace.Empty(); err != nil {
		return err
	}
	return workspace.WriteTree(b.workspace.FilesDir(), func(yield func(string, []byte) bool) {
		for _, f := range files {
			if !yield(f.Path, f.Content) {
				return
			}
		}
	})
}

// Do sends a request and returns the last reply with its body, as [Box.Exchange] does.
func (b *Box) Do(ctx context.Context, request guest.Request, body [][]byte, live func([]byte)) (guest.Reply, []byte, error) {
	one := []guest.Exchange{{Request: request, Body: body, Live: live}}
	err := b.Exchange(ctx, one)
	return one[0].Reply, one[0].Answer, err
}

// Exchange sends the requests at once, and fills in their replies, which are untrusted. After an error, or a timeout with
// no exit code, which the guest did not report, the box is good only for closing, and later replies are missing.
func (b *Box) Exchange(ctx context.Context, all []guest.Exchange) error {
	defer context.AfterFunc(ctx, b.hangUp)()
	var silent atomic.Bool
	silence := time.AfterFunc(all[0].Request.Timeout+replyGrace, func() {
		silent.Store(true)
		b.hangUp()
	})
	defer silence.Stop()

	err, i := b.send(all), 0
	for ; i < len(all) && err == nil; i++ {
		if err = b.receive(&all[i], silence); err != nil {
			break
		}
		if said := all[i].Reply.Error; said != "" {
			return fmt.Errorf("gate-init: %.500s", said)
		}
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case silent.Load():
		all[i].Reply.TimedOut = true
		return nil
	case errors.Is(err, frame.ErrMalformed):
		return err
	}
	b.hangUp()
	<-b.lost
	if said := strings.TrimSpace(string(b.lastWords)); said != "" {
		return fmt.Errorf("%w. %s", buildgate.ErrSandboxLost, said)
	}
	return buildgate.ErrSandboxLost
}

func (b *Box) send(all []guest.Exchange) error {
	b.sending.Lock()
	out := bufio.NewWriterSize(b.requests, 1024*len(all))
	for _, e := range all {
		_ = frame.Write(out, e.Request, e.Body...) // the writer keeps its error
	}
	err := out.Flush()
	b.sending.Unlock()
	for _, e := range all {
		if e.Sent != nil {
			e.Sent()
		}
	}
	return err
}

// receive reads up to one request's last reply. A program's time can run slower than the wall clock, so each sign of life
// puts off the end of the wait for it.
func (b *Box) receive(e *guest.Exchange, silence *time.Timer) error {
	request := e.Request
	latest := time.Now().Add(guest.Patience(request.Timeout))
	for room := request.Stream; ; {
		var reply guest.Reply
		answer, err := frame.Read(b.replies, &reply, frame.MaxBody)
		if err != nil {
			return err
		}
		if request.Program != nil && time.Now().Before(latest) {
			silence.Reset(request.Timeout + replyGrace)
		}
		room -= int64(len(answer))
		switch {
		case !reply.Live:
			e.Reply, e.Answer = reply, answer
			return nil
		case e.Live == nil:
		case reply.Busy:
			e.Live(nil)
		case len(answer) > 0 && room >= 0:
			e.Live(answer)
		}
	}
}

// Tell gives input, or a notice, to a program that talks. It may be called while an exchange is under way.
func (b *Box) Tell(input []byte, notice guest.Notice) {
	b.sending.Lock()
	defer b.sending.Unlock()
	_ = frame.Write(b.requests, guest.Request{Op: guest.OpInput, Notice: notice}, input) // the exchange reports a lost sandbox
}

// Reset has the guest remove the processes and files that earlier requests left, and returns the guest's check of that.
// Unless the check held, the box is good only for closing.
func (b *Box) Reset(ctx context.Context) api.Check {
	reply, _, err := b.Do(ctx, guest.Request{Op: guest.OpReset, Timeout: resetTimeout}, nil, nil)
	if err != nil || len(reply.Checks) != 1 {
		return api.Check{Name: isolation.ResetCheck, Outcome: api.OutcomeUnknown, Detail: "the guest did not report"}
	}
	b.LastReset = toCheck(reply.Checks[0])
	return b.LastReset
}

func toCheck(check isolation.Check) api.Check {
	return api.Check{Name: check.Name, Outcome: api.Outcome(check.Outcome), Detail: check.Detail}
}

// hangUp closes gate-init's input, on which it exits, and wakes whoever waits for it.
func (b *Box) hangUp() {
	if b.requests != nil {
		_, _ = b.requests.Close(), b.pipe.Close() // a second close is harmless
	}
}

// Close kills the sandbox, and returns once it and its workspace are gone.
func (b *Box) Close() {
	b.closing.Do(func() {
		b.hangUp()
		b.release()
	})
}

// boundedText keeps the first few hundred bytes written to it.
type boundedText []byte

func (t *boundedText) Write(p []byte) (int, error) {
	*t = append(*t, p[:min(len(p), 400-len(*t))]...)
	return len(p), nil
}
