package api

import "time"

// Build is a submission's record. Once it has ended it never changes.
type Build struct {
	ID        string            `json:"id"`
	Ref       string            `json:"ref,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
	Toolchain string            `json:"toolchain" required:"false" doc:"The one that builds, runs and tests it."`
	// Toolchains is absent from a record of an earlier release.
	Toolchains []string `json:"toolchains,omitempty" doc:"Every toolchain that checks it, with that one first."`
	Result
	Progress   *Progress         `json:"progress,omitempty" doc:"On a running build that has got past compiling."`
	Cached     bool              `json:"cached" doc:"The verdict is that of an earlier build of the same files and options."`
	Cut        bool              `json:"cut,omitempty" doc:"The tenant had no room for the whole verdict. It keeps its status, its true counts and its first errors."`
	Attempts   int               `json:"attempts" doc:"How many times a worker took the build, not counting those that it put back."`
	Base       string            `json:"base,omitempty"`
	ChangedBy  []string          `json:"changed_by,omitempty" doc:"On a round that failed: the authors who changed a file in it."`
	Protect    []string          `json:"protect,omitempty" doc:"The globs in force."`
	Owners     map[string]string `json:"owners,omitempty" doc:"The owners in force, by glob."`
	Options    Options           `json:"options,omitzero" required:"false" doc:"Those in force that differ from the defaults."`
	Fixed      []Diagnostic      `json:"fixed,omitempty" doc:"The base's diagnostics that this round checked, and no longer has. Their places are the old ones."`
	Unchecked  []Unchecked       `json:"unchecked,omitempty" doc:"Earlier diagnostics that this round did not get far enough to check."`
	Batch      string            `json:"batch,omitempty" doc:"The batch that the build is a line of."`
	Timings    Timings           `json:"timings"`
	CreatedAt  time.Time         `json:"created_at"`
	StartedAt  time.Time         `json:"started_at,omitzero" required:"false"`
	FinishedAt time.Time         `json:"finished_at,omitzero" required:"false"`
}

// Progress says what a running build is doing.
type Progress struct {
	Phase Phase `json:"phase" enum:"running,testing"`
	Done  int   `json:"done" doc:"How many tests have ended. A suite's count only as each start of its runner ends."`
	Total int   `json:"total,omitempty" doc:"How many there are, if that is known."`
}

// Phase is a part of a build that follows compiling.
type Phase string

// The phases.
const (
	PhaseRunning Phase = "running"
	PhaseTesting Phase = "testing"
)

// Result is the part of a build that follows from building it.
type Result struct {
	Status          Status           `json:"status" enum:"queued,running,passed,failed,error,cancelled"`
	Cause           Cause            `json:"cause,omitempty" enum:"code,project,unavailable,limit,run,tests" doc:"Why a failed build failed."`
	Diagnostics     []Diagnostic     `json:"diagnostics" nullable:"false" doc:"Errors first, then by path, line and column."`
	Counts          Counts           `json:"counts"`
	Complete        bool             `json:"complete" doc:"True only when no error can be hiding others."`
	Checked         map[string]Stage `json:"checked,omitempty" doc:"On a build that failed to compile: how far each folder's sources got. One that is not listed is like the folder above it."`
	ExitCode        *int             `json:"exit_code,omitempty" doc:"The build tool's; absent if it did not run to its end."`
	Output          string           `json:"output" doc:"The start and end of what the build printed."`
	OutputTruncated bool             `json:"output_truncated"`
	Lane            Lane             `json:"lane" enum:"fast,full"`
	Limits          Limits           `json:"limits"`
	Evidence        Evidence         `json:"evidence"`
	Run             *RunResult       `json:"run,omitempty" doc:"Present once the program ran."`
	Tests           *TestReport      `json:"tests,omitempty" doc:"Present once the tests have started."`
}

// Status says where a build is, and how it ended.
type Status string

// StatusFailed is the submission's fault. StatusError is the gate's, and says nothing about the code.
const (
	StatusQueued    Status = "queued"
	StatusRunning   Status = "running"
	StatusPassed    Status = "passed"
	StatusFailed    Status = "failed"
	StatusError     Status = "error"
	StatusCancelled Status = "cancelled"
)

// Ended reports whether the status is final.
func (s Status) Ended() bool {
	return s == StatusPassed || s == StatusFailed || s == StatusError || s == StatusCancelled
}

// Cause says what is to blame for a failed build.
type Cause string

// Only CauseCode blames the source code for not compiling.
const (
	CauseCode        Cause = "code"
	CauseProject     Cause = "project"
	CauseUnavailable Cause = "unavailable"
	CauseLimit       Cause = "limit"
	CauseRun         Cause = "run"
	CauseTests       Cause = "tests"
)

// Counts are the true totals of a build's diagnostics.
type Counts struct {
	Errors   int  `json:"errors"`
	Warnings int  `json:"warnings"`
	Omitted  int  `json:"omitted" doc:"How many the list leaves out."`
	Fixed    *int `json:"fixed,omitempty" doc:"On a build with a base: how many of the base's diagnostics were checked, and are gone."`
}

// Evidence says what was checked.
type Evidence struct {
	BuildLogic BuildLogic `json:"build_logic" enum:"gate,submission" doc:"submission if anything in it is off the declarative allowlist."`
	Sources    Sources    `json:"sources"`
	Depth      Depth      `json:"depth,omitempty" enum:"syntax,names,types" doc:"How deeply the sources were checked. Absent in a language whose compiler always checks types."`
	Image      string     `json:"image,omitempty" doc:"The digest of the sandbox's image."`
	Isolation  *Isolation `json:"isolation,omitempty" doc:"Absent until a sandbox was checked."`
	// Shallow is a pointer so that Evidence stays comparable.
	Shallow *[]string `json:"shallow,omitempty" doc:"The paths of the first 100 of sources.shallow."`

	CompiledEarlier bool `json:"compiled_earlier,omitempty" doc:"The worker had compiled this program for an earlier run or earlier cases."`
}

// Depth says how deeply a build checks its sources.
type Depth string

// Each depth includes the ones before it.
const (
	DepthSyntax Depth = "syntax"
	DepthNames  Depth = "names"
	DepthTypes  Depth = "types"
)

// BuildLogic says whose logic a build runs.
type BuildLogic string

// LogicGate means that the submission is purely declarative.
const (
	LogicGate       BuildLogic = "gate"
	LogicSubmission BuildLogic = "submission"
)

// Sources counts source files.
type Sources struct {
	Submitted int `json:"submitted"`
	Compiled  int `json:"compiled" doc:"Those that went through a whole compilation, as submitted, where nothing of the submission runs."`
	Shallow   int `json:"shallow,omitempty" doc:"Those that the project's own tool leaves out of this build, or that need a package which no manifest declares. They were checked as far as they can be without it, and at least for syntax."`
	Unchecked int `json:"unchecked,omitempty" doc:"The other files that look like source, such as those of a language that no worker serves. Each has the warning GATE0010."`
}

// Isolation is what the sandbox saw from inside.
type Isolation struct {
	Claim  Claim   `json:"claim,omitempty" enum:"verified,withheld,none" doc:"Absent if the checks stopped the build."`
	Reason string  `json:"reason,omitempty" doc:"Why the claim is not verified."`
	Reused bool    `json:"reused" doc:"The sandbox that built it, or that ran its program, had served an earlier build of this tenant."`
	Checks []Check `json:"checks" nullable:"false"`
}

// Claim sums up the isolation checks.
type Claim string

// ClaimWithheld means that a check is unknown and the operator allows that. ClaimNone is the host backend's.
const (
	ClaimVerified Claim = "verified"
	ClaimWithheld Claim = "withheld"
	ClaimNone     Claim = "none"
)

// Check is one isolation check.
type Check struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome" enum:"held,violated,unknown"`
	Detail  string  `json:"detail"`
}

// Outcome is how a check came out.
type Outcome string

// OutcomeUnknown means "could not check", which is not "held".
const (
	OutcomeHeld     Outcome = "held"
	OutcomeViolated Outcome = "violated"
	OutcomeUnknown  Outcome = "unknown"
)

// RunResult is what the built program did.
type RunResult struct {
	ExitCode   int    `json:"exit_code" doc:"128 plus the signal's number if a signal ended it."`
	Stdout     string `json:"stdout"`
	Stderr     string `json:"stderr"`
	Truncated  bool   `json:"truncated"`
	DurationMS int64  `json:"duration_ms" doc:"By the wall clock, less its wait for a processor that others held."`
	CPUMS      int64  `json:"cpu_ms" required:"false" doc:"The processor time of the program and its children."`
	MemoryKB   int64  `json:"memory_kb" required:"false" doc:"Their peak memory."`
	Withheld   bool   `json:"withheld,omitempty" doc:"The output is left out, since the program could have read a hidden file."`
	// Files is a pointer so that RunResult stays comparable.
	Files        *[]File `json:"files,omitempty" doc:"With fetch: the files that matched, by their paths in the program's folder."`
	FilesOmitted bool    `json:"files_omitted,omitempty" doc:"Some that matched did not fit the bound, or could not be read."`
}

// Timings say where a build's time went.
type Timings struct {
	QueuedMS int64 `json:"queued_ms"`
	BuildMS  int64 `json:"build_ms"`
	TotalMS  int64 `json:"total_ms"`
}

// BuildList is a page of builds, newest first.
type BuildList struct {
	Builds []Build `json:"builds" nullable:"false"`
	Next   string  `json:"next,omitempty" doc:"The cursor of the next page; absent on the last."`
}

// Feedback is a build's feedback for all who took part.
type Feedback struct {
	Status    Status            `json:"status" enum:"queued,running,passed,failed,error,cancelled"`
	Text      string            `json:"text" doc:"The whole build's."`
	Authors   map[string]string `json:"authors" doc:"Each author's, by name."`
	Concerned []string          `json:"concerned" required:"false" nullable:"false" doc:"Those of the authors whose feedback has an error or a failed test in full, and who so have something to mend."`
}

// FileList holds a build's sources.
type FileList struct {
	Files []File `json:"files" nullable:"false"`
}
