package queue

import (
	"log/slog"
	"strings"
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
	consumer, err := q.Consume(Config{Urgent: []string{"a"}, Slots: 1, Log: slog.Default(), Handle: func(ref store.Ref) error {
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
	time.Sleep(idlePoll)
	calls, _, _ := strings.Cut(raw.InfoMap(t.Context(), "commandstats").Val()["Commandstats"]["cmdstat_evalsha"], ",")
	if len(calls) > len("calls=99") || len(handled) > 0 {
		t.Errorf("an idle second had %s, and %d more tasks", calls, len(handled))
	}
}
