package jail

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"unsafe"
)

// NewFile implements guest.Jail. The file is on no mount, so it takes none of /tmp's room.
func (*Jail) NewFile(content []byte, appends bool) (*os.File, error) {
	const closeOnExec = 1
	name := []byte("stream\x00")
	fd, _, errno := syscall.Syscall(sysMemfdCreate, uintptr(unsafe.Pointer(&name[0])), closeOnExec, 0)
	if errno == 0 && appends {
		_, _, errno = syscall.Syscall(syscall.SYS_FCNTL, fd, syscall.F_SETFL, syscall.O_APPEND)
	}
	if errno != 0 {
		return nil, fmt.Errorf("cannot make a file in memory: %w", errno)
	}
	file := os.NewFile(fd, "stream")
	if len(content) == 0 {
		return file, nil
	}
	if _, err := file.WriteAt(content, 0); err != nil {
		return file, err
	}
	// With no path, this sets the descriptor's own times.
	never := [2]syscall.Timespec{}
	if _, _, errno := syscall.Syscall6(syscall.SYS_UTIMENSAT, fd, 0, uintptr(unsafe.Pointer(&never)), 0, 0, 0); errno != 0 {
		return file, errno
	}
	return file, nil
}

// MayBeMapped implements guest.Jail. Mapping a file sets its time of access, and does not move its offset.
func (*Jail) MayBeMapped(file *os.File) bool {
	var info syscall.Stat_t
	offset, err := file.Seek(0, io.SeekCurrent)
	return err == nil && offset == 0 && syscall.Fstat(int(file.Fd()), &info) == nil && info.Atim.Sec != 0
}

// Hollow implements guest.Jail.
func (*Jail) Hollow(file *os.File, from, to int64) {
	const keepSize, punchHole = 1, 2
	_ = syscall.Fallocate(int(file.Fd()), keepSize|punchHole, from, to-from) // if it fails, the memory limit still holds
}

// kernelFiles reads /proc and /sys as os.DirFS does, with half the system calls. A case needs some twenty of those files.
type kernelFiles struct{ fs.FS }

// ReadFile implements fs.ReadFileFS.
func (kernelFiles) ReadFile(name string) ([]byte, error) { return readFile("/" + name) }

func readFile(path string) ([]byte, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer func() { _ = syscall.Close(fd) }()
	content := make([]byte, 0, 2048)
	for {
		n, err := syscall.Read(fd, content[len(content):cap(content)])
		if n <= 0 {
			return content, err
		}
		content = slices.Grow(content[:len(content)+n], 512)
	}
}

// names lists a folder. One that cannot be read has no names.
func names(dir string) []string {
	fd, err := syscall.Open(dir, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = syscall.Close(fd) }()
	var found []string
	for entries := make([]byte, 4096); ; {
		n, _ := syscall.ReadDirent(fd, entries)
		if n <= 0 {
			return found
		}
		_, _, found = syscall.ParseDirent(entries[:n], -1, found)
	}
}
