package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"github.com/buildgate/buildgate/internal/service/store"
)

// IdlePoll is how often an idle consumer looks, in case it missed the doorbell, which is the message that [Queue.Put] publishes.
const IdlePoll = time.Second

// Config says what a consumer takes, and what it does with it.
type Config struct {
	Queues []string
	// AtOnce bounds the calls of Handle that run together.
	AtOnce int
	// Handle works on one task. After an error the task comes again later, up to [MaxRetries] times.
	Handle func(ref store.Ref) error
	// Wants, if set, reports whether to take a task now.
	Wants func() bool
	// Idle, if set, is called in place of Handle when no task was taken. It returns how long to wait for the doorbell.
	Idle func() time.Duration
	Log  *slog.Logger
}

// Consumer takes tasks.
type Consumer struct {
	config   Config
	running  sync.WaitGroup
	wake     chan struct{}
	stopping chan struct{}

	redis     *redis.Client
	doorbells *redis.PubSub
	server    *asynq.Server
}

// Consume starts a consumer.
func (q *Queue) Consume(config Config) (*Consumer, error) {
	client, err := store.NewClient(q.address)
	if err != nil {
		return nil, err
	}
	c := &Consumer{config: config, redis: client, wake: make(chan struct{}, 1), stopping: make(chan struct{})}
	client.AddHook(pollHook{c})
	priorities, channels := map[string]int{}, []string{}
	for i, name := range config.Queues {
		priorities[asynqName(name)], channels = len(config.Queues)-i, append(channels, doorbell(name))
	}
	c.doorbells = client.Subscribe(context.Background(), channels...)
	go func() {
		for range c.doorbells.ChannelWithSubscriptions() {
			c.Wake()
		}
	}()
	c.server = asynq.NewServerFromRedisClient(client, asynq.Config{
		Queues: priorities, Concurrency: config.AtOnce,
		StrictPriority: true, TaskCheckInterval: time.Nanosecond, // for pollHook, which does the waiting
		RetryDelayFunc: retryDelay, DelayedTaskCheckInterval: 2 * time.Second,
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

// Close takes no more tasks, and waits for the handlers that are running.
func (c *Consumer) Close() {
	close(c.stopping)
	c.server.Stop()
	c.running.Wait()
	c.server.Shutdown()
	_ = c.doorbells.Close()
	_ = c.redis.Close()
}

// Wake makes a consumer that waits for the doorbell look now.
func (c *Consumer) Wake() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *Consumer) handle(ctx context.Context, task *asynq.Task) error {
	defer c.running.Done()
	ref := store.ParseRef(string(task.Payload()))
	err := c.config.Handle(ref)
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
