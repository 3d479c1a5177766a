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

// servers returns what each live worker that can take the job would build it with. It reports false if workers are
// live and none of them can. That is never said from memory, since such a worker may just have come up.
func (f *fleet) servers(ctx context.Context, job *buildgate.Job) (toolchains []api.Toolchain, served bool, err error) {
	if view := f.last.Load(); view != nil && time.Since(view.at) < fleetMemory {
		if toolchains := serversOf(view.workers, job); len(toolchains) > 0 {
			return toolchains, true, nil
		}
	}
	workers, err := f.store.Workers(ctx)
	if err != nil {
		return nil, false, err
	}
	f.last.Store(&fleetView{workers, time.Now()})
	toolchains = serversOf(workers, job)
	return toolchains, len(toolchains) > 0 || len(workers) == 0, nil
}

func serversOf(workers []api.Worker, job *buildgate.Job) []api.Toolchain {
	return slices.DeleteFunc(toolchainsOf(workers), func(t api.Toolchain) bool { return t.Name != job.Toolchain })
}

// digest returns the digest of what the job would be built with, or refuses a job that no live worker can take. The
// digest is empty with no worker, and while workers differ, as in an upgrade: then no cached verdict is known to be the
// one that a build would give.
func (f *fleet) digest(ctx context.Context, job *buildgate.Job) (string, error) {
	toolchains, served, err := f.servers(ctx, job)
	switch {
	case err != nil:
		return "", err
	case !served:
		refusal := api.Refuse(api.ReasonDisabled, "toolchain", "no live worker serves the toolchain %s; see the workers' GATE_TOOLCHAINS", job.Toolchain)
		refusal.Ref, refusal.Labels = job.Ref, job.Labels
		return "", refusal
	case len(toolchains) == 1:
		return judge.DigestFor(job, toolchains[0]), nil
	}
	return "", nil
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
