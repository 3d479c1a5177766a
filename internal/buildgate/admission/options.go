package admission

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

func (d *draft) mergeOptions() (refusal *api.Refusal) {
	job, sub, from := d.job, d.sub, d.from
	given, old := sub.Options, from.Options
	if !slices.Contains([]api.Lane{"", api.LaneAuto, api.LaneFull}, given.Lane) {
		return api.Refuse(api.ReasonInvalidRequest, "options.lane", `options.lane is "auto" or "full", not %q`, diagnostics.Clip(string(given.Lane), 80))
	}
	job.Options = buildgate.Options{
		Lane:             cmp.Or(given.Lane, old.Lane),
		Cache:            *cmp.Or(given.Cache, &old.Cache),
		WarningsAsErrors: *cmp.Or(given.WarningsAsErrors, &old.WarningsAsErrors),
		AllErrors:        *cmp.Or(given.AllErrors, &old.AllErrors),
		TypeCheck:        *cmp.Or(given.TypeCheck, &old.TypeCheck),
		SyntaxOnly:       *cmp.Or(given.SyntaxOnly, &old.SyntaxOnly),
		Standard:         cmp.Or(strings.ToLower(strings.TrimSpace(given.Standard)), old.Standard),
		Defines:          old.Defines,
		AllowUncompiled:  old.AllowUncompiled,
		Project:          old.Project.With(given),
	}
	if job.Options.TypeCheck && job.Options.SyntaxOnly {
		return api.Refuse(api.ReasonInvalidRequest, "options.syntax_only", "options.syntax_only and options.type_check cannot both be true")
	}
	if given.Defines != nil {
		job.Options.Defines = given.Defines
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

// languageDifferences names the options that only some toolchains read, and in which the two differ.
func languageDifferences(o, other buildgate.Options) []string {
	var names []string
	for name, differs := range map[string]bool{
		buildgate.OptionTypeCheck:      o.TypeCheck != other.TypeCheck,
		buildgate.OptionSyntaxOnly:     o.SyntaxOnly != other.SyntaxOnly,
		buildgate.OptionStandard:       o.Standard != other.Standard,
		buildgate.OptionDefines:        !slices.Equal(o.Defines, other.Defines),
		buildgate.OptionFramework:      o.Project.Framework != other.Project.Framework,
		buildgate.OptionImplicitUsings: o.Project.NoImplicitUsings != other.Project.NoImplicitUsings,
		buildgate.OptionNullable:       o.Project.NoNullable != other.Project.NoNullable,
		buildgate.OptionUnsafe:         o.Project.Unsafe != other.Project.Unsafe,
	} {
		if differs {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// checkLanguageOptions refuses an option that the toolchain would ignore.
func (d *draft) checkLanguageOptions(seen buildgate.Inspection) *api.Refusal {
	for _, name := range languageDifferences(d.job.Options, buildgate.Options{}) {
		if !slices.Contains(seen.Options, name) {
			return api.Refuse(api.ReasonInvalidRequest, name, "%s is not an option of the toolchain %s", name, d.job.Toolchain)
		}
	}
	return nil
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
