package toolchain

import (
	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
)

// ForScript is the last argument of a function's harness when a script makes the calls, and must get every exception.
const ForScript = "script"

// Built is what came of a compilation.
type Built struct {
	buildgate.Compilation
	// Program is set if the job starts one, and the build made one.
	Program *run.Program
	// Suite has the starts of the test runner, if the job has a suite. TestSources names the files that hold its tests.
	Suite       []SuitePart
	TestSources []string
	// Shell is a script that gives a project's own test command the build's tools and packages. It may be empty.
	Shell string
	// IsMistake reports whether a package that a crash says is missing is the code's own mistake, such as a misspelt
	// name of the standard library. It may be nil.
	IsMistake func(missingPackage string) bool
}

// SuitePart is one start of a test runner, such as for one package or one test project.
type SuitePart struct {
	Command run.Command
	// Stdin is for what must not be on the sandbox's disk. It is a file in memory, which the runner can empty.
	Stdin []byte
	// ReportFile, if it is not empty, is the path below the work folder to which the runner writes its report.
	ReportFile string
	// Read reads what the runner left, which the tested code could have forged.
	Read func(Leavings) SuiteReport
}

// Leavings are what a runner printed, and its report file. Either may be cut off or missing.
type Leavings struct {
	Work           string // the work folder's path
	Stdout, Report []byte
}

// SuiteReport is what a runner said of its tests.
type SuiteReport struct {
	// Results have the outcome passed, failed, skipped or not_run. A test that began and never ended has none.
	Results []api.TestResult
	// Whole says that the report came to its proper end.
	Whole bool
	// LastWords is what to quote if it did not. If it is empty, standard error is.
	LastWords string
}
