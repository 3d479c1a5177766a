package isolation

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
)

// The two places for files. Each is a tmpfs of the sandbox's own, with a size.
const (
	scratch      = "/tmp"
	sharedMemory = "/dev/shm"
)

// Writable returns the folders in which a program can leave a file.
func Writable() []string { return []string{scratch, sharedMemory} }

// kernelMounts may be mounted writable, with the type that they must have.
var kernelMounts = map[string]string{
	"/proc":          "proc",   // a process's own settings; the engine mounts the kernel's read-only over it
	"/dev":           "tmpfs",  // holds /dev/null and its kind; only root could add to it, which is checked
	"/sys/fs/cgroup": "tmpfs",  // in cgroup version 1, holds the controllers' read-only mounts; checked like /dev
	"/dev/pts":       "devpts", // terminals, private to the container; it holds no files
	"/dev/mqueue":    "mqueue", // private to the container, and the limit on queue bytes is zero
}

func (in *inspection) readOnlyRoot() finding {
	if in.mountsErr != nil {
		return unknown("cannot use the mount table: %v", in.mountsErr)
	}
	if slices.ContainsFunc(in.mounts, func(m Mount) bool { return m.Point == "/" && !m.ReadOnly }) {
		return violated("/ is writable")
	}
	return held("/ is read-only")
}

func (in *inspection) readOnlyMounts() finding {
	if in.mountsErr != nil {
		return unknown("cannot use the mount table: %v", in.mountsErr)
	}
	for _, m := range in.mounts {
		switch {
		case m.ReadOnly, m.Point == "/": // the root has its own check
		case m.Point == scratch && m.Type == "tmpfs":
		case m.Point == sharedMemory && m.Type == "tmpfs" && m.SizeKB > 0 && m.SizeKB == in.want.SharedKB: // the host's, or another container's, has another size
		case kernelMounts[m.Point] == m.Type && (m.Type != "tmpfs" || !in.CanWrite(m.Point)):
		case in.isMask(m), in.isHarmlessDevice(m):
		case Under(m.Point, "/"+cgroupMount) && strings.HasPrefix(m.Type, "cgroup") && !in.canWriteBelow(m.Point):
		default:
			return violated("%q (%s) is writable", m.Point, m.Type)
		}
	}
	return held("only /tmp, /dev/shm and the kernel's own are writable")
}

// harmlessDevices has the numbers of the devices that every container gets. An engine without root cannot make them, and
// binds the host's.
var harmlessDevices = map[string]uint64{
	"/dev/null": 1<<8 | 3, "/dev/zero": 1<<8 | 5, "/dev/full": 1<<8 | 7, "/dev/random": 1<<8 | 8, "/dev/urandom": 1<<8 | 9, "/dev/tty": 5 << 8,
}

func (in *inspection) isHarmlessDevice(m Mount) bool {
	number, listed := harmlessDevices[m.Point]
	info, err := fs.Stat(in.Root, relative(m.Point))
	if !listed || err != nil || info.Mode()&fs.ModeCharDevice == 0 {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && uint64(stat.Rdev) == number //nolint:unconvert // it is narrower on macOS
}

// canWriteBelow reports whether this user may write anything in a tree, or cannot tell. With user namespaces, an engine
// leaves the cgroup's files mounted writable, but they belong to a user whom the sandbox cannot become.
func (in *inspection) canWriteBelow(dir string) bool {
	return fs.WalkDir(in.Root, relative(dir), func(name string, _ fs.DirEntry, err error) error {
		if err == nil && in.CanWrite("/"+name) {
			return fs.ErrPermission
		}
		return err
	}) != nil
}

// isMask reports whether the mount is /dev/null, which the engine puts over the kernel's files to hide them.
func (in *inspection) isMask(m Mount) bool {
	if !Under(m.Point, "/proc") && !Under(m.Point, "/sys") {
		return false
	}
	mask, maskErr := fs.Stat(in.Root, m.Point[1:])
	null, nullErr := fs.Stat(in.Root, "dev/null")
	return maskErr == nil && nullErr == nil && os.SameFile(mask, null)
}

// socketless file systems cannot hold a socket, and are not walked. What is mounted below them is.
var socketless = []string{"proc", "sysfs", "cgroup", "cgroup2", "devpts", "mqueue"}

// sockets looks for a Unix socket anywhere on disk, since connecting to one works on a read-only mount too.
func (in *inspection) sockets() finding {
	if in.mountsErr != nil {
		return unknown("cannot use the mount table: %v", in.mountsErr)
	}
	types := map[string]string{}
	for _, m := range in.mounts {
		types[m.Point] = m.Type
	}
	var findings []finding
	// Each mount on its own, since a folder's listing shows the file under a single-file mount, not the one on top.
	for _, m := range in.mounts {
		if slices.Contains(socketless, types[m.Point]) || m.Point == "/" && in.want.ImageSearched {
			continue
		}
		info, err := fs.Stat(in.Root, relative(m.Point))
		switch {
		case errors.Is(err, fs.ErrPermission), errors.Is(err, fs.ErrNotExist): // out of a build's reach too
		case err != nil:
			findings = append(findings, unknown("cannot look at %q: %v", m.Point, err))
		default:
			findings = in.walk(m.Point, info.Mode(), types, findings)
		}
	}
	if in.want.ImageSearched {
		return worst(held("none on any mount; the image's own files were searched in its first sandbox"), findings...)
	}
	return worst(held("none on any mount"), findings...)
}

func (in *inspection) walk(p string, mode fs.FileMode, mounts map[string]string, findings []finding) []finding {
	if mode&fs.ModeSocket != 0 {
		return append(findings, violated("%q is a socket", p))
	}
	if !mode.IsDir() {
		return findings
	}
	entries, err := fs.ReadDir(in.Root, relative(p))
	if err != nil && (in.CanEnter(p) || !errors.Is(err, fs.ErrPermission)) {
		return append(findings, unknown("%q can be entered but not listed", p))
	}
	for _, entry := range entries {
		if entry.Type()&(fs.ModeDir|fs.ModeSocket) == 0 {
			continue
		}
		if child := path.Join(p, entry.Name()); mounts[child] == "" {
			findings = in.walk(child, entry.Type(), mounts, findings)
		}
	}
	return findings
}

func relative(p string) string { return path.Join(".", p) }
