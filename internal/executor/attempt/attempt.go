// Package attempt has the rules around one try at a job: the cache, recovery from a panic, and what follows a hand-over
// or a fault. The worker and the gate with no service both build through it, so they cannot come to differ.
package attempt

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
)

// Builder builds jobs, and says with what.
type Builder interface {
	buildgate.Builder
	Toolchains() []api.Toolchain
}

// Attempt is one try at a job.
type Attempt struct {
	Job *buildgate.Job
	// Number counts from 1, and leaves out hand-overs. A fault on attempt Max is final.
	Number, Max int
	// Cached, if not nil, returns the result that is kept under a key, and reports whether there is one.
	Cached func(key string) (api.Result, bool)
	// Live is as for [buildgate.Builder].
	Live func(text string)
	Log  *slog.Logger
}

// Next is what follows an attempt.
type Next int

// After a fault that is final, an attempt has Ended with the verdict "error".
const (
	Ended      Next = iota
	HandedOver      // the job goes to the full lane, which costs it no attempt
	Retry           // the gate was at fault
	Stopped         // the context ended
)

// Outcome is what came of an attempt.
type Outcome struct {
	Next   Next
	Result api.Result // if it has Ended
	Cached bool
	// CacheKey, unless it is empty, is the key to keep Result under.
	CacheKey string
	// Reason says why it was HandedOver, in one of a few fixed words.
	Reason string
	// Fault is set whenever the gate was at fault, even if that is final.
	Fault error
}

// Run makes the attempt.
func (a Attempt) Run(ctx context.Context, builder Builder) Outcome {
	outcome, err := a.build(ctx, builder)
	if err == nil {
		return outcome
	}
	if handOver, ok := errors.AsType[*buildgate.HandOver](err); ok && a.Job.Lane == api.LaneFast {
		a.Log.Info("handed over to the full lane", "reason", handOver.Reason, "detail", a.Job.Unvetted(handOver.Detail))
		return Outcome{Next: HandedOver, Reason: handOver.Reason}
	}
	if ctx.Err() != nil {
		return Outcome{Next: Stopped}
	}
	return a.Fail(err)
}

// Fail returns what follows a fault of the gate's.
func (a Attempt) Fail(err error) Outcome {
	if fault, known := errors.AsType[*buildgate.Fault](err); !known || fault.Code != api.CodeBadChecker {
		a.Log.Warn("the gate is at fault", "attempt", a.Number, "error", err)
	}
	if a.Number >= a.Max || buildgate.IsFinal(err) {
		return Outcome{Next: Ended, Result: buildgate.FaultResult(a.Job, err), Fault: err}
	}
	return Outcome{Next: Retry, Fault: err}
}

// Unisolated reports whether the fault is a sandbox that failed its checks.
func Unisolated(err error) bool {
	fault, known := errors.AsType[*buildgate.Fault](err)
	return known && fault.Code == api.CodeNotIsolated
}

func (a Attempt) build(ctx context.Context, builder Builder) (outcome Outcome, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			a.Log.Error("panic", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			err = errors.New("the gate panicked; its log says where")
		}
	}()
	digest := judge.DigestFor(a.Job, builder.Toolchains())
	key := judge.CacheKey(a.Job, digest)
	if key != "" && a.Job.Options.Cache && a.Cached != nil {
		if result, found := a.Cached(key); found {
			return Outcome{Result: result, Cached: true, CacheKey: key}, nil
		}
	}
	outcome.Result, err = builder.Build(ctx, a.Job, a.Live)
	// If the feed changed during the build, it is unknown which one the verdict follows from.
	if judge.Cacheable(outcome.Result) && judge.DigestFor(a.Job, builder.Toolchains()) == digest {
		outcome.CacheKey = key
	}
	return outcome, err
}
