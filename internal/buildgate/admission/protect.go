package admission

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// sameTests leaves out the total time, which is the operator's. It compares what is stored, since a base's cases and its
// checker's files are not loaded.
func sameTests(a, b buildgate.Tests) bool {
	a.TotalMS = b.TotalMS
	storedA, _ := json.Marshal(a) // a job is stored as JSON
	storedB, _ := json.Marshal(b)
	return bytes.Equal(storedA, storedB)
}

// checkProtected refuses a round that touches a file, an option or the tests that its base protects.
func (d *draft) checkProtected() *api.Refusal {
	job, from := d.job, d.from
	if !from.Pins() {
		return nil
	}
	for _, p := range changedPaths(from, job) {
		if from.Guards(p) {
			return api.Refuse(api.ReasonProtectedBoundary, "files", "%q is protected, so it cannot be added, changed or deleted", p)
		}
	}
	var pinned string
	differences := languageDifferences(job.Options, from.Options)
	switch {
	case job.Entry != from.Entry:
		pinned = "entry"
	case job.Options.WarningsAsErrors != from.Options.WarningsAsErrors:
		pinned = "options.warnings_as_errors"
	case !slices.Equal(job.Options.AllowUncompiled, from.Options.AllowUncompiled):
		pinned = "options.allow_uncompiled"
	case len(differences) > 0:
		pinned = differences[0]
	case from.Tests == nil:
		return nil
	case !sameTests(*job.Tests, *from.Tests):
		pinned = "tests"
	// The tests run within these limits too, so more of one could turn a failure into a pass.
	case job.Limits.MemoryMB > from.Limits.MemoryMB:
		pinned = "limits.memory_mb"
	case job.Limits.CPUs > from.Limits.CPUs:
		pinned = "limits.cpus"
	case job.Limits.Pids > from.Limits.Pids:
		pinned = "limits.pids"
	default:
		return nil
	}
	return api.Refuse(api.ReasonProtectedBoundary, pinned, "the base is protected, which pins %s", pinned)
}

// checkPinnedLogic refuses a round that touches build logic on a protected base. Declarative settings are pinned too
// where a new one could undo what is protected: warnings_as_errors, a suite, logic, or another file of settings.
func (d *draft) checkPinnedLogic(now buildgate.Inspection) *api.Refusal {
	job, from := d.job, d.from
	if !from.Pins() {
		return nil
	}
	before := d.inspectBase()
	var pinned []string
	for _, finding := range slices.Concat(before.Logic, now.Logic) {
		pinned = append(pinned, finding.Path)
	}
	if from.Options.WarningsAsErrors || from.RunsSuite() || len(pinned) > 0 || slices.ContainsFunc(before.Settings, from.Guards) {
		pinned = slices.Concat(pinned, before.Settings, now.Settings)
	}
	slices.Sort(pinned)
	for _, p := range changedPaths(from, job) {
		if _, found := slices.BinarySearch(pinned, p); found {
			return api.Refuse(api.ReasonProtectedBoundary, "files", "the base is protected, which pins its build logic, so %q cannot be added, changed or deleted", p)
		}
	}
	return nil
}

func changedPaths(before, after *buildgate.Job) []string {
	var paths []string
	for _, f := range after.Files {
		if old, _ := before.File(f.Path); old.Digest != f.Digest {
			paths = append(paths, f.Path)
		}
	}
	for _, f := range before.Files {
		if _, ok := after.File(f.Path); !ok {
			paths = append(paths, f.Path)
		}
	}
	return paths
}
