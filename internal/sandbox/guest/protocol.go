// Package guest runs tools and programs for the worker, from inside a sandbox, and reports how they ended. It is the
// body of gate-init, so it imports only the standard library, and it knows nothing of what it runs.
package guest

import (
	"encoding/json"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
)

// Version is that of the protocol in this file. Raise it when the worker and an older guest would misread each other.
const Version = 2

// The folders of a sandbox. SourceDir is read-only; the files are copied from it to WorkDir to be built or run.
const (
	SourceDir = "/src/files"
	WorkDir   = "/tmp/work"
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
	// OpList names the regular files below Dir.
	OpList Op = "list"
	// OpRead returns the regular files below Dir that Paths names, as far as they fit MaxOutput bytes together.
	OpRead Op = "read"
	// OpReset removes all that has run in the sandbox has left, and checks that. If the check fails, nothing more runs.
	OpReset Op = "reset"
)

// Request is the header of a frame from the worker.
type Request struct {
	Op Op `json:"op"`

	Expected     isolation.Expected `json:"expected,omitzero"`
	AllowUnknown bool               `json:"allow_unknown,omitempty"`

	Argv []string `json:"argv,omitempty"` // the first is an absolute path
	Dir  string   `json:"dir,omitempty"`
	Env  []string `json:"env,omitempty"` // added to the sandbox's own variables
	// Load, if above zero, is how many files the workspace holds. They are copied to the work folder first, where
	// those that Executables names are made executable.
	Load        int      `json:"load,omitempty"`
	Executables []string `json:"executables,omitempty"`
	Paths       []string `json:"paths,omitempty"`

	Timeout time.Duration `json:"timeout,omitempty"`
	Limits  Limits        `json:"limits,omitzero"`
	// MaxOutput is how much of each stream the last reply keeps.
	MaxOutput int `json:"max_output,omitempty"`
	// Stream is how many bytes from the start of standard output are also sent as they come.
	Stream  int64           `json:"stream,omitempty"`
	Message json.RawMessage `json:"message,omitempty"`
}

// Limits bind one program with its children, within the sandbox's own limits. Zero means none.
type Limits struct {
	CPU         time.Duration `json:"cpu,omitempty"`
	MemoryKB    int64         `json:"memory_kb,omitempty"`
	StackBytes  int64         `json:"stack_bytes,omitempty"`
	OutputBytes int64         `json:"output_bytes,omitempty"` // of both streams together
}

// Reply is the header of a frame to the worker. Its body is the tool's answer, or the files that were read.
type Reply struct {
	Live bool `json:"live,omitempty"` // the body is a piece of output, and more replies follow

	Version int               `json:"version,omitempty"`
	Error   string            `json:"error,omitempty"` // the guest's own failure
	Checks  []isolation.Check `json:"checks,omitempty"`
	Message json.RawMessage   `json:"message,omitempty"` // the tool's answer

	Files []FileEntry `json:"files,omitempty"`
	// Partial says that some files were left out, since they did not fit or could not be read.
	Partial bool `json:"partial,omitempty"`

	Exit     *int `json:"exit,omitempty"` // set if the tool ended; 128 plus the signal if one ended it
	TimedOut bool `json:"timed_out,omitempty"`
	Garbled  bool `json:"garbled,omitempty"` // the tool's answer was no frame, or too large
	// NotStarted says that the guest gave Exit in the place of a program that it could not start.
	NotStarted bool     `json:"not_started,omitempty"`
	Exceeded   Resource `json:"exceeded,omitempty"`
	Stdout     Output   `json:"stdout,omitzero"` // for a call, standard error too
	Stderr     Output   `json:"stderr,omitzero"`
	Usage      Usage    `json:"usage,omitzero"`
	Measures   Measures `json:"measures,omitzero"`
}

// FileEntry is a file, by its path below the request's folder.
type FileEntry struct {
	Path string `json:"path"`
	Size int    `json:"size"`
}

// Resource names one of a program's [Limits].
type Resource string

// A program that passes one of these is killed.
const (
	CPU    Resource = "cpu"
	Memory Resource = "memory"
	Bytes  Resource = "output"
)

// Output is the start and the end of a stream.
type Output struct {
	Head    []byte `json:"head,omitempty"`
	Tail    []byte `json:"tail,omitempty"`
	Dropped int64  `json:"dropped,omitempty"`
}

// Usage says which of the sandbox's limits were hit during a request.
type Usage struct {
	Memory    bool `json:"memory,omitempty"`
	Processes bool `json:"processes,omitempty"`
	Disk      bool `json:"disk,omitempty"`
}

// Measures are what a program used, with its children and without the guest.
type Measures struct {
	Wall     time.Duration `json:"wall,omitempty"`
	CPU      time.Duration `json:"cpu,omitempty"`
	MemoryKB int64         `json:"memory_kb,omitempty"`
}
