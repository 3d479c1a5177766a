package guest

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox/guest/frame"
)

// tool is a resident tool.
type tool struct {
	*child
	requests, answers *os.File
	stdout            *capture
}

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

func (s *Supervisor) startTool(request Request) (*tool, error) {
	null, nullErr := os.Open(os.DevNull)
	printed, output, outputErr := os.Pipe()
	input, requests, requestsErr := os.Pipe()
	answers, answering, answersErr := os.Pipe()
	defer closeAll(null, output, input, answering)
	pid, err := 0, errors.Join(nullErr, outputErr, requestsErr, answersErr)
	if err == nil {
		pid, err = startProcess(Command{
			Argv: request.Argv, Dir: request.Dir, Env: slices.Concat(s.Environment, request.Env),
			Files: []*os.File{null, output, output, input, answering},
		})
	}
	if err != nil {
		closeAll(printed, requests, answers)
		return nil, err
	}
	return &tool{newChild(pid, nil), requests, answers, newCapture(printed)}, nil
}

// ask sends the tool one frame, and passes on its answer. A pipe that breaks is no answer: then the tool has ended,
// and the caller reports that.
func (t *tool) ask(message json.RawMessage, body []byte, answered chan<- toolAnswer) {
	if frame.Write(t.requests, message, body) != nil {
		return
	}
	var answer toolAnswer
	answer.body, answer.err = frame.Read(t.answers, &answer.message, frame.MaxBody)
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
		closeAll(s.tool.requests, s.tool.answers, s.tool.stdout.pipe)
		s.tool = nil
	}
}
