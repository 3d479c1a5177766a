package store

import (
	"context"
	"time"
)

// sweepPage bounds the records that one script handles, since Redis serves no one else meanwhile.
const sweepPage = 100

// SweepTurn reports whether the caller is the one to sweep in this interval. If so it forgets dead workers, and
// returns the batches whose cancel is not complete. If nobody could sweep for longer than outage, Redis was probably
// away, so workers get the time of grace to renew their leases before anything counts as overdue.
func (s *Store) SweepTurn(ctx context.Context, interval, outage, grace time.Duration) (mine bool, cancelling []Ref, err error) {
	r, err := s.run(ctx, "sweep_turn", interval.Milliseconds(), outage.Milliseconds(), grace.Milliseconds())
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
