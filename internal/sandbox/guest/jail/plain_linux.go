package jail

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// LauncherArgument makes gate-init the plain launcher. It restricts itself once. Each program that it starts inherits
// those restrictions, and none of the guest's peak memory.
const LauncherArgument = "launch"

// niceness puts the guest ahead of however many threads a program spins. It counts only within the sandbox.
const niceness = 10

// BeLauncher is the whole life of the plain launcher. It returns when the guest closes its socket.
func BeLauncher() error {
	runtime.LockOSThread() // a priority and a filter belong to one thread, which must be the one that forks
	syscall.CloseOnExec(socketFD)
	guest.PreferToKill(os.Getpid())
	var stack syscall.Rlimit
	err := errors.Join(syscall.Getrlimit(syscall.RLIMIT_STACK, &stack), becomeUndumpable(),
		syscall.Setpriority(syscall.PRIO_PROCESS, 0, niceness), installFilter())
	socket := os.NewFile(socketFD, "guest")
	for err == nil {
		var fields []string
		var descriptors []int
		if fields, descriptors, err = readCommand(socket); err != nil {
			return nil
		}
		pid, failure := startCommand(fields, descriptors, stack)
		errno, _ := errors.AsType[syscall.Errno](failure)
		_, err = socket.Write(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(pid)), uint32(errno)))
	}
	return err
}

func readCommand(socket *os.File) (fields []string, descriptors []int, err error) {
	size, control := make([]byte, 4), make([]byte, 64)
	n, controlBytes := 0, 0
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		n, controlBytes, _, _, err = syscall.Recvmsg(socketFD, size, control, syscall.MSG_CMSG_CLOEXEC|syscall.MSG_WAITALL)
	}
	messages, _ := syscall.ParseSocketControlMessage(control[:controlBytes])
	if n < len(size) || len(messages) != 1 {
		return nil, nil, io.EOF
	}
	descriptors, rightsErr := syscall.ParseUnixRights(&messages[0])
	text := make([]byte, binary.BigEndian.Uint32(size))
	_, err = io.ReadFull(socket, text)
	return strings.Split(string(text), "\x00"), descriptors, errors.Join(rightsErr, err)
}

// startCommand sets only the soft limit of the stack, so that a program can raise it. Its memory limit bounds it anyway.
func startCommand(fields []string, descriptors []int, stack syscall.Rlimit) (int, error) {
	var files []uintptr
	for _, fd := range descriptors {
		files = append(files, uintptr(fd))
		defer func() { _ = syscall.Close(fd) }()
	}
	stackBytes, _ := strconv.ParseUint(fields[1], 10, 64) // the guest wrote both numbers
	count, _ := strconv.Atoi(fields[2])
	argv, env := fields[3:3+count], fields[3+count:]
	stack.Cur = min(cmp.Or(stackBytes, stack.Cur), stack.Max)
	if err := syscall.Setrlimit(syscall.RLIMIT_STACK, &stack); err != nil {
		return 0, err
	}
	return syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{
		Dir: fields[0], Env: env, Files: files, Sys: &syscall.SysProcAttr{Setpgid: true, Cloneflags: syscall.CLONE_PARENT},
	})
}
