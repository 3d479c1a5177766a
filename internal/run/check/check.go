// Package check judges one case. It runs in the worker, so what is expected never enters the submission's sandbox.
package check

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/run"
)

// Check judges one case of a program.
type Check interface {
	// Prepare gives a start its input, and whatever must watch its output.
	Prepare(start *run.Start)
	// Judge returns the outcome, with a message unless it passed.
	Judge(done Ended) (api.TestOutcome, string)
}

// Ended is a process, with what the gate can say of its end.
type Ended struct {
	run.Process
	// Why says which limit it ran into, if any.
	Why string
	// Crash is what its runtime said of a crash, if anything. With exit code 0, that was of one thread.
	Crash string
}

// Output returns the check of what a program prints for one of these tests' cases.
func Output(tests *buildgate.Tests, c buildgate.Case) Check { return &output{tests: tests, want: c} }

// output checks the exit code and, if the case has one, the standard output.
type output struct {
	tests      *buildgate.Tests
	want       buildgate.Case
	comparison Comparison
}

func (o *output) Prepare(start *run.Start) {
	start.Args, start.Stdin = o.want.Args, o.want.Stdin
	if o.want.Compared {
		start.Stream, start.Stdout = o.tests.OutputBytes, func() io.Writer {
			o.comparison = New(o.tests.Compare, o.tests.Tolerance, o.want.Stdout)
			if o.tests.IgnoreCase {
				o.comparison = newFolded(o.tests.Compare, o.tests.Tolerance, o.want.Stdout)
			}
			return o.comparison
		}
	}
}

func (o *output) Judge(done Ended) (api.TestOutcome, string) {
	switch {
	case !Exited(done.Process, o.want.ExitCode):
		return Explain(done, o.want.ExitCode)
	case !o.want.Compared || o.comparison.Difference() == "":
		return api.TestPassed, ""
	case done.Crash != "" && *done.Exit == 0:
		return api.TestCrashed, "a thread died: " + firstLine(done.Crash)
	}
	return api.TestWrongOutput, o.comparison.Difference()
}

// Exited reports whether a program chose to end with that code. One that a limit has killed or kept from starting has not.
func Exited(done run.Process, code int) bool {
	return done.Exit != nil && *done.Exit == code && !done.NotStarted && (code == 0 || done.Limit != buildgate.LimitMemory)
}

// Explain gives the outcome of a program that did not exit with the expected code.
func Explain(done Ended, expectedExit int) (api.TestOutcome, string) {
	why := done.Why
	switch {
	case done.Limit == buildgate.LimitOutput:
		return api.TestOutputLimit, why
	case done.Limit == buildgate.LimitMemory:
		return api.TestOutOfMemory, why
	case done.Limit == buildgate.LimitCPU, done.TimedOut:
		return api.TestTimedOut, why
	case why != "":
		return api.TestCrashed, why
	case done.Exit == nil:
		return api.TestCrashed, "The program ended its own sandbox."
	case done.NotStarted:
		return api.TestCrashed, "The program could not start: " + done.Stderr.Text() + "."
	}
	why = fmt.Sprintf("exit code %d, expected %d", *done.Exit, expectedExit)
	if said := firstLine(cmp.Or(done.Crash, done.Stderr.Text())); said != "" {
		why += ": " + said
	}
	return api.TestCrashed, why
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return diagnostics.Clip(line, 200)
}
