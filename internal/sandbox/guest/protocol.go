// Package guest runs tools and programs for the worker, from inside a sandbox, and reports how they ended. It is the
// body of gate-init, so it imports only the standard library, and it knows nothing of what it runs.
package guest

import (
	"encoding/json"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
)

// Version is that of the protocol in this file. Raise it when the worker and an older guest would misread each other,
// or when a driver needs something that older images lack.
const Version = 4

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
	// OpExec runs a program to its end, with the request's body as its input.
	OpExec Op = "exec"
	// OpInput gives its body to the program that is talking, as more input. It gets no reply.
	OpInput Op = "input"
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
	// Files are written to the work folder after those. Their contents start the body.
	Files []FileEntry `json:"files,omitempty"`
	// Reset has [OpExec] do first what [OpReset] does. Unless that check holds, it does no more.
	Reset bool `json:"reset,omitempty"`
	// Program is nil for a compiler, which has pipes for its streams, and whose time is the wall clock's.
	Program *Program `json:"program,omitempty"`
	Series  Series   `json:"series,omitzero"`
	// Notice goes with [OpInput].
	Notice Notice `json:"notice,omitempty"`

	Timeout time.Duration `json:"timeout,omitempty"`
	Limits  Limits        `json:"limits,omitzero"`
	// MaxOutput is how much of each stream the last reply keeps.
	MaxOutput int `json:"max_output,omitempty"`
	// Stream is how many bytes from the start of standard output are also sent as they come.
	Stream  int64           `json:"stream,omitempty"`
	Message json.RawMessage `json:"message,omitempty"`
}

// Program says how a submitted program, or a checker, is run. Its standard input and output are files.
type Program struct {
	// Forker, if not nil, may start it in the place of the command.
	Forker *Forker `json:"forker,omitempty"`
	// Interrupt gives it SIGINT, and a moment to write out its buffers, before it is killed for its time.
	Interrupt bool `json:"interrupt,omitempty"`
	// Follow streams its output while it runs. Otherwise what the file holds in the end is streamed.
	Follow bool `json:"follow,omitempty"`
	// Channel moves the input to descriptor 3, and the output that is streamed to descriptor 4. Both are pipes.
	Channel bool `json:"channel,omitempty"`
	// Talks says that its input comes by [OpInput] while it runs. Its input and its streamed output are then pipes.
	Talks bool `json:"talks,omitempty"`
	// Leads says that it is the checker's side of a talk: it may wait for input at no cost, and says when it is busy.
	Leads bool `json:"leads,omitempty"`
}

// Forker is a runtime that is started once, runs nothing of the submission's, and forks for each start.
type Forker struct {
	// Words is how many words of the command start it. The rest are one start's arguments.
	Words int `json:"words"`
	// Env is added to its variables, and tells it to be a forker.
	Env []string `json:"env"`
	// Hints name what it could load before it forks.
	Hints []string `json:"hints,omitempty"`
}

// Series ties together requests that are sent at once. Their replies are sent together too, which saves trips through the engine.
type Series struct {
	// Follows marks all but the first. Such a request is skipped if the series has taken long already.
	Follows bool `json:"follows,omitempty"`
	// More marks all but the last.
	More bool `json:"more,omitempty"`
	// Tentative also skips one that turns out to take long itself, since its result may not be wanted.
	Tentative bool `json:"tentative,omitempty"`
}

// MaxSeries bounds the requests of one series.
const MaxSeries = 64

// Notice is news of the other side of a talk.
type Notice string

// NoticeEnd closes the program's input, and NoticeStop kills the program.
const (
	NoticeBusy Notice = "busy"
	NoticeEnd  Notice = "end"
	NoticeStop Notice = "stop"
)

// Exchange is a request as the worker sends it, with what comes of it.
type Exchange struct {
	Request Request
	Body    [][]byte
	// Sent, if not nil, is called once the request has been written.
	Sent func()
	// Live, if not nil, gets the output that comes before the last reply. It gets nil when a program that leads is busy.
	Live func([]byte)

	Reply  Reply
	Answer []byte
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
	Busy bool `json:"busy,omitempty"` // with Live: the program that leads a talk is at work
	// Skipped says that a request of a series must be sent again.
	Skipped bool `json:"skipped,omitempty"`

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
	NotStarted bool `json:"not_started,omitempty"`
	// Stopped says that it was killed for [NoticeStop].
	Stopped  bool     `json:"stopped,omitempty"`
	Exceeded Resource `json:"exceeded,omitempty"`
	Stdout   Output   `json:"stdout,omitzero"` // for a call, standard error too
	Stderr   Output   `json:"stderr,omitzero"`
	Usage    Usage    `json:"usage,omitzero"`
	Measures Measures `json:"measures,omitzero"`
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
	// Time is the wall clock's, less what a [Program] spent waiting for a processor that others held.
	Time     time.Duration `json:"time,omitempty"`
	CPU      time.Duration `json:"cpu,omitempty"`
	MemoryKB int64         `json:"memory_kb,omitempty"`
}
