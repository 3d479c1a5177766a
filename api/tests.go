package api

// Launch says how a program is started, for a run and for tests alike. Its limits bind the program with its children,
// and leave the build alone. Zero or negative means the default.
type Launch struct {
	MemoryMB    int64             `json:"memory_mb,omitempty" doc:"The build's limit by default."`
	CPUMS       int64             `json:"cpu_ms,omitempty" doc:"Processor time; no limit by default."`
	StackMB     int64             `json:"stack_mb,omitempty" doc:"By default 256, less in a managed runtime, and at most three quarters of the memory."`
	OutputBytes int64             `json:"output_bytes,omitempty" doc:"Of both streams together. By default none for a run, and for tests 16 MiB or twice the longest expected output."`
	Entry       string            `json:"entry,omitempty" doc:"A file or folder of the program to start, where there are several."`
	Env         map[string]string `json:"env,omitempty" doc:"Variables to add. A name that the gate sets itself is refused."`
}

// Tests ask whether the built program is right. They have one of Cases, Script and Suite.
type Tests struct {
	Cases         []Case   `json:"cases,omitzero" required:"false" doc:"The program is built once, and started once for each."`
	Suite         *Suite   `json:"suite,omitempty" doc:"Runs the language's own test runner."`
	Call          string   `json:"call,omitempty" doc:"A function, as name or Class.method, that the cases or the script call. The submission then needs no main and no exports."`
	Script        string   `json:"script,omitempty" doc:"With call: Python assertions, which run in a sandbox of their own. The function is bound to its own name and to candidate."`
	Checker       *Checker `json:"checker,omitempty" doc:"A program that judges each case in place of the comparison."`
	Hidden        bool     `json:"hidden,omitempty" doc:"Hides the script, or every case."`
	IgnoreCase    bool     `json:"ignore_case,omitempty" doc:"Compares text without regard to letter case."`
	Compare       Compare  `json:"compare,omitempty" enum:"lines,tokens,exact" doc:"How a case's output is compared; lines by default."`
	Tolerance     *float64 `json:"tolerance,omitempty" doc:"With tokens or call: two numbers agree within this absolute or relative difference."`
	StopOnFailure bool     `json:"stop_on_failure,omitempty" doc:"After a failure, the remaining cases are not run."`
	TimeoutMS     int64    `json:"timeout_ms,omitempty" doc:"For each case or for the script, 10000 by default; or for the whole suite, 60000 by default."`
	TotalMS       int64    `json:"total_ms,omitempty" doc:"For the sum of the cases' times, in their order. Past it, the rest are not run."`
	Launch
}

// Checker is a program that judges cases, in a sandbox of its own. No answer gives back its files.
type Checker struct {
	Files       []File   `json:"files" nullable:"false"`
	Toolchain   string   `json:"toolchain,omitempty" doc:"By default, the one whose source files there are."`
	Protocol    Protocol `json:"protocol" enum:"kattis,testlib"`
	Args        []string `json:"args,omitempty" doc:"They follow those that the protocol gives it."`
	Interactive bool     `json:"interactive,omitempty" doc:"It talks with the program, and a case's stdin goes to it alone."`
}

// Protocol is how a checker is started, and how it answers.
type Protocol string

// A checker of ProtocolKattis accepts with exit code 42, and rejects with 43. One of ProtocolTestlib accepts with 0.
const (
	ProtocolKattis  Protocol = "kattis"
	ProtocolTestlib Protocol = "testlib"
)

// Case is one start of the program, or one call of its function.
type Case struct {
	Name      string   `json:"name,omitempty" doc:"Its number, from 1, by default."`
	Args      []string `json:"args,omitempty"`
	Stdin     string   `json:"stdin,omitempty"`
	Arguments JSON     `json:"arguments,omitempty" doc:"With call: a list, or an object for named arguments."`
	Weight    *float64 `json:"weight,omitempty" doc:"Its part in the score; 1 by default."`
	Group     string   `json:"group,omitempty" doc:"The cases of one group earn their weights only if all of them pass."`
	Expect    Expect   `json:"expect,omitzero" required:"false"`
	Hidden    bool     `json:"hidden,omitempty" doc:"No answer gives back its input, its expectation, its output or its message."`
}

// Expect is what a case must do.
type Expect struct {
	Stdout   *string `json:"stdout,omitempty" doc:"If it is absent, output is not compared. An explicit null is refused."`
	ExitCode int     `json:"exit_code,omitempty"`
	Value    JSON    `json:"value,omitempty" doc:"With call: what the function must return. Here null is a value."`
}

// Suite asks for the language's own test runner.
type Suite struct {
	Filter  string   `json:"filter,omitempty" doc:"Goes to the runner, in its own syntax."`
	Require []string `json:"require,omitempty" doc:"Names of tests that must each be reported as passed."`
	Command []string `json:"command,omitempty" doc:"The project's own test command, as a list of arguments, in place of the language's runner. It needs the scope build_logic."`
	Report  string   `json:"report,omitempty" doc:"With command: a glob for the JUnit XML that it writes. With none, its exit code is the one result."`
	MayFail []string `json:"may_fail,omitempty" doc:"Names of tests whose failure does not fail the build. A name covers its test's rows and subtests."`

	IncludeIgnored bool `json:"include_ignored,omitempty" doc:"Also run the tests that the runner ignores by default."`
}

// Compare is a way to hold output against what is expected.
type Compare string

// CompareLines ignores CR before LF, blanks at a line's end and empty lines at the end. CompareTokens ignores all white
// space between words. CompareExact compares bytes.
const (
	CompareLines  Compare = "lines"
	CompareTokens Compare = "tokens"
	CompareExact  Compare = "exact"
)

// TestReport is how a build's tests came out.
type TestReport struct {
	Proof   Proof        `json:"proof" enum:"outside,reported"`
	Counts  TestCounts   `json:"counts"`
	Results []TestResult `json:"results" nullable:"false" doc:"In the order of the cases, or of the runner's report."`
	Score   *float64     `json:"score,omitempty" doc:"The weight earned, as a share from 0 to 1. A suite has none."`
	Omitted int          `json:"omitted,omitempty" doc:"How many of a very large suite's results the list leaves out."`
}

// Proof says who judged the tests.
type Proof string

// ProofOutside is for cases and scripts, of which nothing expected enters the submission's sandbox.
// ProofReported is for a suite, whose runner
// shares a process with the code.
const (
	ProofOutside  Proof = "outside"
	ProofReported Proof = "reported"
)

// TestCounts are the true totals of a build's tests.
type TestCounts struct {
	Total   int `json:"total"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped" doc:"Those that were skipped or not run."`
}

// TestResult is how one case, or one test of a suite, came out.
type TestResult struct {
	Name    string      `json:"name"`
	Outcome TestOutcome `json:"outcome" enum:"passed,wrong_output,crashed,timed_out,out_of_memory,output_limit,failed,checker_failed,skipped,not_run"`
	Message string      `json:"message,omitempty" doc:"Why it did not pass; for wrong output, where the first difference is."`
	Path    string      `json:"path,omitempty" doc:"Where a suite's test failed, if the runner says."`
	Line    int         `json:"line,omitempty"`

	ExitCode  *int       `json:"exit_code,omitempty" doc:"A case's, once it ran."`
	Stdout    string     `json:"stdout,omitempty"`
	Stderr    string     `json:"stderr,omitempty"`
	Returned  string     `json:"returned,omitempty" doc:"With call: the start of the JSON that a case's function returned."`
	Truncated bool       `json:"truncated,omitempty" doc:"It printed more than is kept. All of it was compared."`
	Given     *CaseGiven `json:"given,omitempty" doc:"On the first few cases that failed."`
	Hidden    bool       `json:"hidden,omitempty" doc:"The case is hidden."`
	Withheld  bool       `json:"withheld,omitempty" doc:"Its output and message are left out, since they could show what is hidden."`

	Declared       bool   `json:"declared,omitempty" doc:"On a skipped test: a hidden or protected file declares the skip or the expected failure, on a condition that names nothing else that was submitted."`
	MissingPackage string `json:"missing_package,omitempty" doc:"It failed for want of this package, which the gate lacks."`

	MayFail bool  `json:"may_fail,omitempty" doc:"It did not pass, and the suite's may_fail allows that."`
	New     *bool `json:"new,omitempty" doc:"On a test that fails a round: it was not failing in the base."`
	// Trace is a pointer so that TestResult stays comparable. [TestResult.Frames] reads it.
	Trace *[]Related `json:"trace,omitempty" doc:"On a failed test: the places in submitted files that its stack trace or its message names."`

	CPUMS      int64 `json:"cpu_ms,omitempty"`
	MemoryKB   int64 `json:"memory_kb,omitempty"`
	DurationMS int64 `json:"duration_ms,omitempty"`
}

// CaseGiven repeats a case's input and expectation, each cut to size.
type CaseGiven struct {
	Args      []string `json:"args,omitempty"`
	Stdin     string   `json:"stdin,omitempty"`
	Arguments JSON     `json:"arguments,omitempty" doc:"Arguments or a value that had to be cut are a string that ends in an ellipsis."`
	Expect    Expect   `json:"expect"`
}

// TestOutcome is how a test came out.
type TestOutcome string

// TestCrashed is any other exit code than the expected one. TestFailed is a suite's or a script's own word.
const (
	TestPassed        TestOutcome = "passed"
	TestWrongOutput   TestOutcome = "wrong_output"
	TestCrashed       TestOutcome = "crashed"
	TestTimedOut      TestOutcome = "timed_out"
	TestOutOfMemory   TestOutcome = "out_of_memory"
	TestOutputLimit   TestOutcome = "output_limit"
	TestFailed        TestOutcome = "failed"
	TestCheckerFailed TestOutcome = "checker_failed"
	TestSkipped       TestOutcome = "skipped"
	TestNotRun        TestOutcome = "not_run"
)

// Skipped reports whether the outcome counts as skipped.
func (o TestOutcome) Skipped() bool { return o == TestSkipped || o == TestNotRun }

// Failed reports whether the outcome counts as failed.
func (o TestOutcome) Failed() bool { return o != TestPassed && !o.Skipped() }
