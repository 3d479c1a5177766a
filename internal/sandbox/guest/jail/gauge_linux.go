package jail

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// CPU implements guest.Jail. The cgroup's clock also has the time of processes that nobody waited for.
func (j *Jail) CPU() time.Duration {
	var own syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &own) // it cannot fail
	return j.cgroup.CPUTime() - time.Duration(own.Utime.Nano()+own.Stime.Nano())
}

// HeldKB implements guest.Jail.
func (j *Jail) HeldKB() int64 {
	const resident, mapped = 1, 2
	statm, _ := readFile("/proc/self/statm")
	pages := bytes.Fields(statm)
	own := (number(pages, resident) - number(pages, mapped)) * int64(os.Getpagesize())
	return (j.cgroup.HeldBytes() - own) >> 10
}

// Threads implements guest.Jail.
func (j *Jail) Threads() (seen guest.Threads) {
	const userTime, systemTime, tick = 11, 12, 10 * time.Millisecond
	for _, pid := range j.strangers() {
		tasks := "/proc/" + strconv.Itoa(pid) + "/task/"
		for _, thread := range names(tasks) {
			fields := stat(tasks + thread)
			if len(fields) > 0 && fields[0][0] == 'R' {
				seen.Runnable++
			}
			seen.Busiest = max(seen.Busiest, time.Duration(number(fields, userTime)+number(fields, systemTime))*tick)
		}
	}
	return seen
}

// stat returns the fields of a process's or thread's stat file, from its state on. One that has ended has none.
func stat(dir string) [][]byte {
	line, _ := readFile(dir + "/stat")
	return bytes.Fields(line[bytes.LastIndexByte(line, ')')+1:])
}

func number(fields [][]byte, i int) (value int64) {
	if i < len(fields) {
		value, _ = strconv.ParseInt(string(fields[i]), 10, 64)
	}
	return value
}

// strangers returns the ids of all the container's processes but this one and its launchers.
func (j *Jail) strangers() []int {
	var pids []int
	own := j.launcherIDs()
	for _, name := range names("/proc") {
		if name[0] > '9' {
			continue
		}
		if pid, err := strconv.Atoi(name); err == nil && pid != 1 && !slices.Contains(own, pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}
