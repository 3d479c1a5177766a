// Package check judges one case. It runs in the worker, so what is expected never enters a sandbox.
package check

import (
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
	// Judge returns the outcome, with a message unless it passed. stopped says which limit the process ran into, if any.
	Judge(done run.Process, stopped string) (api.TestOutcome, string)
}

// For returns the check of one of these tests' cases.
func For(tests *buildgate.Tests, c buildgate.Case) Check { return &output{tests: tests, want: c} }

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
			return o.comparison
		}
	}
}

func (o *output) Judge(done run.Process, stopped string) (api.TestOutcome, string) {
	// A program that a limit has killed or kept from starting has not chosen its exit code, even if that is the expected one.
	chosen := done.Exit != nil && !done.NotStarted && (*done.Exit == 0 || done.Limit != buildgate.LimitMemory)
	switch {
	case !chosen || *done.Exit != o.want.ExitCode:
		return Explain(done, o.want.ExitCode, stopped)
	case o.want.Compared && o.comparison.Difference() != "":
		return api.TestWrongOutput, o.comparison.Difference()
	}
	return api.TestPassed, ""
}

// Explain gives the outcome of a program that did not exit with the expected code. why says which limit it ran into, if any.
func Explain(done run.Process, expectedExit int, why string) (api.TestOutcome, string) {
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
	if said := strings.TrimSpace(done.Stderr.Text()); said != "" {
		firstLine, _, _ := strings.Cut(said, "\n")
		why += ": " + diagnostics.Clip(firstLine, 200)
	}
	return api.TestCrashed, why
}
