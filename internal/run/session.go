package run

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// UsualStackMB is a program's stack, unless its launch names another.
const UsualStackMB = 8

// filesTimeout bounds the listing or reading of what a program left.
const filesTimeout = 10 * time.Second

// Sandbox is where tools and programs are started. Its replies are untrusted.
type Sandbox interface {
	// Fill puts files where a request can load them.
	Fill(files []buildgate.File) error
	// Folders returns where the filled files are, and where they are loaded to, as a process sees those.
	Folders() (source, work string)
	Do(ctx context.Context, request guest.Request, body [][]byte, live func([]byte)) (guest.Reply, []byte, error)
	// Release gives it back. One that is not fit never serves again.
	Release(fit bool)
}

// Lender supplies sandboxes, and resets them.
type Lender interface {
	Lend(ctx context.Context) (Sandbox, error)
	// Reset removes all that a process left in the sandbox that was lent last, and reports whether that was verified.
	Reset(ctx context.Context) bool
	// EngineUp tells an engine in trouble from a program that has ended its own sandbox.
	EngineUp(ctx context.Context) error
}

// Session starts one program, once or many times. The starts share a sandbox for as long as it can be reset. It is for
// one goroutine, and must be closed.
type Session struct {
	Program *Program
	Launch  api.Launch
	Lender  Lender

	sandbox Sandbox // nil if it has none
}

// Start is one start of the program.
type Start struct {
	Command Command
	// Args follow the command's own, as they are.
	Args    []string
	Stdin   []byte
	Timeout time.Duration
	// Keep is how many bytes of standard output, and of standard error, are kept.
	Keep int
	// Stdout, if not nil, returns a writer for the first Stream bytes of standard output. It is called for each try.
	Stdout func() io.Writer
	Stream int64
}

// Process is what came of a start. With no Exit, no limit and no timeout, the program ended its own sandbox.
type Process struct {
	buildgate.Ending
	guest.Measures
	Stdout, Stderr guest.Output
	Work, Dir      string // the work folder, and the one that it started in
	NotStarted     bool   // then the exit code is the guest's
}

// ExitCode returns the exit code, or 137 if the gate ended the program.
func (p Process) ExitCode() int {
	const killed = 128 + 9
	return *cmp.Or(p.Exit, new(killed))
}

// Truncated reports whether some of either stream was dropped.
func (p Process) Truncated() bool { return p.Stdout.Dropped > 0 || p.Stderr.Dropped > 0 }

// Run starts the program in a sandbox that holds nothing of an earlier start. If the guest does not report how it
// ended, a new sandbox gets a try. An engine in trouble cannot start that, so a second silence is the program's doing.
func (s *Session) Run(ctx context.Context, start Start) (done Process, err error) {
	for range 2 {
		if err := s.prepare(ctx); err != nil {
			return Process{}, err
		}
		done, err = s.try(ctx, start)
		reported := s.sandbox != nil
		if reported || err != nil && !errors.Is(err, buildgate.ErrSandboxLost) {
			return done, err
		}
	}
	return done, s.Lender.EngineUp(ctx)
}

// prepare resets the sandbox that the last start used, or else takes another.
func (s *Session) prepare(ctx context.Context) (err error) {
	if s.sandbox != nil && s.Lender.Reset(ctx) {
		return nil
	}
	s.release(false)
	if s.sandbox, err = s.Lender.Lend(ctx); err != nil {
		return err
	}
	return s.sandbox.Fill(s.Program.Files)
}

func (s *Session) try(ctx context.Context, start Start) (Process, error) {
	_, work := s.sandbox.Folders()
	launch, command := s.Launch, start.Command.in(work)
	request := guest.Request{
		Op: guest.OpExec, Load: len(s.Program.Files), Executables: s.Program.Executables,
		Argv: append(command.Argv, start.Args...), Dir: command.Dir, Env: command.Env, Timeout: start.Timeout, MaxOutput: start.Keep,
		Limits: guest.Limits{
			CPU: time.Duration(launch.CPUMS) * time.Millisecond, MemoryKB: launch.MemoryMB << 10,
			StackBytes: cmp.Or(launch.StackMB, UsualStackMB) << 20, OutputBytes: launch.OutputBytes,
		},
	}
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		request.Env = append(request.Env, name+"="+launch.Env[name])
	}
	var live func([]byte)
	if start.Stdout != nil {
		sink := start.Stdout()
		request.Stream, live = start.Stream, func(chunk []byte) { _, _ = sink.Write(chunk) } // these are in memory, and never fail
	}
	began := time.Now()
	reply, _, err := s.sandbox.Do(ctx, request, [][]byte{start.Stdin}, live)
	done := Process{Ending(reply), reply.Measures, reply.Stdout, reply.Stderr, work, command.Dir, reply.NotStarted}
	if err != nil || reply.Exit == nil { // the guest is gone, or the program has kept it from answering
		s.release(false)
		done.Wall = time.Since(began)
	}
	if done.Limit == "" && s.Program.OutOfMemory.Match(done.ExitCode(), done.Stderr.Text()) {
		done.Limit = buildgate.LimitMemory
	}
	return done, err
}

// List returns the files that the last start left below dir, and reports whether that is all of them.
func (s *Session) List(ctx context.Context, dir string) (files []guest.FileEntry, all bool, err error) {
	reply, _, err := s.ask(ctx, guest.Request{Op: guest.OpList, Dir: dir})
	return reply.Files, !reply.Partial, err
}

// Read returns those of the named files below dir that fit limit bytes together, and reports whether that is all of them.
func (s *Session) Read(ctx context.Context, dir string, names []string, limit int) (files []buildgate.File, all bool, err error) {
	reply, body, err := s.ask(ctx, guest.Request{Op: guest.OpRead, Dir: dir, Paths: names, MaxOutput: limit})
	files, sound := SplitFiles(reply.Files, body)
	return files, sound && !reply.Partial, err
}

// ask sends a request about files. With the sandbox gone, there are none.
func (s *Session) ask(ctx context.Context, request guest.Request) (guest.Reply, []byte, error) {
	if s.sandbox != nil {
		request.Timeout = filesTimeout
		reply, body, err := s.sandbox.Do(ctx, request, nil, nil)
		if err == nil && !reply.TimedOut {
			return reply, body, nil
		}
		s.release(false)
	}
	return guest.Reply{Partial: true}, nil, cmp.Or(ctx.Err(), s.Lender.EngineUp(ctx))
}

// Close gives the sandbox back.
func (s *Session) Close() { s.release(true) }

func (s *Session) release(fit bool) {
	if s.sandbox != nil {
		s.sandbox.Release(fit)
		s.sandbox = nil
	}
}
