package worker

import (
	"context"
	"errors"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/service/budget"
	"github.com/buildgate/buildgate/internal/service/store"
)

// DefaultInFlightBytes holds the sources of three of the largest submissions.
const DefaultInFlightBytes = 512 << 20

const (
	// keptOverhead is what a kept source takes besides its content.
	keptOverhead = 256
	// leastKept is the size of a job below which keeping its sources saves nothing: Redis sends them in the one call that a
	// changed file needs anyway.
	leastKept = 16 << 10
)

// load gives the job's files their contents, once there is memory for them. Redis is asked only for those that the
// worker has not kept from the tenant's earlier builds.
func (w *Worker) load(ctx context.Context, job *buildgate.Job, memory *budget.Share) error {
	blobs := job.Blobs()
	if err := memory.Hold(ctx, "sources", store.TotalSize(blobs)); err != nil {
		return err
	}
	var lacking []*buildgate.File
	for _, file := range blobs {
		var kept bool
		if file.Content, kept = w.sources.Get(job.Tenant + ":" + file.Digest); !kept {
			lacking = append(lacking, file)
		}
	}
	if err := patiently(ctx, func() error { return w.dispatcher.Store.Load(ctx, job.Tenant, lacking) }); err != nil {
		return err
	}
	if store.TotalSize(blobs) >= leastKept {
		for _, file := range lacking {
			w.sources.Put(job.Tenant+":"+file.Digest, file.Content, file.Size+keptOverhead)
		}
	}
	w.dispatcher.Metrics.Sources(store.TotalSize(lacking), store.TotalSize(blobs)-store.TotalSize(lacking))
	return nil
}

// patiently repeats a read for as long as Redis is away, which is no reason to use up one of the build's attempts.
func patiently(ctx context.Context, read func() error) error {
	for {
		err := read()
		if _, away := errors.AsType[*store.UnavailableError](err); !away || ctx.Err() != nil {
			return err
		}
		pause(ctx, retryPause)
	}
}
