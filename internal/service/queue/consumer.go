package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"github.com/buildgate/buildgate/internal/service/store"
)

// idlePoll is how often an idle consumer looks, in case it missed the doorbell.
const idlePoll = time.Second

// Config says what a consumer takes, and what it does with it.
type Config struct {
	// Urgent names classes of queues in the order in which they are served. Batch comes after them all. The queues of
	// one class take turns.
	Urgent [][]string
	Batch  []string
	// Slots is how many tasks run at once. One more may, if it is urgent and some are a batch's.
	Slots int
	// Handle works on one task. After an error the task comes again later, up to [MaxRetries] times.
	Handle func(queue string, ref store.Ref) error
	Log    *slog.Logger
}

// Consumer takes tasks. asynq can only poll, which is either slow or costly. So a consumer's asynq server has a Redis
// client of its own, with a hook that holds the poll until a doorbell rings and a slot is free.
type Consumer struct {
	config   Config
	queues   []string
	turns    *turns
	slots    slots
	running  sync.WaitGroup
	wake     chan struct{}
	stopping chan struct{}

	redis     *redis.Client
	doorbells *redis.PubSub
	server    *asynq.Server
}

// Consume starts a consumer, which takes nothing until it is opened.
func (q *Queue) Consume(config Config) (*Consumer, error) {
	classes := append(slices.Clone(config.Urgent), config.Batch)
	c := &Consumer{
		config: config, queues: slices.Concat(classes...), turns: newTurns(classes), slots: slots{size: config.Slots},
		wake: make(chan struct{}, 1), stopping: make(chan struct{}),
	}
	var err error
	c.redis, err = newClient(q.address, processHook(c.holdPoll))
	if err != nil {
		return nil, err
	}
	priorities, channels := map[string]int{}, []string{}
	for i, name := range c.queues {
		priorities[asynqName(name)], channels = len(c.queues)-i, append(channels, doorbell(name))
	}
	c.doorbells = c.redis.Subscribe(context.Background(), channels...)
	go func() {
		for range c.doorbells.ChannelWithSubscriptions() {
			c.ring()
		}
	}()
	c.server = asynq.NewServerFromRedisClient(c.redis, asynq.Config{
		Queues: priorities, StrictPriority: true,
		Concurrency:       2*config.Slots + 2, // never the bound: the slots are
		TaskCheckInterval: time.Nanosecond,    // the hook does the waiting
		RetryDelayFunc:    retryDelay, DelayedTaskCheckInterval: 2 * time.Second,
		ShutdownTimeout: callTimeout, Logger: logger{config.Log},
	})
	return c, c.server.Start(asynq.HandlerFunc(c.handle))
}

// Later is the error of a handler whose task must not come again before a time has passed.
type Later struct {
	After time.Duration
	Err   error
}

func (l *Later) Error() string { return l.Err.Error() }

// retryDelay doubles, and adds up to a quarter at random, so that tasks which failed together do not return together.
func retryDelay(retried int, err error, _ *asynq.Task) time.Duration {
	delay := time.Second << retried
	if later, ok := errors.AsType[*Later](err); ok {
		delay = max(delay, later.After)
	}
	delay = min(delay, time.Hour)
	return delay + rand.N(delay/4) + time.Second // asynq rounds the time down to a second
}

// Busy reports whether the consumer is open, and has no slot for an urgent task.
func (c *Consumer) Busy() bool { return c.slots.busy() }

// SetOpen says whether to take more tasks. Those that are running go on.
func (c *Consumer) SetOpen(open bool) {
	if c.slots.setOpen(open) {
		c.ring()
	}
}

// Close takes no more tasks, and waits for the handlers that are running.
func (c *Consumer) Close() {
	c.SetOpen(false)
	close(c.stopping)
	c.server.Stop()
	c.running.Wait()
	c.server.Shutdown()
	_ = c.doorbells.Close()
	_ = c.redis.Close()
}

func (c *Consumer) ring() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// holdPoll sees every command of the server's. One goroutine polls, each queue in turn, until one has a task.
func (c *Consumer) holdPoll(ctx context.Context, cmd redis.Cmder, next redis.ProcessHook) error {
	queue, isPoll := c.polled(cmd)
	if !isPoll {
		return next(ctx, cmd)
	}
	var err error = redis.Nil
	asked := !c.turns.skips(queue) && c.slots.free(c.isBatch(queue))
	if asked {
		err = next(ctx, cmd)
	}
	empty := errors.Is(err, redis.Nil)
	if asked && (err == nil || empty) {
		c.turns.polled(queue, !empty)
	}
	switch {
	case err == nil:
		c.slots.add(c.isBatch(queue), 1)
		c.running.Add(1)
	case redis.HasErrorPrefix(err, "NOSCRIPT"), empty && queue != c.queues[len(c.queues)-1]:
	case c.turns.endPass():
	default: // all are empty, or Redis is away, and asynq would ask again at once
		select {
		case <-c.wake:
		case <-c.stopping:
		case <-time.After(idlePoll):
		}
	}
	return err
}

func (c *Consumer) isBatch(queue string) bool { return slices.Contains(c.config.Batch, queue) }

// polled returns the queue that cmd takes a task from. That is the only script with a `paused` key.
func (c *Consumer) polled(cmd redis.Cmder) (string, bool) {
	const secondKey = 4 // after the command, the script, the number of keys and the first
	if args := cmd.Args(); len(args) > secondKey && (cmd.Name() == "evalsha" || cmd.Name() == "eval") {
		for _, name := range c.queues {
			if args[secondKey] == asynqKey(name, "paused") {
				return name, true
			}
		}
	}
	return "", false
}

func (c *Consumer) handle(ctx context.Context, task *asynq.Task) error {
	defer func() {
		c.slots.add(c.isBatch(task.Type()), -1)
		c.running.Done()
		c.ring()
	}()
	ref := store.ParseRef(string(task.Payload()))
	err := c.config.Handle(task.Type(), ref)
	if retried, _ := asynq.GetRetryCount(ctx); err != nil && retried >= MaxRetries {
		c.config.Log.Error("gave up on a task", "queue", task.Type(), "build", ref.ID, "tenant", ref.Tenant, "error", err)
		return nil // asynq would keep it for 90 days
	}
	return err
}

// logger lowers asynq's messages to the debug level: they repeat, many times over, that Redis is away.
type logger struct{ log *slog.Logger }

func (logger) Debug(...any)        {}
func (logger) Info(...any)         {}
func (l logger) Warn(args ...any)  { l.log.Debug("asynq", "text", fmt.Sprint(args...)) }
func (l logger) Error(args ...any) { l.Warn(args...) }
func (l logger) Fatal(args ...any) { l.log.Error("asynq", "text", fmt.Sprint(args...)) }
