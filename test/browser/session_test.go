package browser_test

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

type object = map[string]any

// session speaks WebDriver BiDi, https://www.w3.org/TR/webdriver-bidi/, to one browser. It takes one call at a time.
type session struct {
	browser string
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
	Params         struct{ Level, Text string }
}

// reportTrouble logs what the page's policy blocks, for which BiDi has no event, and refused requests, whose events
// would make every page slow to load.
const reportTrouble = `() => {
	addEventListener('securitypolicyviolation', e => console.error('violated ' + e.violatedDirective));
	new PerformanceObserver(list => {
		for (const e of list.getEntries()) if (e.responseStatus >= 400) console.error('HTTP ' + e.responseStatus + ' from ' + e.name);
	}).observe({type: 'resource'});
}`

func connect(browser, address string) (*session, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	socket, _, err := websocket.Dial(ctx, address, nil) //nolint:bodyclose // Dial's documentation says not to
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(-1)
	s := &session{browser: browser, socket: socket, answers: make(chan message, 1)}
	go s.listen()
	return s, nil
}

func (s *session) hearComplaints() error {
	if err := s.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil); err != nil {
		return err
	}
	return s.call("script.addPreloadScript", object{"functionDeclaration": reportTrouble}, nil)
}

func (s *session) listen() {
	defer close(s.answers)
	for {
		var m message
		if wsjson.Read(context.Background(), s.socket, &m) != nil {
			return
		}
		switch {
		case m.Method == "":
			s.answers <- m
		case m.Method == "log.entryAdded" && m.Params.Level != "debug":
			s.complain(m.Params.Text)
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
