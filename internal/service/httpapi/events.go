package httpapi

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/api/openapi"
	"github.com/buildgate/buildgate/internal/service/store"
)

const (
	lastEventHeader = "Last-Event-ID"
	keepAlive       = 10 * time.Second
)

// events streams the difference between the record and what the caller has seen. Nothing is queued for a caller, so a
// late one is as right as an early one, and a slow one costs nothing.
func (s *server) events(c *call) error {
	watch := s.watcher.Changes(c.ref())
	defer watch.Close()
	record, err := s.store.Read(c.ctx, c.ref(), store.WithOutput)
	if err != nil {
		return err
	}
	seen := parsePosition(c.Request().Header.Get(lastEventHeader))
	response := c.Response()
	response.Header().Set("Content-Type", openapi.Events)
	response.Header().Set("X-Accel-Buffering", "no") // or nginx holds the events back
	response.WriteHeader(http.StatusOK)

	poll := time.NewTicker(slowPoll)
	defer poll.Stop()
	for written := time.Now(); ; {
		news := seen.advance(record)
		if len(news) == 0 && time.Since(written) >= keepAlive {
			news = []byte(": keep-alive\n\n")
		}
		if len(news) > 0 {
			if _, err := response.Write(news); err != nil {
				return err
			}
			response.Flush()
			written = time.Now()
		}
		if record.Build.Status.Ended() {
			return nil
		}
		select {
		case <-watch.C:
		case <-poll.C:
		case <-c.ctx.Done():
			return nil
		case <-s.closing:
			return nil
		}
		// The stream outlasts a Redis that is away for a while.
		if latest, err := s.store.Read(c.ctx, c.ref(), store.WithOutput); err == nil {
			record = latest
		} else if errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
}

// position is how far a caller has read. An event's id holds it, but for the status, which each stream starts with.
type position struct {
	status         api.Status
	ticket, offset int
	runOffset      int
}

// id has its third number only once a program has printed something.
func (p *position) id() string {
	if p.runOffset == 0 {
		return fmt.Sprintf("%d-%d", p.ticket, p.offset)
	}
	return fmt.Sprintf("%d-%d-%d", p.ticket, p.offset, p.runOffset)
}

// parsePosition takes what is not an id for the start.
func parsePosition(id string) (p position) {
	if n, _ := fmt.Sscanf(id, "%d-%d-%d", &p.ticket, &p.offset, &p.runOffset); n < 2 || p.offset < 0 || p.runOffset < 0 {
		return position{}
	}
	return p
}

// advance returns the events that bring the caller up to date with record.
func (p *position) advance(record store.Record) []byte {
	var events bytes.Buffer
	emit := func(name string, data any) {
		fmt.Fprintf(&events, "id: %s\nevent: %s\ndata: ", p.id(), name)
		_ = newEncoder(&events).Encode(data) // one line, whatever the text holds
		events.WriteByte('\n')
	}
	build, output := record.Build, record.Output
	if build.Status.Ended() {
		output = build.Output
	}
	status := func(status api.Status) {
		p.status = status
		emit("status", api.StatusEvent{ID: build.ID, Status: status})
	}
	if record.Ticket != p.ticket { // another attempt, whose output starts anew
		stale := p.offset > 0 || p.runOffset > 0
		p.ticket, p.offset, p.runOffset = record.Ticket, 0, 0
		if stale {
			status(api.StatusQueued)
		}
	}
	if build.Status != p.status && !build.Status.Ended() {
		status(build.Status)
	}
	rest := func(name, printed string, offset *int) {
		if *offset < len(printed) && utf8.RuneStart(printed[*offset]) {
			text := printed[*offset:]
			*offset = len(printed)
			emit(name, api.OutputEvent{Text: text})
		}
	}
	rest("output", output, &p.offset)
	rest("run_output", record.RunOutput, &p.runOffset)
	if build.Status.Ended() {
		status(build.Status)
		emit("result", build)
	}
	return events.Bytes()
}
