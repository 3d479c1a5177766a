package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/run"
)

// Script passes a script's calls to the function's harness, and judges by the script's last line, which is its report.
// The harness's answers go back unread.
type Script struct {
	Function run.Function

	report              scriptReport
	line                []byte
	toProgram, toScript func([]byte)
}

type scriptReport struct {
	// End is passed, failed, raised, unfit, missing, gone (the program), or broken (the script).
	End     string
	Message string
}

const shownScriptMessage = 2000

// Args returns the script's arguments: the function's name, and whether it is in the script's own language.
func (s *Script) Args(name string) []string {
	if s.Function.Native {
		return []string{name, "native"}
	}
	return []string{name, "foreign"}
}

// Relay is a [run.Talk]'s.
func (s *Script) Relay(toProgram, toScript func([]byte)) io.Writer {
	*s = Script{Function: s.Function, toProgram: toProgram, toScript: toScript}
	return s
}

func (s *Script) Write(chunk []byte) (int, error) {
	for part := range bytes.Lines(chunk) {
		if s.line = append(s.line, part...); part[len(part)-1] == '\n' {
			s.take(s.line)
			s.line = s.line[:0]
		}
	}
	return len(chunk), nil
}

func (s *Script) take(line []byte) {
	switch {
	case line[0] == '{':
		_ = json.Unmarshal(line, &s.report) // one that is garbled has no end
	case s.Function.Native:
		s.toProgram(line)
	default:
		translated, err := s.translate(line)
		if err == nil {
			s.toProgram(translated)
			return
		}
		unfit, _ := json.Marshal(map[string]string{"unfit": "the arguments do not fit: " + err.Error()})
		s.toScript(append(unfit, '\n'))
	}
}

func (s *Script) translate(line []byte) ([]byte, error) {
	call, _, err := parse(line, maxValueParts)
	if err != nil {
		return nil, err
	}
	if call = call.untagged(true); len(call.items) != 2 || call.items[0].kind != '[' || call.items[1].kind != '{' {
		return nil, errors.New("they are garbled")
	}
	return request(s.Function, call.items[0], call.items[1])
}

// Passed reports whether the script has said that all of its assertions held.
func (s *Script) Passed() bool { return s.report.End == "passed" }

// Raised reports whether an exception of the function's ended the script.
func (s *Script) Raised() bool { return s.report.End == "raised" }

// Missing reports whether there was no such function.
func (s *Script) Missing() bool { return s.report.End == "missing" }

// Judge returns the outcome, with a message unless it passed.
func (s *Script) Judge(program, script Ended) (api.TestOutcome, string) {
	message := diagnostics.Clip(s.report.Message, shownScriptMessage)
	switch {
	case !program.Stopped && !Exited(program.Process, 0):
		return Explain(program, 0)
	case s.report.End == "gone":
		return api.TestCrashed, leftEarly
	case !script.Succeeded() || s.report.End == "":
		return api.TestCheckerFailed, failure("script", script)
	case s.Passed():
		return api.TestPassed, ""
	case s.report.End == "failed":
		return api.TestFailed, message
	case s.report.End == "broken":
		return api.TestCheckerFailed, message
	}
	return api.TestCrashed, message
}
