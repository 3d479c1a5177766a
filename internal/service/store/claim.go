package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"
)

// Kind says whether a caller waits for a build.
type Kind string

// The kinds of build.
const (
	Interactive Kind = "interactive"
	BatchLine   Kind = "batch"
)

// Kind returns the kind of the record's build.
func (r Record) Kind() Kind {
	if r.Build.Batch != "" {
		return BatchLine
	}
	return Interactive
}

// SpareAfter is how long a build is left to an ordinary slot that may come free, on any worker.
const SpareAfter = 50 * time.Millisecond

// Offer is the room that a worker has in one lane.
type Offer struct {
	Tracks []Track `json:"tracks"`
	// Free is an ordinary slot, which takes any build.
	Free bool `json:"free"`
	// Extra is a slot for an interactive build, unless its tenant has had far more than its share.
	Extra bool `json:"extra"`
	// Spare has the kinds of build that a spare slot takes, each with the tenants that it bars. It takes only a build
	// whose turn it is, and which has waited for SpareAfter.
	Spare map[Kind]map[string]bool `json:"spare"`
}

// Claim starts an attempt on the build whose turn it is, and returns the record with its job. The attempt is lost
// unless it is renewed within lease. It returns [ErrStale] if no build fits the offer.
//
// task, unless it is zero, is what the queue brought. That is only news that a build waits, and need not be the build
// that starts. If it no longer waits, none does.
func (s *Store) Claim(ctx context.Context, task Ref, offer Offer, lease time.Duration) (Record, error) {
	brought := ""
	if task != (Ref{}) {
		brought = task.String()
	}
	if offer.Spare == nil {
		offer.Spare = map[Kind]map[string]bool{} // Lua takes null for true
	}
	terms := struct {
		Offer
		Group      string `json:"group"`
		SpareAfter int64  `json:"spare_after"`
	}{offer, digest(fmt.Sprint(slices.Sorted(slices.Values(offer.Tracks)))), SpareAfter.Milliseconds()}
	r, err := s.run(ctx, "claim", brought, rand.Text(), lease.Milliseconds(), time.Now().UnixMicro(), encode(terms))
	switch {
	case err != nil:
		return Record{}, err
	case r.absent():
		return Record{}, ErrStale
	}
	return r.record()
}
