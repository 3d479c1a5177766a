package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
	"github.com/buildgate/buildgate/test/languages"
)

// resident are the toolchains whose compiler stays loaded, and from which more is therefore asked.
var resident = []string{"python", "javascript", "typescript", "java"}

const poolsEmptyAfter = 5*time.Minute + 15*time.Second

// useService starts a service whose worker has these settings, and returns what stops it and goes back to the usual one.
func (b *bench) useService(settings ...string) (restore func()) {
	usual := b.stack
	b.stack = gatetest.Start(b.Scope, gatetest.Options{WorkerEnv: settings})
	b.gate = b.stack.Caller(b.Scope)
	b.settle()
	return func() {
		b.stack.Workers[0].Stop(os.Interrupt)
		b.stack, b.gate = usual, usual.Caller(b.Scope)
	}
}

// languages has a service of its own, whose worker serves every toolchain.
func (b *bench) languages() {
	defer b.useService("GATE_TOOLCHAINS=" + strings.Join(registry.Toolchains().Names(), ","))()
	for _, sample := range languages.Samples {
		b.race(sample)
	}
	b.mixedBatch()
	b.settle()
	busy := b.allMemory()
	time.Sleep(poolsEmptyAfter)
	idle := b.allMemory()
	b.row("a worker for all nine toolchains, with its sandboxes, idle for 5 minutes", fmt.Sprint(idle, " MB"), fmt.Sprint(busy, " MB after serving all"),
		"", "< 1,500 MB", idle > 0 && idle < 1500)
	b.idle()
}

// salted returns a sample that no cache has seen.
func salted(sample languages.Sample) api.Submission {
	text := strings.Replace(sample.Text(), "SALT", rand.Text(), 1)
	return api.Submission{Files: []api.File{api.NewFile(sample.Path, []byte(text), "")}}
}

func (b *bench) race(sample languages.Sample) {
	dir, err := os.MkdirTemp("", "gate-bench")
	b.must(err)
	defer func() { b.must(os.RemoveAll(dir)) }()
	b.must(os.Chmod(dir, 0o755))
	b.must(os.WriteFile(filepath.Join(dir, sample.Path), []byte(sample.Text()), 0o644))
	recipe := measure(2, 2, nil, func(int) {
		if said, err := exec.Command("docker", sample.InContainer(dir, sample.Recipe)...).CombinedOutput(); err != nil {
			b.Fatalf("the recipe failed: %v: %s", err, said)
		}
	})
	build := func(int) {
		if build := b.gate.Build(salted(sample)); build.Status != api.StatusPassed || build.Cached {
			b.Fatalf("a wrong or cached verdict: %+v", build)
		}
	}
	count, target := 16, 3.0
	if slices.Contains(resident, sample.Toolchain) {
		count, target = 100, 10
	}
	measure(count/2, 4, nil, build)
	b.settle()
	gate := measure(count, 4, nil, build)
	ratio := gate.rate() / recipe.rate()
	b.row(sample.Toolchain+", 4 callers", fmt.Sprintf("%.1f builds/s; %v", gate.rate(), gate), fmt.Sprintf("recipe %.2f builds/s", recipe.rate()),
		fmt.Sprintf("%.1f× as many", ratio), fmt.Sprintf("≥ %g×", target), ratio >= target)
}

// mixedBatch puts the lines of the slowest toolchains first, and sees how long the last toolchain waits for its first start.
func (b *bench) mixedBatch() {
	var lines bytes.Buffer
	for _, sample := range slices.Backward(languages.Samples) {
		for range 12 {
			b.must(json.NewEncoder(&lines).Encode(salted(sample)))
		}
	}
	began := time.Now()
	batch := gatetest.Decode[api.Batch](b.gate.Do("POST /v1/batches", &lines), 202)
	for !batch.Ended() {
		batch = gatetest.Decode[api.Batch](b.gate.Do("GET /v1/batches/"+batch.ID+"?wait=60", nil), 200)
	}
	whole, first := time.Since(began), map[string]time.Duration{}
	for _, result := range b.gate.Results(batch.ID) {
		if result.Build == nil || result.Build.Status != api.StatusPassed {
			b.Fatalf("a wrong verdict: %+v", result)
		}
		if waited, name := result.Build.StartedAt.Sub(began), result.Build.Toolchain; first[name] == 0 || waited < first[name] {
			first[name] = waited
		}
	}
	longest := slices.Max(slices.Collect(maps.Values(first)))
	share := 100 * longest.Seconds() / whole.Seconds()
	b.row("a batch of eight toolchains, the slowest first: the longest wait for one's first start", fmt.Sprintf("%.1f s", longest.Seconds()),
		fmt.Sprintf("the batch %.1f s", whole.Seconds()), fmt.Sprintf("%.0f%%", share), "≤ 50%", share <= 50)
}

// allMemory is the worker's and its sandboxes', in MB. It counts a page that several processes share once.
func (b *bench) allMemory() int {
	pids, kilobytes := append(b.sandboxed(), b.stack.Workers[0].Pid()), 0
	for _, pid := range pids {
		var own int
		_, rest, _ := strings.Cut(b.proc(pid, "smaps_rollup"), "\nPss:")
		_, _ = fmt.Sscan(rest, &own)
		kilobytes += own
	}
	return kilobytes * 1024 / 1e6
}
