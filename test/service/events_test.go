package service

import (
	"bufio"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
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

func TestAProgramsOutputHasEventsOfItsOwn(t *testing.T) {
	g := newGate(t)
	w := g.addWorker(1)
	build := g.Submit(script("print built", "say één", "hold", "say two", "hold"))
	w.waitHolding(1)
	stream := g.follow(build)
	stream.expect("status running", "output built\n", "run_output één\n")
	returning := g.follow(build, "Last-Event-ID", stream.lastID)
	w.release <- struct{}{}
	stream.expect("run_output two\n")
	returning.expect("status running", "run_output two\n")
	g.follow(build, "Last-Event-ID", "1-6--1").expect("status running", "output built\n", "run_output één\ntwo\n")

	w.interrupt()
	stream.expect("status queued")
	g.addWorker(1)
	stream.expect("status running", "output built\n", "run_output één\n")
}

func TestACancelledBuildKeepsWhatWasStreamed(t *testing.T) {
	g := newGate(t)
	w := g.addWorker(2)
	submission := script("print built", "say ran", "hold")
	single, batch := g.Submit(submission), g.submitBatch(jsonOf(submission))
	w.waitHolding(2)
	line := gatetest.Decode[api.BuildList](g.Do("GET /v1/builds?batch="+batch.ID, nil), http.StatusOK).Builds[0]
	for cancel, build := range map[string]api.Build{"builds/" + single.ID: single, "batches/" + batch.ID: line} {
		g.follow(build).expect("status running", "output built\n", "run_output ran\n")
		g.Do("POST /v1/"+cancel+"/cancel", nil)
		kept := g.Get(build.ID)
		want(t, "output", kept.Output, "built\n")
		want(t, "run", jsonOf(kept.Run), jsonOf(api.RunResult{ExitCode: 137, Stdout: "ran\n"}))
	}
	want(t, "runs timed", gatetest.Scrape(t, g.dispatcher.Metrics.Handler())[`gate_build_phase_seconds_count{lane="fast",phase="run"}`], 0)
	want(t, "live output left in Redis", len(g.rawRedis().Keys(t.Context(), "gate:v2:*output:*").Val()), 0)
}

func TestIdleStreamIsKeptAlive(t *testing.T) {
	g := newGate(t)
	stream := g.follow(g.Submit(script("print")))
	stream.expect("status queued")
	stream.lines.Scan() // the blank line that ends the event
	stream.lines.Scan()
	want(t, "the next line", stream.lines.Text(), ": keep-alive")
}
