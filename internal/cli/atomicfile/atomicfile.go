// Package atomicfile replaces a user's file so that a reader, or a crash, finds either the old content or the new.
package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// Replace gives the file at path, which must exist, a new content. It keeps the file's mode, its owner where it may,
// and any link that leads to it.
func Replace(path string, content io.Reader) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	next, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-")
	if err != nil {
		return err
	}
	if owner, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = next.Chown(int(owner.Uid), int(owner.Gid)) // only root may give a file away
	}
	_, err = io.Copy(next, content)
	err = errors.Join(err, next.Chmod(old.Mode().Perm()), next.Sync(), next.Close())
	if err == nil {
		err = os.Rename(next.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(next.Name()))
	}
	return nil
}
