package feed

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/workspace"
)

// Import adds the packages in a tar archive of a NuGet package folder, and returns those that are new. Each appears
// whole or not at all, and one that the feed has is left as it is.
func (NuGet) Import(dir string, archive io.Reader) (added []api.Package, err error) {
	staging, err := os.MkdirTemp(dir, ".new")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(staging)) }()
	if err := unpack(staging, tar.NewReader(archive)); err != nil {
		return nil, fmt.Errorf("unpacking the packages: %w", err)
	}
	staged, err := Scan(staging, Contents{})
	if err != nil {
		return nil, err
	}
	for _, p := range staged.Packages {
		id := workspace.Fold(p.Name)
		if err := errors.Join(os.MkdirAll(filepath.Join(dir, id), 0o755), os.Chmod(filepath.Join(dir, id), 0o755)); err != nil {
			return added, err
		}
		switch err := os.Rename(filepath.Join(staging, id, p.Version), filepath.Join(dir, id, p.Version)); {
		case err == nil:
			added = append(added, p)
		case !errors.Is(err, fs.ErrExist):
			return added, err
		}
	}
	return added, nil
}

// unpack takes regular files only, so that the feed holds no link and no socket.
func unpack(dir string, archive *tar.Reader) error {
	var readErr error
	err := workspace.WriteTree(dir, func(yield func(string, []byte) bool) {
		for {
			header, err := archive.Next()
			if errors.Is(err, io.EOF) {
				return
			}
			var content []byte
			if err == nil {
				content, err = io.ReadAll(archive)
			}
			if err != nil {
				readErr = err
				return
			}
			if header.Typeflag == tar.TypeReg && !yield(path.Clean(header.Name), content) {
				return
			}
		}
	})
	return errors.Join(readErr, err)
}
