package jail

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// A launcher reads commands from a socket, which is its descriptor 3. Each is its length in four big-endian bytes, which
// carry the program's descriptors, and then fields with NUL between them: the folder, the stack's size, the number of
// arguments, those, and the variables. It starts the program as a child of the guest, and answers with two big-endian
// 32-bit numbers: the process's id, and an error number.
const (
	socketFD      = 3
	launchTimeout = 4 * time.Second
	// A launcher that does not answer is looked at this often.
	launchPoll = 20 * time.Millisecond
)

// launcher is the guest's end of a resident process that starts programs.
type launcher struct {
	pid    int
	socket *net.UnixConn
	// command identifies what a forker was started as.
	command string
}

func newLauncher(start func(socket *os.File) (pid int, err error)) (*launcher, error) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "launcher"), os.NewFile(uintptr(pair[1]), "launcher")
	defer closeAll(ours, theirs)
	socket, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}
	pid, err := start(theirs)
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return &launcher{pid: pid, socket: socket.(*net.UnixConn)}, nil
}

func (l *launcher) start(command guest.Command) (int, error) {
	head := []string{command.Dir, strconv.FormatInt(command.StackBytes, 10), strconv.Itoa(len(command.Argv))}
	fields := strings.Join(slices.Concat(head, command.Argv, command.Env), "\x00")
	message := append(binary.BigEndian.AppendUint32(nil, uint32(len(fields))), fields...)
	var descriptors []int
	for _, f := range command.Files {
		descriptors = append(descriptors, int(f.Fd()))
	}
	deadline := time.Now().Add(launchTimeout)
	_ = l.socket.SetWriteDeadline(deadline) // it is open
	sent, _, err := l.socket.WriteMsgUnix(message, syscall.UnixRights(descriptors...), nil)
	if err == nil && sent < len(message) {
		_, err = l.socket.Write(message[sent:])
	}
	if err != nil {
		return 0, guest.ErrLaunchKilled
	}
	report, err := l.awaitReport(deadline)
	if errno := syscall.Errno(binary.BigEndian.Uint32(report[4:])); err == nil && errno != 0 {
		err = fmt.Errorf("starting the program: %w", errno)
	}
	return int(binary.BigEndian.Uint32(report[:4])), err
}

// awaitReport allows for a program that kills or stops the launcher before that has reported.
func (l *launcher) awaitReport(deadline time.Time) (report [8]byte, _ error) {
	for time.Now().Before(deadline) {
		_ = l.socket.SetReadDeadline(time.Now().Add(launchPoll))
		_, err := io.ReadFull(l.socket, report[:])
		if err == nil {
			return report, nil
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) || l.isStopped() {
			return report, guest.ErrLaunchKilled
		}
	}
	return report, guest.ErrLaunchStalled
}

func (l *launcher) isStopped() bool {
	fields := stat("/proc/" + strconv.Itoa(l.pid))
	return len(fields) == 0 || fields[0][0] == 'T'
}

// hasEnded asks the socket, which no other process can hold open.
func (l *launcher) hasEnded() bool {
	raw, err := l.socket.SyscallConn()
	if err == nil {
		_ = raw.Control(func(fd uintptr) {
			_, _, err = syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK|syscall.MSG_DONTWAIT)
		})
	}
	return !errors.Is(err, syscall.EAGAIN)
}

func (l *launcher) kill() {
	_, _ = l.socket.Close(), syscall.Kill(l.pid, syscall.SIGKILL)
	_, _ = syscall.Wait4(l.pid, nil, 0, nil)
}
