package packages

import (
	"archive/tar"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"syscall"
)

// staging is a folder of the feed's in which something is made whole before it is moved into place.
type staging struct {
	dir  string
	lock *os.File
}

const stagingFolder = "staging"

// stage also removes what a process that died has left. A live one holds a lock on its folder.
func (f *Feed) stage() (staging, error) {
	if err := f.makeFolder(stagingFolder); err != nil {
		return staging{}, err
	}
	// Under this lock, no folder is between being made and being locked.
	all, err := lock(f.folder(stagingFolder), syscall.LOCK_EX)
	if err != nil {
		return staging{}, err
	}
	defer func() { _ = all.Close() }()
	names, _ := all.Readdirnames(-1)
	for _, name := range names {
		if left, err := lock(f.folder(stagingFolder, name), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			staging{left.Name(), left}.remove()
		}
	}
	var s staging
	if s.dir, err = os.MkdirTemp(f.folder(stagingFolder), ""); err == nil {
		s.lock, err = lock(s.dir, syscall.LOCK_EX)
	}
	return s, err
}

func (s staging) remove() {
	_ = os.RemoveAll(s.dir) // or else the next process does
	_ = s.lock.Close()
}

func lock(dir string, how int) (*os.File, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

type unpacked struct {
	dir, digest string
	bytes       int64
}

// blockBytes is about the room that any entry takes on a disk.
const blockBytes = 4096

// unpack writes a tar stream to a new folder in parent, readable by all. A most of 0 is no bound.
func unpack(stream io.Reader, parent string, most int64) (tree unpacked, err error) {
	tree.dir = filepath.Join(parent, "tree")
	if err := cmp.Or(os.Mkdir(tree.dir, 0o755), os.Chmod(tree.dir, 0o755)); err != nil {
		return tree, err
	}
	root, err := os.OpenRoot(tree.dir)
	if err != nil {
		return tree, err
	}
	defer func() { _ = root.Close() }()
	digest := sha256.New()
	for archive := tar.NewReader(stream); ; {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			tree.digest = fmt.Sprintf("%x", digest.Sum(nil)[:16])
			return tree, nil
		} else if err != nil {
			return tree, err
		}
		if tree.bytes += entry.Size + blockBytes; most > 0 && tree.bytes > most {
			return tree, ErrTooLarge
		}
		mode := os.FileMode(0o644 | entry.Mode&0o100>>6*0o111)
		_, _ = fmt.Fprintf(digest, "%q %c %o %d %q\n", entry.Name, entry.Typeflag, mode, entry.Size, entry.Linkname)
		if err := unpackEntry(root, entry, mode, io.TeeReader(archive, digest)); err != nil {
			return tree, fmt.Errorf("unpacking the packages: %w", err)
		}
	}
}

// unpackEntry passes over what is neither a folder, a file nor a link within the tree.
func unpackEntry(root *os.Root, entry *tar.Header, mode os.FileMode, content io.Reader) error {
	name := path.Clean(entry.Name)
	switch entry.Typeflag {
	case tar.TypeDir:
		return cmp.Or(root.MkdirAll(name, 0o755), root.Chmod(name, 0o755))
	case tar.TypeSymlink:
		if !path.IsAbs(entry.Linkname) && filepath.IsLocal(path.Join(path.Dir(name), entry.Linkname)) {
			return root.Symlink(entry.Linkname, name)
		}
	case tar.TypeReg:
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Chmod(mode), file.Close())
	}
	return nil
}
