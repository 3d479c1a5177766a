package toolchain

import (
	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// Built is what came of a compilation.
type Built struct {
	buildgate.Compilation
	// Program is set if the job starts one, and the build made one.
	Program *Program
}

// Program is what the executor starts, in a sandbox of its own.
type Program struct {
	// Files are the work folder's: the submitted ones and those that the build made. Executables names some of them.
	Files       []buildgate.File
	Executables []string
	// Command returns how to start it for a run or a case, given the work folder's path.
	Command func(work string) Command
	// Suite has the starts of the test runner, if the job has a suite. TestSources names the files that hold its tests.
	Suite       []SuitePart
	TestSources []string
	// Root is the folder in which the sources were compiled, as a crash's report names it.
	Root string
	// Sources has the submitted paths by the names that a crash's frames have in their place, if those are not paths.
	Sources map[string]string
	// IsMistake reports whether a package that a crash says is missing is the code's own mistake, such as a misspelt
	// name of the standard library. It may be nil.
	IsMistake func(missingPackage string) bool
	// RanOutOfMemory recognises a runtime that gave up before the kernel had anything to kill. It may be nil.
	RanOutOfMemory func(exit int, stderr string) bool
}

// SuitePart is one start of a test runner, such as for one package or one test project.
type SuitePart struct {
	Command func(work string) Command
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

// Command is a command line. Its first word and its folder are absolute.
type Command struct {
	Argv, Env []string
	Dir       string
}

var programLimits = map[guest.Resource]buildgate.Limit{
	guest.CPU: buildgate.LimitCPU, guest.Memory: buildgate.LimitMemory, guest.Bytes: buildgate.LimitOutput,
}

// Ending reads from a reply how a tool or a program ended.
func Ending(reply guest.Reply) buildgate.Ending {
	e := buildgate.Ending{Exit: reply.Exit, TimedOut: reply.TimedOut}
	if reply.TimedOut || reply.Garbled {
		e.Exit = nil // the gate ended it
	}
	if reply.Exceeded != "" { // then it has not succeeded, even if it ended before the guest could stop it
		e.Exit, e.Limit = nil, programLimits[reply.Exceeded]
		return e
	}
	switch usage := reply.Usage; {
	case usage.Disk:
		e.Limit = buildgate.LimitDisk
	case usage.Memory:
		e.Limit = buildgate.LimitMemory
	case usage.Processes:
		e.Limit = buildgate.LimitProcesses
	}
	return e
}

// SplitFiles cuts a reply's body into its files. It reports false if their sizes do not fit the body.
func SplitFiles(entries []guest.FileEntry, body []byte) ([]buildgate.File, bool) {
	files := make([]buildgate.File, len(entries))
	for i, entry := range entries {
		if entry.Size < 0 || entry.Size > len(body) {
			return nil, false
		}
		files[i], body = buildgate.File{Path: entry.Path, Content: body[:entry.Size]}, body[entry.Size:]
	}
	return files, true
}
