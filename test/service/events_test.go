package service

import (
	"bufio"
	"encoding/json"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
)

type eventStream struct {
	t      *testing.T
	lines  *bufio.Scanner
	lastID string
}

func (g *gate) follow(build api.Build, header ...string) *eventStream {
	response, err := g.Open("GET /v1/builds/"+build.ID+"/events", nil, header...)
	must(g.t, err)
	g.t.Cleanup(func() { _ = response.Body.Close() })
	want(g.t, "content type", response.Header.Get("Content-Type"), "text/event-stream")
	return &eventStream{t: g.t, lines: bufio.NewScanner(response.Body)}
}

// expect reads events, each given as "name value", or "end".
func (s *eventStream) expect(events ...string) {
	s.t.Helper()
	for _, event := range events {
		want(s.t, "event", s.next(), event)
	}
}

func (s *eventStream) next() string {
	for name := ""; s.lines.Scan(); {
		switch field, value, _ := strings.Cut(s.lines.Text(), ": "); field {
		case "id":
			s.lastID = value
		case "event":
			name = value
		case "data":
			var data struct{ Status, Text string }
			must(s.t, json.Unmarshal([]byte(value), &data))
			return name + " " + data.Status + data.Text
		}
	}
	return "end"
}

func TestEventsAreRightForEarlyLateAndReturningCallers(t *testing.T) {
	g := newGate(t)
	build := g.Submit(script("print één", "hold", "print two"))
	early := g.follow(build)
	early.expect("status queued")
	w := g.addWorker(1)
	early.expect("status running", "output één\n")

	late, returning := g.follow(build), g.follow(build, "Last-Event-ID", early.lastID)
	late.expect("status running", "output één\n")
	returning.expect("status running")
	midway := early.lastID
	close(w.release)
	for _, stream := range []*eventStream{early, late, returning} {
		stream.expect("output two\n", "status passed", "result passed", "end")
	}
	g.follow(build, "Last-Event-ID", midway).expect("output two\n", "status passed", "result passed", "end")
	for _, id := range []string{"", "junk", "1--5"} {
		g.follow(build, "Last-Event-ID", id).expect("output één\ntwo\n", "status passed", "result passed", "end")
	}
}

func TestEventsStartAnewWithAnotherAttempt(t *testing.T) {
	g := newGate(t)
	first := g.addWorker(1)
	build := g.Submit(script("print one", "hold"))
	first.waitHolding(1)
	stream := g.follow(build)
	stream.expect("status running", "output one\n")
	first.interrupt()
	stream.expect("status queued")
	g.addWorker(1)
	stream.expect("status running", "output one\n")
}

func TestIdleStreamIsKeptAlive(t *testing.T) {
	g := newGate(t)
	stream := g.follow(g.Submit(script("print")))
	stream.expect("status queued")
	stream.lines.Scan() // the blank line that ends the event
	stream.lines.Scan()
	want(t, "the next line", stream.lines.Text(), ": keep-alive")
}
