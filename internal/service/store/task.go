package store

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// Task asks the queue to bring a build to a worker, or to the sender of webhooks.
type Task struct {
	Queue  string
	Ref    Ref
	Ticket int
	// StandIn, if set, is the task that will bring this one's build, since this one was taken for another's turn.
	StandIn *Task
}

// Token returns the token that the build has for as long as it waits for this task.
func (t Task) Token() string { return "q" + strconv.Itoa(t.Ticket) }

// WebhookQueue holds ended builds whose webhook is to be sent.
const WebhookQueue = "webhook"

func (r reply) tasks() []Task {
	var tasks []Task
	for _, item := range r.list() {
		parts := strings.Fields(item.text())
		task := Task{Queue: parts[0], Ref: ParseRef(parts[1]), Ticket: reply{parts[2]}.int()}
		if len(parts) > 3 {
			task.StandIn = &Task{Queue: parts[0], Ref: ParseRef(parts[3]), Ticket: reply{parts[4]}.int()}
		}
		tasks = append(tasks, task)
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
	r, err := s.run(ctx, "queues", age.Milliseconds(), sweepPage)
	var states []QueueState
	for _, queue := range r.list() {
		states = append(states, QueueState{
			Name: queue.at(0).text(), Depth: queue.at(1).int(),
			Age: time.Duration(queue.at(2).int64()) * time.Millisecond, Oldest: queue.at(3).tasks(),
		})
	}
	return states, err
}

// WebhookQueued notes that the queue has taken over a build's webhook.
func (s *Store) WebhookQueued(ctx context.Context, ref Ref) error {
	_, err := s.run(ctx, "webhook_queued", ref.String())
	return err
}
