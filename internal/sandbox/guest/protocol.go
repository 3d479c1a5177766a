// Package guest runs tools for the worker, from inside a sandbox, and reports how they ended. It is the body of
// gate-init, so it imports only the standard library, and it knows nothing of what the tools are.
package guest

import (
	"encoding/json"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
)

// Op is what a request asks for.
type Op string

// Each request gets one last reply, after any number of replies that only carry output.
const (
	// OpCheck makes the isolation checks. Nothing else works until they have permitted it.
	OpCheck Op = "check"
	// OpCall passes a frame to a resident tool, started if need be, and returns its answer. The tool reads frames from
	// descriptor 3 and writes them to descriptor 4.
	OpCall Op = "call"
	// OpExec runs a program to its end, with the request's body as its standard input.
	OpExec Op = "exec"
)

// Request is the header of a frame from the worker.
type Request struct {
	Op Op `json:"op"`

	Expected     isolation.Expected `json:"expected,omitzero"`
	AllowUnknown bool               `json:"allow_unknown,omitempty"`

	Argv []string `json:"argv,omitempty"` // the first is an absolute path
	Dir  string   `json:"dir,omitempty"`
	// Load, if above zero, is how many files the workspace holds. They are copied to the work folder first.
	Load      int             `json:"load,omitempty"`
	Timeout   time.Duration   `json:"timeout,omitempty"`
	MaxOutput int             `json:"max_output,omitempty"`
	Stream    bool            `json:"stream,omitempty"` // send the start of the output as it comes
	Message   json.RawMessage `json:"message,omitempty"`
}

// Reply is the header of a frame to the worker. Its body is that of the tool's answer.
type Reply struct {
	Live []byte `json:"live,omitempty"` // if set, more replies follow

	Error   string            `json:"error,omitempty"` // the supervisor's own failure
	Checks  []isolation.Check `json:"checks,omitempty"`
	Message json.RawMessage   `json:"message,omitempty"` // the tool's answer

	Exit     *int   `json:"exit,omitempty"` // set if the tool ended; 128 plus the signal if one ended it
	TimedOut bool   `json:"timed_out,omitempty"`
	Garbled  bool   `json:"garbled,omitempty"` // the tool's answer was no frame, or too large
	Stdout   Output `json:"stdout,omitzero"`   // for a call, standard error too
	Stderr   Output `json:"stderr,omitzero"`
	Usage    Usage  `json:"usage,omitzero"`
}

// Output is the start and the end of a stream.
type Output struct {
	Head    []byte `json:"head,omitempty"`
	Tail    []byte `json:"tail,omitempty"`
	Dropped int64  `json:"dropped,omitempty"`
}

// Usage says which limits were hit during a request.
type Usage struct {
	Memory    bool `json:"memory,omitempty"`
	Processes bool `json:"processes,omitempty"`
	Disk      bool `json:"disk,omitempty"`
}
