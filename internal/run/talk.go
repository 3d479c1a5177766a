package run

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
)

// Talk starts two programs at once, each in its own sandbox, and gives each what the other prints.
type Talk struct {
	// Program is the submission's, and Leader the one that judges it. Only the program's time runs while both wait.
	Program, Leader Side
	// Relay, if not nil, returns a writer for what the leader prints, which decides what to pass on. It is called for each try.
	Relay func(toProgram, toLeader func([]byte)) io.Writer
}

// Side is one of a talk's programs.
type Side struct {
	Session *Session
	Start   Start
	// GoesOn reports whether the other side should go on once this one has ended so. It then finds its input closed.
	GoesOn func(Process) bool
}

// Talked is what came of a talk.
type Talked struct {
	Program, Leader Process
	// LeaderFirst says that the leader ended before the program did.
	LeaderFirst bool
}

// Run holds the talk. As in [Session.RunSome], it is tried again if a guest does not report.
func (t Talk) Run(ctx context.Context) (talked Talked, err error) {
	for range 2 {
		var leaderErr error
		var both sync.WaitGroup
		both.Go(func() { leaderErr = t.Leader.Session.makeReady(ctx) })
		err = t.Program.Session.makeReady(ctx)
		both.Wait()
		if err = cmp.Or(err, leaderErr); err != nil {
			return talked, err
		}
		var reported bool
		if talked, reported, err = t.try(ctx); reported || err != nil {
			return talked, err
		}
	}
	return talked, t.Program.Session.Lender.EngineUp(ctx)
}

// makeReady gets a sandbox in which a start cannot be held up by a reset.
func (s *Session) makeReady(ctx context.Context) error {
	if s.sandbox != nil && s.used {
		reply, _, _ := s.sandbox.Do(ctx, guest.Request{Op: guest.OpReset, Timeout: filesTimeout}, nil, nil) // with no check, it is replaced
		check := append(reply.Checks, isolation.Check{Outcome: isolation.Unknown, Detail: "the guest did not report"})[0]
		s.Lender.NoteReset(check)
		if s.used = false; check.Outcome != isolation.Held {
			s.release(false)
		}
	}
	return s.take(ctx)
}

// party is one side during one try.
type party struct {
	Side
	stage Stage
	// started is closed once its request has been sent, before which it can be told nothing.
	started chan struct{}

	done     Process
	reported bool
	err      error
}

func (p *party) tell(input []byte, notice guest.Notice) {
	<-p.started
	p.stage.Tell(input, notice)
}

func (p *party) give(input []byte) { p.tell(input, "") }

func (t Talk) try(ctx context.Context) (_ Talked, reported bool, err error) {
	program := &party{Side: t.Program, stage: t.Program.Session.sandbox, started: make(chan struct{})}
	leader := &party{Side: t.Leader, stage: t.Leader.Session.sandbox, started: make(chan struct{})}
	pass := program.give
	if t.Relay != nil {
		relay := t.Relay(program.give, leader.give)
		pass = func(chunk []byte) { _, _ = relay.Write(chunk) } // it is in memory, and never fails
	}
	var first atomic.Pointer[party]
	var both sync.WaitGroup
	both.Go(func() { program.run(ctx, leader, &first, false, leader.give) })
	leader.run(ctx, program, &first, true, func(chunk []byte) {
		if chunk == nil {
			program.tell(nil, guest.NoticeBusy)
		} else {
			pass(chunk)
		}
	})
	both.Wait()
	return Talked{program.done, leader.done, first.Load() == leader}, program.reported && leader.reported, cmp.Or(program.err, leader.err)
}

func (p *party) run(ctx context.Context, other *party, first *atomic.Pointer[party], leads bool, live func([]byte)) {
	done, unreported, err := p.Session.try(ctx, []Start{p.Start}, func(e *guest.Exchange) {
		e.Request.Program.Talks, e.Request.Program.Leads, e.Request.Stream = true, leads, p.Session.Launch.OutputBytes
		e.Sent, e.Live = func() { close(p.started) }, live
	})
	if p.reported = len(done) == 1; p.reported {
		p.done = done[0]
	} else if unreported != nil {
		p.done = *unreported
	}
	if !errors.Is(err, buildgate.ErrSandboxLost) {
		p.err = err
	}
	if !first.CompareAndSwap(nil, p) {
		return
	}
	if p.reported && p.GoesOn(p.done) {
		other.tell(nil, guest.NoticeEnd)
	} else {
		other.tell(nil, guest.NoticeStop)
	}
}
