package local

import (
	"context"
	"sync"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// useAgainAfter is well within the five minutes for which a pool keeps an unused sandbox that it did not start ahead.
const useAgainAfter = 3 * time.Minute

// KeepCompilers returns an engine whose resident compilers last until it is closed. Whenever a toolchain's has been unused
// for a while, it compiles the last job of its fast lane again. Nothing of that job runs.
func KeepCompilers(engine Engine) Engine {
	ctx, stop := context.WithCancel(context.Background())
	k := &keeper{Engine: engine, stop: stop, last: map[string]usedFor{}}
	k.upkeep.Go(func() { k.keepUp(ctx) })
	return k
}

type keeper struct {
	Engine
	stop   context.CancelFunc
	upkeep sync.WaitGroup

	mu   sync.Mutex
	last map[string]usedFor // by toolchain
}

type usedFor struct {
	job buildgate.Job
	at  time.Time
}

func (k *keeper) Build(ctx context.Context, job *buildgate.Job, live func(string)) (api.Result, error) {
	result, err := k.Engine.Build(ctx, job, live)
	if err == nil && job.Lane == api.LaneFast && buildgate.Cacheable(result) {
		used := usedFor{*job, time.Now()}
		used.job.Run, used.job.Tests = nil, nil
		k.mu.Lock()
		defer k.mu.Unlock()
		k.last[job.Toolchain] = used
	}
	return result, err
}

func (k *keeper) keepUp(ctx context.Context) {
	for tick := time.Tick(time.Minute); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		for _, job := range k.takeDue() {
			_, _ = k.Build(ctx, &job, nil) // if it fails it is not tried again, and the next build starts a compiler
		}
	}
}

func (k *keeper) takeDue() (jobs []buildgate.Job) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for toolchain, used := range k.last {
		if time.Since(used.at) >= useAgainAfter {
			jobs = append(jobs, used.job)
			delete(k.last, toolchain)
		}
	}
	return jobs
}

func (k *keeper) Close() error {
	k.stop()
	k.upkeep.Wait()
	return k.Engine.Close()
}
