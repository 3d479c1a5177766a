package admission

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// These keep a program's arguments and variables below what the kernel takes.
const (
	maxArgumentBytes = 100 << 10
	maxEnvBytes      = 32 << 10
)

// mergeRun fills in the defaults of a run. A base's run does not carry over.
func (d *draft) mergeRun() *api.Refusal {
	switch {
	case d.sub.Run == nil:
		return nil
	case d.sub.Tests != nil:
		return api.Refuse(api.ReasonInvalidRequest, "run", "a submission has run or tests, not both")
	case d.from.Tests != nil:
		return api.Refuse(api.ReasonInvalidRequest, "run", "the base has tests, which a round keeps, so it cannot have run")
	case len(d.sub.Run.Fetch) > 0 && d.job.HasHiddenFiles():
		return api.Refuse(api.ReasonProtectedBoundary, "run.fetch", "run.fetch could give back a hidden file, so it is refused beside one")
	}
	run, most := new(*d.sub.Run), d.Policy.Ceilings
	usual := min(d.Policy.RunTimeout.Milliseconds(), most.TimeoutMS)
	d.job.Run, run.TimeoutMS = run, choose(run.TimeoutMS, usual, usual)
	if limit := d.Policy.MaxFileBytes; int64(len(run.Stdin)) > limit {
		return api.Refuse(api.ReasonTooLarge, "run.stdin", "run.stdin is larger than %d bytes", limit).WithLimit(limit)
	}
	var refusal *api.Refusal
	run.Fetch, refusal = addGlobs("run.fetch", nil, run.Fetch)
	return cmp.Or(refusal, checkArguments("run.args", run.Args),
		checkCeiling("run.timeout_ms", run.TimeoutMS, most.TimeoutMS), d.tidyLaunch("run", &run.Launch))
}

func checkArguments(target string, args []string) *api.Refusal {
	switch joined := strings.Join(args, " "); {
	case strings.ContainsRune(joined, 0):
		return api.Refuse(api.ReasonInvalidRequest, target, "an argument cannot hold a NUL character")
	case len(joined) > maxArgumentBytes:
		return api.Refuse(api.ReasonTooLarge, target, "the arguments are longer than %d bytes", maxArgumentBytes).WithLimit(maxArgumentBytes)
	}
	return nil
}

// tidyLaunch leaves zero for every limit that takes its default, and cleans the entry.
func (d *draft) tidyLaunch(field string, launch *api.Launch) (refusal *api.Refusal) {
	for _, limit := range []*int64{&launch.MemoryMB, &launch.CPUMS, &launch.StackMB, &launch.OutputBytes} {
		*limit = max(*limit, 0)
	}
	if len(launch.Env) == 0 {
		launch.Env = nil
	}
	if launch.Entry != "" {
		launch.Entry, refusal = d.cleanPath(field+".entry", strings.TrimRight(launch.Entry, `/\`))
	}
	return cmp.Or(refusal, checkEnv(field+".env", launch.Env),
		checkCeiling(field+".memory_mb", launch.MemoryMB, d.Policy.Ceilings.MemoryMB),
		checkCeiling(field+".cpu_ms", launch.CPUMS, d.Policy.Ceilings.TimeoutMS),
		checkCeiling(field+".stack_mb", launch.StackMB, d.Policy.MaxStackMB),
		checkCeiling(field+".output_bytes", launch.OutputBytes, d.Policy.MaxProgramOutputBytes))
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_.]*$`)

func checkEnv(target string, env map[string]string) *api.Refusal {
	size := 0
	for _, name := range slices.Sorted(maps.Keys(env)) {
		size += len(name) + len(env[name]) + 2
		if !variableName.MatchString(name) || strings.ContainsRune(env[name], 0) {
			return api.Refuse(api.ReasonInvalidRequest, target,
				"%s %q needs a name of letters, digits, _ and dots, and a value with no NUL", target, diagnostics.Clip(name, 80))
		}
	}
	if size > maxEnvBytes {
		return api.Refuse(api.ReasonTooLarge, target, "%s is larger than %d bytes", target, maxEnvBytes).WithLimit(maxEnvBytes)
	}
	return nil
}

// sandboxVariables are set in every sandbox, whatever its toolchain.
var sandboxVariables = []string{"HOME", "HOSTNAME", "PATH"}

// checkStart holds what the job starts, which a round may have taken over from its base, against the grant, the files
// and the toolchain.
func (d *draft) checkStart(seen buildgate.Inspection, grant buildgate.Grant) *api.Refusal {
	field, launch := "run", d.job.Launch()
	if d.job.Tests != nil {
		field = "tests"
	}
	isInEntry := func(f buildgate.File) bool { return strings.HasPrefix(f.Path+"/", launch.Entry+"/") }
	switch {
	case !d.job.Starts():
		return nil
	case d.job.RunsSuite() && !seen.HasRunner:
		return api.Refuse(api.ReasonInvalidRequest, "tests.suite", "the toolchain %s has no test runner; use tests.cases", d.job.Toolchain)
	case d.job.Calls() && seen.NoCalls:
		return api.Refuse(api.ReasonInvalidRequest, "tests.call", "the toolchain %s cannot call a function; give the cases stdin, or use the toolchain cpp", d.job.Toolchain)
	case launch.Entry != "" && !slices.ContainsFunc(d.job.Files, isInEntry):
		return api.Refuse(api.ReasonInvalidRequest, field+".entry", "%s.entry %q is not among the files or their folders", field, launch.Entry)
	}
	for _, name := range slices.Concat(sandboxVariables, seen.Variables) {
		if _, given := launch.Env[name]; given {
			return api.Refuse(api.ReasonInvalidRequest, field+".env", "%s.env cannot set %s, which the gate sets itself", field, name)
		}
	}
	return d.checkMayRun(field, grant)
}

func (a Admission) checkMayRun(field string, grant buildgate.Grant) *api.Refusal {
	switch {
	case a.Policy.DisableRun:
		return api.Refuse(api.ReasonDisabled, field, "the operator has switched off running programs")
	case !slices.Contains(grant.Scopes, buildgate.ScopeRun):
		return api.Refuse(api.ReasonInsufficientScope, field, "the token lacks the scope %q", buildgate.ScopeRun)
	}
	return nil
}
