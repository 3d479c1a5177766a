package workspace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// Owner is one process's claim on a private folder in the workspace root. It is alive for as long as it holds a flock
// on that folder: a process id would mean nothing in another container.
type Owner struct {
	ID, Root string
	lock     *os.File
}

// ownerName matches an owner's folder, which starts with a dot until it is locked. Nothing else in the root is touched.
var ownerName = regexp.MustCompile(`^\.?owner-[a-z2-7]{16}$`)

// DefaultRoot is a folder of this user's under the temporary directory. On macOS it is in the user's cache folder, since
// Colima shares only the home directory with its engine.
func DefaultRoot() string {
	if cache, err := os.UserCacheDir(); err == nil && runtime.GOOS == "darwin" {
		return filepath.Join(cache, "buildgate", "workspaces")
	}
	return filepath.Join(os.TempDir(), fmt.Sprintf("buildgate-%d", os.Geteuid()))
}

// NewOwner claims a folder in root, which it makes if need be.
func NewOwner(root string) (*Owner, error) {
	root, err := prepareRoot(root)
	if err != nil {
		return nil, fmt.Errorf("the workspace root: %w; set GATE_WORKSPACE_ROOT to a folder of your own", err)
	}
	o := &Owner{ID: "owner-" + randomName(), Root: root}
	unnamed := filepath.Join(root, "."+o.ID)
	if err := o.claim(unnamed); err != nil {
		return nil, errors.Join(fmt.Errorf("claiming a folder in the workspace root: %w", err), os.RemoveAll(unnamed))
	}
	return o, nil
}

// claim makes and locks the folder before it gives it the owner's name, so that no reaper finds it unlocked.
func (o *Owner) claim(unnamed string) error {
	if err := mkdir(unnamed, 0o700); err != nil {
		return err
	}
	held, err := lock(unnamed)
	if err != nil {
		return err
	}
	o.lock = held
	return os.Rename(unnamed, o.dir())
}

func prepareRoot(root string) (string, error) {
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	// Whoever owns the root, or a link in its place, could swap a workspace for a folder of their choice.
	for _, stat := range []func(string) (fs.FileInfo, error){os.Lstat, os.Stat} {
		info, err := stat(root)
		if err != nil {
			return "", err
		}
		// A worker that runs as root is often given a folder of the operator's.
		chosen := os.Geteuid() == 0 && root != DefaultRoot()
		if sys, ok := info.Sys().(*syscall.Stat_t); ok && !chosen && sys.Uid != 0 && int(sys.Uid) != os.Geteuid() {
			return "", fmt.Errorf("%s belongs to another user", root)
		}
	}
	root, err := filepath.Abs(root)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(root)
}

func (o *Owner) dir() string { return filepath.Join(o.Root, o.ID) }

// Close removes all of the owner's workspaces, and gives up its claim.
func (o *Owner) Close() error { return errors.Join(os.RemoveAll(o.dir()), o.lock.Close()) }

// Alive reports whether the owner with that id, in the same root, still holds its folder. In doubt, it does.
func (o *Owner) Alive(id string) bool {
	if !ownerName.MatchString(id) {
		return true
	}
	held, err := lock(filepath.Join(o.Root, id))
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	_ = held.Close() // it was only a probe
	return false
}

// Reap removes the folders of owners that have died, and counts them.
func (o *Owner) Reap() (int, error) {
	entries, err := os.ReadDir(o.Root)
	reaped := 0
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < time.Minute {
				continue // its owner may be about to lock it
			}
		}
		if !o.Alive(entry.Name()) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(o.Root, entry.Name())))
			reaped++
		}
	}
	return reaped, err
}

func lock(dir string) (*os.File, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// mkdir makes a folder with exactly this mode, whatever the umask.
func mkdir(dir string, mode fs.FileMode) error {
	if err := os.Mkdir(dir, mode); err != nil {
		return err
	}
	return os.Chmod(dir, mode)
}

func randomName() string { return strings.ToLower(rand.Text()[:16]) }
