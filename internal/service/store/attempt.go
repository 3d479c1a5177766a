package store

import (
	"context"
	"time"

	"github.com/buildgate/buildgate/api"
)

// Output is a piece of an attempt's live output, which starts Offset bytes into it.
type Output struct {
	Offset int
	Text   string
}

// Renew extends an attempt's lease and adds to the live output of its build and its run. It returns [ErrStale] if the
// attempt must stop.
func (s *Store) Renew(ctx context.Context, attempt Record, lease time.Duration, build, run Output, progress *api.Progress) error {
	r, err := s.run(ctx, "renew", attempt.Ref.String(), attempt.Token, lease.Milliseconds(), build.Offset, build.Text, run.Offset, run.Text, encode(progress))
	if err == nil && r.int() == 0 {
		return ErrStale
	}
	return err
}

// Why is the reason for queueing a build once more.
type Why string

// Only Retry counts the running attempt towards the build's limit on attempts.
const (
	Retry    Why = "retry"     // the worker was lost, or the gate was at fault
	PutBack  Why = "put-back"  // the worker is stopping, or cannot build
	HandOver Why = "hand-over" // the build needs the full lane
)

// Requeue queues a running build once more, or returns [ErrStale] if token is not its present one.
func (s *Store) Requeue(ctx context.Context, ref Ref, token string, why Why) ([]Task, error) {
	r, err := s.run(ctx, "requeue", ref.String(), token, string(why))
	if err == nil && r.at(0).text() == "stale" {
		return nil, ErrStale
	}
	return r.at(1).tasks(), err
}
