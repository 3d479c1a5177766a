package jail

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
)

// scratch is the one place where a program can leave a file.
const scratch = "/tmp"

// aspects are all that a program could leave behind. Each reads one of them as text, which a reset must restore.
var aspects = []struct {
	name string
	read func() string
}{
	{"processes", func() string { return strings.Join(otherProcesses(), " ") }},
	{"files", scratchUse},
	{"System V objects", func() string { return contents("/proc/sysvipc/shm", "/proc/sysvipc/sem", "/proc/sysvipc/msg") }},
	{"message queues", func() string { return strings.Join(names("/dev/mqueue"), "/") }},
	{"sockets", sockets},
	{"the guest's limits", func() string { return contents("/proc/self/limits", "/proc/self/oom_score_adj") }},
	{"the guest's scheduling", scheduling},
}

// state has a reading of each of the aspects.
type state []string

func readState() state {
	readings := make(state, len(aspects))
	for i, aspect := range aspects {
		readings[i] = aspect.read()
	}
	return readings
}

// Reset implements guest.Jail. Its report never quotes what it found, since a program chose that.
func (j *Jail) Reset() isolation.Check {
	for _, name := range names(scratch) {
		remove(filepath.Join(scratch, name))
	}
	var changed []string
	for i, reading := range readState() {
		if reading != j.fresh[i] {
			changed = append(changed, aspects[i].name)
		}
	}
	if len(changed) > 0 {
		return isolation.Check{Name: isolation.ResetCheck, Outcome: isolation.Violated, Detail: "not as at the start: " + strings.Join(changed, ", ")}
	}
	return isolation.Check{
		Name: isolation.ResetCheck, Outcome: isolation.Held,
		Detail: "no process, file, shared memory, queue or socket is left, and the guest's limits and scheduling are unchanged",
	}
}

// remove removes a tree, even one whose folders a program has locked. What it cannot remove, the check finds.
func remove(path string) {
	if os.RemoveAll(path) == nil {
		return
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(path)
}

// scratchUse counts blocks and inodes too, so that it sees a file that has no name.
func scratchUse() string {
	var disk syscall.Statfs_t
	err := syscall.Statfs(scratch, &disk)
	return fmt.Sprint(names(scratch), disk.Blocks-disk.Bfree, disk.Files-disk.Ffree, err)
}

// socketCount matches the counts that belong to this network namespace. The others in those files are the machine's.
var socketCount = regexp.MustCompile(`\b(inuse|tw) \d+`)

// sockets sees a closed connection that still holds its port, and a Unix socket that is kept alive by a message.
func sockets() string {
	counts := socketCount.FindAllString(contents("/proc/net/sockstat", "/proc/net/sockstat6"), -1)
	return fmt.Sprint(counts, contents("/proc/net/unix"))
}

// scheduling lists the distinct priorities, policies and processor masks among the guest's threads.
func scheduling() string {
	var settings []string
	for _, name := range names("/proc/self/task") {
		var thread uintptr
		_, _ = fmt.Sscan(name, &thread) // the kernel names them by number
		var mask [16]uint64
		priority, _, _ := syscall.RawSyscall(syscall.SYS_GETPRIORITY, syscall.PRIO_PROCESS, thread, 0)
		policy, _, _ := syscall.RawSyscall(syscall.SYS_SCHED_GETSCHEDULER, thread, 0, 0)
		_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_GETAFFINITY, thread, unsafe.Sizeof(mask), uintptr(unsafe.Pointer(&mask)))
		settings = append(settings, fmt.Sprint(priority, policy, mask))
	}
	slices.Sort(settings)
	return strings.Join(slices.Compact(settings), "\n")
}

// contents joins files. An error stands for its file, so a file that the kernel lacks always reads the same.
func contents(paths ...string) string {
	var all strings.Builder
	for _, path := range paths {
		content, err := os.ReadFile(path)
		fmt.Fprintln(&all, string(content), err)
	}
	return all.String()
}
