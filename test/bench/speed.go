package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func (b *bench) small() {
	recipe := measure(3, 1, nil, b.recipe(small))
	measure(100, 1, nil, b.through(small))
	b.faster("three files, fast lane", b.profile("three files, fast lane", small, 300, nil), recipe, 130)
	b.faster("the same, bare sources", measure(300, 1, nil, b.through(work{files: 3, fresh: 3, bare: true})), recipe, 130)
}

// throughput has eight callers who never pause, so that no pool gets time to refill.
func (b *bench) throughput() {
	recipe := measure(4, 2, nil, b.recipe(small))
	sustained := func(name string, w work, count int, target float64) {
		measure(count/2, 8, nil, b.through(w))
		gate := measure(count, 8, nil, b.through(w))
		ratio := gate.rate() / recipe.rate()
		b.row(name, fmt.Sprintf("%.1f builds/s; %v", gate.rate(), gate), fmt.Sprintf("recipe %.2f builds/s", recipe.rate()),
			fmt.Sprintf("%.1f× as many", ratio), fmt.Sprintf("≥ %g×", target), ratio >= target)
	}
	sustained("sustained: three files", small, 400, 130)
	sustained("sustained: each asks for 512 MiB", work{files: 3, fresh: 3, memoryMB: 512}, 400, 60)
	sustained("sustained: each has its own project file", work{files: 3, fresh: 3, ownProject: true}, 60, 12)
	sustained("sustained: each has its own target", work{files: 3, fresh: 3, target: true}, 16, 2)
}

func (b *bench) fullLane() {
	w := work{files: 3, fresh: 3, target: true}
	recipe := measure(3, 1, nil, b.recipe(w))
	b.faster("a project with its own target, pool warm", b.profile("full lane", w, 5, b.settle), recipe, 3)
}

// command times gate build with no service: with a project that it has never seen, and with one that it has planned.
func (b *bench) command() {
	recipe := measure(3, 1, nil, b.recipe(small))
	cache, err := os.MkdirTemp("", "gate-bench")
	b.must(err)
	defer func() { b.must(os.RemoveAll(cache)) }()
	binary := filepath.Join(gatetest.Binaries(b), "gate")
	env := append(os.Environ(), "GATE_URL=", "GATE_KEEP_WARM=", "XDG_CACHE_HOME="+cache)
	gate := func(n int) {
		b.onDisk(small, n, func(dir string) *exec.Cmd {
			cmd := exec.Command(binary, "build", dir)
			cmd.Env = env
			return cmd
		})
	}
	b.faster("one `gate build`, no service, a new project", measure(5, 1, func() { b.must(os.RemoveAll(cache)) }, gate), recipe, 1)
	b.faster("the same, a project that it has seen", measure(5, 1, nil, gate), recipe, 1)

	env = append(env, "GATE_KEEP_WARM=1m", "TMPDIR="+cache)
	gate(0)
	b.faster("the next five, with `GATE_KEEP_WARM`", measure(5, 1, nil, gate), recipe, 20)
	stop := exec.Command(binary, "stop")
	stop.Env = env
	b.must(stop.Run())
}

func (b *bench) buildAndRun() {
	w := work{files: 1, fresh: 1, program: true}
	recipe := measure(3, 1, nil, b.recipe(w))
	b.build(w, 0) // for its plan
	b.faster("build and run, pool warm (recipe: `dotnet run`)", b.profile("build and run", w, 7, b.settle), recipe, 10)
}

func (b *bench) cached() {
	submission, _ := small.submission(0)
	first := b.gate.Build(submission)
	get := measure(500, 1, nil, func(int) { b.gate.Get(first.ID) })
	cached := measure(500, 1, nil, func(int) {
		if build := b.gate.Build(submission); !build.Cached || build.Status != api.StatusPassed {
			b.Fatalf("not the cached verdict: %+v", build)
		}
	})
	b.within("a cached verdict", cached, fmt.Sprint("GET ", get), cached.p50()/get.p50(), 5)
}

func (b *bench) heldSlots() {
	measure(50, 1, nil, b.through(small))
	idle := measure(200, 1, nil, b.through(small))
	var sleepers []string
	for n := range gatetest.Decode[api.WorkerList](b.gate.Do("GET /v1/workers", nil), 200).Workers[0].Concurrency {
		id := b.gate.Submit(gatetest.WithCommand(gatetest.Source(n, 0), "sleep 600")).ID
		b.gate.WaitFor(id, api.StatusRunning)
		sleepers = append(sleepers, id)
	}
	held := measure(200, 1, nil, b.through(small))
	for _, id := range sleepers {
		b.gate.Do("POST /v1/builds/"+id+"/cancel", nil)
	}
	b.within("a fast build while sleeping builds hold the full lane", held, fmt.Sprint("idle ", idle), held.p50()/idle.p50(), 2)
}

func (b *bench) scale() {
	files := func(count int) times { return measure(7, 1, nil, b.through(work{files: count, fresh: count})) }
	few, many := files(20), files(200)
	b.within("ten times the files: 200, all new", many, fmt.Sprint("20 files ", few), many.p50()/few.p50(), 12)

	queue := func(count int) float64 {
		ids := make([]string, count)
		submit := measure(count, 8, nil, func(n int) {
			submission, _ := small.submission(n)
			ids[n] = b.gate.Submit(submission).ID
		})
		wait := measure(count, 1, nil, func(n int) { b.verify(b.gate.Wait(ids[n]), n%4 == 3) })
		return (submit.wall + wait.wall).Seconds()
	}
	short, long := queue(100), queue(1000)
	b.within("ten times the queue: 1,000 at once", fmt.Sprintf("%.1f s", long), fmt.Sprintf("100 in %.1f s", short), long/short, 12)
}
