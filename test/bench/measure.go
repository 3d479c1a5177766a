package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

type bench struct {
	*gatetest.Scope
	stack  *gatetest.Stack
	gate   gatetest.Caller
	builds int

	phases []string
	missed int
}

func (b *bench) must(err error) {
	if err != nil {
		b.Fatalf("%v", err)
	}
}

func (b *bench) docker(args ...string) string {
	return strings.TrimSpace(gatetest.Docker(b, "", args...))
}

// times are sorted durations, and how long they took together.
type times struct {
	each []time.Duration
	wall time.Duration
}

func (t times) at(percentile int) time.Duration {
	return t.each[min(len(t.each)*percentile/100, len(t.each)-1)]
}
func (t times) p50() float64  { return t.at(50).Seconds() }
func (t times) rate() float64 { return float64(len(t.each)) / t.wall.Seconds() }

func (t times) String() string {
	return fmt.Sprintf("p50 %.1f ms, p99 %.1f ms (n=%d)", t.p50()*1000, t.at(99).Seconds()*1000, len(t.each))
}

// measure calls do count times from several callers. before, if not nil, runs ahead of each call and is not timed.
func measure(count, callers int, before func(), do func(n int)) times {
	t, began := times{each: make([]time.Duration, count)}, time.Now()
	var next atomic.Int64
	var all sync.WaitGroup
	for range callers {
		all.Go(func() {
			for n := int(next.Add(1) - 1); n < count; n = int(next.Add(1) - 1) {
				if before != nil {
					before()
				}
				start := time.Now()
				do(n)
				t.each[n] = time.Since(start)
			}
		})
	}
	all.Wait()
	t.wall = time.Since(began)
	slices.Sort(t.each)
	return t
}

// through builds the work through the service.
func (b *bench) through(w work) func(int) {
	return func(n int) { b.build(w, n) }
}

func (b *bench) build(w work, n int) api.Build {
	submission, broken := w.submission(n)
	build := b.gate.Build(submission)
	b.verify(build, broken)
	return build
}

// profile times one caller's builds, and notes where their time went.
func (b *bench) profile(name string, w work, count int, before func()) times {
	var queued, building, whole time.Duration
	t := measure(count, 1, before, func(n int) {
		began := time.Now()
		build := b.build(w, n)
		whole, queued, building = whole+time.Since(began), queued+build.StartedAt.Sub(build.CreatedAt), building+build.FinishedAt.Sub(build.StartedAt)
	})
	mean := func(sum time.Duration) float64 { return sum.Seconds() * 1000 / float64(count) }
	b.phases = append(b.phases, fmt.Sprintf("| %s | %.1f ms | %.1f ms | %.1f ms |", name, mean(queued), mean(building), mean(whole-queued-building)))
	return t
}

// settle waits until no sandbox is starting, so that one part's refills do not slow the next.
func (b *bench) settle() {
	calm := 0
	gatetest.Eventually(b, 5*time.Minute, "the pools are full", func() bool {
		time.Sleep(500 * time.Millisecond)
		calm++
		for _, worker := range gatetest.Decode[api.WorkerList](b.gate.Do("GET /v1/workers", nil), 200).Workers {
			if slices.ContainsFunc(worker.Pools, func(p api.Pool) bool { return p.Starting > 0 }) {
				calm = 0
			}
		}
		return calm > 4 // workers report every two seconds
	})
	for range 30 { // after its warm-up, a compiler goes on optimising for some seconds
		if percent, _ := b.usage(1); percent < 20 {
			break
		}
	}
}

func (b *bench) row(name string, measured, against any, result, target string, met bool) {
	mark := "met"
	if !met {
		mark = "**missed**"
		b.missed++
	}
	fmt.Printf("| %s | %v | %v | %s | %s | %s |\n", name, measured, against, result, target, mark)
}

func (b *bench) faster(name string, gate, recipe times, target float64) {
	ratio := recipe.p50() / gate.p50()
	b.row(name, gate, fmt.Sprintf("recipe %.2f s", recipe.p50()), fmt.Sprintf("%.1f× faster", ratio), fmt.Sprintf("≥ %g×", target), ratio >= target)
}

func (b *bench) within(name string, measured, against any, ratio, target float64) {
	b.row(name, measured, against, fmt.Sprintf("%.1f×", ratio), fmt.Sprintf("≤ %g×", target), ratio <= target)
}
