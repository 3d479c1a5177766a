package judge

import (
	"maps"
	"slices"
	"sync"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/secrecy"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// PartFailure returns why the build of one of a job's other languages fails, if it does.
func PartFailure(part buildgate.PartObservation) api.Cause {
	return BuildFailure(part.Job, excuseStray(part))
}

// judgePart returns the part's build as it may be shown, with the gate's own errors among its diagnostics.
func judgePart(part buildgate.PartObservation) (api.Cause, buildgate.Compilation) {
	seen := part.Observation
	seen.Compilation = excuseStray(part)
	seen = withhold(part.Job, seen, sync.OnceValue(func() *secrecy.Index { return newIndex(part.Job, part.Language) }))
	cause, errors := judgeBuild(part.Job, seen)
	seen.Diagnostics = slices.Concat(seen.Diagnostics, errors)
	return cause, seen.Compilation
}

// excuseStray blames sources that are no project of their own only for what is wrong in themselves. Where they lack a package,
// any error but one of syntax may follow from that. One that their compiler passed over is named as not checked.
func excuseStray(part buildgate.PartObservation) buildgate.Compilation {
	built := part.Compilation
	if !part.Job.Stray || built.Exit == nil || built.Crashed || built.Limit != "" {
		return built
	}
	if built.Unavailable {
		built.Diagnostics = slices.DeleteFunc(slices.Clone(built.Diagnostics), func(d api.Diagnostic) bool {
			return d.Severity == api.SeverityError && !part.Language.Toolchain.IsSyntaxError(d)
		})
		built.Unavailable, built.Omitted = false, api.Counts{}
		built.Output, built.Truncated = diagnostics.Print(built.Diagnostics, part.Job.MaxOutput, diagnostics.Line)
		if !diagnostics.HasError(built.Diagnostics) { // its compiler may have stopped at the first import
			built.Exit, built.Unconfirmed = new(0), ""
			built.Shallow, built.Compiled = slices.Concat(built.Shallow, reachedSyntax(built)), nil
		}
	}
	if built.Succeeded() {
		unseen := without(built.Sources, slices.Concat(built.Compiled, built.Shallow))
		built.Sources, built.PassedOver = without(built.Sources, unseen), slices.Concat(built.PassedOver, unseen)
	}
	return built
}

func reachedSyntax(built buildgate.Compilation) []string {
	return slices.DeleteFunc(slices.Clone(built.Sources), func(p string) bool { return CompareStages(built.Reached[p], api.StageSyntax) < 0 })
}

// joinBuilds returns two builds as one. The first that failed says how it ended.
func joinBuilds(job *buildgate.Job, built buildgate.Compilation, cause api.Cause, part buildgate.Compilation, partCause api.Cause) buildgate.Compilation {
	reached := stagesOf(built, cause)
	maps.Copy(reached, stagesOf(part, partCause))
	if built.Reached = reached; cause == "" && partCause != "" {
		built.Ending = part.Ending
	}
	join := func(a, b []string) []string { return slices.Concat(a, without(b, a)) }
	built.Sources, built.Compiled, built.Shallow = join(built.Sources, part.Sources), join(built.Compiled, part.Compiled), join(built.Shallow, part.Shallow)
	built.Blank, built.SwitchedOff = join(built.Blank, part.Blank), join(built.SwitchedOff, part.SwitchedOff)
	built.PassedOver = without(join(built.PassedOver, part.PassedOver), built.Sources)
	built.Diagnostics, built.Crashed = slices.Concat(built.Diagnostics, part.Diagnostics), built.Crashed || part.Crashed
	built.Omitted.Errors, built.Omitted.Warnings = built.Omitted.Errors+part.Omitted.Errors, built.Omitted.Warnings+part.Omitted.Warnings
	if len(built.Output)+len(part.Output) <= job.MaxOutput {
		built.Output, built.Truncated = built.Output+part.Output, built.Truncated || part.Truncated
	} else {
		built.Truncated = true
	}
	return built
}

func stagesOf(built buildgate.Compilation, cause api.Cause) map[string]api.Stage {
	stages := map[string]api.Stage{}
	if cause != "" {
		maps.Copy(stages, built.Reached)
		return stages
	}
	for _, p := range built.Sources {
		stages[p] = api.StageBodies
	}
	return stages
}
