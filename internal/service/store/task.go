package store

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
)

// Task asks the queue to bring a build to a worker, or to the sender of webhooks.
type Task struct {
	Queue  string
	Ref    Ref
	Ticket int
}

// Token returns the token that the build has for as long as it waits for this task.
func (t Task) Token() string { return "q" + strconv.Itoa(t.Ticket) }

// WebhookQueue holds ended builds whose webhook is to be sent.
const WebhookQueue = "webhook"

// LaneQueues returns a lane's queues, the most urgent first: builds that have waited once already, interactive builds,
// and the lines of batches.
func LaneQueues(lane api.Lane) (again, interactive, batch string) {
	return string(lane) + "-again", string(lane), string(lane) + "-batch"
}

func allQueues() []string {
	queues := []string{WebhookQueue}
	for _, lane := range []api.Lane{api.LaneFast, api.LaneFull} {
		again, interactive, batch := LaneQueues(lane)
		queues = append(queues, again, interactive, batch)
	}
	return queues
}

func (r reply) tasks() []Task {
	var tasks []Task
	for _, item := range r.list() {
		parts := strings.Fields(item.text())
		tasks = append(tasks, Task{Queue: parts[0], Ref: ParseRef(parts[1]), Ticket: reply{parts[2]}.int()})
	}
	return tasks
}

// QueueState is what the records say should be on one queue.
type QueueState struct {
	Name  string
	Depth int
	Age   time.Duration // of the oldest task
	// Oldest are the first few tasks that have waited for a while. Queues are first in, first out, so a task that was
	// lost is among them by the time when it would have been taken.
	Oldest []Task
}

// Queues returns the state of every queue. Oldest has only tasks that have waited for at least age.
func (s *Store) Queues(ctx context.Context, age time.Duration) ([]QueueState, error) {
	names, args := allQueues(), []any{age.Milliseconds(), sweepPage}
	for _, name := range names {
		args = append(args, name)
	}
	r, err := s.run(ctx, "queues", args...)
	var states []QueueState
	for i, queue := range r.list() {
		states = append(states, QueueState{
			Name: names[i], Depth: queue.at(0).int(), Age: time.Duration(queue.at(1).int64()) * time.Millisecond, Oldest: queue.at(2).tasks(),
		})
	}
	return states, err
}

// WebhookQueued notes that the queue has taken over a build's webhook.
func (s *Store) WebhookQueued(ctx context.Context, ref Ref) error {
	_, err := s.run(ctx, "webhook_queued", ref.String())
	return err
}
