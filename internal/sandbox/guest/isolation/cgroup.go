package isolation

import (
	"bytes"
	"io/fs"
	"math"
	"path"
	"strconv"
	"strings"
	"time"
)

// Cgroup reads this process's control group, in version 1 or 2.
type Cgroup struct {
	root fs.FS
	dir  string // in version 2, the group's folder; empty in version 1
}

const cgroupMount = "sys/fs/cgroup"

// OpenCgroup finds the group under the file system's root.
func OpenCgroup(root fs.FS) Cgroup {
	if _, err := fs.Stat(root, cgroupMount+"/cgroup.controllers"); err != nil {
		return Cgroup{root: root}
	}
	own, _ := fs.ReadFile(root, "proc/self/cgroup") // "0::/" in a cgroup namespace, which is also the fallback
	_, below, _ := strings.Cut(string(own), "0::")
	return Cgroup{root: root, dir: path.Join(cgroupMount, strings.TrimSpace(below))}
}

func (c Cgroup) file(v1, v2 string) string {
	if c.dir == "" {
		return path.Join(cgroupMount, v1)
	}
	return path.Join(c.dir, v2)
}

// limit reads the nth word of a file. "max" and -1 are infinite, and what cannot be read is NaN.
func (c Cgroup) limit(file string, n int) float64 {
	text, _ := fs.ReadFile(c.root, file)
	words := strings.Fields(string(text))
	if n >= len(words) {
		return math.NaN()
	}
	if words[n] == "max" || words[n] == "-1" {
		return math.Inf(1)
	}
	value, err := strconv.ParseUint(words[n], 10, 64)
	if err != nil {
		return math.NaN()
	}
	return float64(value)
}

func (c Cgroup) counter(file, name string) int64 {
	words, _ := field(c.root, file, name)
	value, _ := strconv.ParseInt(strings.Join(words, ""), 10, 64) // a kernel without the counter reports no hits
	return value
}

// Hits counts the processes that the kernel killed for memory, and the forks that it refused.
func (c Cgroup) Hits() (memory, pids int64) {
	memory = c.counter(c.file("memory/memory.oom_control", "memory.events"), "oom_kill")
	return memory, c.counter(c.file("pids/pids.events", "pids.events"), "max")
}

// CPUTime returns what the group's processes have used so far. It is zero on a kernel that does not say.
func (c Cgroup) CPUTime() time.Duration {
	if c.dir != "" {
		return time.Duration(c.counter(c.file("", "cpu.stat"), "usage_usec")) * time.Microsecond
	}
	usage, _ := fs.ReadFile(c.root, c.file("cpuacct/cpuacct.usage", ""))
	nanoseconds, _ := strconv.ParseInt(strings.TrimSpace(string(usage)), 10, 64)
	return time.Duration(nanoseconds)
}

// HeldBytes returns the group's anonymous memory, shared memory and files in memory. It leaves out the page cache, which
// the kernel can drop.
func (c Cgroup) HeldBytes() (held int64) {
	stat, _ := fs.ReadFile(c.root, c.file("memory/memory.stat", "memory.stat"))
	for line := range bytes.Lines(stat) {
		switch name, value, _ := bytes.Cut(bytes.TrimSpace(line), []byte(" ")); string(name) {
		case "rss", "anon", "shmem": // the first is version 1's name for the second
			count, _ := strconv.ParseInt(string(value), 10, 64)
			held += count
		}
	}
	return held
}

func (in *inspection) limits() finding {
	c := OpenCgroup(in.Root)
	memory := c.limit(c.file("memory/memory.limit_in_bytes", "memory.max"), 0)
	swap, cpus := c.limit(c.file("", "memory.swap.max"), 0), c.limit(c.file("", "cpu.max"), 0)/c.limit(c.file("", "cpu.max"), 1)
	if c.dir == "" {
		swap = c.limit(c.file("memory/memory.memsw.limit_in_bytes", ""), 0) - memory
		cpus = c.limit(c.file("cpu/cpu.cfs_quota_us", ""), 0) / c.limit(c.file("cpu/cpu.cfs_period_us", ""), 0)
	}
	if total, _ := field(in.Root, "proc/meminfo", "SwapTotal"); math.IsNaN(swap) && len(total) > 0 && total[0] == "0" {
		swap = 0 // the kernel does not account for swap, and has none
	} else if in.want.SwapUnlimited {
		return violated("the host has swap that cannot be limited: boot it with swapaccount=1, or switch its swap off")
	}
	atMost := func(name string, got, want float64) finding {
		switch {
		case math.IsNaN(got):
			return unknown("cannot read the %s limit", name)
		case got > want+1e-4: // a CPU quota is rounded to microseconds
			return violated("the %s limit is %.10g, not %.10g", name, got, want)
		}
		return held("")
	}
	return worst(held("%d MiB without swap, %d processes, %g CPUs", in.want.MemoryBytes>>20, in.want.Pids, in.want.CPUs),
		atMost("memory", memory, float64(in.want.MemoryBytes)), atMost("swap", swap, 0),
		atMost("process", c.limit(c.file("pids/pids.max", "pids.max"), 0), float64(in.want.Pids)), atMost("CPU", cpus, in.want.CPUs))
}
