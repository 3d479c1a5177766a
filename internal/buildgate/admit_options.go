package buildgate

import (
	"cmp"
	"math"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

func (d *draft) mergeOptions() (refusal *api.Refusal) {
	job, sub, from := d.job, d.sub, d.from
	given, old := sub.Options, from.Options
	if !slices.Contains([]api.Lane{"", api.LaneAuto, api.LaneFull}, given.Lane) {
		return api.Refuse(api.ReasonInvalidRequest, "options.lane", `options.lane is "auto" or "full", not %q`, diagnostics.Clip(string(given.Lane), 80))
	}
	job.Options = Options{
		Lane:             cmp.Or(given.Lane, old.Lane),
		Cache:            *cmp.Or(given.Cache, &old.Cache),
		WarningsAsErrors: *cmp.Or(given.WarningsAsErrors, &old.WarningsAsErrors),
		AllErrors:        *cmp.Or(given.AllErrors, &old.AllErrors),
		TypeCheck:        *cmp.Or(given.TypeCheck, &old.TypeCheck),
		AllowUncompiled:  old.AllowUncompiled,
		Project:          old.Project.with(given),
	}
	if given.AllowUncompiled != nil {
		job.Options.AllowUncompiled, refusal = addGlobs("options.allow_uncompiled", nil, given.AllowUncompiled)
		if refusal != nil {
			return refusal
		}
	}
	job.Protect, refusal = addGlobs("protect", from.Protect, sub.Protect)
	return refusal
}

// checkTypeCheck refuses the option where the toolchain would ignore it.
func (d *draft) checkTypeCheck(seen Inspection) *api.Refusal {
	if !d.job.Options.TypeCheck || seen.HasTypeChecker {
		return nil
	}
	return api.Refuse(api.ReasonInvalidRequest, "options.type_check", "the toolchain %s has no separate type checker for options.type_check", d.job.Toolchain)
}

func (d *draft) mergeLimits() *api.Refusal {
	job, given, old, usual, most := d.job, d.sub.Limits, d.from.Limits, d.Policy.Defaults, d.Policy.Ceilings
	job.Limits = api.Limits{
		TimeoutMS: choose(given.TimeoutMS, old.TimeoutMS, usual.TimeoutMS),
		MemoryMB:  choose(given.MemoryMB, old.MemoryMB, usual.MemoryMB),
		CPUs:      choose(given.CPUs, old.CPUs, usual.CPUs),
		Pids:      choose(given.Pids, old.Pids, usual.Pids),
	}
	return cmp.Or(
		checkCeiling("limits.timeout_ms", job.Limits.TimeoutMS, most.TimeoutMS),
		checkCeiling("limits.memory_mb", job.Limits.MemoryMB, most.MemoryMB),
		checkCeiling("limits.cpus", job.Limits.CPUs, most.CPUs),
		checkCeiling("limits.pids", job.Limits.Pids, most.Pids))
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
