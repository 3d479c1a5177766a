package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/buildgate/buildgate/api"
)

// ReportWorker lists a worker for the time of life. Zero takes it off the list.
func (s *Store) ReportWorker(ctx context.Context, worker api.Worker, life time.Duration) error {
	_, err := s.run(ctx, "worker_report", worker.ID, life.Milliseconds(), worker.Concurrency, encode(worker))
	return err
}

// Workers returns the workers that are alive, oldest first.
func (s *Store) Workers(ctx context.Context) ([]api.Worker, error) {
	r, err := s.run(ctx, "workers")
	workers := make([]api.Worker, len(r.list()))
	for i := range workers {
		if err := r.at(i).decode(&workers[i]); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(workers, func(a, b api.Worker) int { return cmp.Compare(a.ID, b.ID) })
	return workers, err
}
