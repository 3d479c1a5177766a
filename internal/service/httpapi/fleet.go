package httpapi

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/service/store"
)

// fleetMemory spares most submissions a read of the workers' reports.
const fleetMemory = 250 * time.Millisecond

// fleet remembers the live workers.
type fleet struct {
	store *store.Store
	last  atomic.Pointer[fleetView]
}

type fleetView struct {
	workers []api.Worker
	at      time.Time
	// known are the workers or, while none is live, those that last were.
	known []api.Worker
}

// digest returns the digest of what the job would be built with. It is empty with no worker, and while workers differ:
// then no cached verdict is known to be the one that a build would give. It refuses a job if workers are live and none
// can take it. That is never said from memory, since such a worker may just have come up.
// It skips the parts of the job that no worker could build with the rest, so that its verdict is the same on any that takes it.
func (f *fleet) digest(ctx context.Context, job *buildgate.Job) (string, error) {
	view := f.last.Load()
	if view == nil || time.Since(view.at) >= fleetMemory || len(bestFor(job, view.workers)) < len(job.Toolchains()) {
		workers, err := f.store.Workers(ctx)
		if err != nil {
			return "", err
		}
		known := workers
		if len(workers) == 0 && view != nil {
			known = view.known
		}
		view = &fleetView{workers, time.Now(), known}
		f.last.Store(view)
	}
	served := bestFor(job, view.known)
	if len(served) == 0 && len(view.workers) > 0 {
		refusal := api.Refuse(api.ReasonDisabled, "toolchain", "no live worker serves the toolchain %s; see the workers' GATE_TOOLCHAINS", job.Toolchain)
		refusal.Ref, refusal.Labels = job.Ref, job.Labels
		return "", refusal
	}
	job.KeepServed(func(toolchain string) bool { return slices.Contains(served, toolchain) })
	return judge.DigestFor(job, toolchainsOf(view.workers)), nil
}

// bestFor returns the most of the job's toolchains that one worker serves, its own among them.
func bestFor(job *buildgate.Job, workers []api.Worker) (best []string) {
	for _, worker := range workers {
		served := slices.DeleteFunc(job.Toolchains(), func(name string) bool {
			return !slices.ContainsFunc(worker.Toolchains, func(t api.Toolchain) bool { return t.Name == name })
		})
		if slices.Contains(served, job.Toolchain) && cmp.Or(len(served)-len(best), slices.Compare(best, served)) > 0 {
			best = served
		}
	}
	return best
}

// toolchainsOf lists what the workers build with, each once.
func toolchainsOf(workers []api.Worker) []api.Toolchain {
	toolchains := []api.Toolchain{}
	for _, worker := range workers {
		for _, served := range worker.Toolchains {
			same := func(t api.Toolchain) bool { return t.Name == served.Name && t.Digest == served.Digest }
			if !slices.ContainsFunc(toolchains, same) {
				toolchains = append(toolchains, served)
			}
		}
	}
	return toolchains
}
