// Package queue carries builds' ids to the processes that work on them, and is the only importer of asynq. It may lose
// a task or bring one twice: the record in the store decides what is to be done.
package queue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"github.com/buildgate/buildgate/internal/service/store"
)

const (
	callTimeout = 2 * time.Second
	// taskTimeout replaces asynq's 30 minutes. Builds and webhooks keep their own time limits.
	taskTimeout = 24 * time.Hour
	// MaxRetries bounds the retries of a handler that fails. With the delays of retryDelay they take 3 to 4 hours.
	MaxRetries = 14
)

// Queue puts tasks on the queues. It is safe for concurrent use.
type Queue struct {
	address string
	redis   *redis.Client
	client  *asynq.Client
}

// Open returns the queues in the Redis at address. It does not connect.
func Open(address string) (*Queue, error) {
	client, err := store.NewClient(address)
	if err != nil {
		return nil, err
	}
	return &Queue{address: address, redis: client, client: asynq.NewClientFromRedisClient(client)}, nil
}

// Close closes the connections.
func (q *Queue) Close() error { return q.redis.Close() }

// Put queues a task, unless it is there already. It wakes the idle consumers even if Redis is too full for the task.
func (q *Queue) Put(ctx context.Context, task store.Task) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := q.client.EnqueueContext(ctx, asynq.NewTask(task.Queue, []byte(task.Ref.String())), asynq.Queue(asynqName(task.Queue)),
		asynq.TaskID(fmt.Sprintf("%s:%d", task.Ref, task.Ticket)), asynq.MaxRetry(MaxRetries), asynq.Timeout(taskTimeout))
	if errors.Is(err, asynq.ErrTaskIDConflict) {
		err = nil
	}
	return errors.Join(err, q.redis.Publish(ctx, doorbell(task.Queue), "").Err())
}

// Clear drops all the tasks that wait on a queue.
func (q *Queue) Clear(name string) error {
	_, err := asynq.NewInspectorFromRedisClient(q.redis).DeleteAllPendingTasks(asynqName(name))
	return err
}

func asynqName(queue string) string { return "gate2-" + queue }
func doorbell(queue string) string  { return "gate:v2:doorbell:" + queue }
