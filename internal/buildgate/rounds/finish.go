package rounds

import (
	"slices"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/blame"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// Finish returns the ended build. It marks the diagnostics with this job's authors and against this job's baseline, so
// the result may be a cached one from another job.
func Finish(build api.Build, job *buildgate.Job, result api.Result, sources blame.Sources, now time.Time) api.Build {
	result.Diagnostics = append([]api.Diagnostic{}, result.Diagnostics...)
	result.Counts.Fixed = nil
	if judged := result.Status == api.StatusPassed || result.Status == api.StatusFailed; judged && job.Idle {
		result.Diagnostics = append(result.Diagnostics, idleRound(job))
		result.Counts.Warnings++
	}
	for i := range result.Diagnostics {
		result.Diagnostics[i].New = nil
	}
	build.Result, build.FinishedAt, build.Fixed, build.Unchecked = result, now.UTC(), nil, nil
	if job.Base != "" {
		mark(job, &build)
	}
	if job.Base != "" && build.Status == api.StatusFailed {
		build.ChangedBy = job.History.Authors
		blame.Causes(job, build.Diagnostics, sources, func(d api.Diagnostic) bool {
			return job.Baseline != nil && slices.Contains(job.Baseline.Caused, fingerprint(d))
		})
		keepBreakers(job.Baseline, build.Diagnostics)
	}
	for i := range build.Diagnostics {
		attribute(job, &build.Diagnostics[i])
	}
	markTests(job, &build)
	build.Progress = nil
	// Two machines' clocks can differ, and a time is never negative.
	since := func(t time.Time) int64 { return max(now.Sub(t).Milliseconds(), 0) }
	build.Timings = api.Timings{TotalMS: since(build.CreatedAt)}
	if !build.StartedAt.IsZero() {
		build.Timings.BuildMS = since(build.StartedAt)
	}
	build.Timings.QueuedMS = max(build.Timings.TotalMS-build.Timings.BuildMS, 0)
	return build
}

// withAuthors returns places with who may write each one's file. A cause keeps who made the change.
func withAuthors(job *buildgate.Job, places []api.Related) []api.Related {
	places = slices.Clone(places)
	for i, place := range places {
		if !place.Cause {
			places[i].Author = job.WriterOf(place.Path)
		}
	}
	return places
}

// attribute names who can mend a diagnostic. Nobody can change a guarded file, so the compiler's error in one goes to
// the first related place that is not guarded.
func attribute(job *buildgate.Job, d *api.Diagnostic) {
	d.Author = job.WriterOf(d.Path)
	places := withAuthors(job, d.Places())
	d.SetPlaces(places)
	if len(places) == 0 || d.Origin != api.OriginCompiler || !job.Guards(d.Path) {
		return
	}
	if i := slices.IndexFunc(places, func(place api.Related) bool { return !job.Guards(place.Path) }); i >= 0 {
		d.Author = places[i].Author
	}
}

func idleRound(job *buildgate.Job) api.Diagnostic {
	message := "This round changes no file of its base."
	if len(job.Changed) > 0 {
		message = "This round changes no source file and no build file, only " + diagnostics.Clip(strings.Join(job.Changed, ", "), 500) + "."
	}
	warning := buildgate.GateWarning(api.CodeIdleRound, "", message)
	warning.Hint = "Send each changed file whole, under the path that it has in the base."
	return warning
}
