package jail

import (
	"fmt"
	"syscall"
	"unsafe"
)

// What a seccomp filter can answer.
const (
	allow   = 0x7fff0000
	refuse  = 0x00050000 | uint32(syscall.EPERM)
	pretend = 0x00050000 // the call does nothing, and succeeds
)

// The places of struct seccomp_data, on a little-endian machine.
const (
	atNumber = 0
	atArch   = 4
	atArgs   = 16
)

// rule answers a system call, unless all the arguments that unless names are zero.
type rule struct {
	call   uint32
	answer uint32
	unless []uint32
}

// rules close what the engine's own filter leaves open to a program with the guest's user id.
var rules = []rule{
	// These make objects that outlive their process.
	{syscall.SYS_SHMGET, refuse, nil},
	{syscall.SYS_SEMGET, refuse, nil},
	{syscall.SYS_MSGGET, refuse, nil},
	{syscall.SYS_MQ_OPEN, refuse, nil},
	{syscall.SYS_ADD_KEY, refuse, nil},
	{syscall.SYS_REQUEST_KEY, refuse, nil},
	{syscall.SYS_KEYCTL, refuse, nil},
	// These could change the guest. With a process id of zero they change only the caller.
	{syscall.SYS_PRLIMIT64, refuse, []uint32{0}},
	// So could these. They are only hints, and runtimes give them for their own threads, so they must not fail.
	{syscall.SYS_SETPRIORITY, pretend, []uint32{0, 1}},
	{syscall.SYS_IOPRIO_SET, pretend, nil},
	{syscall.SYS_SCHED_SETAFFINITY, pretend, []uint32{0}},
	{syscall.SYS_SCHED_SETSCHEDULER, pretend, []uint32{0}},
	{syscall.SYS_SCHED_SETPARAM, pretend, []uint32{0}},
	{sysSchedSetattr, pretend, []uint32{0}},
}

func load(offset uint32) syscall.SockFilter {
	return syscall.SockFilter{Code: syscall.BPF_LD | syscall.BPF_W | syscall.BPF_ABS, K: offset}
}

func answer(value uint32) syscall.SockFilter {
	return syscall.SockFilter{Code: syscall.BPF_RET | syscall.BPF_K, K: value}
}

// jump compares the loaded word with value, and skips that many instructions.
func jump(comparison uint16, value uint32, ifTrue, ifFalse int) syscall.SockFilter {
	return syscall.SockFilter{Code: syscall.BPF_JMP | comparison | syscall.BPF_K, K: value, Jt: uint8(ifTrue), Jf: uint8(ifFalse)}
}

func (r rule) compile() []syscall.SockFilter {
	var body []syscall.SockFilter
	for _, argument := range r.unless {
		body = append(body, load(atArgs+8*argument), jump(syscall.BPF_JEQ, 0, 1, 0), answer(r.answer))
	}
	if r.unless == nil {
		body = append(body, answer(r.answer))
	} else {
		body = append(body, answer(allow))
	}
	return append([]syscall.SockFilter{jump(syscall.BPF_JEQ, r.call, 0, len(body))}, body...)
}

// installFilter adds the rules to this thread and all that it starts. It needs no privilege under no_new_privs.
func installFilter() error {
	// Another instruction set, and x32, number their calls differently, so all of theirs are refused.
	const x32 = 0x40000000
	filter := []syscall.SockFilter{
		load(atArch), jump(syscall.BPF_JEQ, auditArch, 1, 0), answer(refuse),
		load(atNumber), jump(syscall.BPF_JGE, x32, 0, 1), answer(refuse),
	}
	for _, r := range rules {
		filter = append(filter, r.compile()...)
	}
	filter = append(filter, answer(allow))

	const modeFilter = 2
	program := &syscall.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_SECCOMP, modeFilter, uintptr(unsafe.Pointer(program))); errno != 0 {
		return fmt.Errorf("cannot add a seccomp filter: %w", errno)
	}
	return nil
}
