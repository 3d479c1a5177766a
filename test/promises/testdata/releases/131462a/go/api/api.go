package api

import "time"

type Batch struct {
	ID         string      `json:"id"`
	Total      int         `json:"total" doc:"The lines that are not blank."`
	Done       int         `json:"done" doc:"The lines that were refused, or whose build has ended."`
	Counts     BatchCounts `json:"counts"`
	Cancelled  bool        `json:"cancelled" doc:"A cancel was asked for."`
	CreatedAt  time.Time   `json:"created_at"`
	FinishedAt time.Time   `json:"finished_at,omitzero" required:"false"`
}

func (b Batch) Ended() bool { panic(0) }

type BatchCounts struct {
	Passed    int `json:"passed"`
	Failed    int `json:"failed"`
	Error     int `json:"error" doc:"The gate's faults; they say nothing about the code."`
	Cancelled int `json:"cancelled"`
	Refused   int `json:"refused"`
}

type BatchResult struct {
	Line    int      `json:"line" doc:"1-based; blank lines count."`
	Build   *Build   `json:"build,omitempty"`
	Refusal *Refusal `json:"refusal,omitempty"`
}

type BatchList struct {
	Batches []Batch `json:"batches" nullable:"false"`
	Next    string  `json:"next,omitempty" doc:"The cursor of the next page; absent on the last."`
}

type Build struct {
	ID     string            `json:"id"`
	Ref    string            `json:"ref,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	Result
	Cached     bool      `json:"cached" doc:"The verdict is that of an earlier build of the same files and options."`
	Attempts   int       `json:"attempts" doc:"How many times a worker took the build, not counting those that it put back."`
	Base       string    `json:"base,omitempty"`
	Protect    []string  `json:"protect,omitempty" doc:"The globs in force."`
	Batch      string    `json:"batch,omitempty" doc:"The batch that the build is a line of."`
	Timings    Timings   `json:"timings"`
	CreatedAt  time.Time `json:"created_at"`
	StartedAt  time.Time `json:"started_at,omitzero" required:"false"`
	FinishedAt time.Time `json:"finished_at,omitzero" required:"false"`
}

type Result struct {
	Status          Status       `json:"status" enum:"queued,running,passed,failed,error,cancelled"`
	Cause           Cause        `json:"cause,omitempty" enum:"code,project,unavailable,limit,run" doc:"Why a failed build failed."`
	Diagnostics     []Diagnostic `json:"diagnostics" nullable:"false" doc:"Errors first, then by path, line and column."`
	Counts          Counts       `json:"counts"`
	Complete        bool         `json:"complete" doc:"True only when no error can be hiding others."`
	ExitCode        *int         `json:"exit_code,omitempty" doc:"The build tool's; absent if it did not run to its end."`
	Output          string       `json:"output" doc:"The start and end of what the build printed."`
	OutputTruncated bool         `json:"output_truncated"`
	Lane            Lane         `json:"lane" enum:"fast,full"`
	Limits          Limits       `json:"limits"`
	Evidence        Evidence     `json:"evidence"`
	Run             *RunResult   `json:"run,omitempty" doc:"Present once the program ran."`
}

type Status string

const (
	StatusQueued    Status = "queued"
	StatusRunning   Status = "running"
	StatusPassed    Status = "passed"
	StatusFailed    Status = "failed"
	StatusError     Status = "error"
	StatusCancelled Status = "cancelled"
)

func (s Status) Ended() bool { panic(0) }

type Cause string

const (
	CauseCode        Cause = "code"
	CauseProject     Cause = "project"
	CauseUnavailable Cause = "unavailable"
	CauseLimit       Cause = "limit"
	CauseRun         Cause = "run"
)

type Counts struct {
	Errors   int  `json:"errors"`
	Warnings int  `json:"warnings"`
	Omitted  int  `json:"omitted" doc:"How many the list leaves out."`
	Fixed    *int `json:"fixed,omitempty" doc:"On a build with a base: how many of the base's diagnostics are gone."`
}

type Evidence struct {
	BuildLogic BuildLogic `json:"build_logic" enum:"gate,submission" doc:"submission if anything in it is off the declarative allowlist."`
	Sources    Sources    `json:"sources"`
	Image      string     `json:"image,omitempty" doc:"The digest of the sandbox's image."`
	Isolation  *Isolation `json:"isolation,omitempty" doc:"Absent until a sandbox was checked."`
}

type BuildLogic string

const (
	LogicGate       BuildLogic = "gate"
	LogicSubmission BuildLogic = "submission"
)

type Sources struct {
	Submitted int `json:"submitted"`
	Compiled  int `json:"compiled" doc:"Those that went through a whole compilation, as submitted, where nothing of the submission runs."`
}

type Isolation struct {
	Claim  Claim   `json:"claim,omitempty" enum:"verified,withheld,none" doc:"Absent if the checks stopped the build."`
	Reason string  `json:"reason,omitempty" doc:"Why the claim is not verified."`
	Reused bool    `json:"reused" doc:"The sandbox had served an earlier build of this tenant."`
	Checks []Check `json:"checks" nullable:"false"`
}

type Claim string

const (
	ClaimVerified Claim = "verified"
	ClaimWithheld Claim = "withheld"
	ClaimNone     Claim = "none"
)

type Check struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome" enum:"held,violated,unknown"`
	Detail  string  `json:"detail"`
}

type Outcome string

const (
	OutcomeHeld     Outcome = "held"
	OutcomeViolated Outcome = "violated"
	OutcomeUnknown  Outcome = "unknown"
)

type RunResult struct {
	ExitCode   int    `json:"exit_code" doc:"128 plus the signal's number if a signal ended it."`
	Stdout     string `json:"stdout"`
	Stderr     string `json:"stderr"`
	Truncated  bool   `json:"truncated"`
	DurationMS int64  `json:"duration_ms"`
}

type Timings struct {
	QueuedMS int64 `json:"queued_ms"`
	BuildMS  int64 `json:"build_ms"`
	TotalMS  int64 `json:"total_ms"`
}

type BuildList struct {
	Builds []Build `json:"builds" nullable:"false"`
	Next   string  `json:"next,omitempty" doc:"The cursor of the next page; absent on the last."`
}

type FileList struct {
	Files []File `json:"files" nullable:"false"`
}

type Diagnostic struct {
	Severity  Severity `json:"severity" enum:"error,warning"`
	Code      string   `json:"code,omitempty"`
	Origin    Origin   `json:"origin" enum:"compiler,build,gate"`
	Message   string   `json:"message"`
	Hint      string   `json:"hint,omitempty" doc:"Advice on how to mend it."`
	Path      string   `json:"path,omitempty" doc:"The submitted path, or what a #line directive maps it to."`
	Line      int      `json:"line,omitempty"`
	Column    int      `json:"column,omitempty" doc:"1-based, in UTF-16 units."`
	EndLine   int      `json:"end_line,omitempty"`
	EndColumn int      `json:"end_column,omitempty" doc:"The first column after the span."`
	Generated bool     `json:"generated,omitempty" doc:"The build made the file at path."`
	Author    string   `json:"author,omitempty"`
	New       *bool    `json:"new,omitempty" doc:"On a build with a base: the base did not have it."`
}

type Severity string

const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

type Origin string

const (
	OriginCompiler Origin = "compiler"
	OriginBuild    Origin = "build"
	OriginGate     Origin = "gate"
)

const (
	CodeNotCompiled   = "GATE0001"
	CodeTimeout       = "GATE0002"
	CodeUnexplained   = "GATE0003"
	CodeResourceLimit = "GATE0004"
	CodeSandboxLost   = "GATE0005"
	CodeNotIsolated   = "GATE0006"
	CodeNoWorker      = "GATE0007"
	CodeRunFailed     = "GATE0008"
	CodeSwitchedOff   = "GATE0009"
)

type Refusal struct {
	Status         int               `json:"status"`
	Title          string            `json:"title"`
	Detail         string            `json:"detail"`
	Reason         Reason            `json:"reason" enum:"invalid_request,invalid_path,unauthenticated,expired_grant,disabled,denied,insufficient_scope,protected_boundary,not_found,conflict,too_large,queue_full,unavailable"`
	Target         string            `json:"target,omitempty" doc:"The field at fault."`
	Limit          int64             `json:"limit,omitempty" doc:"The limit that was passed."`
	ExecutionState ExecutionState    `json:"execution_state" enum:"not_started,unknown"`
	Ref            string            `json:"ref,omitempty"`
	Labels         map[string]string `json:"labels,omitempty"`
}

func (r *Refusal) Error() string { panic(0) }

type Reason string

const (
	ReasonInvalidRequest    Reason = "invalid_request"
	ReasonInvalidPath       Reason = "invalid_path"
	ReasonUnauthenticated   Reason = "unauthenticated"
	ReasonExpiredGrant      Reason = "expired_grant"
	ReasonDisabled          Reason = "disabled"
	ReasonDenied            Reason = "denied"
	ReasonInsufficientScope Reason = "insufficient_scope"
	ReasonProtectedBoundary Reason = "protected_boundary"
	ReasonNotFound          Reason = "not_found"
	ReasonConflict          Reason = "conflict"
	ReasonTooLarge          Reason = "too_large"
	ReasonQueueFull         Reason = "queue_full"
	ReasonUnavailable       Reason = "unavailable"
)

type ExecutionState string

const (
	ExecutionNotStarted ExecutionState = "not_started"
	ExecutionUnknown    ExecutionState = "unknown"
)

func Refuse(reason Reason, target, format string, args ...any) *Refusal { panic(0) }

func (r *Refusal) WithLimit(limit int64) *Refusal { panic(0) }

type Toolchains struct {
	Toolchains []Toolchain `json:"toolchains" nullable:"false" doc:"Empty while no worker is up."`
	Defaults   Limits      `json:"defaults"`
	Ceilings   Limits      `json:"ceilings"`
}

type Toolchain struct {
	Name       string    `json:"name"`
	SDK        string    `json:"sdk"`
	Frameworks []string  `json:"frameworks" nullable:"false"`
	Packages   []Package `json:"packages" nullable:"false"`
	Image      string    `json:"image"`
	Digest     string    `json:"digest" doc:"Covers the gate's version, the image and the feed's content: all that a cached verdict depends on."`
}

type Package struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type WorkerList struct {
	Workers []Worker `json:"workers" nullable:"false"`
}

type Worker struct {
	ID          string    `json:"id"`
	Host        string    `json:"host"`
	Version     string    `json:"version"`
	Ready       bool      `json:"ready" doc:"Its engine answers and its first sandboxes are warm."`
	Concurrency int       `json:"concurrency" doc:"Builds at once in each lane."`
	Running     int       `json:"running"`
	Pools       []Pool    `json:"pools" nullable:"false"`
	Toolchain   Toolchain `json:"toolchain"`
	StartedAt   time.Time `json:"started_at"`
	SeenAt      time.Time `json:"seen_at"`
}

type Pool struct {
	Name     string `json:"name" doc:"compiler, msbuild or run."`
	Idle     int    `json:"idle"`
	Busy     int    `json:"busy"`
	Starting int    `json:"starting"`
}

type Stats struct {
	Unfinished  int         `json:"unfinished" doc:"Builds queued or running now."`
	StoredBytes int64       `json:"stored_bytes"`
	StepSeconds int         `json:"step_seconds"`
	Points      []Point     `json:"points" nullable:"false" doc:"One for each step, oldest first."`
	TopErrors   []CodeCount `json:"top_errors" nullable:"false" doc:"The commonest error codes in that time, counted once a build."`
}

type Point struct {
	At         time.Time `json:"at"`
	Passed     int       `json:"passed"`
	Failed     int       `json:"failed"`
	Error      int       `json:"error"`
	Cancelled  int       `json:"cancelled"`
	P50MS      int64     `json:"p50_ms" doc:"Of total_ms, as the upper edge of a histogram's bucket."`
	P99MS      int64     `json:"p99_ms"`
	QueueDepth int       `json:"queue_depth" doc:"The most unfinished builds seen."`
}

type CodeCount struct {
	Code  string `json:"code"`
	Count int    `json:"count"`
}

type Health struct {
	Status string `json:"status" enum:"ok"`
}

type StatusEvent struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
}

type OutputEvent struct {
	Text string `json:"text"`
}

type Submission struct {
	Files     []File            `json:"files,omitempty" doc:"The files to build. With a base, the files to add or replace."`
	Toolchain string            `json:"toolchain,omitempty" enum:"dotnet"`
	Entry     string            `json:"entry,omitempty" doc:"The project, solution or file-based app to build."`
	Ref       string            `json:"ref,omitempty" doc:"The caller's own id, returned on every answer about this build."`
	Labels    map[string]string `json:"labels,omitempty" doc:"The caller's own tags, returned on every answer about this build."`
	Options   Options           `json:"options,omitzero" required:"false"`
	Limits    Limits            `json:"limits,omitzero" required:"false"`
	Base      string            `json:"base,omitempty" doc:"An earlier build whose files, entry, options, limits and authors carry over."`
	Delete    []string          `json:"delete,omitempty" doc:"Paths of the base to drop."`
	Protect   []string          `json:"protect,omitempty" doc:"Globs that no later build on this base may add, change or delete."`
	Run       *Run              `json:"run,omitempty" doc:"After a good build, run the program in a new sandbox."`
	Webhook   string            `json:"webhook,omitempty" doc:"A URL, on the operator's allowlist, that gets the finished build."`
}

type File struct {
	Path          string  `json:"path"`
	Content       *string `json:"content,omitempty"`
	ContentBase64 *string `json:"content_base64,omitempty" doc:"For bytes that are not UTF-8."`
	Author        string  `json:"author,omitempty" doc:"Comes back on this file's diagnostics."`
}

func NewFile(path string, content []byte, author string) File { panic(0) }

func (f File) Bytes() ([]byte, error) { panic(0) }

type Options struct {
	Lane             Lane     `json:"lane,omitempty" enum:"auto,full" doc:"full forces real MSBuild in a single-use sandbox."`
	Cache            *bool    `json:"cache,omitempty" doc:"false builds afresh."`
	WarningsAsErrors *bool    `json:"warnings_as_errors,omitempty" doc:"Does what -p:TreatWarningsAsErrors=true does."`
	AllErrors        *bool    `json:"all_errors,omitempty" doc:"Goes on past declaration errors, where the gate can."`
	AllowUncompiled  []string `json:"allow_uncompiled,omitzero" required:"false" doc:"Globs of source files that may stay out of the build."`
	Network          bool     `json:"network,omitempty" doc:"true is always refused."`
}

type Limits struct {
	TimeoutMS int64   `json:"timeout_ms,omitempty" doc:"Covers the whole build, but not its wait in the queue."`
	MemoryMB  int64   `json:"memory_mb,omitempty"`
	CPUs      float64 `json:"cpus,omitempty"`
	Pids      int64   `json:"pids,omitempty"`
}

type Run struct {
	Args      []string `json:"args,omitempty"`
	Stdin     string   `json:"stdin,omitempty"`
	TimeoutMS int64    `json:"timeout_ms,omitempty" doc:"The program's own time limit; 10000 by default."`
}

type Lane string

const (
	LaneAuto Lane = "auto"
	LaneFast Lane = "fast"
	LaneFull Lane = "full"
)
