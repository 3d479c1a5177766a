package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/buildgate/buildgate/api"
)

// A worker reports every ReportInterval, and counts as dead after ReportLife.
const (
	ReportInterval = 2 * time.Second
	ReportLife     = 10 * time.Second
)

// ReportWorker lists a worker. No batch's line runs out of patience on the tracks that it is serving.
func (s *Store) ReportWorker(ctx context.Context, worker api.Worker, serving []Track) error {
	args := []any{worker.ID, ReportLife.Milliseconds(), worker.Concurrency, encode(worker), 2 * ReportInterval.Milliseconds()}
	for _, track := range serving {
		args = append(args, string(track))
	}
	_, err := s.run(ctx, "worker_report", args...)
	return err
}

// WithdrawWorker takes a worker off the list.
func (s *Store) WithdrawWorker(ctx context.Context, id string) error {
	_, err := s.run(ctx, "worker_report", id, 0, 0, "{}", 0)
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
