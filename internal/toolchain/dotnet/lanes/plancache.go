package lanes

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/buildgate/buildgate/internal/buildgate/lru"
)

const (
	// maxPlanBytes holds several hundred plans of one project each.
	maxPlanBytes = 24 << 20
	// planLife is how long a plan stays on disk.
	planLife = 7 * 24 * time.Hour
)

// planCache keeps plans in memory and, if it has a folder, on disk.
type planCache struct {
	dir    string
	recent *lru.Cache[[]byte]

	mu     sync.Mutex
	making map[string]chan struct{} // each is closed when a caller has tried to make that plan
}

func newPlanCache(cacheDir string) *planCache {
	c := &planCache{recent: lru.New[[]byte](maxPlanBytes), making: map[string]chan struct{}{}}
	if cacheDir != "" {
		c.dir = filepath.Join(cacheDir, "plans")
	}
	return c
}

// get returns the plan, and makes it if need be. Of the callers who want one plan, one at a time tries to make it, so
// that no build's time limit or cancellation fails another's.
func (c *planCache) get(ctx context.Context, key string, create func() ([]byte, error)) ([]byte, error) {
	if plan, found := c.recent.Get(key); found {
		return plan, nil
	}
	endTurn, err := c.awaitTurn(ctx, key)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	if plan, found := c.recent.Get(key); found {
		return plan, nil
	}
	plan, found := c.read(key)
	if !found {
		plan, err = create()
		if err != nil {
			return nil, err
		}
		c.write(key, plan)
	}
	c.recent.Put(key, plan, len(plan)+256)
	return plan, nil
}

// awaitTurn returns once no other caller is making the plan.
func (c *planCache) awaitTurn(ctx context.Context, key string) (endTurn func(), err error) {
	for {
		c.mu.Lock()
		other, busy := c.making[key]
		if !busy {
			c.making[key] = make(chan struct{})
		}
		c.mu.Unlock()
		if !busy {
			return func() { c.endTurn(key) }, nil
		}
		select {
		case <-other:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *planCache) endTurn(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.making[key])
	delete(c.making, key)
}

func (c *planCache) read(key string) ([]byte, bool) {
	if c.dir == "" {
		return nil, false
	}
	plan, err := os.ReadFile(filepath.Join(c.dir, key))
	return plan, err == nil && len(plan) > 0
}

// write keeps a plan for the next process, and drops old ones. The disk is only a cache, so a failure costs only time.
func (c *planCache) write(key string, plan []byte) {
	if c.dir == "" || len(plan) == 0 || os.MkdirAll(c.dir, 0o700) != nil {
		return
	}
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > planLife {
			_ = os.Remove(filepath.Join(c.dir, entry.Name()))
		}
	}
	f, err := os.CreateTemp(c.dir, "new")
	if err != nil {
		return
	}
	_, err = f.Write(plan)
	if errors.Join(err, f.Close()) != nil || os.Rename(f.Name(), filepath.Join(c.dir, key)) != nil {
		_ = os.Remove(f.Name())
	}
}
