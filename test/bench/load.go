package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

// These parts read /proc, so they need Linux and an engine on this machine.

func (b *bench) proc(pid int, file string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file)) // a process that has ended uses nothing
	return string(content)
}

// megabytes reads VmRSS, or VmHWM for the peak.
func (b *bench) megabytes(pid int, field string) (mb int) {
	_, rest, _ := strings.Cut(b.proc(pid, "status"), field+":")
	_, _ = fmt.Sscan(rest, &mb)
	return mb * 1024 / 1e6
}

// sandboxed lists the processes in the stack's sandboxes.
func (b *bench) sandboxed() (pids []int) {
	containers, _ := gatetest.Leftovers(b, b.stack.WorkspaceRoot)
	for _, container := range containers {
		for word := range strings.FieldsSeq(b.docker("top", strings.Fields(container)[0], "-o", "pid")) {
			if pid, err := strconv.Atoi(word); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

func (b *bench) memory() {
	b.steady("builds", 8, b.through(small))
}

func (b *bench) memoryInRounds() {
	b.steady("rounds on 200 files", 1, b.rounds(200))
}

func (b *bench) steady(what string, callers int, do func(int)) {
	read := func() (mb [3]int) {
		mb[0], mb[1] = b.megabytes(b.stack.API.Pid(), "VmRSS"), b.megabytes(b.stack.Workers[0].Pid(), "VmRSS")
		for _, pid := range b.sandboxed() {
			if strings.HasSuffix(b.proc(pid, "cmdline"), "\x00compiler\x00") {
				mb[2] = max(mb[2], b.megabytes(pid, "VmRSS"))
			}
		}
		return mb
	}
	measure(b.builds/2, callers, nil, do)
	half := read()
	measure(b.builds/2, callers, nil, do)
	end := read()
	for i, name := range []string{"API", "worker", "largest compiler"} {
		limit := []int{150, 150, 600}[i]
		steady := end[i] <= half[i]+max(half[i]/10, 5)
		b.row(fmt.Sprintf("memory after %d %s: %s", b.builds, what, name), fmt.Sprint(end[i], " MB"), fmt.Sprint(half[i], " MB halfway"),
			fmt.Sprintf("%+d MB", end[i]-half[i]), fmt.Sprintf("< %d MB, steady", limit), end[i] > 0 && end[i] < limit && steady)
	}
}

// usage is the percentage of one core that the stack uses in the next seconds.
func (b *bench) usage(seconds int) (percent float64, processes int) {
	pids := append(b.sandboxed(), b.stack.API.Pid(), b.stack.Workers[0].Pid(), b.stack.Redis.Pid())
	ticks := func() (sum int) {
		for _, pid := range pids {
			_, after, _ := strings.Cut(b.proc(pid, "stat"), ") ")
			if fields := strings.Fields(after); len(fields) > 12 {
				user, _ := strconv.Atoi(fields[11])
				system, _ := strconv.Atoi(fields[12])
				sum += user + system
			}
		}
		return sum
	}
	before := ticks()
	time.Sleep(time.Duration(seconds) * time.Second)
	return float64(ticks()-before) / float64(seconds), len(pids) // a tick is a hundredth of a second
}

func (b *bench) idle() {
	const seconds = 10
	percent, processes := b.usage(seconds)
	b.row("an idle stack: API, worker, Redis, sandboxes", fmt.Sprintf("%d processes for %d s", processes, seconds), "one core", fmt.Sprintf("%.1f%%", percent), "< 10%", percent < 10)
}

// batch runs on two workers, kills one midway, and sends an interactive build twice a second.
func (b *bench) batch() {
	measure(400, 8, nil, b.through(small))
	callers, idle := measure(400, 8, nil, b.through(small)), measure(200, 1, nil, b.through(small))
	second := b.stack.AddWorker()
	b.stack.WaitReady()
	b.settle()

	var lines bytes.Buffer
	for n := range b.builds {
		submission, _ := small.submission(n)
		submission.Ref = strconv.Itoa(n)
		b.must(json.NewEncoder(&lines).Encode(submission))
	}
	began := time.Now()
	batch := gatetest.Decode[api.Batch](b.gate.Do("POST /v1/batches", &lines), 202)
	var meanwhile times
	for !batch.Ended() {
		if batch.Done > b.builds/2 && second.Running() {
			second.Stop(syscall.SIGKILL)
		}
		time.Sleep(500 * time.Millisecond)
		meanwhile.each = append(meanwhile.each, measure(1, 1, nil, b.through(small)).each...)
		batch = gatetest.Decode[api.Batch](b.gate.Do("GET /v1/batches/"+batch.ID, nil), 200)
	}
	rate := float64(b.builds) / time.Since(began).Seconds()
	slices.Sort(meanwhile.each)

	results := b.gate.Results(batch.ID)
	for n, result := range results {
		if result.Line != n+1 || result.Build == nil || result.Build.Ref != strconv.Itoa(n) {
			b.Fatalf("result %d is %+v", n+1, result)
		}
		b.verify(*result.Build, n%4 == 3)
	}
	share, peak := 100*rate/callers.rate(), b.megabytes(b.stack.API.Pid(), "VmHWM")
	b.row(fmt.Sprintf("a batch of %d, two workers, one killed midway", b.builds), fmt.Sprintf("%.1f builds/s, %d results in order", rate, len(results)),
		fmt.Sprintf("8 callers %.1f builds/s", callers.rate()), fmt.Sprintf("%.0f%%", share), "≥ 80%", share >= 80 && len(results) == b.builds)
	b.row("the API's peak memory", fmt.Sprint(peak, " MB"), "", "", "< 200 MB", peak < 200)
	b.within("an interactive build meanwhile", meanwhile, fmt.Sprint("idle ", idle), meanwhile.p50()/idle.p50(), 5)
}
