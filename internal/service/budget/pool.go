package budget

import (
	"cmp"
	"slices"
)

// pool is a part of the budget, with those who wait for it. The budget's lock guards it.
type pool struct {
	size, share, used int
	held              map[string]int
	// turns numbers each tenant's last answer, so that tenants who hold the same go in rotation.
	turns   map[string]int
	turn    int
	waiting []*waiter
}

// waiter is a share that wants to be this many bytes, in this pool.
type waiter struct {
	share  *Share
	bytes  int
	pool   *pool
	answer chan error
}

func newPool(size, share int) *pool {
	return &pool{size: size, share: share, held: map[string]int{}, turns: map[string]int{}}
}

// trifle is an amount that is too small to hold up anyone.
func (p *pool) trifle() int { return p.size / 16 }

// has returns what the waiter holds of this pool already.
func (p *pool) has(w *waiter) int {
	if w.share.pool != p {
		return 0
	}
	return w.share.bytes
}

// besides returns what the waiter's tenant holds in its other shares.
func (p *pool) besides(w *waiter) int { return p.held[w.share.tenant] - p.has(w) }

// withinShare lets a single share pass the share, or the largest requests could never be served.
func (p *pool) withinShare(w *waiter) bool {
	return p.besides(w)+w.bytes <= p.share || p.besides(w) <= p.trifle()
}

func (p *pool) fits(w *waiter) bool { return p.withinShare(w) && p.used-p.has(w)+w.bytes <= p.size }

// give makes a share this many bytes of this pool.
func (p *pool) give(c *Share, bytes int) {
	c.pool.used -= c.bytes
	c.pool.held[c.tenant] -= c.bytes
	c.pool, c.bytes = p, bytes
	p.used += bytes
	p.held[c.tenant] += bytes
}

// serveOne serves the first in line who fits: work that has begun, and then the tenant who holds the least. Only a
// trifle may pass one who waits for room, or a stream of middling shares would keep a large one out for ever.
func (p *pool) serveOne() bool {
	slices.SortStableFunc(p.waiting, func(a, b *waiter) int {
		first, second := a.share.tenant, b.share.tenant
		return cmp.Or(p.has(b)-p.has(a), p.held[first]-p.held[second], p.turns[first]-p.turns[second])
	})
	blocked, overShare := false, map[string]bool{}
	for _, w := range p.waiting {
		tenant := w.share.tenant
		mayPass := !blocked && !overShare[tenant] || p.has(w) > 0 || p.besides(w)+w.bytes <= p.trifle()
		switch {
		case !mayPass:
		case p.fits(w):
			p.give(w.share, w.bytes)
			p.tell(w, nil)
			return true
		case p.withinShare(w):
			blocked = true
		default:
			overShare[tenant] = true
		}
	}
	return false
}

// breakDeadlock lets only one share wait while it holds something, since two could each be waiting for the other.
func (p *pool) breakDeadlock() {
	holders := slices.DeleteFunc(slices.Clone(p.waiting), func(w *waiter) bool { return p.has(w) == 0 })
	if len(holders) > 1 {
		p.refuse(slices.MaxFunc(holders, func(a, b *waiter) int {
			return cmp.Or(p.held[a.share.tenant]-p.held[b.share.tenant], p.has(b)-p.has(a))
		}))
	}
}

func (p *pool) refuse(w *waiter) {
	if !slices.Contains(p.waiting, w) {
		return
	}
	if ownFault := !p.withinShare(w) || p.besides(w) > p.used/2; ownFault {
		p.tell(w, ErrShare)
	} else {
		p.tell(w, ErrFull)
	}
}

func (p *pool) tell(w *waiter, err error) {
	p.waiting = slices.DeleteFunc(p.waiting, func(other *waiter) bool { return other == w })
	p.turn++
	p.turns[w.share.tenant] = p.turn
	w.answer <- err
}
