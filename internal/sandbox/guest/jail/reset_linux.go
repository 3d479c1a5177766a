package jail

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"github.com/buildgate/buildgate/internal/sandbox/guest/isolation"
)

// aspects are all that a program could leave behind. Each reads one of them as text, which a reset must restore.
var aspects = []struct {
	name string
	read func(*Jail) string
}{
	{"processes", func(j *Jail) string { return fmt.Sprint(j.strangers()) }},
	{"files", func(*Jail) string { return diskUse() }},
	{"System V objects", func(*Jail) string { return contents("/proc/sysvipc/shm", "/proc/sysvipc/sem", "/proc/sysvipc/msg") }},
	{"message queues", func(*Jail) string { return strings.Join(names("/dev/mqueue"), "/") }},
	{"sockets", (*Jail).sockets},
	{"the guest's limits", func(*Jail) string { return contents("/proc/self/limits", "/proc/self/oom_score_adj") }},
	{"the guest's scheduling", func(*Jail) string { return scheduling() }},
}

// state has a reading of each of the aspects.
type state []string

func (j *Jail) readState() state {
	readings := make(state, len(aspects))
	for i, aspect := range aspects {
		readings[i] = aspect.read(j)
	}
	return readings
}

// Reset implements guest.Jail. Its report never quotes what it found, since a program chose that.
func (j *Jail) Reset() isolation.Check {
	if j.dropUnsound(); slices.ContainsFunc(j.launchers(), (*launcher).isStopped) {
		j.dropLaunchers()
	}
	for _, dir := range isolation.Writable() {
		for _, name := range names(dir) {
			remove(filepath.Join(dir, name))
		}
	}
	var changed []string
	for i, reading := range j.readState() {
		if reading != j.fresh[i] {
			changed = append(changed, aspects[i].name)
		}
	}
	if len(changed) > 0 {
		return isolation.Check{Name: isolation.ResetCheck, Outcome: isolation.Violated, Detail: "not as at the start: " + strings.Join(changed, ", ")}
	}
	return isolation.Check{
		Name: isolation.ResetCheck, Outcome: isolation.Held,
		Detail: "no program's process, file, shared memory, queue or socket is left, and the guest's limits and scheduling are unchanged",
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

// diskUse counts blocks and inodes too, so that it sees a file that has no name.
func diskUse() (use string) {
	for _, dir := range isolation.Writable() {
		var disk syscall.Statfs_t
		err := syscall.Statfs(dir, &disk)
		use += fmt.Sprintln(names(dir), disk.Blocks-disk.Bfree, disk.Files-disk.Ffree, err)
	}
	return use
}

// sockets sees a closed connection that still holds its port, and a Unix socket that is kept alive by a message. Only
// the counts inuse and tw belong to this network namespace. Each launcher has a pair of Unix sockets.
func (j *Jail) sockets() string {
	var counts []string
	words := strings.Fields(contents("/proc/net/sockstat", "/proc/net/sockstat6"))
	for i, word := range words[:len(words)-1] {
		if word == "inuse" || word == "tw" {
			counts = append(counts, words[i+1])
		}
	}
	return fmt.Sprint(counts, strings.Count(contents("/proc/net/unix"), "\n")-2*len(j.launchers()))
}

// scheduling lists the distinct priorities, policies and processor masks among the guest's threads.
func scheduling() string {
	type setting struct {
		priority, policy uintptr
		mask             [16]uint64
	}
	var seen []setting
	var settings []string
	for _, name := range names("/proc/self/task") {
		id, _ := strconv.Atoi(name) // the kernel names them by number
		thread, s := uintptr(id), setting{}
		s.priority, _, _ = syscall.RawSyscall(syscall.SYS_GETPRIORITY, syscall.PRIO_PROCESS, thread, 0)
		s.policy, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_GETSCHEDULER, thread, 0, 0)
		_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_GETAFFINITY, thread, unsafe.Sizeof(s.mask), uintptr(unsafe.Pointer(&s.mask)))
		if !slices.Contains(seen, s) {
			seen, settings = append(seen, s), append(settings, fmt.Sprint(s))
		}
	}
	slices.Sort(settings)
	return strings.Join(settings, "\n")
}

// contents joins files. An error stands for its file, so a file that the kernel lacks always reads the same.
func contents(paths ...string) string {
	var all strings.Builder
	for _, path := range paths {
		content, err := readFile(path)
		fmt.Fprintln(&all, string(content), err)
	}
	return all.String()
}
