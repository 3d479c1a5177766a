package httpapi

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/store"
)

// fleetMemory spares most submissions a read of the workers' reports.
const fleetMemory = 250 * time.Millisecond

// fleet remembers what the workers build with.
type fleet struct{ last atomic.Pointer[fleetView] }

type fleetView struct {
	digest string
	at     time.Time
}

// digest returns the toolchain that any build would get. It is empty with no worker, and while workers disagree, as
// in an upgrade: then no cached verdict is known to be the one that a build would give.
func (f *fleet) digest(ctx context.Context, records *store.Store) (string, error) {
	if view := f.last.Load(); view != nil && time.Since(view.at) < fleetMemory {
		return view.digest, nil
	}
	workers, err := records.Workers(ctx)
	if err != nil || len(workers) == 0 {
		return "", err
	}
	view := &fleetView{at: time.Now()}
	if toolchains := toolchainsOf(workers); len(toolchains) == 1 {
		view.digest = toolchains[0].Digest
	}
	f.last.Store(view)
	return view.digest, nil
}

func toolchainsOf(workers []api.Worker) []api.Toolchain {
	toolchains := []api.Toolchain{}
	for _, worker := range workers {
		if !slices.ContainsFunc(toolchains, func(t api.Toolchain) bool { return t.Digest == worker.Toolchain.Digest }) {
			toolchains = append(toolchains, worker.Toolchain)
		}
	}
	return toolchains
}
