package sandboxfusion

import (
	"fmt"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/protocol"
)

type answer struct {
	Status  string            `json:"status"`
	Message string            `json:"message"`
	Compile *step             `json:"compile_result"`
	Run     *step             `json:"run_result"`
	Pod     *string           `json:"executor_pod_name"`
	Files   map[string][]byte `json:"files"`
}

// step is how the compiler or the program ended.
type step struct {
	Status  string  `json:"status"`
	Seconds float64 `json:"execution_time"`
	Code    *int    `json:"return_code"`
	Stdout  string  `json:"stdout"`
	Stderr  string  `json:"stderr"`
}

func newStep(ms int64, code int, timedOut bool, stdout, stderr string) *step {
	s := &step{Status: "Finished", Seconds: float64(max(ms, 0)) / 1000, Code: &code, Stdout: stdout, Stderr: stderr}
	if timedOut {
		s.Status, s.Code = "TimeLimitExceeded", nil
	}
	return s
}

func sandboxError(why string) answer {
	return answer{Status: "SandboxError", Message: why, Files: map[string][]byte{}}
}

// answer translates an ended build.
func (r request) answer(build api.Build) answer {
	if why := protocol.Fault(build); why != "" {
		return sandboxError(why)
	}
	r.noteMissingPackages(build.Tests)
	a := answer{Status: "Failed", Message: protocol.Advice(build), Files: map[string][]byte{}}
	if build.Status == api.StatusPassed {
		a.Status = "Success"
	}
	timedOut, took := protocol.HasCode(build, api.CodeTimeout), build.Timings.BuildMS
	switch run := build.Run; {
	case run != nil:
		stopped := timedOut || protocol.HasCode(build, api.CodeResourceLimit)
		if run.Truncated && build.Cut && !stopped {
			return sandboxError(protocol.NoRoom)
		}
		if !r.addFiles(a.Files, run) {
			return sandboxError("The files to fetch are more than the gate gives back.")
		}
		if stopped {
			a.Message = protocol.GateErrors(build)
		}
		a.Run, took = newStep(run.DurationMS, run.ExitCode, timedOut, run.Stdout, run.Stderr), took-run.DurationMS
	case build.Tests != nil:
		a.Run, took = r.suiteStep(build), 0
	case r.compiled:
		a.Compile = newStep(took, 1, timedOut, "", protocol.CompileErrors(build))
		return a
	default:
		a.Run = newStep(took, 1, timedOut, "", protocol.CompileErrors(build))
	}
	if r.compiled {
		a.Compile = newStep(took, 0, false, "", build.Output)
	}
	return a
}

// noteMissingPackages is for a suite whose imports nothing has checked, so that only its runner has named them.
func (r request) noteMissingPackages(tests *api.TestReport) {
	if tests == nil || r.noPackage == nil {
		return
	}
	for i, test := range tests.Results {
		if match := r.noPackage.FindStringSubmatch(test.Message); match != nil {
			tests.Results[i].MissingPackage = match[1]
		}
	}
}

// addFiles reports false if one that was asked for may have been left out.
func (r request) addFiles(into map[string][]byte, run *api.RunResult) bool {
	if run.Files != nil {
		for name, clean := range r.fetch {
			if i := slices.IndexFunc(*run.Files, func(f api.File) bool { return f.Path == clean }); i >= 0 {
				into[name], _ = (*run.Files)[i].Bytes() // the gate encoded it
			}
		}
	}
	return !run.FilesOmitted || len(into) == len(r.fetch)
}

// suiteStep lists the tests, since the gate keeps a runner's report and not its text.
func (r request) suiteStep(build api.Build) *step {
	var text strings.Builder
	counts := build.Tests.Counts
	// A runner that hangs before its first test has no result to say so.
	timedOut := counts.Total == 0 && build.Timings.BuildMS >= r.runMS
	for _, test := range build.Tests.Results {
		timedOut = timedOut || test.Outcome == api.TestTimedOut
		for _, part := range []string{fmt.Sprintf("%s %s", test.Name, test.Outcome), test.Stdout, test.Stderr, test.Message} {
			if part != "" {
				fmt.Fprintln(&text, strings.TrimSuffix(part, "\n"))
			}
		}
	}
	fmt.Fprintf(&text, "%d passed, %d failed, %d skipped\n", counts.Passed, counts.Failed, counts.Skipped)
	if build.Status == api.StatusPassed {
		return newStep(build.Timings.BuildMS, 0, false, text.String()+r.passed, "")
	}
	return newStep(build.Timings.BuildMS, 1, timedOut, text.String()+r.failed, protocol.GateErrors(build)+"\n")
}
