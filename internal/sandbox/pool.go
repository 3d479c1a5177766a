package sandbox

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

const (
	// retryAfter spaces out background starts that fail, as while the engine is down.
	retryAfter = 2 * time.Second
	// idleLife is how long a sandbox beyond the pool's size is kept unused.
	idleLife = 5 * time.Minute
	// asideLife is how long one is kept that is set aside.
	asideLife = 30 * time.Second
)

// PoolConfig describes sandboxes of one kind.
type PoolConfig struct {
	Name    string
	Backend Backend
	Limits  api.Limits
	Log     *slog.Logger
	// Size is how many are kept, started in the background. Max, if above zero, caps how many there are.
	Size, Max int
	// Spare keeps one that has served nobody, as far as Max allows, for the next tenant.
	Spare bool
	// OnDemand keeps that many only for a while after a caller has asked for one, and none otherwise.
	OnDemand bool
	// KeepIdle keeps those beyond Size too, however long they are idle.
	KeepIdle bool
	// Aside, if above zero, keeps up to that many used ones for a short while, and does not count them towards Size.
	Aside int
	// Prepare, if not nil, warms a new sandbox up. For one that a caller waits for, it should do only what pays at once.
	Prepare func(ctx context.Context, box *Box, awaited bool) error
}

// Pool starts sandboxes ahead of need, and owns each until it is gone. One that has served belongs to that tenant.
type Pool struct {
	config PoolConfig
	ctx    context.Context
	stop   context.CancelFunc
	tasks  sync.WaitGroup

	mu       sync.Mutex
	idle     []idleBox // the most recently used is last
	waiters  []*waiter // the oldest is first
	busy     int
	starting int
	awaited  int // those of starting that a caller may be waiting for
	evicted  int // those that were removed to make room
	warming  bool
	served   bool // a sandbox has been ready at some time
	failing  bool // the last start failed
	pausedTo time.Time
	askedAt  time.Time
}

type idleBox struct {
	*Box
	tenant string
	since  time.Time
}

// Need says which sandbox a caller can take.
type Need struct {
	// Tenant is what a used one must have been given back with: a tenant's name, or something narrower.
	Tenant string
	Limits api.Limits
	// Unused asks for one that has served nobody.
	Unused bool
	// Lowered takes one of the pool's even if Limits are lower than those that it was started with. Its tools and its
	// disk are then still sized for those.
	Lowered bool
}

func (c Need) fits(b idleBox) bool { return b.Uses == 0 || !c.Unused && b.tenant == c.Tenant }

type waiter struct {
	Need
	answer chan started
}

type started struct {
	box *Box
	err error
}

// NewPool returns a pool that starts to fill at once.
func NewPool(config PoolConfig) *Pool {
	p := &Pool{config: config}
	p.ctx, p.stop = context.WithCancel(context.Background())
	p.change(func() {})
	p.tasks.Go(func() {
		for tick := time.Tick(retryAfter); ; {
			select {
			case <-tick:
				p.change(func() {})
			case <-p.ctx.Done():
				return
			}
		}
	})
	return p
}

// Get returns a sandbox, which the caller gives back with Put or Discard. One with other limits than the pool's is
// started for the caller alone, unless the need takes a lowered one and the engine can make that.
func (p *Pool) Get(ctx context.Context, need Need) (*Box, error) {
	lowers := need.Lowered && p.config.Backend.ChangesLimits()
	if !lowers && !buildgate.SameResources(need.Limits, p.config.Limits) {
		return p.startAlone(ctx, need.Limits)
	}
	box, err := p.await(ctx, need)
	if err != nil || buildgate.SameResources(need.Limits, box.Limits) {
		return box, err
	}
	if err := box.limit(ctx, need.Limits); err != nil { // as when it holds more memory than that
		p.config.Log.Debug("a sandbox did not take other limits", "pool", p.config.Name, "error", err)
		p.Discard(box)
		return p.startAlone(ctx, need.Limits)
	}
	box.Limits = need.Limits
	return box, nil
}

func (p *Pool) startAlone(ctx context.Context, limits api.Limits) (*Box, error) {
	box, err := p.config.Backend.Start(ctx, limits, false)
	if err == nil {
		box.Limits, box.alone = limits, true
		p.change(func() { p.busy++ })
	}
	return box, err
}

// await takes the first sandbox that comes free or is started.
func (p *Pool) await(ctx context.Context, need Need) (*Box, error) {
	w := &waiter{need, make(chan started, 1)}
	p.change(func() { p.waiters, p.askedAt = append(p.waiters, w), time.Now() })
	select {
	case got := <-w.answer:
		return got.box, got.err
	case <-ctx.Done():
	case <-p.ctx.Done():
	}
	p.change(func() { p.waiters = slices.DeleteFunc(p.waiters, func(other *waiter) bool { return other == w }) })
	select {
	case got := <-w.answer: // it came just then
		if got.box != nil {
			p.Discard(got.box)
		}
	default:
	}
	return nil, context.Canceled
}

// Prime starts a sandbox for a caller who is about to ask, unless the pool has or is starting one.
func (p *Pool) Prime() {
	p.change(func() {
		if p.total()-p.setAside() == 0 && p.ctx.Err() == nil {
			p.start(true)
		}
	})
}

// Put gives back a sandbox in which nothing of a submission ran, or that was reset since, for the same tenant to use again.
func (p *Pool) Put(box *Box, tenant string) {
	if box.alone {
		p.Discard(box)
		return
	}
	box.Uses++
	p.change(func() {
		p.busy--
		p.idle = append(p.idle, idleBox{box, tenant, time.Now()})
	})
}

// Discard kills a sandbox. Its removal goes on behind the caller; Close waits for that.
func (p *Pool) Discard(box *Box) {
	box.hangUp()
	p.change(func() {
		p.busy--
		p.tasks.Go(box.Close)
	})
}

// Ready reports whether the pool keeps no sandboxes ahead of demand, or has had one ready and can still start them.
func (p *Pool) Ready() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.served && !p.failing || p.config.Size == 0 || p.config.OnDemand
}

// Stats counts the pool's sandboxes.
func (p *Pool) Stats() api.Pool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return api.Pool{Name: p.config.Name, Idle: len(p.idle), Busy: p.busy, Starting: p.starting, Evicted: p.evicted}
}

// Close removes every sandbox, and returns once they are gone. Callers must have given theirs back.
func (p *Pool) Close() {
	p.change(p.stop)
	p.tasks.Wait()
}

// size is how many sandboxes the pool keeps now.
func (p *Pool) size() int {
	if p.config.OnDemand && time.Since(p.askedAt) >= idleLife {
		return 0
	}
	return p.config.Size
}

func (p *Pool) total() int { return len(p.idle) + p.busy + p.starting }

func (p *Pool) setAside() (count int) {
	for _, b := range p.idle {
		if p.config.Aside > 0 && b.Uses > 0 {
			count++
		}
	}
	return count
}

// change applies a change under the lock, and then does whatever follows from the new state.
func (p *Pool) change(apply func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	apply()
	p.retire()
	if p.ctx.Err() != nil {
		return
	}
	p.waiters = slices.DeleteFunc(p.waiters, p.serve)
	for p.awaited < len(p.waiters) && p.makeRoom() {
		p.start(true)
	}
	// Sandboxes start one at a time, so that the first is ready sooner and running builds lose less processor time.
	wanting := p.total()-p.setAside() < p.size() || p.size() > 0 && (p.failing || p.lacksSpare())
	if wanting && !p.warming && time.Now().After(p.pausedTo) {
		p.start(false)
	}
}

func (p *Pool) lacksSpare() bool {
	return p.config.Spare && p.total() < p.config.Max && !slices.ContainsFunc(p.idle, func(b idleBox) bool { return b.Uses == 0 })
}

// retire removes the idle sandboxes that have died or are not needed.
func (p *Pool) retire() {
	aside := p.setAside()
	excess := p.total() - aside - p.size()
	keepsSpare := p.config.Spare && p.size() > 0
	p.idle = slices.DeleteFunc(p.idle, func(b idleBox) bool {
		select {
		case <-b.lost:
		case <-p.ctx.Done():
		default:
			if p.config.Aside > 0 && b.Uses > 0 { // the oldest is first
				if aside <= p.config.Aside && time.Since(b.since) < asideLife {
					return false
				}
				aside--
				p.tasks.Go(b.Close)
				return true
			}
			isSpare := keepsSpare && b.Uses == 0
			if isSpare || p.config.KeepIdle || excess <= 0 || time.Since(b.since) < idleLife {
				keepsSpare = keepsSpare && !isSpare
				return false
			}
		}
		excess--
		p.tasks.Go(b.Close)
		return true
	})
}

// serve gives the waiter the most recently used sandbox that fits, which is also the hottest. One that it has used with
// these limits comes first.
func (p *Pool) serve(w *waiter) bool {
	chosen := -1
	for i, b := range slices.Backward(p.idle) {
		if w.fits(b) && b.Uses > 0 && buildgate.SameResources(b.Limits, w.Limits) {
			chosen = i
			break
		}
		if w.fits(b) && chosen < 0 {
			chosen = i
		}
	}
	if chosen < 0 {
		return false
	}
	w.answer <- started{box: p.idle[chosen].Box}
	p.idle, p.busy = slices.Delete(p.idle, chosen, chosen+1), p.busy+1
	return true
}

// makeRoom reports whether one more may start. At the cap it removes the sandbox that has been idle longest, since
// no waiter could use that one.
func (p *Pool) makeRoom() bool {
	if p.config.Max <= 0 || p.total() < p.config.Max {
		return true
	}
	if len(p.idle) == 0 {
		return false
	}
	p.tasks.Go(p.idle[0].Close)
	p.idle, p.evicted = p.idle[1:], p.evicted+1
	if p.evicted&(p.evicted-1) == 0 { // ever more rarely
		p.config.Log.Warn("a tenant's warm sandbox had to make room for another's", "pool", p.config.Name, "times", p.evicted, "max", p.config.Max)
	}
	return true
}

func (p *Pool) start(awaited bool) {
	p.starting++
	if awaited {
		p.awaited++
	} else {
		p.warming = true
	}
	background := !awaited && p.served // readiness waits for the first
	p.tasks.Go(func() {
		box, err := p.prepare(awaited, background)
		p.change(func() { p.finishStart(box, err, awaited) })
	})
}

func (p *Pool) finishStart(box *Box, err error, awaited bool) {
	p.starting--
	if awaited {
		p.awaited--
	} else {
		p.warming = false
	}
	p.failing = err != nil
	switch {
	case err == nil:
		// The list is served from its end, so a tenant takes a sandbox that it has used before it claims this new one.
		p.idle, p.served = slices.Insert(p.idle, 0, idleBox{Box: box, since: time.Now()}), true
	case awaited && len(p.waiters) > 0:
		p.waiters[0].answer <- started{err: err}
		p.waiters = p.waiters[1:]
	case p.ctx.Err() == nil && !awaited:
		p.pausedTo = time.Now().Add(retryAfter)
		p.config.Log.Warn("a sandbox could not be started ahead", "pool", p.config.Name, "error", err)
	}
}

func (p *Pool) prepare(awaited, background bool) (*Box, error) {
	box, err := p.config.Backend.Start(p.ctx, p.config.Limits, background)
	if err != nil {
		return nil, err
	}
	box.Limits = p.config.Limits
	if p.config.Prepare != nil {
		err = p.config.Prepare(p.ctx, box, awaited)
	}
	if err == nil && background {
		ctx, cancel := context.WithTimeout(p.ctx, engineTimeout)
		defer cancel()
		err = box.promote(ctx)
	}
	if err != nil {
		box.Close()
		return nil, err
	}
	return box, nil
}
