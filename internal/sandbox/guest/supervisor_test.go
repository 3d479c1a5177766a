package guest

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox/guest/frame"
	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
)

func serve(t *testing.T, s *Supervisor) func(Request, string) Reply {
	in, requests := io.Pipe()
	replies, out := io.Pipe()
	done := make(chan struct{})
	go func() { s.Serve(in, out); close(done) }()
	t.Cleanup(func() { _ = requests.Close(); <-done })
	return func(request Request, body string) (reply Reply) {
		if err := frame.Write(requests, request, []byte(body)); err != nil {
			t.Fatal(err)
		}
		if _, err := frame.Read(replies, &reply, frame.MaxBody); err != nil {
			t.Fatal(err)
		}
		return reply
	}
}

func shell(op Op, script string) Request {
	return Request{Op: op, Argv: []string{"/bin/sh", "-c", script}, Timeout: time.Minute, MaxOutput: 8, Message: []byte("{}")}
}

func TestAFloodKeepsItsStartAndEndAndALeftoverProcessHoldsNothingUp(t *testing.T) {
	r := serve(t, &Supervisor{})(shell(OpExec, "cat; head -c 5000000 /dev/zero; printf tail; printf err >&2; sleep 600 & exit 3"), "head")
	if *r.Exit != 3 || r.TimedOut || string(r.Stdout.Head) != "head" || string(r.Stdout.Tail) != "tail" || r.Stdout.Dropped != 5000000 || string(r.Stderr.Head) != "err" {
		t.Errorf("got %+v", r)
	}
}

func TestATimeoutKillsTheTool(t *testing.T) {
	request := shell(OpCall, "sleep 600")
	request.Timeout = 10 * time.Millisecond
	if r := serve(t, &Supervisor{})(request, ""); !r.TimedOut || *r.Exit != 137 {
		t.Errorf("got %+v", r)
	}
}

func TestAResidentToolAnswersAgainUntilItTalksNonsense(t *testing.T) {
	do := serve(t, &Supervisor{})
	for range 2 {
		if r := do(shell(OpCall, "cat <&3 >&4"), ""); string(r.Message) != "{}" || r.Exit != nil {
			t.Errorf("got %+v", r)
		}
	}
	if r := serve(t, &Supervisor{})(shell(OpCall, "echo nonsense, not a frame >&4; sleep 600"), ""); !r.Garbled || r.Message != nil {
		t.Errorf("got %+v", r)
	}
}

func TestAToolThatDiedWhileIdleIsStartedAgain(t *testing.T) {
	s := &Supervisor{}
	do := serve(t, s)
	do(shell(OpCall, "cat <&3 >&4"), "")
	s.tool.stop()
	if r := do(shell(OpCall, "cat <&3 >&4"), ""); string(r.Message) != "{}" || r.Exit != nil {
		t.Errorf("got %+v", r)
	}
}

// brokenJail fails its checks. Nothing else of it may be called.
type brokenJail struct{ Jail }

func (brokenJail) Check(isolation.Expected) []isolation.Check {
	return []isolation.Check{{Name: "user", Outcome: isolation.Violated}}
}

func TestNothingRunsBeforeTheChecksOrAfterAFailedOne(t *testing.T) {
	do := serve(t, &Supervisor{Jail: brokenJail{}})
	for range 2 {
		if r := do(shell(OpExec, "true"), ""); !strings.Contains(r.Error, "isolation") {
			t.Errorf("got %+v", r)
		}
		do(Request{Op: OpCheck, AllowUnknown: true}, "")
	}
}

func TestAProgramIsNeverLookedUpOnThePath(t *testing.T) {
	if r := serve(t, &Supervisor{})(Request{Op: OpExec, Argv: []string{"sh"}}, ""); !strings.Contains(r.Error, "absolute") {
		t.Errorf("got %+v", r)
	}
}
