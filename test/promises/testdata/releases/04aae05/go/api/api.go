package api

import "time"

type Batch struct {
	ID         string      `json:"id"`
	Total      int         `json:"total" doc:"The lines that are not blank."`
	Done       int         `json:"done" doc:"The lines that were refused, or whose build has ended."`
	Counts     BatchCounts `json:"counts"`
	Passes     BatchPasses `json:"passes" required:"false" doc:"What passing meant. Lines that an older release ended are not counted."`
	Grade      *Grade      `json:"grade,omitempty" doc:"Only with group_by."`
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

type BatchPasses struct {
	Compiled int `json:"compiled" doc:"They compiled, and asked for nothing more."`
	Ran      int `json:"ran" doc:"Their program exited with 0. Its output was not checked."`
	Tested   int `json:"tested" doc:"They passed their tests."`
}

type Grade struct {
	GroupBy string       `json:"group_by" doc:"The label's name."`
	Groups  int          `json:"groups" doc:"How many values the label has."`
	Samples int          `json:"samples" doc:"The lines that have the label, and passed or failed."`
	Passed  int          `json:"passed" doc:"Those of them that passed."`
	PassAtK []PassAtK    `json:"pass_at_k" nullable:"false" doc:"By rising k."`
	LeftOut GradeLeftOut `json:"left_out"`
}

type PassAtK struct {
	K      int      `json:"k"`
	Value  *float64 `json:"value,omitempty" doc:"From 0 to 1. Absent if no group has k samples."`
	Groups int      `json:"groups" doc:"The groups that have at least k samples. The value is their mean."`
	TooFew int      `json:"too_few" doc:"The other groups, which have no unbiased estimate."`
}

type GradeLeftOut struct {
	Error      int `json:"error" doc:"The gate's faults."`
	Refused    int `json:"refused"`
	Cancelled  int `json:"cancelled"`
	Unfinished int `json:"unfinished" doc:"Until this is 0, the grade can change."`
	Unlabelled int `json:"unlabelled" doc:"They passed or failed, but the label is missing or empty."`
}

const LineRefused Status = "refused"

type Build struct {
	ID        string            `json:"id"`
	Ref       string            `json:"ref,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
	Toolchain string            `json:"toolchain" required:"false" doc:"The one that builds it."`
	Result
	Cached     bool              `json:"cached" doc:"The verdict is that of an earlier build of the same files and options."`
	Cut        bool              `json:"cut,omitempty" doc:"The tenant had no room for the whole verdict. It keeps its status, its true counts and its first errors."`
	Attempts   int               `json:"attempts" doc:"How many times a worker took the build, not counting those that it put back."`
	Base       string            `json:"base,omitempty"`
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
	CauseTests       Cause = "tests"
)

type Counts struct {
	Errors   int  `json:"errors"`
	Warnings int  `json:"warnings"`
	Omitted  int  `json:"omitted" doc:"How many the list leaves out."`
	Fixed    *int `json:"fixed,omitempty" doc:"On a build with a base: how many of the base's diagnostics were checked, and are gone."`
}

type Evidence struct {
	BuildLogic BuildLogic `json:"build_logic" enum:"gate,submission" doc:"submission if anything in it is off the declarative allowlist."`
	Sources    Sources    `json:"sources"`
	Image      string     `json:"image,omitempty" doc:"The digest of the sandbox's image."`
	Isolation  *Isolation `json:"isolation,omitempty" doc:"Absent until a sandbox was checked."`

	CompiledEarlier bool `json:"compiled_earlier,omitempty" doc:"Only through another service's protocol: the worker had compiled these files for an earlier build."`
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
	Reused bool    `json:"reused" doc:"The sandbox that built it, or that ran its program, had served an earlier build of this tenant."`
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
	CPUMS      int64  `json:"cpu_ms" required:"false" doc:"The processor time of the program and its children."`
	MemoryKB   int64  `json:"memory_kb" required:"false" doc:"Their peak memory."`
	Withheld   bool   `json:"withheld,omitempty" doc:"The output is left out, since the program could have read a hidden file."`

	Files        *[]File `json:"files,omitempty" doc:"With fetch: the files that matched, by their paths in the program's folder."`
	FilesOmitted bool    `json:"files_omitted,omitempty" doc:"Some that matched did not fit the bound, or could not be read."`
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

type Feedback struct {
	Status  Status            `json:"status" enum:"queued,running,passed,failed,error,cancelled"`
	Text    string            `json:"text" doc:"The whole build's."`
	Authors map[string]string `json:"authors" doc:"Each author's, by name."`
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
	Author    string   `json:"author,omitempty" doc:"Who can mend it: its file's author or, if that file is protected, a related one's."`
	Test      int      `json:"test,omitempty" doc:"On an error about one test: its place in tests.results, from 1."`
	TestName  string   `json:"test_name,omitempty" doc:"That test's name."`
	New       *bool    `json:"new,omitempty" doc:"On a build with a base: the base did not have it, nor carry it as unchecked."`

	Related *[]Related `json:"related,omitempty" doc:"Other places that it is about, the nearest first."`
}

type Related struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Column  int    `json:"column,omitempty" doc:"Absent on a crash's frame."`
	Author  string `json:"author,omitempty"`
	Message string `json:"message"`
}

func (d Diagnostic) Places() []Related { panic(0) }

func (d *Diagnostic) SetPlaces(places []Related) { panic(0) }

type Unchecked struct {
	Diagnostic
	Needs Stage `json:"needs" enum:"none,syntax,declarations,bodies,build,run,tests" doc:"The stage that a round must get through to check it."`
}

type Stage string

const (
	StageNone         Stage = "none"
	StageSyntax       Stage = "syntax"
	StageDeclarations Stage = "declarations"
	StageBodies       Stage = "bodies"
	StageBuild        Stage = "build"
	StageRun          Stage = "run"
	StageTests        Stage = "tests"
)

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
	CodePassedOver    = "GATE0010"
	CodeTestFailed    = "GATE0011"
	CodeIdleGlob      = "GATE0012"
	CodeNoCode        = "GATE0013"
	CodeSourceDown    = "GATE0014"
)

type Refusal struct {
	Type           string            `json:"type,omitempty" doc:"A URI that stands for the reason: urn:buildgate:refusal:REASON."`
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

func (r Reason) Type() string { panic(0) }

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
	BareDigest string    `json:"bare_digest,omitempty" doc:"The same without the feed, for the verdicts of builds that refer to no package."`
}

type Package struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type WorkerList struct {
	Workers []Worker `json:"workers" nullable:"false"`
}

type Worker struct {
	ID          string      `json:"id"`
	Host        string      `json:"host"`
	Version     string      `json:"version"`
	Ready       bool        `json:"ready" doc:"Its engine answers and its first sandboxes are warm."`
	Concurrency int         `json:"concurrency" doc:"Builds at once in each lane."`
	Running     int         `json:"running"`
	Pools       []Pool      `json:"pools" nullable:"false"`
	Toolchain   Toolchain   `json:"toolchain" doc:"The first of toolchains."`
	Toolchains  []Toolchain `json:"toolchains,omitempty" doc:"All that it serves. A worker of the first release leaves it out."`
	StartedAt   time.Time   `json:"started_at"`
	SeenAt      time.Time   `json:"seen_at"`
}

type Pool struct {
	Name     string `json:"name" doc:"What its sandboxes do, such as compiler or run. But for the default toolchain's, it starts with the toolchain, as in go.run."`
	Idle     int    `json:"idle"`
	Busy     int    `json:"busy"`
	Starting int    `json:"starting"`
	Evicted  int    `json:"evicted,omitempty" doc:"How many had to make room for another tenant's, since the worker started."`
}

type Stats struct {
	Unfinished  int         `json:"unfinished" doc:"Builds queued or running now."`
	StoredBytes int64       `json:"stored_bytes"`
	StepSeconds int         `json:"step_seconds"`
	Points      []Point     `json:"points" nullable:"false" doc:"One for each step, oldest first."`
	TopErrors   []CodeCount `json:"top_errors" nullable:"false" doc:"The commonest error codes in that time, counted once a build."`
	P50MS       int64       `json:"p50_ms" required:"false" doc:"As in a point, but over all of them."`
	P99MS       int64       `json:"p99_ms" required:"false"`
	Usage       Usage       `json:"usage" required:"false"`
	Tenants     []Usage     `json:"tenants,omitempty" doc:"Only with the scope admin: every tenant's usage, by name."`
}

type Usage struct {
	Tenant         string  `json:"tenant"`
	Unfinished     int64   `json:"unfinished"`
	MaxUnfinished  int64   `json:"max_unfinished"`
	StoredBytes    int64   `json:"stored_bytes"`
	MaxStoredBytes int64   `json:"max_stored_bytes"`
	Builds         int64   `json:"builds" doc:"Builds that have ended, expired and deleted ones included."`
	WorkerMS       int64   `json:"worker_ms" doc:"The time that its builds have held workers' slots."`
	Weight         float64 `json:"weight" doc:"Its share of that time while tenants compete, against the others' weights."`
}

type Point struct {
	At         time.Time `json:"at"`
	Passed     int       `json:"passed"`
	Failed     int       `json:"failed"`
	Error      int       `json:"error"`
	Cancelled  int       `json:"cancelled"`
	P50MS      int64     `json:"p50_ms" doc:"Of total_ms, as the upper edge of a histogram's bucket. Cancelled builds are left out; with no other, it is 0."`
	P99MS      int64     `json:"p99_ms"`
	QueueDepth int       `json:"queue_depth" doc:"The most unfinished builds seen."`
}

type CodeCount struct {
	Code  string `json:"code"`
	Count int    `json:"count"`
}

type Grant struct {
	Tenant string   `json:"tenant"`
	Scopes []string `json:"scopes" nullable:"false"`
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
	Toolchain string            `json:"toolchain,omitempty" enum:"dotnet,go,python,typescript,javascript,java,rust,cpp,c" doc:"By default, the one whose source files there are."`
	Entry     string            `json:"entry,omitempty" doc:"The project, solution, module or single-file app to build."`
	Ref       string            `json:"ref,omitempty" doc:"The caller's own id, returned on every answer about this build."`
	Labels    map[string]string `json:"labels,omitempty" doc:"The caller's own tags, returned on every answer about this build."`
	Options   Options           `json:"options,omitzero" required:"false"`
	Limits    Limits            `json:"limits,omitzero" required:"false"`
	Base      string            `json:"base,omitempty" doc:"An earlier build whose files, entry, options, limits, tests and authors carry over."`
	Delete    []string          `json:"delete,omitempty" doc:"Paths of the base to drop."`
	Protect   []string          `json:"protect,omitempty" doc:"Globs that no later build on this base may add, change or delete."`
	Owners    map[string]string `json:"owners,omitempty" doc:"From a glob to the only author who may write its files in a later round. The longest glob that matches counts."`
	Run       *Run              `json:"run,omitempty" doc:"After a good build, run the program in a new sandbox."`
	Tests     *Tests            `json:"tests,omitempty" doc:"After a good build, run these tests. A submission has run or tests, not both."`
	Webhook   string            `json:"webhook,omitempty" doc:"A URL, on the operator's allowlist, that gets the finished build."`
}

type File struct {
	Path          string  `json:"path"`
	Content       *string `json:"content,omitempty"`
	ContentBase64 *string `json:"content_base64,omitempty" doc:"For bytes that are not UTF-8."`
	Author        string  `json:"author,omitempty" doc:"Comes back on this file's diagnostics."`
	Hidden        bool    `json:"hidden,omitempty" doc:"No answer gives back its content, and no round may change it."`
}

func NewFile(path string, content []byte, author string) File { panic(0) }

func (f File) Bytes() ([]byte, error) { panic(0) }

type Options struct {
	Lane             Lane     `json:"lane,omitempty" enum:"auto,full" doc:"full forces the language's own build tool, in a single-use sandbox."`
	Cache            *bool    `json:"cache,omitempty" doc:"false builds afresh."`
	WarningsAsErrors *bool    `json:"warnings_as_errors,omitempty" doc:"Does what -p:TreatWarningsAsErrors=true does."`
	AllErrors        *bool    `json:"all_errors,omitempty" doc:"Goes on past declaration errors, where the gate can."`
	AllowUncompiled  []string `json:"allow_uncompiled,omitzero" required:"false" doc:"Globs of source files that may stay out of the build."`
	Framework        string   `json:"framework,omitempty" doc:"dotnet only: of each project's target frameworks, build just this one or the nearest compatible. With no project, that of the supplied one."`
	ImplicitUsings   *bool    `json:"implicit_usings,omitempty" doc:"dotnet only: a setting of the project that the gate supplies; true by default."`
	Nullable         *bool    `json:"nullable,omitempty" doc:"dotnet only: a setting of the project that the gate supplies; true by default."`
	Unsafe           *bool    `json:"unsafe,omitempty" doc:"dotnet only: a setting of the project that the gate supplies; false by default."`
	TypeCheck        *bool    `json:"type_check,omitempty" doc:"python only: runs a type checker too."`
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
	Fetch     []string `json:"fetch,omitempty" doc:"Globs of regular files, in the program's folder when it ends, to give back."`
	Launch
}

type Lane string

const (
	LaneAuto Lane = "auto"
	LaneFast Lane = "fast"
	LaneFull Lane = "full"
)

type Launch struct {
	MemoryMB    int64             `json:"memory_mb,omitempty" doc:"The build's limit by default."`
	CPUMS       int64             `json:"cpu_ms,omitempty" doc:"Processor time; no limit by default."`
	StackMB     int64             `json:"stack_mb,omitempty" doc:"8 by default."`
	OutputBytes int64             `json:"output_bytes,omitempty" doc:"Of both streams together. By default none for a run, and 16 MiB for tests."`
	Entry       string            `json:"entry,omitempty" doc:"A file or folder of the program to start, where there are several."`
	Env         map[string]string `json:"env,omitempty" doc:"Variables to add. A name that the gate sets itself is refused."`
}

type Tests struct {
	Cases         []Case   `json:"cases,omitzero" required:"false" doc:"The program is built once, and started once for each."`
	Suite         *Suite   `json:"suite,omitempty" doc:"Runs the language's own test runner."`
	Compare       Compare  `json:"compare,omitempty" enum:"lines,tokens,exact" doc:"How a case's output is compared; lines by default."`
	Tolerance     *float64 `json:"tolerance,omitempty" doc:"With tokens: two numbers agree within this absolute or relative difference."`
	StopOnFailure bool     `json:"stop_on_failure,omitempty" doc:"After a failure, the remaining cases are not run."`
	TimeoutMS     int64    `json:"timeout_ms,omitempty" doc:"For each case, 10000 by default; or for the whole suite, 60000 by default."`
	Launch
}

type Case struct {
	Name   string   `json:"name,omitempty" doc:"Its number, from 1, by default."`
	Args   []string `json:"args,omitempty"`
	Stdin  string   `json:"stdin,omitempty"`
	Expect Expect   `json:"expect,omitzero" required:"false"`
	Hidden bool     `json:"hidden,omitempty" doc:"No answer gives back its input, its expectation, its output or its message."`
}

type Expect struct {
	Stdout   *string `json:"stdout,omitempty" doc:"If it is absent, output is not compared."`
	ExitCode int     `json:"exit_code,omitempty"`
}

type Suite struct {
	Filter  string   `json:"filter,omitempty" doc:"Goes to the runner, in its own syntax."`
	Require []string `json:"require,omitempty" doc:"Names of tests that must each be reported as passed."`
}

type Compare string

const (
	CompareLines  Compare = "lines"
	CompareTokens Compare = "tokens"
	CompareExact  Compare = "exact"
)

type TestReport struct {
	Proof   Proof        `json:"proof" enum:"outside,reported"`
	Counts  TestCounts   `json:"counts"`
	Results []TestResult `json:"results" nullable:"false" doc:"In the order of the cases, or of the runner's report."`
	Omitted int          `json:"omitted,omitempty" doc:"How many of a very large suite's results the list leaves out."`
}

type Proof string

const (
	ProofOutside  Proof = "outside"
	ProofReported Proof = "reported"
)

type TestCounts struct {
	Total   int `json:"total"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped" doc:"Those that were skipped or not run."`
}

type TestResult struct {
	Name    string      `json:"name"`
	Outcome TestOutcome `json:"outcome" enum:"passed,wrong_output,crashed,timed_out,out_of_memory,output_limit,failed,skipped,not_run"`
	Message string      `json:"message,omitempty" doc:"Why it did not pass; for wrong output, where the first difference is."`
	Path    string      `json:"path,omitempty" doc:"Where a suite's test failed, if the runner says."`
	Line    int         `json:"line,omitempty"`

	ExitCode  *int       `json:"exit_code,omitempty" doc:"A case's, once it ran."`
	Stdout    string     `json:"stdout,omitempty"`
	Stderr    string     `json:"stderr,omitempty"`
	Truncated bool       `json:"truncated,omitempty" doc:"It printed more than is kept. All of it was compared."`
	Given     *CaseGiven `json:"given,omitempty" doc:"On the first few cases that failed."`
	Hidden    bool       `json:"hidden,omitempty" doc:"The case is hidden."`
	Withheld  bool       `json:"withheld,omitempty" doc:"Its output and message are left out, since they could show what is hidden."`

	CPUMS      int64 `json:"cpu_ms,omitempty"`
	MemoryKB   int64 `json:"memory_kb,omitempty"`
	DurationMS int64 `json:"duration_ms,omitempty"`
}

type CaseGiven struct {
	Args   []string `json:"args,omitempty"`
	Stdin  string   `json:"stdin,omitempty"`
	Expect Expect   `json:"expect"`
}

type TestOutcome string

const (
	TestPassed      TestOutcome = "passed"
	TestWrongOutput TestOutcome = "wrong_output"
	TestCrashed     TestOutcome = "crashed"
	TestTimedOut    TestOutcome = "timed_out"
	TestOutOfMemory TestOutcome = "out_of_memory"
	TestOutputLimit TestOutcome = "output_limit"
	TestFailed      TestOutcome = "failed"
	TestSkipped     TestOutcome = "skipped"
	TestNotRun      TestOutcome = "not_run"
)

func (o TestOutcome) Skipped() bool { panic(0) }

func (o TestOutcome) Failed() bool { panic(0) }
