package queue

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

// pollHook is all that the gate knows of asynq's insides. asynq can only poll, which is either slow or costly. So a
// consumer's server has a Redis client of its own, on which this hook holds the poll until a doorbell rings. It changes
// no command. A test fails if a new asynq polls in another way.
type pollHook struct{ *Consumer }

func (pollHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (pollHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

// ProcessHook sees every command. One goroutine polls, each queue in its order, until one has a task or fails.
func (h pollHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		place := slices.IndexFunc(h.config.Queues, func(queue string) bool { return polls(cmd, queue) })
		if place < 0 {
			return next(ctx, cmd)
		}
		var err error = redis.Nil
		if !h.stopped() && (h.config.Wants == nil || h.config.Wants()) {
			err = next(ctx, cmd)
		}
		switch {
		case err == nil:
			h.running.Add(1)
		case redis.HasErrorPrefix(err, "NOSCRIPT"), errors.Is(err, redis.Nil) && place < len(h.config.Queues)-1:
		default: // all are empty, or Redis is away or full, and asynq would ask again at once
			h.idle()
		}
		return err
	}
}

// polls reports whether cmd takes a task from the queue. That is the only script with a `paused` key.
func polls(cmd redis.Cmder, queue string) bool {
	const secondKey = 4 // after the command, the script, the number of keys and the first
	args := cmd.Args()
	return len(args) > secondKey && args[secondKey] == "asynq:{"+asynqName(queue)+"}:paused"
}

func (h pollHook) idle() {
	wait := IdlePoll
	if h.config.Idle != nil && !h.stopped() {
		wait = h.config.Idle()
	}
	select {
	case <-h.wake:
	case <-h.stopping:
	case <-time.After(wait):
	}
}

func (h pollHook) stopped() bool {
	select {
	case <-h.stopping:
		return true
	default:
		return false
	}
}
