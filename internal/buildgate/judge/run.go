package judge

import (
	"cmp"
	"fmt"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// judgeRun judges the run of a good build.
func judgeRun(job *buildgate.Job, seen buildgate.Observation) (api.Cause, []api.Diagnostic) {
	run := seen.Run
	switch {
	case run == nil:
		return api.CauseRun, one(api.CodeRunFailed, noProgram(seen))
	case run.Succeeded():
		return "", nil
	}
	if code, why := Stopped(job, seen.Limits, run.Ending); why != "" {
		d := buildgate.GateError(code, "", why)
		if code == api.CodeTimeout && run.Crash != nil { // it was interrupted, and said where it was
			d.Path, d.Line = run.Crash.Frames[0].Path, run.Crash.Frames[0].Line
		}
		return api.CauseRun, []api.Diagnostic{d}
	}
	if run.Exit == nil {
		return api.CauseRun, one(api.CodeRunFailed, "The program ended its own sandbox.")
	}
	exited := fmt.Sprintf("The program exited with code %d", *run.Exit)
	if run.Crash == nil {
		return api.CauseRun, one(api.CodeRunFailed, quote(exited, run.Result.Stderr))
	}
	innermost := run.Crash.Frames[0]
	d := buildgate.GateError(api.CodeRunFailed, innermost.Path, quote(exited, run.Crash.What))
	d.Line, d.MissingPackage = innermost.Line, run.Crash.MissingPackage
	d.SetPlaces(run.Crash.Frames)
	if d.MissingPackage != "" {
		return api.CauseUnavailable, []api.Diagnostic{d}
	}
	return api.CauseRun, []api.Diagnostic{d}
}

func noProgram(seen buildgate.Observation) string {
	return "There is no program to run: " + cmp.Or(seen.NoProgram, "the build made none") + "."
}

// Stopped says, with its code, which limit a program that did not succeed ran into. It is empty if there is none. A
// limit that was hit says more than the hang that followed.
func Stopped(job *buildgate.Job, sandbox api.Limits, ending buildgate.Ending) (code, sentence string) {
	launch := job.Launch()
	switch {
	case ending.Limit == buildgate.LimitCPU:
		return api.CodeTimeout, fmt.Sprintf("The program used more than its %d ms of processor time.", launch.CPUMS)
	case ending.Limit == buildgate.LimitOutput:
		return api.CodeResourceLimit, fmt.Sprintf("The program hit its output limit of %d bytes.", launch.OutputBytes)
	case ending.Limit == buildgate.LimitMemory:
		return api.CodeResourceLimit, limitHit("program", buildgate.LimitMemory, api.Limits{MemoryMB: job.ProgramMemoryMB()})
	case ending.Limit != "":
		return api.CodeResourceLimit, limitHit("program", ending.Limit, sandbox)
	case ending.TimedOut:
		return api.CodeTimeout, fmt.Sprintf("The program did not end within its time limit of %d ms.", job.ProgramTimeoutMS())
	}
	return "", ""
}
