package buildgate

import (
	"reflect"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// isIdle reports a round that is built just as its base was: it changes no source, no build file and no setting, and
// starts nothing new.
func (d *draft) isIdle() bool {
	job, from := d.job, d.from
	sameStart := job.Run == nil && (job.Tests == nil || from.Tests != nil && sameTests(*job.Tests, *from.Tests))
	if !sameStart || job.Entry != from.Entry || job.Limits != from.Limits || !reflect.DeepEqual(job.Options.unusual(), from.Options.unusual()) {
		return false
	}
	if slices.ContainsFunc(job.Changed, func(p string) bool { return Compiles(d.toolchain, p) }) {
		return false
	}
	before, _ := d.toolchain.Inspect(from) // it was admitted
	steering := slices.Concat(before.Settings, d.seen.Settings)
	for _, finding := range slices.Concat(before.Logic, d.seen.Logic) {
		steering = append(steering, finding.Path)
	}
	return len(without(job.Changed, steering)) == len(job.Changed)
}

func idleRound(job *Job) api.Diagnostic {
	message := "This round changes no file of its base."
	if len(job.Changed) > 0 {
		message = "This round changes no source file and no build file, only " + diagnostics.Clip(strings.Join(job.Changed, ", "), 500) + "."
	}
	warning := gateWarning(api.CodeIdleRound, "", message)
	warning.Hint = "Send each changed file whole, under the path that it has in the base."
	return warning
}
