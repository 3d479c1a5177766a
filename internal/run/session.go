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
	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
)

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

// Stage is a sandbox that is lent to a session.
type Stage interface {
	Sandbox
	// Exchange is Do for several requests at once.
	Exchange(ctx context.Context, all []guest.Exchange) error
	// Tell gives input, or a notice, to a program that talks.
	Tell(input []byte, notice guest.Notice)
	// Uses counts the jobs that it has served before.
	Uses() int
}

// Lender supplies sandboxes.
type Lender interface {
	Lend(ctx context.Context) (Stage, error)
	// NoteReset hears of each reset of the sandbox that was lent last.
	NoteReset(check isolation.Check)
	// EngineUp tells an engine in trouble from a program that has ended its own sandbox.
	EngineUp(ctx context.Context) error
}

// Session starts one program, once or many times. The starts share a sandbox for as long as it can be reset. It is for
// one goroutine, and must be closed.
type Session struct {
	Program *Program
	// Launch has its memory limit filled in.
	Launch api.Launch
	Lender Lender
	// Often says that enough starts are coming to pay for a forker.
	Often bool

	sandbox Stage // nil if it has none
	used    bool  // the sandbox needs a reset
	// singly says that a sandbox was lost during a series, so that it is not known which start ended it.
	singly bool
}

// Start is one start of the program.
type Start struct {
	Command Command
	// Args follow the command's own, as they are.
	Args  []string
	Stdin []byte
	// Files are added to the work folder.
	Files   []buildgate.File
	Timeout time.Duration
	// Keep is how many bytes of standard output, and of standard error, are kept.
	Keep int
	// Stdout, if not nil, returns a writer for the first Stream bytes of standard output. It is called for each try.
	Stdout func() io.Writer
	Stream int64
	// Follow passes those on while the program runs, and not once it has ended.
	Follow bool
	// Channel makes Stdin and Stdout those of descriptors 3 and 4, and leaves standard output to the program.
	Channel bool
	// Tentative says that its result may not be wanted. After another in a series, it is given up if it takes long.
	Tentative bool
}

// Process is what came of a start. With no Exit, no limit and no timeout, the program ended its own sandbox.
type Process struct {
	buildgate.Ending
	guest.Measures
	Stdout, Stderr guest.Output
	Work, Dir      string // the work folder, and the one that it started in
	NotStarted     bool   // then the exit code is the guest's
	Stopped        bool   // the other side of a talk had it killed
}

// ExitCode returns the exit code, or 137 if the gate ended the program.
func (p Process) ExitCode() int {
	const killed = 128 + 9
	return *cmp.Or(p.Exit, new(killed))
}

// Truncated reports whether some of either stream was dropped.
func (p Process) Truncated() bool { return p.Stdout.Dropped > 0 || p.Stderr.Dropped > 0 }

// Run starts the program in a sandbox that holds nothing of an earlier start.
func (s *Session) Run(ctx context.Context, start Start) (Process, error) {
	done, err := s.RunSome(ctx, []Start{start})
	if err != nil {
		return Process{}, err
	}
	return done[0], nil
}

// RunSome is Run for the first of the starts, and for as many of the next as are soon done. If the guest does not report
// how the first ended, a new sandbox gets a try. An engine in trouble cannot start that, so a second silence is the program's doing.
func (s *Session) RunSome(ctx context.Context, starts []Start) ([]Process, error) {
	for silences := 0; ; {
		if s.singly {
			starts = starts[:1]
		}
		if err := s.take(ctx); err != nil {
			return nil, err
		}
		done, unreported, err := s.try(ctx, starts, nil)
		switch {
		case err != nil && !errors.Is(err, buildgate.ErrSandboxLost):
			return nil, err
		case len(done) > 0:
			return done, nil
		case unreported == nil: // the reset was not verified
		case len(starts) > 1:
			s.singly = true
		case silences > 0:
			return []Process{*unreported}, s.Lender.EngineUp(ctx)
		default:
			silences++
		}
	}
}

// take gets a sandbox, unless the session has one.
func (s *Session) take(ctx context.Context) (err error) {
	if s.sandbox != nil {
		return nil
	}
	if s.sandbox, err = s.Lender.Lend(ctx); err != nil {
		return err
	}
	s.used = false
	return s.sandbox.Fill(s.Program.Files)
}

// try returns the processes that the guest reported, up to the first that it did not. If it should have, that one is
// returned too. adapt, if not nil, can change each request.
func (s *Session) try(ctx context.Context, starts []Start, adapt func(*guest.Exchange)) (done []Process, unreported *Process, err error) {
	all := make([]guest.Exchange, len(starts))
	for i, start := range starts {
		all[i] = s.exchange(start)
		all[i].Request.Reset, s.used = s.used, true
		all[i].Request.Series = guest.Series{Follows: i > 0, More: i < len(starts)-1, Tentative: start.Tentative}
		if adapt != nil {
			adapt(&all[i])
		}
	}
	_, work := s.sandbox.Folders()
	began := time.Now()
	err = s.sandbox.Exchange(ctx, all)
	for _, e := range all {
		reply := e.Reply
		if len(reply.Checks) == 1 && !reply.Skipped {
			if s.Lender.NoteReset(reply.Checks[0]); reply.Checks[0].Outcome != isolation.Held {
				s.release(false)
				return done, nil, err
			}
		}
		process := Process{Ending(reply), reply.Measures, reply.Stdout, reply.Stderr, work, e.Request.Dir, reply.NotStarted, reply.Stopped}
		if reply.Skipped {
			break
		}
		if reply.Exit == nil { // the guest is gone, or the program has kept it from answering
			process.Time, unreported = time.Since(began), &process
			break
		}
		if process.Limit == "" && s.Program.OutOfMemory.Match(process.ExitCode(), process.Stderr.Text()) {
			process.Limit = buildgate.LimitMemory
		}
		done = append(done, process)
	}
	if err != nil || unreported != nil {
		s.release(false)
	}
	return done, unreported, err
}

func (s *Session) exchange(start Start) guest.Exchange {
	_, work := s.sandbox.Folders()
	launch, command := s.Launch, start.Command.in(work)
	e := guest.Exchange{Request: guest.Request{
		Op: guest.OpExec, Load: len(s.Program.Files), Executables: s.Program.Executables,
		Argv: append(command.Argv, start.Args...), Dir: command.Dir, Env: command.Env, Timeout: start.Timeout, MaxOutput: start.Keep,
		Program: &guest.Program{Interrupt: s.Program.Interruptible, Follow: start.Follow, Channel: start.Channel},
		Limits: guest.Limits{
			CPU: time.Duration(launch.CPUMS) * time.Millisecond, MemoryKB: launch.MemoryMB << 10,
			StackBytes: StackMB(launch, s.Program.StackMB) << 20, OutputBytes: launch.OutputBytes,
		},
	}}
	if s.Often || s.sandbox.Uses() > 0 {
		e.Request.Program.Forker = command.Forker
	}
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		e.Request.Env = append(e.Request.Env, name+"="+launch.Env[name])
	}
	for _, f := range start.Files {
		e.Request.Files, e.Body = append(e.Request.Files, guest.FileEntry{Path: f.Path, Size: len(f.Content)}), append(e.Body, f.Content)
	}
	e.Body = append(e.Body, start.Stdin)
	if start.Stdout != nil {
		sink := start.Stdout()
		e.Request.Stream, e.Live = start.Stream, func(chunk []byte) { _, _ = sink.Write(chunk) } // these are in memory, and never fail
	}
	return e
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
