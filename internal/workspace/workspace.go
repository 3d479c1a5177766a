package workspace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
)

// Workspace is the folder that one sandbox sees, read-only. It holds "nonce", "hosts" and the folder "files".
// Anyone may read it, since the sandbox is another user; its owner's folder above it is what keeps it private.
type Workspace struct {
	Name, Dir string
	// Nonce, read back from inside, proves that the sandbox's mount is this folder.
	Nonce string
}

const hosts = "127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n"

// New makes an empty workspace.
func (o *Owner) New() (*Workspace, error) {
	w := &Workspace{Name: randomName(), Nonce: rand.Text()}
	w.Dir = filepath.Join(o.dir(), w.Name)
	err := mkdir(w.Dir, 0o755)
	if err == nil {
		err = WriteTree(w.Dir, maps.All(map[string][]byte{"nonce": []byte(w.Nonce), "hosts": []byte(hosts)}))
	}
	if err == nil {
		err = mkdir(w.FilesDir(), 0o755)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("making a workspace: %w", err), w.Remove())
	}
	return w, nil
}

// HostsFile names the loopback addresses, for the sandbox's /etc/hosts.
func (w *Workspace) HostsFile() string { return filepath.Join(w.Dir, "hosts") }

// FilesDir is where the files go.
func (w *Workspace) FilesDir() string { return filepath.Join(w.Dir, "files") }

// Empty removes the files, and keeps their folder.
func (w *Workspace) Empty() error {
	entries, err := os.ReadDir(w.FilesDir())
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(w.FilesDir(), entry.Name())))
	}
	return err
}

// Remove removes the workspace.
func (w *Workspace) Remove() error { return os.RemoveAll(w.Dir) }

// WriteTree writes new files below dir, readable by all whatever the umask. No path can lead out of dir.
func WriteTree(dir string, files iter.Seq2[string, []byte]) (err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	made := map[string]bool{".": true}
	for name, content := range files {
		if clean, err := CleanPath(name); err != nil || clean != name {
			return fmt.Errorf("%q is not a clean path", name)
		}
		if err := mkdirAll(root, path.Dir(name), made); err != nil {
			return err
		}
		f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err != nil {
			return err
		}
		_, err = f.Write(content)
		if err := errors.Join(err, f.Chmod(0o644), f.Close()); err != nil {
			return err
		}
	}
	return nil
}

func mkdirAll(root *os.Root, dir string, made map[string]bool) error {
	if made[dir] {
		return nil
	}
	if err := mkdirAll(root, path.Dir(dir), made); err != nil {
		return err
	}
	// On a file system that ignores case, "src" and "Src" are one folder.
	if err := root.Mkdir(dir, 0o755); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	made[dir] = true
	return root.Chmod(dir, 0o755)
}
