package client

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/buildgate/buildgate/api"
)

type keyContext struct{}

// WithIdempotencyKey returns a context whose submission carries key in place of a random one, so that it starts one
// build or batch even if the calling program is restarted. Use the context for one submission.
func WithIdempotencyKey(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, keyContext{}, key)
}

func idempotencyKey(ctx context.Context) string {
	if key, _ := ctx.Value(keyContext{}).(string); key != "" {
		return key
	}
	return rand.Text()
}

// final is a failure that another attempt would repeat.
type final struct{ error }

// busy is a failure that the service expects to pass.
type busy struct {
	err   error
	after time.Duration
}

func (b *busy) Error() string { return b.err.Error() }

// retry calls attempt until it succeeds, fails for good, or has failed for longer than the client's patience. The clock
// starts at the first failure, so that a long wait which is cut off at its end is still tried again.
func (c *Client) retry(ctx context.Context, attempt func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 100*time.Millisecond, 3*time.Second
	var deadline time.Time
	var mayHaveStarted bool
	for ctx.Err() == nil {
		err := attempt()
		if err == nil {
			return nil
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(c.patience)
		}
		pause, hopeless := pauses.NextBackOff(), misconfigured(err)
		if f, ok := errors.AsType[*final](err); ok {
			err, hopeless = f.error, true
		} else if b, ok := errors.AsType[*busy](err); ok {
			err, pause = b.err, max(pause, b.after)
		}
		// A refusal speaks for its own attempt. It must not promise that an earlier one, whose answer was lost, did nothing.
		if refusal, ok := errors.AsType[*api.Refusal](err); !ok || refusal.ExecutionState == api.ExecutionUnknown {
			mayHaveStarted = true
		} else if mayHaveStarted && !hopeless {
			refusal.ExecutionState = api.ExecutionUnknown
		}
		if ctx.Err() == nil && (hopeless || time.Until(deadline) < pause) {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return ctx.Err()
}

func misconfigured(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || errors.Is(err, http.ErrSchemeMismatch)
}
