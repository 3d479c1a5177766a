package queue

import (
	"fmt"
	"log/slog"
	"sync/atomic"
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
	var open atomic.Bool
	consumer, err := q.Consume(Config{Queues: []string{"b", "a"}, AtOnce: 1, Wants: open.Load, Log: slog.Default(), Handle: func(ref store.Ref) error {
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
	time.Sleep(IdlePoll * 3 / 2)
	if len(handled) > 0 {
		t.Fatal("the task must wait while the consumer wants none")
	}
	open.Store(true)
	if got := <-handled; got != task.Ref {
		t.Errorf("got %v", got)
	}

	raw := gatetest.RedisClient(t, url)
	raw.ConfigResetStat(t.Context())
	time.Sleep(2 * IdlePoll)
	stats := raw.InfoMap(t.Context(), "commandstats").Val()["Commandstats"]["cmdstat_evalsha"]
	var calls int
	if _, err := fmt.Sscanf(stats, "calls=%d", &calls); err != nil {
		t.Fatalf("Redis counted no poll at all: %q", stats)
	}
	if calls > 99 || len(handled) > 0 {
		t.Errorf("two idle seconds had %d calls, and %d more tasks", calls, len(handled))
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
