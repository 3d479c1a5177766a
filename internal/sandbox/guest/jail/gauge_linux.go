package jail

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"
)

// Gauge implements guest.Jail. The cgroup's clock also has the time of processes that nobody waited for. Its memory
// counters are no use here: they include the guest, files and the page cache, and their peak cannot be cleared.
func (j *Jail) Gauge() (cpu time.Duration, memoryKB int64) {
	var own syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &own) == nil {
		cpu = j.cgroup.CPUTime() - time.Duration(own.Utime.Nano()+own.Stime.Nano())
	}
	// Processes mostly map the same files, so those count once.
	var private, mapped int64
	for _, pid := range otherProcesses() {
		statm, _ := os.ReadFile("/proc/" + pid + "/statm") // a process that has just ended holds nothing
		var size, resident, shared int64
		_, _ = fmt.Sscan(string(statm), &size, &resident, &shared)
		private, mapped = private+resident-shared, max(mapped, shared)
	}
	return cpu, (private + mapped) * int64(os.Getpagesize()) >> 10
}

// otherProcesses returns the ids of all the container's processes but this one.
func otherProcesses() []string {
	var pids []string
	for _, name := range names("/proc") {
		if pid, err := strconv.Atoi(name); err == nil && pid != 1 {
			pids = append(pids, name)
		}
	}
	return pids
}

// names lists a folder. One that cannot be read has no names.
func names(dir string) []string {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = folder.Close() }()
	found, _ := folder.Readdirnames(-1)
	return found
}
