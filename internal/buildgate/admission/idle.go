package admission

import (
	"reflect"
	"slices"
)

// isIdle reports a round that is built just as its base was: it changes no source, no build file and no setting, and
// starts nothing new.
func (d *draft) isIdle() bool {
	job, from := d.job, d.from
	sameStart := job.Run == nil && (job.Tests == nil || from.Tests != nil && sameTests(*job.Tests, *from.Tests))
	if !sameStart || job.Entry != from.Entry || job.Limits != from.Limits || !reflect.DeepEqual(job.Options.Unusual(), from.Options.Unusual()) {
		return false
	}
	if slices.ContainsFunc(job.Changed, d.isBuilt) {
		return false
	}
	before := d.inspectBase()
	steering := slices.Concat(before.Settings, d.seen.Settings)
	for _, finding := range slices.Concat(before.Logic, d.seen.Logic) {
		steering = append(steering, finding.Path)
	}
	return !slices.ContainsFunc(steering, func(p string) bool {
		_, changed := slices.BinarySearch(job.Changed, p)
		return changed
	})
}
