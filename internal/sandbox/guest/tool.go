package guest

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox/guest/frame"
)

type toolAnswer struct {
	message json.RawMessage
	body    []byte
	err     error
}

// call starts the resident tool if need be, and waits for its answer, its end, the time limit or the worker's hang-up.
func (s *Supervisor) call(request Request, body []byte) (Reply, []byte, error) {
	if s.tool != nil && s.tool.hasEnded() { // while it was idle, so through no fault of this request
		s.dropTool()
	}
	fresh := s.tool == nil
	if fresh {
		started, err := s.startTool(request)
		if err != nil {
			return Reply{}, nil, err
		}
		s.tool = started
	}
	tool := s.tool
	tool.stdout.begin(request.MaxOutput, request.Stream, s.sendLive)
	if fresh {
		go tool.stdout.drain()
	}

	answered := make(chan toolAnswer, 1)
	go tool.ask(request.Message, body, answered)
	var reply Reply
	select {
	case answer := <-answered:
		if answer.err == nil {
			return Reply{Message: answer.message, Stdout: tool.stdout.end()}, answer.body, nil
		}
		reply.Garbled = true
	case <-time.After(request.Timeout):
		reply.TimedOut = true
	case <-tool.ended:
	case <-s.hangup:
	}
	tool.stop()
	reply.Exit, reply.Stdout = &tool.exit, tool.stdout.end()
	s.dropTool()
	return reply, nil, nil
}

func (s *Supervisor) startTool(request Request) (*child, error) {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer func() { _ = null.Close() }()
	return startChild(func(requests, output, answers *os.File) (int, error) {
		return startProcess(Command{
			Argv: request.Argv, Dir: request.Dir, Env: slices.Concat(s.Environment, request.Env),
			Files: []*os.File{null, output, output, requests, answers},
		})
	})
}

// ask sends the tool one frame, and passes on its answer. A pipe that breaks is no answer: then the tool has ended,
// and the caller reports that.
func (c *child) ask(message json.RawMessage, body []byte, answered chan<- toolAnswer) {
	if frame.Write(c.input, message, body) != nil {
		return
	}
	var answer toolAnswer
	answer.body, answer.err = frame.Read(c.second, &answer.message, frame.MaxBody)
	if len(answer.message) > frame.MaxHeader/8 { // the reply must fit a frame, whatever JSON's escapes make of this
		escaped, _ := json.Marshal(answer.message)
		if len(escaped) > frame.MaxHeader/2 {
			answer.err = frame.ErrMalformed
		}
	}
	if answer.err == nil || errors.Is(answer.err, frame.ErrMalformed) {
		answered <- answer
	}
}

func (s *Supervisor) dropTool() {
	if s.tool != nil {
		s.tool.stop()
		s.tool.close()
		s.tool = nil
	}
}
