package chaos

import (
	"math/rand/v2"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/worker"
)

// faults deals from a shuffled deck, so that even a short run has every kind.
type faults struct {
	t         *testing.T
	stack     *gatetest.Stack
	redis     *gatetest.Sentinels
	failovers int
	random    *rand.Rand
	deck      []string
	count     int
	thawing   sync.WaitGroup
}

func (f *faults) inject() {
	if len(f.deck) == 0 {
		f.deck = []string{"kill a worker", "kill a worker", "interrupt a worker", "freeze a worker", "kill the API", "kill Redis", "fail over"}
		f.random.Shuffle(len(f.deck), func(i, j int) { f.deck[i], f.deck[j] = f.deck[j], f.deck[i] })
	}
	kind := f.deck[0]
	f.deck, f.count = f.deck[1:], f.count+1
	victim := f.stack.Workers[f.random.IntN(len(f.stack.Workers))]
	restart := func(p *gatetest.Process, signal syscall.Signal) {
		p.Stop(signal)
		time.Sleep(time.Duration(f.random.IntN(1500)) * time.Millisecond)
		p.Restart()
	}
	f.t.Log(kind)
	switch kind {
	case "kill a worker":
		restart(victim, syscall.SIGKILL)
	case "interrupt a worker":
		restart(victim, syscall.SIGINT)
	case "freeze a worker":
		victim.Signal(syscall.SIGSTOP)
		f.thawing.Go(func() {
			time.Sleep(worker.DefaultLease + 3*time.Second)
			victim.Signal(syscall.SIGCONT)
		})
	case "kill the API":
		restart(f.stack.API, syscall.SIGKILL)
	case "kill Redis":
		f.redis.CrashBoth(time.Duration(f.random.IntN(1500)) * time.Millisecond)
	case "fail over":
		f.redis.FailOver()
		f.redis.Rejoin()
		f.failovers++
	}
}
