package httpapi

import (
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
}

// digest returns the digest of what the job would be built with. It is empty with no worker, and while workers differ:
// then no cached verdict is known to be the one that a build would give. It refuses a job if workers are live and none
// can take it. That is never said from memory, since such a worker may just have come up.
func (f *fleet) digest(ctx context.Context, job *buildgate.Job) (string, error) {
	view := f.last.Load()
	if view == nil || time.Since(view.at) >= fleetMemory || len(view.serving(job)) == 0 {
		workers, err := f.store.Workers(ctx)
		if err != nil {
			return "", err
		}
		view = &fleetView{workers, time.Now()}
		f.last.Store(view)
	}
	switch toolchains := view.serving(job); {
	case len(toolchains) == 0 && len(view.workers) > 0:
		refusal := api.Refuse(api.ReasonDisabled, "toolchain", "no live worker serves the toolchain %s; see the workers' GATE_TOOLCHAINS", job.Toolchain)
		refusal.Ref, refusal.Labels = job.Ref, job.Labels
		return "", refusal
	case len(toolchains) == 1:
		return judge.DigestFor(job, toolchains[0]), nil
	}
	return "", nil
}

func (v *fleetView) serving(job *buildgate.Job) []api.Toolchain {
	return slices.DeleteFunc(toolchainsOf(v.workers), func(t api.Toolchain) bool { return t.Name != job.Toolchain })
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
