// Package budget shares a process's memory among tenants. Work says how many bytes it is about to hold, and waits
// until they fit. It knows no HTTP or Redis.
package budget

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// Least is the smallest budget that is of any use.
const Least = 16 << 20

var (
	// ErrShare says that the tenant's own other work holds all that one tenant may.
	ErrShare = errors.New("the tenant's share of memory is in use")
	// ErrFull says that other tenants hold the rest.
	ErrFull = errors.New("the memory for work in flight is in use")
)

// Budget is safe for concurrent use. An eighth of it is kept for small shares, so that they never wait for large ones.
type Budget struct {
	patience time.Duration

	mu           sync.Mutex
	small, large *pool
}

// New returns a budget of size bytes. A share waits for at most patience or, if that is zero, until its context ends.
func New(size int, patience time.Duration) *Budget {
	small, large := size/8, size-size/8
	return &Budget{patience: patience, small: newPool(small, small/4), large: newPool(large, large/2)}
}

// Used returns the bytes that are held.
func (b *Budget) Used() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.small.used + b.large.used
}

// Share is what one request or one build holds. It is for one goroutine.
type Share struct {
	budget *Budget
	tenant string
	uses   map[string]int
	pool   *pool
	bytes  int
}

// Share returns a share that holds nothing. Call Release when done with it.
func (b *Budget) Share(tenant string) *Share {
	return &Share{budget: b, tenant: tenant, uses: map[string]int{}, pool: b.small}
}

// Hold sets the bytes that the share holds for one use. If that is more than before, it can wait, and fail with
// [ErrShare], [ErrFull] or the context's error. A share that is larger than the whole budget runs nearly alone.
func (c *Share) Hold(ctx context.Context, use string, bytes int) error {
	total := bytes - c.uses[use]
	for _, held := range c.uses {
		total += held
	}
	large := c.budget.large
	if err := c.resize(ctx, min(total, large.size-large.trifle())); err != nil {
		return err
	}
	c.uses[use] = bytes
	return nil
}

// Drop gives back what the share holds for one use.
func (c *Share) Drop(use string) { _ = c.Hold(context.Background(), use, 0) } // only more can fail

// Release gives back all that the share holds.
func (c *Share) Release() {
	clear(c.uses)
	c.Drop("")
}

// InTheWay reports whether the share's tenant holds more than its share, while another waits who asks for no more than
// theirs. Any goroutine may call it.
func (c *Share) InTheWay() bool {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	p := c.pool
	return c.bytes > p.trifle() && p.held[c.tenant] > p.share && slices.ContainsFunc(p.waiting, func(w *waiter) bool {
		return w.share.tenant != c.tenant && p.besides(w)+w.bytes <= p.share
	})
}

func (c *Share) resize(ctx context.Context, bytes int) error {
	if bytes == c.bytes {
		return nil
	}
	w := c.ask(bytes)
	if w == nil {
		return nil
	}
	var impatient <-chan time.Time
	if c.budget.patience > 0 {
		impatient = time.After(c.budget.patience)
	}
	select {
	case err := <-w.answer:
		return err
	case <-impatient:
	case <-ctx.Done():
	}
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	w.pool.refuse(w) // unless it has just been answered
	c.budget.serve()
	err := <-w.answer
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// ask resizes the share at once and returns nil, or puts it in line.
func (c *Share) ask(bytes int) *waiter {
	b := c.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if bytes < c.bytes {
		c.pool.give(c, bytes)
		b.serve()
		return nil
	}
	w := &waiter{share: c, bytes: bytes, pool: b.small, answer: make(chan error, 1)}
	overflows := !b.small.fits(w) && len(b.large.waiting) == 0 && b.large.fits(w)
	if bytes > b.small.trifle() || overflows {
		w.pool = b.large
	}
	w.pool.waiting = append(w.pool.waiting, w)
	b.serve()
	w.pool.breakDeadlock()
	b.serve()
	return w
}

// serve answers all who can be. A share that moves to one pool makes room in the other.
func (b *Budget) serve() {
	for served := true; served; {
		served = b.large.serveOne() || b.small.serveOne()
	}
}
