package store

import (
	"context"
	"crypto/rand"
	"time"
)

// Claim starts an attempt for a task that was taken from a queue, and returns the record with its job. On an
// interactive queue that is the build whose turn it is, which need not be the task's. The attempt is lost unless it is
// renewed within lease. It returns [ErrStale] if no build waits for the task.
func (s *Store) Claim(ctx context.Context, ref Ref, queue string, lease time.Duration) (Record, error) {
	return claimed(s.run(ctx, "claim",
		ref.String(), queue, string(TrackOfQueue(queue)), rand.Text(), lease.Milliseconds(), time.Now().UnixMicro()))
}

// Spare asks for an interactive build on one of Tracks that has waited for Waited, and is not one of the Barred tenants'.
type Spare struct {
	Tracks []Track
	Barred []string
	Waited time.Duration
}

// ClaimSpare is [Store.Claim] with no task.
func (s *Store) ClaimSpare(ctx context.Context, spare Spare, lease time.Duration) (Record, error) {
	tracks := ""
	for _, track := range spare.Tracks {
		tracks += " " + string(track)
	}
	args := []any{rand.Text(), lease.Milliseconds(), time.Now().UnixMicro(), spare.Waited.Milliseconds(), tracks}
	for _, tenant := range spare.Barred {
		args = append(args, tenant)
	}
	return claimed(s.run(ctx, "claim_spare", args...))
}

func claimed(r reply, err error) (Record, error) {
	if err != nil {
		return Record{}, err
	}
	if r.absent() {
		return Record{}, ErrStale
	}
	return r.record()
}

// Output is a piece of an attempt's live output, which starts Offset bytes into it.
type Output struct {
	Offset int
	Text   string
}

// Renew extends an attempt's lease and adds to the live output of its build and its run. It returns [ErrStale] if the
// attempt must stop.
func (s *Store) Renew(ctx context.Context, attempt Record, lease time.Duration, build, run Output) error {
	r, err := s.run(ctx, "renew", attempt.Ref.String(), attempt.Token, lease.Milliseconds(), build.Offset, build.Text, run.Offset, run.Text)
	if err == nil && r.int() == 0 {
		return ErrStale
	}
	return err
}

// Why is the reason for queueing a build once more.
type Why string

// Only Retry counts the running attempt towards the build's limit on attempts.
const (
	Retry    Why = "retry"     // the attempt or the task was lost, or the gate was at fault
	PutBack  Why = "put-back"  // the worker is stopping, or its engine is away
	HandOver Why = "hand-over" // the build needs the full lane
)

// Requeue queues a build once more, or returns [ErrStale] if token is not its present one.
func (s *Store) Requeue(ctx context.Context, ref Ref, token string, why Why) ([]Task, error) {
	r, err := s.run(ctx, "requeue", ref.String(), token, string(why))
	if err == nil && r.at(0).text() == "stale" {
		return nil, ErrStale
	}
	return r.at(1).tasks(), err
}
