package queue

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// processHook is a [redis.Hook] on single commands.
type processHook func(ctx context.Context, cmd redis.Cmder, next redis.ProcessHook) error

func (processHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (processHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (h processHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error { return h(ctx, cmd, next) }
}

// evenWhenFull lets asynq's scripts run in a Redis that has reached its memory limit. Otherwise the builds that were
// accepted before then could not be taken, and so would never end and free their room. The store refuses new ones.
func evenWhenFull(ctx context.Context, cmd redis.Cmder, next redis.ProcessHook) error {
	err := next(ctx, cmd)
	if !redis.IsOOMError(err) {
		return err
	}
	switch args := cmd.Args(); cmd.Name() {
	case "evalsha":
		return redis.ErrNoScript // which makes go-redis send the script's text
	case "eval":
		if text, ok := args[1].(string); ok {
			args[1] = "#!lua flags=allow-oom\n" + text
			cmd.SetErr(nil)
			return next(ctx, cmd)
		}
	case "sadd": // asynq lists a queue's name before its first task, but delivers without that
		return nil
	}
	return err
}
