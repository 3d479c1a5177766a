package executor

import (
	"encoding/json"
	"math"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

const (
	// The first few cases that fail repeat their input and expectation, each cut to size.
	maxGivenCases = 10
	maxGivenBytes = 1024
	maxGivenArgs  = 32
	// shortMessageBytes is what is left of a message once the allowance is used up.
	shortMessageBytes = 200
)

// keptForOne is how much of each of its streams one test keeps.
func keptForOne(job *buildgate.Job) int { return job.MaxOutput / 8 }

// allowance bounds the text of all of a job's results. Failures have their own share, which no passing test can use up.
type allowance struct {
	passed, failed, given int
	calls                 bool
}

func newAllowance(job *buildgate.Job) *allowance {
	if job.KeepsWholeOutput() { // it has one case, whose output has a bound of its own
		return &allowance{passed: math.MaxInt, failed: math.MaxInt, given: maxGivenCases}
	}
	return &allowance{passed: job.MaxOutput, failed: 2 * job.MaxOutput, given: maxGivenCases, calls: job.Calls()}
}

// fit drops the result's text if there is no room left for it. A hidden case's is never kept, so it costs nothing.
func (a *allowance) fit(result api.TestResult) api.TestResult {
	room := &a.passed
	if result.Outcome.Failed() {
		room = &a.failed
	}
	size := len(result.Stdout) + len(result.Stderr) + len(result.Message) + len(result.Returned)
	for _, frame := range result.Frames() {
		size += len(frame.Path) + len(frame.Message)
	}
	if size <= *room && !result.Hidden {
		*room -= size
		return result
	}
	result.Trace = nil
	result.Truncated = result.Truncated || result.Stdout != "" || result.Stderr != ""
	result.Stdout, result.Stderr, result.Returned, result.Message = "", "", "", diagnostics.Clip(result.Message, shortMessageBytes)
	return result
}

// trim adds a failed case's input and expectation to its result, and then calls fit.
func (a *allowance) trim(result api.TestResult, c buildgate.Case) api.TestResult {
	if result.Outcome.Failed() && !c.Hidden && a.given > 0 {
		a.given--
		if !a.calls {
			result.Given = given(c)
		} else if c.Compared { // a script's one case has nothing to show
			result.Given = &api.CaseGiven{Arguments: clipJSON(c.Stdin), Expect: api.Expect{Value: clipJSON(c.Stdout)}}
		}
	}
	return a.fit(result)
}

// clipJSON returns a value that is too long as a string that holds its start.
func clipJSON(text []byte) api.JSON {
	if len(text) > maxGivenBytes {
		text, _ = json.Marshal(diagnostics.Clip(string(text[:maxGivenBytes+1]), maxGivenBytes)) // a string cannot fail
	}
	return api.JSON(text)
}

func given(c buildgate.Case) *api.CaseGiven {
	clip := func(data []byte) string {
		return diagnostics.Clip(string(data[:min(len(data), maxGivenBytes+1)]), maxGivenBytes)
	}
	shown := &api.CaseGiven{Stdin: clip(c.Stdin), Expect: api.Expect{ExitCode: c.ExitCode}}
	for _, arg := range c.Args[:min(len(c.Args), maxGivenArgs)] {
		shown.Args = append(shown.Args, diagnostics.Clip(arg, shortMessageBytes))
	}
	if len(c.Args) > maxGivenArgs {
		shown.Args = append(shown.Args, "…")
	}
	if c.Compared {
		shown.Expect.Stdout = new(clip(c.Stdout))
	}
	return shown
}
