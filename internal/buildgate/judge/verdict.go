// Package judge gives the verdict that follows from what was observed, and says which verdicts may be cached.
package judge

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/secrecy"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// Verdict returns the verdict. Its rules are those of [judgeBuild], and then those of [judgeRun] or [judgeTests].
func Verdict(job *buildgate.Job, seen buildgate.Observation) api.Result {
	index := sync.OnceValue(func() *secrecy.Index { return newIndex(job, seen.Language) })
	seen.Tests = markMayFail(job, seen.Tests)
	seen = withhold(job, seen, index)
	cause, errors := judgeBuild(job, seen)
	allChecked := isAllChecked(job, seen)
	for _, part := range seen.Parts {
		partCause, built := judgePart(part)
		allChecked = (cause == "" || allChecked) && (partCause == "" || isAllChecked(part.Job, part.Observation))
		seen.Compilation = joinBuilds(job, seen.Compilation, cause, built, partCause)
		cause = cmp.Or(cause, partCause)
	}
	switch {
	case cause != "":
	case job.Run != nil:
		cause, errors = judgeRun(job, seen)
	case job.Tests != nil:
		cause, errors = judgeTests(job, seen, index)
	}
	return report(job, seen, cause, allChecked, slices.Concat(seen.Diagnostics, errors, likelyMistakes(job, seen.Compilation)))
}

// BuildFailure returns why the build alone fails. It is empty for a build whose program may be run.
func BuildFailure(job *buildgate.Job, built buildgate.Compilation) api.Cause {
	cause, _ := judgeBuild(job, buildgate.Observation{Compilation: built})
	return cause
}

// judgeBuild returns the cause of a build that fails, with the gate's own errors about it.
func judgeBuild(job *buildgate.Job, seen buildgate.Observation) (api.Cause, []api.Diagnostic) {
	missing := notCompiled(job, seen)
	switch {
	case seen.TimedOut:
		return api.CauseLimit, one(api.CodeTimeout, fmt.Sprintf("The build did not end within its time limit of %d ms.", seen.Limits.TimeoutMS))
	case !seen.Succeeded() && seen.Limit != "":
		return api.CauseLimit, one(api.CodeResourceLimit, limitHit("build", seen.Limit, seen.Limits))
	case seen.Crashed:
		return api.CauseCode, one(api.CodeUnexplained, unexplained("The compiler crashed", seen))
	case seen.Succeeded() && seen.Unconfirmed != "" && len(missing) > 0:
		return api.CauseProject, missing
	case seen.Succeeded() && seen.Unconfirmed != "":
		return api.CauseProject, one(api.CodeNotCompiled, "The build succeeded, but "+seen.Unconfirmed+".")
	case diagnostics.HasError(seen.Diagnostics):
		return blame(seen), nil
	case !seen.Succeeded():
		return blame(seen), one(api.CodeUnexplained, unexplained("The build failed, and reported no error", seen))
	case len(missing) > 0:
		return api.CauseProject, missing
	}
	return "", nil
}

// isAllChecked reports a build in which no error can be hiding others.
func isAllChecked(job *buildgate.Job, seen buildgate.Observation) bool {
	return seen.Complete && !seen.Crashed && len(uncompiled(job, seen)) == 0
}

// maxShallowPaths bounds the list in the evidence.
const maxShallowPaths = 100

func one(code, message string) []api.Diagnostic {
	return []api.Diagnostic{buildgate.GateError(code, "", message)}
}

func report(job *buildgate.Job, seen buildgate.Observation, cause api.Cause, allChecked bool, list []api.Diagnostic) api.Result {
	result := buildgate.EmptyResult(job, api.StatusPassed)
	if cause != "" {
		result.Status, result.Cause = api.StatusFailed, cause
	}
	result.Diagnostics, result.Counts = diagnostics.Tidy(list, job.MaxDiagnostics)
	result.Counts.Errors += seen.Omitted.Errors
	result.Counts.Warnings += seen.Omitted.Warnings
	result.Counts.Omitted += seen.Omitted.Errors + seen.Omitted.Warnings
	result.Complete = Compiled(result) || cause == api.CauseCode && allChecked
	if !Compiled(result) && cause != api.CauseLimit && !seen.Crashed {
		result.Checked = checkedFolders(seen.Compilation)
	}
	result.ExitCode, result.Output, result.OutputTruncated, result.Limits = seen.Exit, seen.Output, seen.Truncated, seen.Limits
	result.Evidence.Image, result.Evidence.Isolation = seen.Image, seen.Isolation
	result.Evidence.CompiledEarlier = seen.CompiledEarlier
	shallow := slices.Sorted(slices.Values(without(seen.Sources, without(seen.Sources, seen.Shallow))))
	if result.Evidence.Sources.Shallow = len(shallow); len(shallow) > 0 {
		result.Evidence.Shallow = new(shallow[:min(len(shallow), maxShallowPaths)])
	}
	result.Evidence.Sources.Compiled = len(seen.Sources) - len(without(seen.Sources, without(seen.Compiled, shallow)))
	result.Evidence.Sources.Unchecked = len(unchecked(job, seen.Compilation))
	if seen.Run != nil {
		result.Run = seen.Run.Result
	}
	if seen.Tests != nil {
		result.Tests = reportTests(job, seen.Tests)
	}
	return result
}

func blame(seen buildgate.Observation) api.Cause {
	isCompilerError := func(d api.Diagnostic) bool { return d.Severity == api.SeverityError && d.Origin == api.OriginCompiler }
	switch {
	case seen.Unavailable:
		return api.CauseUnavailable
	case seen.Misconfigured:
		return api.CauseProject
	case slices.ContainsFunc(seen.Diagnostics, isCompilerError):
		return api.CauseCode
	}
	return api.CauseProject
}

func without(all, some []string) []string {
	sorted := slices.Sorted(slices.Values(some))
	return slices.DeleteFunc(slices.Clone(all), func(p string) bool {
		_, found := slices.BinarySearch(sorted, p)
		return found
	})
}

// uncompiled lists the sources that had to be compiled, and were not.
func uncompiled(job *buildgate.Job, seen buildgate.Observation) []string {
	return slices.DeleteFunc(without(seen.Sources, slices.Concat(seen.Compiled, seen.Shallow)), func(p string) bool { return buildgate.Covers(job.Options.AllowUncompiled, p) })
}

func notCompiled(job *buildgate.Job, seen buildgate.Observation) []api.Diagnostic {
	if !seen.Succeeded() {
		return nil
	}
	var list []api.Diagnostic
	for _, p := range uncompiled(job, seen) {
		d := buildgate.GateError(api.CodeNotCompiled, p, "The build succeeded, but this file was not compiled as submitted.")
		if seen.Unconfirmed != "" {
			d.Message = "The build succeeded, but this file is not confirmed: " + seen.Unconfirmed + "."
		} else {
			d.Hint = seen.HowToInclude + ", delete it, or list it in options.allow_uncompiled." + letterCaseHint(path.Ext(p))
		}
		list = append(list, d)
	}
	return list
}

func letterCaseHint(extension string) string {
	if lower := strings.ToLower(extension); lower != extension {
		return " Its name may have to end in " + lower + ", in lower case."
	}
	return ""
}

func limitHit(who string, limit buildgate.Limit, limits api.Limits) string {
	size := map[buildgate.Limit]string{
		buildgate.LimitMemory:    fmt.Sprintf("%d MiB", limits.MemoryMB),
		buildgate.LimitProcesses: fmt.Sprintf("%d processes and threads", limits.Pids),
		buildgate.LimitDisk:      fmt.Sprintf("%d MiB, which is half of limits.memory_mb", limits.MemoryMB/2),
	}[limit]
	return fmt.Sprintf("The %s hit its %s limit of %s.", who, limit, size)
}

func unexplained(what string, seen buildgate.Observation) string {
	if seen.Exit != nil {
		what += fmt.Sprintf(" (exit code %d)", *seen.Exit)
	}
	if seen.LastWords == "" {
		seen.LastWords = strings.ToValidUTF8(seen.Output[max(len(seen.Output)-quoteBytes, 0):], "")
	}
	return quote(what, seen.LastWords)
}

const quoteBytes = 600

func quote(sentence, said string) string {
	if said = strings.TrimSpace(said); said == "" {
		return sentence + "."
	}
	return sentence + ":\n" + diagnostics.Clip(said, quoteBytes)
}
