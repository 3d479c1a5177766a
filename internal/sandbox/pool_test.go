package sandbox

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/workspace"
)

// newPool returns a pool of boxes with nothing in them, and checks in the end that closing it removed them all.
func newPool(t *testing.T, config PoolConfig) *Pool {
	owner := must(workspace.NewOwner(t.TempDir()))
	config.Backend, config.Limits, config.Log = &Host{Owner: owner, Log: slog.Default()}, limits, slog.New(slog.DiscardHandler)
	p := NewPool(config)
	t.Cleanup(func() {
		if p.Close(); len(must(os.ReadDir(filepath.Join(owner.Root, owner.ID)))) > 0 {
			t.Error("a workspace was left")
		}
	})
	return p
}

func get(t *testing.T, p *Pool, tenant string) *Box {
	return must(p.Get(t.Context(), Need{Tenant: tenant, Limits: limits}))
}

func TestAUsedSandboxGoesOnlyToItsTenant(t *testing.T) {
	p := newPool(t, PoolConfig{Max: 1})
	first := get(t, p, "one")
	p.Put(first, "one")
	if again := get(t, p, "one"); again != first {
		t.Fatal("the tenant did not get its own back")
	}
	p.Put(first, "one")
	other := get(t, p, "two")
	if other == first || p.Stats().Idle != 0 {
		t.Fatalf("another tenant got it, or the cap was passed: %+v", p.Stats())
	}
	p.Put(other, "two")
	unused := must(p.Get(t.Context(), Need{Tenant: "two", Limits: limits, Unused: true}))
	if p.Discard(unused); unused == other {
		t.Error("a used one was given for an unused one")
	}
}

func TestAtTheCapACallerWaitsAndCanGiveUp(t *testing.T) {
	p := newPool(t, PoolConfig{Max: 1})
	only := get(t, p, "one")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := p.Get(ctx, Need{Tenant: "one", Limits: limits}); err == nil {
		t.Fatal("the cap was passed")
	}
	go p.Put(only, "one")
	if got := get(t, p, "one"); got != only {
		t.Error("the waiter did not get the one that came back")
	}
	p.Discard(only)
}

func TestThePoolRefillsAndDropsASandboxThatDied(t *testing.T) {
	p := newPool(t, PoolConfig{Size: 2})
	full := func() bool { return p.Ready() && p.Stats().Idle == 2 }
	gatetest.Eventually(t, time.Minute, "the pool fills", full)
	dead := get(t, p, "one")
	dead.hangUp()
	<-dead.lost
	p.Put(dead, "one")
	gatetest.Eventually(t, time.Minute, "the pool refills", full)
	next := get(t, p, "one")
	if p.Discard(next); next == dead {
		t.Error("a dead sandbox was handed out")
	}
}

func TestAPoolThatCanStartNothingMoreIsNotReadyUntilItCan(t *testing.T) {
	var broken atomic.Bool
	p := newPool(t, PoolConfig{Size: 1, Prepare: func(context.Context, *Box, bool) error {
		if broken.Load() {
			return errors.New("broken")
		}
		return nil
	}})
	gatetest.Eventually(t, time.Minute, "ready", p.Ready)
	broken.Store(true)
	p.Discard(get(t, p, "one"))
	gatetest.Eventually(t, time.Minute, "not ready", func() bool { return !p.Ready() })
	broken.Store(false)
	gatetest.Eventually(t, time.Minute, "ready again", p.Ready)
}

func TestAWaiterLearnsWhyNoSandboxStarts(t *testing.T) {
	broken := errors.New("broken")
	p := newPool(t, PoolConfig{Size: 1, Prepare: func(context.Context, *Box, bool) error { return broken }})
	if _, err := p.Get(t.Context(), Need{Limits: limits}); !errors.Is(err, broken) || p.Ready() {
		t.Errorf("got %v, ready %v", err, p.Ready())
	}
}

func TestAnOnDemandPoolFillsOnceAskedAndEmptiesWhenIdle(t *testing.T) {
	p := newPool(t, PoolConfig{Size: 2, OnDemand: true})
	if stats := p.Stats(); !p.Ready() || stats.Idle+stats.Starting > 0 {
		t.Fatalf("before any demand: %+v", stats)
	}
	p.Put(get(t, p, "one"), "one")
	gatetest.Eventually(t, time.Minute, "the pool fills", func() bool { return p.Stats().Idle >= 2 && p.Stats().Starting == 0 })
	p.change(func() {
		p.askedAt = p.askedAt.Add(-idleLife)
		for i := range p.idle {
			p.idle[i].since = p.askedAt
		}
	})
	if stats := p.Stats(); stats.Idle+stats.Starting > 0 {
		t.Errorf("after an idle while: %+v", stats)
	}
}

func TestTheNextTenantFindsASpareUntilThePoolIsFullAndEvictionsAreCounted(t *testing.T) {
	p := newPool(t, PoolConfig{Size: 1, Max: 3, Spare: true})
	for i, tenant := range []string{"one", "two", "three"} {
		gatetest.Eventually(t, time.Minute, "a spare is ready", func() bool { return p.Stats().Idle == i+1 })
		p.Put(get(t, p, tenant), tenant)
	}
	if got := p.Stats(); got.Idle+got.Starting != 3 || got.Evicted != 0 {
		t.Fatalf("%+v", got)
	}
	p.Put(get(t, p, "four"), "four")
	if got := p.Stats(); got.Idle != 3 || got.Evicted != 1 {
		t.Errorf("%+v", got)
	}
}

func TestOnlyASandboxThatWasLoweredServesAgainAfterOtherLimits(t *testing.T) {
	p := newPool(t, PoolConfig{})
	low := limits
	low.MemoryMB /= 2
	alone := must(p.Get(t.Context(), Need{Limits: low}))
	p.Put(alone, "")
	lowered := must(p.Get(t.Context(), Need{Limits: low, Lowered: true}))
	if lowered == alone || lowered.Limits != low {
		t.Errorf("it has %+v", lowered.Limits)
	}
	p.Put(lowered, "")
	again := get(t, p, "")
	if p.Discard(again); again != lowered || again.Limits != limits {
		t.Errorf("it has %+v", again.Limits)
	}
}

func TestASandboxThatIsLongIdleGoesUnlessItIsKept(t *testing.T) {
	for keep, want := range map[bool]int{false: 0, true: 1} {
		p := newPool(t, PoolConfig{KeepIdle: keep})
		p.Put(get(t, p, "one"), "one")
		p.change(func() { p.idle[0].since = p.idle[0].since.Add(-idleLife) })
		if got := p.Stats().Idle; got != want {
			t.Errorf("kept %v: %d are idle", keep, got)
		}
	}
}

func TestSandboxesThatAreSetAsideLeaveRoomForNewOnesAndAreFew(t *testing.T) {
	p := newPool(t, PoolConfig{Size: 1, Aside: 2})
	boxes := map[string]*Box{}
	for _, program := range []string{"one", "two", "three"} {
		boxes[program] = get(t, p, program)
		p.Put(boxes[program], program)
	}
	gatetest.Eventually(t, time.Minute, "two are set aside, and one is new", func() bool { return p.Stats().Idle >= 3 })
	for program, kept := range map[string]bool{"one": false, "three": true} {
		box := get(t, p, program)
		if p.Discard(box); (box == boxes[program]) != kept {
			t.Errorf("%s: kept is not %v", program, kept)
		}
	}
}
