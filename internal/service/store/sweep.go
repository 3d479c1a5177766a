package store

import (
	"context"
	"time"
)

// sweepPage bounds the records that one script handles, since Redis serves no one else meanwhile.
const sweepPage = 100

// SweepTurn reports whether the caller is the one to sweep in this interval. If so it forgets dead workers, and
// returns the batches whose cancel is not complete. After a gap in the turns that is longer than grace, nothing is
// overdue for that long again.
func (s *Store) SweepTurn(ctx context.Context, interval, grace time.Duration) (mine bool, cancelling []Ref, err error) {
	r, err := s.run(ctx, "sweep_turn", interval.Milliseconds(), grace.Milliseconds())
	for _, item := range r.list() {
		cancelling = append(cancelling, ParseRef(item.text()))
	}
	return !r.absent(), cancelling, err
}

// Overdue returns some of the running builds whose lease has run out, and of the queued builds that no worker took in
// time, with their jobs.
func (s *Store) Overdue(ctx context.Context) ([]Record, error) {
	r, err := s.run(ctx, "sweep_overdue", sweepPage)
	if err != nil {
		return nil, err
	}
	return r.records()
}

// Expire drops some of the builds and batches whose time is up, with the sources that nothing else needs.
func (s *Store) Expire(ctx context.Context) (more bool, err error) {
	r, err := s.run(ctx, "sweep_expire")
	return r.int() == 1, err
}
