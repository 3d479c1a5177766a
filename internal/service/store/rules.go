package store

import (
	"errors"
	"time"

	"github.com/buildgate/buildgate/api"
)

// Rules bound what a tenant stores, and for how long. Each build keeps the rules that it was accepted under, so workers
// need none of their own.
type Rules struct {
	MaxUnfinished, MaxStoredBytes int64
	MaxAttempts                   int
	Retention, QueueTimeout       time.Duration
	// ReleaseAfter, if not zero, is how long after its end a build is released: see [Store.Release].
	ReleaseAfter time.Duration
	// Weight is the tenant's share of the workers' time, against the others'.
	Weight float64
}

// DefaultRules returns the rules that the manual gives.
func DefaultRules() Rules {
	return Rules{MaxUnfinished: 200_000, MaxStoredBytes: 2 << 30, MaxAttempts: 3, Retention: 24 * time.Hour, QueueTimeout: time.Hour, Weight: 1}
}

// Check reports rules under which nothing could be built or read.
func (r Rules) Check() error {
	if min(r.MaxUnfinished, r.MaxStoredBytes, int64(r.MaxAttempts)) <= 0 {
		return errors.New("GATE_MAX_UNFINISHED, GATE_MAX_STORED_BYTES and GATE_MAX_ATTEMPTS must be above 0")
	}
	if min(r.Retention, r.QueueTimeout) < time.Second {
		return errors.New("GATE_RETENTION and GATE_QUEUE_TIMEOUT must be at least 1s")
	}
	return nil
}

func (r Rules) encode() []byte {
	return encode(map[string]any{
		"max_unfinished": r.MaxUnfinished, "max_bytes": r.MaxStoredBytes, "max_attempts": int64(r.MaxAttempts),
		"keep": r.Retention.Milliseconds(), "patience": r.QueueTimeout.Milliseconds(), "weight": r.Weight,
		"release_after": r.ReleaseAfter.Milliseconds(),
	})
}

// refusal returns the refusal for a bound that `lacks_room` named, and nil for any other outcome.
func (r Rules) refusal(outcome string) error {
	switch outcome {
	case "unfinished":
		return api.Refuse(api.ReasonQueueFull, "",
			"this would make more than %d unfinished builds; wait for some to end, or cancel some", r.MaxUnfinished).
			WithLimit(r.MaxUnfinished)
	case "bytes":
		return api.Refuse(api.ReasonQueueFull, "",
			"this would store more than %d bytes; a build's bytes are freed when it is deleted, or %v after it ends", r.MaxStoredBytes, r.Retention).
			WithLimit(r.MaxStoredBytes)
	case "oversize":
		return api.Refuse(api.ReasonTooLarge, "files",
			"this alone is more than the %d bytes that a tenant may store", r.MaxStoredBytes).WithLimit(r.MaxStoredBytes)
	}
	return nil
}
