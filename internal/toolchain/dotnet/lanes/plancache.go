package lanes

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	// maxPlanBytes holds several hundred plans of one project each.
	maxPlanBytes = 24 << 20
	// planLife is how long a plan stays on disk.
	planLife = 7 * 24 * time.Hour
)

// planCache keeps plans in two generations: those not used while the newer one filled are dropped.
type planCache struct {
	dir string

	mu           sync.Mutex
	newer, older map[string][]byte
	size         int
	making       map[string]chan struct{}
}

func newPlanCache(dir string) *planCache {
	return &planCache{dir: dir, newer: map[string][]byte{}, making: map[string]chan struct{}{}}
}

// get returns the plan, and makes it if need be. Of the callers who want one plan, one at a time tries to make it, so
// that no build's time limit or cancellation fails another's.
func (c *planCache) get(ctx context.Context, key string, create func() (plan []byte, known bool, err error)) ([]byte, bool, error) {
	for {
		plan, found, other := c.claim(key)
		if found {
			return plan, true, nil
		}
		if other == nil {
			break
		}
		select {
		case <-other:
		case <-ctx.Done():
			return nil, false, ctx.Err()
		}
	}
	plan, known := c.read(key)
	var err error
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if known {
			c.keep(key, plan)
		}
		close(c.making[key])
		delete(c.making, key)
	}()
	if !known {
		if plan, known, err = create(); known {
			c.write(key, plan)
		}
	}
	return plan, known, err
}

// claim returns the plan, or a channel that closes when another caller has tried to make it, or else makes it this caller's turn.
func (c *planCache) claim(key string) (plan []byte, found bool, other <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if plan, found = c.newer[key]; found {
		return plan, true, nil
	}
	if plan, found = c.older[key]; found {
		c.keep(key, plan)
		return plan, true, nil
	}
	if other, busy := c.making[key]; busy {
		return nil, false, other
	}
	c.making[key] = make(chan struct{})
	return nil, false, nil
}

func (c *planCache) keep(key string, plan []byte) {
	weight := len(plan) + 256
	if weight > maxPlanBytes/2 {
		return
	}
	if c.size += weight; c.size > maxPlanBytes/2 {
		c.older, c.newer, c.size = c.newer, map[string][]byte{}, weight
	}
	c.newer[key] = plan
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
