package judge0

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/protocol"
)

type status struct {
	ID          int    `json:"id"`
	Description string `json:"description"`
}

var (
	inQueue          = status{1, "In Queue"}
	processing       = status{2, "Processing"}
	accepted         = status{3, "Accepted"}
	wrongAnswer      = status{4, "Wrong Answer"}
	timeLimit        = status{5, "Time Limit Exceeded"}
	compilationError = status{6, "Compilation Error"}
	segmentation     = status{7, "Runtime Error (SIGSEGV)"}
	fileTooLarge     = status{8, "Runtime Error (SIGXFSZ)"}
	arithmetic       = status{9, "Runtime Error (SIGFPE)"}
	aborted          = status{10, "Runtime Error (SIGABRT)"}
	nonzeroExit      = status{11, "Runtime Error (NZEC)"}
	otherError       = status{12, "Runtime Error (Other)"}
	internalError    = status{13, "Internal Error"}
	execFormat       = status{14, "Exec Format Error"}

	// bySignal has Linux's numbers, whatever the API runs on.
	bySignal = map[int]status{6: aborted, 8: arithmetic, 11: segmentation, 25: fileTooLarge}
)

func listStatuses(protocol.Call) (protocol.Answer, error) {
	return ok([]status{
		inQueue, processing, accepted, wrongAnswer, timeLimit, compilationError, segmentation, fileTooLarge, arithmetic, aborted,
		nonzeroExit, otherError, internalError, execFormat,
	})
}

// outcome is a build in Judge0's terms.
type outcome struct {
	status                 status
	message, compileOutput string
	// run is nil until the program has run. signal is the one that ended it, if any did.
	run    *api.TestResult
	signal *int
}

func outcomeOf(build api.Build, l language) outcome {
	switch {
	case build.Status == api.StatusQueued:
		return outcome{status: inQueue}
	case build.Status == api.StatusRunning:
		return outcome{status: processing}
	case protocol.Fault(build) != "":
		return outcome{status: internalError, message: protocol.Fault(build)}
	}
	o := outcomeOfCode(build, l)
	o.message = strings.TrimSpace(o.message + "\n" + protocol.Advice(build))
	if o.run != nil && l.standard != "" { // the warnings that the caller's options ask for
		o.compileOutput = build.Output
	}
	return o
}

// outcomeOfCode is for a build that passed or failed.
func outcomeOfCode(build api.Build, l language) outcome {
	switch {
	case build.Tests == nil && l.interpreted:
		return outcomeOfRun(api.TestResult{Outcome: api.TestCrashed, ExitCode: new(1), Stderr: protocol.CompileErrors(build)})
	case build.Tests == nil:
		return outcome{status: compilationError, compileOutput: protocol.CompileErrors(build)}
	case len(build.Tests.Results) == 0:
		return outcome{status: internalError, message: protocol.NoRoom}
	}
	return outcomeOfRun(build.Tests.Results[0])
}

func outcomeOfRun(run api.TestResult) outcome {
	const signalled, lastSignal = 128, 64
	o := outcome{run: &run, message: run.Message}
	code := *cmp.Or(run.ExitCode, new(0))
	if code > signalled && code <= signalled+lastSignal {
		o.signal = new(code - signalled)
	}
	switch {
	case run.Outcome == api.TestPassed:
		o.status = accepted
	case run.Outcome == api.TestWrongOutput: // its message quotes what was expected, and callers show messages to solvers
		o.status, o.message = wrongAnswer, ""
	case run.Outcome == api.TestTimedOut:
		o.status, o.message = timeLimit, "Time limit exceeded"
	case run.Outcome == api.TestOutputLimit:
		o.status = fileTooLarge
	case run.Outcome != api.TestCrashed:
		o.status = otherError
	case o.signal != nil:
		o.status, o.message = cmp.Or(bySignal[*o.signal], otherError), fmt.Sprint("Caught fatal signal ", *o.signal)
	default:
		o.status, o.message = nonzeroExit, fmt.Sprint("Exited with error status ", code)
	}
	return o
}
