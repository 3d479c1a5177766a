package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// unmetered is how many bytes of records a call may read without asking its meter.
const unmetered = 64 << 10

// Meter finds the memory for a reply with this many bytes of records, before Redis sends it. Its error ends the call.
type Meter func(bytes int) error

type meterKey struct{}

type meter struct {
	ask     Meter
	allowed int
}

// WithMeter returns a context whose calls read no large record without the meter's leave. It is for one goroutine.
func WithMeter(ctx context.Context, ask Meter) context.Context {
	return context.WithValue(ctx, meterKey{}, &meter{ask, unmetered})
}

// ResetMeter is for a caller that no longer holds what it has read. Its next large read asks again.
func ResetMeter(ctx context.Context) {
	if m, ok := ctx.Value(meterKey{}).(*meter); ok {
		m.allowed = unmetered
	}
}

// metered repeats a call, with a larger allowance each time, until its reply fits. See `weigh`, in lua/lib/base.lua.
func metered(ctx context.Context, call func(allowance int) (reply, error)) (reply, error) {
	m, ok := ctx.Value(meterKey{}).(*meter)
	if !ok {
		return call(0)
	}
	for {
		r, err := call(m.allowed)
		refused, ok := errors.AsType[redis.Error](err)
		if !ok {
			return r, err
		}
		var needed int
		if n, _ := fmt.Sscanf(refused.Error(), "HEAVY %d", &needed); n == 0 {
			return r, err
		}
		needed = max(needed, 2*m.allowed) // a page names only what it has weighed so far
		if err := m.ask(needed); err != nil {
			return reply{}, err
		}
		m.allowed = needed
	}
}
