// Package queue carries builds' ids to the processes that work on them, and is the only importer of asynq. It may lose
// a task or bring one twice: the record in the store decides what is to be done.
package queue

import (
	"cmp"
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
	client, err := newClient(address)
	if err != nil {
		return nil, err
	}
	return &Queue{address: address, redis: client, client: asynq.NewClientFromRedisClient(client)}, nil
}

func newClient(address string, hooks ...redis.Hook) (*redis.Client, error) {
	client, err := store.NewClient(address)
	if err != nil {
		return nil, err
	}
	for _, hook := range append(hooks, processHook(evenWhenFull)) {
		client.AddHook(hook)
	}
	return client, nil
}

// Close closes the connections.
func (q *Queue) Close() error { return q.redis.Close() }

// Put queues a task, unless it is there already, and wakes the idle consumers.
func (q *Queue) Put(ctx context.Context, task store.Task) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := q.client.EnqueueContext(ctx, asynq.NewTask(task.Queue, []byte(task.Ref.String())),
		asynq.Queue(asynqName(task.Queue)), asynq.TaskID(taskID(task)), asynq.MaxRetry(MaxRetries), asynq.Timeout(taskTimeout))
	if err != nil && !errors.Is(err, asynq.ErrTaskIDConflict) {
		return err
	}
	return q.redis.Publish(ctx, doorbell(task.Queue), "").Err()
}

// Lost returns the tasks that are not waiting on their queue: never put there, or taken by a consumer.
func (q *Queue) Lost(ctx context.Context, tasks []store.Task) ([]store.Task, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	// asynq's inspector takes two round trips for each task, and denies a queue that Redis has forgotten the name of.
	pipeline, states := q.redis.Pipeline(), make([]*redis.SliceCmd, len(tasks))
	for i, task := range tasks {
		awaited := *cmp.Or(task.StandIn, &task)
		states[i] = pipeline.HMGet(ctx, asynqKey(task.Queue, "t:"+taskID(awaited)), "state")
	}
	if _, err := pipeline.Exec(ctx); err != nil {
		return nil, err
	}
	var lost []store.Task
	for i, task := range tasks {
		if states[i].Val()[0] != asynq.TaskStatePending.String() {
			lost = append(lost, task)
		}
	}
	return lost, nil
}

// Clear drops all the tasks that wait on a queue, if unneeded then still says that none of them is needed. A task is
// put after its record is written, so a record that is read after the task was seen cannot be missed.
func (q *Queue) Clear(ctx context.Context, name string, unneeded func() bool) error {
	if waiting, err := q.redis.LLen(ctx, asynqKey(name, "pending")).Result(); waiting == 0 || !unneeded() {
		return err
	}
	_, err := asynq.NewInspectorFromRedisClient(q.redis).DeleteAllPendingTasks(asynqName(name))
	return err
}

func taskID(task store.Task) string { return fmt.Sprintf("%s:%d", task.Ref, task.Ticket) }
func asynqName(queue string) string { return "gate-" + queue }
func doorbell(queue string) string  { return "gate:v1:doorbell:" + queue }

// asynqKey is the one piece of asynq's layout that this package relies on. The tests fail if it changes.
func asynqKey(queue, rest string) string { return "asynq:{" + asynqName(queue) + "}:" + rest }
