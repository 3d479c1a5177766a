package store

import (
	"context"
	"time"
)

// Task asks the queue to bring news of a build to a worker, or to the sender of webhooks.
type Task struct {
	// Queue is a [Track], or [WebhookQueue].
	Queue  string
	Ref    Ref
	Ticket int
}

// WebhookQueue holds ended builds whose webhook is to be sent.
const WebhookQueue = "webhook"

func (r reply) tasks() []Task {
	var tasks []Task
	for _, item := range r.list() {
		tasks = append(tasks, Task{Queue: item.at(0).text(), Ref: ParseRef(item.at(1).text()), Ticket: item.at(2).int()})
	}
	return tasks
}

// Backlog is what waits under one name: a track's interactive builds, "TRACK-batch", "TRACK-again" or [WebhookQueue].
type Backlog struct {
	Name  string
	Depth int
	Age   time.Duration // of the oldest
}

// Backlogs returns them all.
func (s *Store) Backlogs(ctx context.Context) ([]Backlog, error) {
	r, err := s.run(ctx, "queues")
	var all []Backlog
	for _, item := range r.list() {
		all = append(all, Backlog{item.at(0).text(), item.at(1).int(), time.Duration(item.at(2).int64()) * time.Millisecond})
	}
	return all, err
}

// MissedWebhooks returns the tasks of some webhooks that the queue has not taken over within age.
func (s *Store) MissedWebhooks(ctx context.Context, age time.Duration) ([]Task, error) {
	r, err := s.run(ctx, "webhooks_missed", age.Milliseconds(), sweepPage)
	return r.tasks(), err
}

// WebhookQueued notes that the queue has taken over a build's webhook.
func (s *Store) WebhookQueued(ctx context.Context, ref Ref) error {
	_, err := s.run(ctx, "webhook_queued", ref.String())
	return err
}
