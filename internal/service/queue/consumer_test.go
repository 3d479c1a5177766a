package queue

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/store"
)

// If asynq's poll changed so that the hook missed it, the server would poll without a pause, and take tasks while closed.
func TestIdleConsumerWaitsForTheDoorbell(t *testing.T) {
	url := gatetest.Redis(t)
	q, err := Open(url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = q.Close() }()
	handled := make(chan store.Ref, 1)
	consumer, err := q.Consume(Config{Urgent: [][]string{{"a"}}, Slots: 1, Log: slog.Default(), Handle: func(_ string, ref store.Ref) error {
		handled <- ref
		return nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer consumer.Close()

	task := store.Task{Queue: "a", Ref: store.Ref{Tenant: "t", ID: "b_1"}}
	for range 2 {
		if err := q.Put(t.Context(), task); err != nil {
			t.Fatal(err)
		}
	}
	time.Sleep(idlePoll * 3 / 2)
	if lost, err := q.Lost(t.Context(), []store.Task{task}); err != nil || len(lost) > 0 {
		t.Fatalf("the task must wait while the consumer is closed: %v, %v", lost, err)
	}
	consumer.SetOpen(true)
	if got := <-handled; got != task.Ref {
		t.Errorf("got %v", got)
	}

	raw := gatetest.RedisClient(t, url)
	raw.ConfigResetStat(t.Context())
	time.Sleep(2 * idlePoll)
	stats := raw.InfoMap(t.Context(), "commandstats").Val()["Commandstats"]["cmdstat_evalsha"]
	var calls int
	if _, err := fmt.Sscanf(stats, "calls=%d", &calls); err != nil {
		t.Fatalf("Redis counted no poll at all: %q", stats)
	}
	if calls > 99 || len(handled) > 0 {
		t.Errorf("two idle seconds had %d calls, and %d more tasks", calls, len(handled))
	}
}

func TestQueuesOfOneClassTakeTurnsAndGoBeforeTheNextClass(t *testing.T) {
	q, err := Open(gatetest.Redis(t))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = q.Close() }()
	const waiting = "aaaabbcxxy"
	for i, name := range waiting {
		if err := q.Put(t.Context(), store.Task{Queue: string(name), Ref: store.Ref{Tenant: "t", ID: fmt.Sprint(i)}}); err != nil {
			t.Fatal(err)
		}
	}
	handled := make(chan string, len(waiting))
	consumer, err := q.Consume(Config{
		Urgent: [][]string{{"a", "b", "c"}, {"x", "y"}}, Slots: 1, Log: slog.Default(),
		Handle: func(queue string, _ store.Ref) error {
			time.Sleep(50 * time.Millisecond) // so that the slot comes free between two passes, not in one
			handled <- queue
			return nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer consumer.Close()
	consumer.SetOpen(true)
	order := ""
	for range waiting {
		order += <-handled
	}
	if order != "abcabaaxyx" {
		t.Errorf("got %s", order)
	}
}

func TestRetriesAreSpreadAndNeverEarlierThanAsked(t *testing.T) {
	seen := map[time.Duration]bool{}
	for range 20 {
		seen[retryDelay(3, nil, nil)] = true
		if got := retryDelay(0, &Later{After: time.Minute}, nil); got < time.Minute || got > 2*time.Minute {
			t.Errorf("asked for a minute, and got %v", got)
		}
		if got := retryDelay(0, &Later{After: 999 * time.Hour}, nil); got > 2*time.Hour {
			t.Errorf("a receiver could put it off for %v", got)
		}
	}
	if len(seen) < 10 {
		t.Errorf("20 retries had only %d delays", len(seen))
	}
}
