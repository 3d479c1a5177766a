package buildgate

import (
	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/secrecy"
)

// Ending is how a tool or a program ended.
type Ending struct {
	Exit     *int // nil if it did not end by itself
	TimedOut bool
	Limit    Limit // the limit that was hit, if any
}

// Limit names a resource that ran out.
type Limit string

// The limits of a sandbox.
const (
	LimitMemory    Limit = "memory"
	LimitProcesses Limit = "process"
	LimitDisk      Limit = "disk"
)

// The limits of one program. Passing its own memory limit is LimitMemory too.
const (
	LimitCPU    Limit = "processor time"
	LimitOutput Limit = "output"
)

// Succeeded reports an exit with code 0.
func (e Ending) Succeeded() bool { return e.Exit != nil && *e.Exit == 0 && !e.TimedOut }

// Observation is all that was seen of one job. Its zero value never passes.
type Observation struct {
	Compilation
	Language Language
	// Public are the diagnostics of the build of [PublicJob], if there was one.
	Public    []api.Diagnostic
	Limits    api.Limits // as they were enforced
	Image     string
	Isolation *api.Isolation
	// CompiledEarlier says that the compilation is that of an earlier job with the same files.
	CompiledEarlier bool
	// Parts has the builds of the job's other languages.
	Parts []PartObservation
	// One of these is set once the program, or the tests, have started.
	Run   *RunObservation
	Tests *TestsObservation
}

// PartObservation is what was seen of a [Job.PartJob].
type PartObservation struct {
	Job *Job
	Observation
}

// Language says how to read the job's sources.
type Language struct {
	secrecy.Language
	// Toolchain tells sources from data. If it is nil, every file is data.
	Toolchain Toolchain
}

// IsSource reports whether the file at path is compiled.
func (l Language) IsSource(path string) bool {
	return l.Toolchain != nil && Compiles(l.Toolchain, path)
}

// Compilation is what a toolchain's driver saw of a build.
type Compilation struct {
	Ending
	Crashed     bool // it was the compiler that crashed
	Unavailable bool // an error says that the image lacks something
	// Misconfigured says that all of the compiler's errors are about what the build files gave it.
	Misconfigured bool
	Diagnostics   []api.Diagnostic
	Omitted       api.Counts // errors and warnings beyond Diagnostics
	Complete      bool
	Output        string
	Truncated     bool
	// LastWords is what to quote if no diagnostic explains the exit. If it is empty, the end of Output is.
	LastWords string

	// Sources must all be among Compiled, which went through a whole compilation, as submitted, where nothing of the
	// submission runs. SwitchedOff are those of them whose code is all under a false #if.
	Sources, Compiled, SwitchedOff []string
	// Shallow are the sources that the project's own tool leaves out of this build, or that need a package which the
	// project does not. They were checked as far as they can be, and at least for syntax, so they need not be among Compiled.
	Shallow []string
	// Blank are the sources that have no code.
	Blank []string
	// PassedOver are the files that look like source, and that the toolchain never checks.
	PassedOver []string
	// Reached says, of a build that failed, which stage the compiler got through in each source. By default it is none.
	Reached map[string]api.Stage
	// HowToInclude starts the hint on a source that was not compiled.
	HowToInclude string
	// Unconfirmed says why a build that succeeded could not be compiled again. It is empty if it could.
	Unconfirmed string
	// NoProgram says why a good build made nothing to start.
	NoProgram string
	// NoFunction says that the function which the tests call is not there. Uncallable says why one that is cannot be called.
	NoFunction bool
	Uncallable string
}

// RunObservation is what was seen of the built program.
type RunObservation struct {
	Ending
	Result *api.RunResult
	// Crash is nil unless the program failed, and its runtime named a submitted line.
	Crash *Crash
}

// Crash is a runtime's report of a crash, as the program's standard error has it. The program could have forged it.
type Crash struct {
	// Start is the offset at which the report starts.
	Start int
	// What says what went wrong, without the stack.
	What string
	// Frames has the innermost first. The message of each names its function.
	Frames []api.Related
	// MissingPackage names a package that the program asked for, and that the image lacks.
	MissingPackage string
}

// TestsObservation is what was seen of the tests.
type TestsObservation struct {
	Results []api.TestResult
	// Cases are those that the results are of, unless they are a suite's.
	Cases []Case
	// OutOfTime says that cases were left when the time for all of them ran out.
	OutOfTime bool
	// Runners has one for each start of a suite's runner.
	Runners []RunnerObservation
	// Sources are the files that hold a suite's tests, if the toolchain can tell.
	Sources []string
}

// RunnerObservation is what was seen of one start of a suite's runner.
type RunnerObservation struct {
	Ending
	// Whole says that its report came to its proper end.
	Whole bool
	// SawFailure says that the report has a failed test, which explains a nonzero exit.
	SawFailure bool
	LastWords  string
}
