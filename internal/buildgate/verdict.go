package buildgate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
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

// Succeeded reports an exit with code 0.
func (e Ending) Succeeded() bool { return e.Exit != nil && *e.Exit == 0 && !e.TimedOut }

// Observation is all that was seen of one build. Its zero value never passes.
type Observation struct {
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
	// Unconfirmed says why a build that succeeded could not be compiled again. It is empty if it could.
	Unconfirmed string

	Limits    api.Limits // as they were enforced
	Image     string
	Isolation *api.Isolation
	Run       *RunObservation
}

// RunObservation is what was seen of the built program.
type RunObservation struct {
	Ending
	Result  *api.RunResult // nil if there was no program to run
	Problem string         // why there was none
}

// Judge returns the verdict. These are all of its rules.
func Judge(job *Job, seen Observation) api.Result {
	var cause api.Cause
	list := slices.Clone(seen.Diagnostics)
	fail := func(why api.Cause, errors ...api.Diagnostic) { cause, list = why, append(list, errors...) }
	missing := notCompiled(job, seen)

	switch {
	case seen.TimedOut:
		fail(api.CauseLimit, GateError(api.CodeTimeout, "", fmt.Sprintf("The build did not end within its time limit of %d ms.", seen.Limits.TimeoutMS)))
	case !seen.Succeeded() && seen.Limit != "":
		fail(api.CauseLimit, limitError("build", seen.Limit, seen.Limits))
	case seen.Crashed:
		fail(api.CauseCode, unexplained("The compiler crashed", seen))
	case seen.Succeeded() && seen.Unconfirmed != "":
		fail(api.CauseProject, missing...)
		if len(missing) == 0 {
			fail(api.CauseProject, GateError(api.CodeNotCompiled, "", "The build succeeded, but "+seen.Unconfirmed+"."))
		}
	case diagnostics.HasError(list):
		fail(blame(list, seen))
	case !seen.Succeeded():
		fail(blame(nil, seen), unexplained("The build failed, and reported no error", seen))
	case len(missing) > 0:
		fail(api.CauseProject, missing...)
	case job.Run != nil && (seen.Run == nil || !seen.Run.Succeeded()):
		fail(api.CauseRun, runError(job, seen))
	}

	for _, path := range seen.SwitchedOff {
		warning := GateError(api.CodeSwitchedOff, path, "All the code in this file is switched off by #if, so none of it was checked.")
		warning.Severity = api.SeverityWarning
		list = append(list, warning)
	}
	return report(job, seen, cause, list)
}

func report(job *Job, seen Observation, cause api.Cause, list []api.Diagnostic) api.Result {
	result := EmptyResult(job, api.StatusPassed)
	if result.Cause = cause; cause != "" {
		result.Status = api.StatusFailed
	}
	result.Diagnostics, result.Counts = diagnostics.Tidy(list, job.MaxDiagnostics)
	result.Counts.Errors += seen.Omitted.Errors
	result.Counts.Warnings += seen.Omitted.Warnings
	result.Counts.Omitted += seen.Omitted.Errors + seen.Omitted.Warnings
	result.Complete = cause == "" || cause == api.CauseRun || cause == api.CauseCode && seen.Complete && !seen.Crashed && len(uncompiled(job, seen)) == 0
	result.ExitCode, result.Output, result.OutputTruncated, result.Limits = seen.Exit, seen.Output, seen.Truncated, seen.Limits
	result.Evidence.Image, result.Evidence.Isolation = seen.Image, seen.Isolation
	result.Evidence.Sources = api.Sources{Submitted: len(seen.Sources), Compiled: len(seen.Sources) - len(without(seen.Sources, seen.Compiled))}
	if seen.Run != nil {
		result.Run = seen.Run.Result
	}
	return result
}

func blame(list []api.Diagnostic, seen Observation) api.Cause {
	switch {
	case seen.Unavailable:
		return api.CauseUnavailable
	case seen.Misconfigured:
		return api.CauseProject
	case slices.ContainsFunc(list, func(d api.Diagnostic) bool { return d.Severity == api.SeverityError && d.Origin == api.OriginCompiler }):
		return api.CauseCode
	}
	return api.CauseProject
}

func without(all, some []string) []string {
	sorted := slices.Sorted(slices.Values(some))
	return slices.DeleteFunc(slices.Clone(all), func(path string) bool {
		_, found := slices.BinarySearch(sorted, path)
		return found
	})
}

// uncompiled lists the sources that had to be compiled, and were not.
func uncompiled(job *Job, seen Observation) []string {
	return slices.DeleteFunc(without(seen.Sources, seen.Compiled), func(path string) bool { return covers(job.Options.AllowUncompiled, path) })
}

func notCompiled(job *Job, seen Observation) []api.Diagnostic {
	if !seen.Succeeded() {
		return nil
	}
	var list []api.Diagnostic
	for _, path := range uncompiled(job, seen) {
		d := GateError(api.CodeNotCompiled, path, "The build succeeded, but this file was not compiled as submitted.")
		d.Hint = "Make it part of a project that gets built (a solution builds only the projects in its configuration), delete it, or list it in options.allow_uncompiled."
		if seen.Unconfirmed != "" {
			d.Message, d.Hint = "The build succeeded, but this file is not confirmed: "+seen.Unconfirmed+".", ""
		}
		list = append(list, d)
	}
	return list
}

func limitError(who string, limit Limit, limits api.Limits) api.Diagnostic {
	size := map[Limit]string{
		LimitMemory:    fmt.Sprintf("%d MiB", limits.MemoryMB),
		LimitProcesses: fmt.Sprintf("%d processes and threads", limits.Pids),
		LimitDisk:      fmt.Sprintf("%d MiB, which is half of limits.memory_mb", limits.MemoryMB/2),
	}[limit]
	return GateError(api.CodeResourceLimit, "", fmt.Sprintf("The %s hit its %s limit of %s.", who, limit, size))
}

func unexplained(what string, seen Observation) api.Diagnostic {
	if seen.Exit != nil {
		what += fmt.Sprintf(" (exit code %d)", *seen.Exit)
	}
	if seen.LastWords == "" {
		seen.LastWords = strings.ToValidUTF8(seen.Output[max(len(seen.Output)-quoteBytes, 0):], "")
	}
	return GateError(api.CodeUnexplained, "", quote(what, seen.LastWords))
}

func runError(job *Job, seen Observation) api.Diagnostic {
	switch run := seen.Run; {
	case run == nil:
		return GateError(api.CodeRunFailed, "", "The program was not run.")
	case run.TimedOut && run.Limit == "": // a limit that was hit first says more than the hang that followed
		return GateError(api.CodeTimeout, "", fmt.Sprintf("The program did not end within its time limit of %d ms.", job.Run.TimeoutMS))
	case run.Limit != "":
		return limitError("program", run.Limit, seen.Limits)
	case run.Result == nil:
		return GateError(api.CodeRunFailed, "", "There is no program to run: "+run.Problem+".")
	default:
		return GateError(api.CodeRunFailed, "", quote(fmt.Sprintf("The program exited with code %d", run.Result.ExitCode), run.Result.Stderr))
	}
}

const quoteBytes = 600

func quote(sentence, said string) string {
	if said = strings.TrimSpace(said); said == "" {
		return sentence + "."
	}
	return sentence + ":\n" + diagnostics.Clip(said, quoteBytes)
}
