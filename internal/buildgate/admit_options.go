package buildgate

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// maxArgumentBytes keeps a program's arguments below what the kernel takes.
const maxArgumentBytes = 100 << 10

func mergeOptions(job *Job, sub api.Submission, from *Job) (refusal *api.Refusal) {
	given, old := sub.Options, from.Options
	if !slices.Contains([]api.Lane{"", api.LaneAuto, api.LaneFull}, given.Lane) {
		return api.Refuse(api.ReasonInvalidRequest, "options.lane", `options.lane is "auto" or "full", not %q`, diagnostics.Clip(string(given.Lane), 80))
	}
	job.Options = Options{
		Lane:             cmp.Or(given.Lane, old.Lane),
		Cache:            *cmp.Or(given.Cache, &old.Cache),
		WarningsAsErrors: *cmp.Or(given.WarningsAsErrors, &old.WarningsAsErrors),
		AllErrors:        *cmp.Or(given.AllErrors, &old.AllErrors),
		AllowUncompiled:  old.AllowUncompiled,
	}
	if given.AllowUncompiled != nil {
		if job.Options.AllowUncompiled, refusal = addGlobs("options.allow_uncompiled", nil, given.AllowUncompiled); refusal != nil {
			return refusal
		}
	}
	job.Protect, refusal = addGlobs("protect", from.Protect, sub.Protect)
	return refusal
}

func (a Admission) mergeLimits(job *Job, sub api.Submission, from *Job) *api.Refusal {
	given, old, usual, most := sub.Limits, from.Limits, a.Policy.Defaults, a.Policy.Ceilings
	job.Limits = api.Limits{
		TimeoutMS: choose(given.TimeoutMS, old.TimeoutMS, usual.TimeoutMS),
		MemoryMB:  choose(given.MemoryMB, old.MemoryMB, usual.MemoryMB),
		CPUs:      choose(given.CPUs, old.CPUs, usual.CPUs),
		Pids:      choose(given.Pids, old.Pids, usual.Pids),
	}
	refusal := cmp.Or(
		checkCeiling("limits.timeout_ms", job.Limits.TimeoutMS, most.TimeoutMS),
		checkCeiling("limits.memory_mb", job.Limits.MemoryMB, most.MemoryMB),
		checkCeiling("limits.cpus", job.Limits.CPUs, most.CPUs),
		checkCeiling("limits.pids", job.Limits.Pids, most.Pids))
	if refusal != nil || sub.Run == nil {
		return refusal
	}
	job.Run = new(*sub.Run)
	usualRun := min(a.Policy.RunTimeout.Milliseconds(), most.TimeoutMS)
	job.Run.TimeoutMS = choose(sub.Run.TimeoutMS, usualRun, usualRun)
	switch args := strings.Join(job.Run.Args, " "); {
	case strings.ContainsRune(args, 0):
		return api.Refuse(api.ReasonInvalidRequest, "run.args", "an argument cannot hold a NUL character")
	case len(args) > maxArgumentBytes:
		return api.Refuse(api.ReasonTooLarge, "run.args", "the arguments are longer than %d bytes", maxArgumentBytes).WithLimit(maxArgumentBytes)
	case int64(len(job.Run.Stdin)) > a.Policy.MaxFileBytes:
		return api.Refuse(api.ReasonTooLarge, "run.stdin", "run.stdin is larger than %d bytes", a.Policy.MaxFileBytes).WithLimit(a.Policy.MaxFileBytes)
	}
	return checkCeiling("run.timeout_ms", job.Run.TimeoutMS, most.TimeoutMS)
}

func choose[N int64 | float64](given, carried, usual N) N {
	if given < 0 {
		return usual
	}
	return cmp.Or(given, carried)
}

func checkCeiling[N int64 | float64](target string, value, ceiling N) *api.Refusal {
	if value <= ceiling {
		return nil
	}
	return api.Refuse(api.ReasonDenied, target, "%s is %v, above the ceiling of %v", target, value, ceiling).WithLimit(int64(math.Ceil(float64(ceiling))))
}

// SameResources reports whether one sandbox serves both limits. The time limit is not the sandbox's.
func SameResources(a, b api.Limits) bool {
	a.TimeoutMS = b.TimeoutMS
	return a == b
}
