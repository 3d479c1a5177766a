package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Idempotency ties a caller's key to one request, for as long as what that request made is kept.
type Idempotency struct {
	// Key is empty if the caller gave none.
	Key string
	// Request is a digest of the request.
	Request string
}

func (i Idempotency) name() string {
	if i.Key == "" {
		return ""
	}
	return digest(i.Key)
}

// RepeatedError says that an idempotency key was used before: by which request, and for which build or batch.
type RepeatedError struct{ ID, Request string }

func (e *RepeatedError) Error() string { return "the idempotency key already stands for " + e.ID }

// CheckUnused returns a [*RepeatedError] if the tenant has used key.
func (s *Store) CheckUnused(ctx context.Context, tenant, key string) error {
	if key == "" {
		return nil
	}
	r, err := s.run(ctx, "idempotency", tenant, digest(key))
	if err != nil || r.absent() {
		return err
	}
	return r.repeated()
}

func (r reply) repeated() error {
	id, request, _ := strings.Cut(r.text(), " ")
	return &RepeatedError{ID: id, Request: request}
}

// digest makes a caller's text fit to be part of a key.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
