package browser_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

type object = map[string]any

// session speaks WebDriver BiDi, https://www.w3.org/TR/webdriver-bidi/, to one browser. It takes one call at a time.
type session struct {
	socket  *websocket.Conn
	calls   int
	answers chan message

	mu         sync.Mutex
	complaints []string
}

// message is an answer or an event.
type message struct {
	ID             int
	Error, Message string
	Result         json.RawMessage
	Method         string
	Params         struct {
		Level, Text string
		Response    struct {
			URL    string
			Status int
		}
	}
}

// reportViolations is needed because BiDi has no event for what the page's policy blocks.
const reportViolations = `() => addEventListener('securitypolicyviolation', e => console.error('violated ' + e.violatedDirective))`

func connect(address string) (*session, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	socket, _, err := websocket.Dial(ctx, address, nil) //nolint:bodyclose // Dial's documentation says not to
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(-1)
	s := &session{socket: socket, answers: make(chan message, 1)}
	go s.listen()
	return s, nil
}

func (s *session) hearComplaints() error {
	if err := s.call("session.subscribe", object{"events": []string{"log.entryAdded", "network.responseStarted"}}, nil); err != nil {
		return err
	}
	return s.call("script.addPreloadScript", object{"functionDeclaration": reportViolations}, nil)
}

func (s *session) listen() {
	defer close(s.answers)
	for {
		var m message
		if wsjson.Read(context.Background(), s.socket, &m) != nil {
			return
		}
		switch response := m.Params.Response; {
		case m.Method == "":
			s.answers <- m
		case m.Method == "log.entryAdded" && m.Params.Level != "debug":
			s.complain(m.Params.Text)
		case response.Status >= http.StatusBadRequest:
			s.complain(fmt.Sprintf("HTTP %d from %s", response.Status, response.URL))
		}
	}
}

func (s *session) complain(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.complaints = append(s.complaints, text)
}

// takeComplaints returns the console's messages, uncaught errors and refused requests since the last call.
func (s *session) takeComplaints() (taken []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken, s.complaints = s.complaints, nil
	return taken
}

// call decodes the answer into result, unless that is nil.
func (s *session) call(method string, params object, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	s.calls++
	if err := wsjson.Write(ctx, s.socket, object{"id": s.calls, "method": method, "params": params}); err != nil {
		return err
	}
	for {
		select {
		case <-ctx.Done():
			return fmt.Errorf("%s: %w", method, ctx.Err())
		case answer, open := <-s.answers:
			switch {
			case !open:
				return fmt.Errorf("%s: the browser has gone", method)
			case answer.ID != s.calls: // that of a call which was given up
			case answer.Error != "":
				return fmt.Errorf("%s: %s: %s", method, answer.Error, answer.Message)
			case result == nil:
				return nil
			default:
				return json.Unmarshal(answer.Result, result)
			}
		}
	}
}
