package warm

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/buildgate/buildgate/internal/workspace"
)

const (
	socketSuffix = ".sock"
	// rootSuffix names a link beside each socket, to the workspace root that its process uses.
	rootSuffix = ".root"
	// maxFolderBytes leaves room for a name in the 103 bytes that macOS allows a socket's path.
	maxFolderBytes = 80
)

// socketFolder depends on no setting, so that `gate stop` needs none.
func socketFolder() string {
	name := fmt.Sprintf("buildgate-warm-%d", os.Geteuid())
	path := absolute(filepath.Join(os.TempDir(), name))
	if len(path) <= maxFolderBytes {
		return path
	}
	digest := sha256.Sum256([]byte(path))
	return fmt.Sprintf("/tmp/%s-%x", name, digest[:8])
}

// sockets is the folder with a socket for each of the user's processes: one that takes builds, and any that are still
// finishing theirs. A command holds its lock while it looks for a process or starts one.
type sockets struct{ folder *os.File }

// lockSockets returns an error that is [fs.ErrNotExist] if there is no such folder.
func lockSockets(ctx context.Context) (sockets, error) {
	path := socketFolder()
	if err := checkPrivate(path); err != nil {
		return sockets{}, err
	}
	folder, err := os.Open(path)
	if err != nil {
		return sockets{}, err
	}
	if err := awaitLock(ctx, folder); err != nil {
		return sockets{}, errors.Join(err, folder.Close())
	}
	return sockets{folder}, nil
}

func (s sockets) unlock() { _ = s.folder.Close() }

// checkPrivate refuses a folder in which someone else could put a socket, to read sources and forge verdicts.
func checkPrivate(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	const advice = "remove it, or set TMPDIR to a folder of your own"
	switch {
	case !info.IsDir():
		return fmt.Errorf("%s is a link or a file, and not a folder; %s", path, advice)
	case int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid():
		return fmt.Errorf("%s belongs to another user; %s", path, advice)
	case info.Mode().Perm()&0o077 != 0:
		return fmt.Errorf("%s is open to other users; %s", path, advice)
	}
	return nil
}

// awaitLock polls, since no signal would end a flock that waits.
func awaitLock(ctx context.Context, file *os.File) error {
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// dialAll connects to each process that lives, and removes what each that was killed has left.
func (s sockets) dialAll() ([]*net.UnixConn, error) {
	entries, err := os.ReadDir(s.folder.Name())
	if err != nil {
		return nil, err
	}
	var conns []*net.UnixConn
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), socketSuffix) {
			continue
		}
		path := filepath.Join(s.folder.Name(), entry.Name())
		conn, err := dial(path)
		switch {
		case err == nil:
			conns = append(conns, conn)
		case errors.Is(err, syscall.ECONNREFUSED):
			reapWorkspaces(path)
			removeSocket(path)
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ECONNRESET): // it ended just now
		default:
			closeAll(conns)
			return nil, err
		}
	}
	return conns, nil
}

func dial(path string) (*net.UnixConn, error) {
	return net.DialUnix("unix", nil, &net.UnixAddr{Name: path, Net: "unix"})
}

func closeAll(conns []*net.UnixConn) {
	for _, conn := range conns {
		_ = conn.Close()
	}
}

// listen makes the socket of a process that is yet to start. If none does, the next command removes it.
func (s sockets) listen(workspaceRoot string) (listener *os.File, path string, err error) {
	path = filepath.Join(s.folder.Name(), rand.Text()[:12]+socketSuffix)
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return nil, "", err
	}
	socket.SetUnlinkOnClose(false)
	defer func() { _ = socket.Close() }()
	if err := errors.Join(os.Chmod(path, 0o600), os.Symlink(workspaceRoot, path+rootSuffix)); err != nil {
		return nil, "", err
	}
	listener, err = socket.File()
	return listener, path, err
}

// reapWorkspaces removes a dead process's folders. What it cannot remove, the next build in that root reports.
func reapWorkspaces(socket string) {
	if _, err := os.Stat(socket + rootSuffix); err != nil {
		return
	}
	root, err := os.Readlink(socket + rootSuffix)
	if err != nil {
		return
	}
	owner, err := workspace.NewOwner(root)
	if err != nil {
		return
	}
	_, _ = owner.Reap()
	_ = owner.Close()
}

func removeSocket(path string) {
	_ = os.Remove(path + rootSuffix)
	_ = os.Remove(path)
}
