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
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/workspace"
)

// Import adds the packages in a tar archive of a NuGet package folder, and returns those that are new. Each appears
// whole or not at all. One that the feed has keeps its content, and is the operator's own from then on.
func (NuGet) Import(dir string, archive io.Reader) (added []api.Package, err error) {
	staging, err := NewStaging(dir)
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
		folder := filepath.Join(workspace.Fold(p.Name), p.Version)
		if err := OpenUp(filepath.Join(staging, folder)); err != nil {
			return added, err
		}
		isNew, err := Move(staging, dir, folder)
		if err == nil && !isNew {
			err = reopen(filepath.Join(dir, folder))
		}
		if err == nil {
			err = os.RemoveAll(filepath.Join(dir, folder, OnDemandMark))
		}
		if err != nil {
			return added, err
		}
		if isNew {
			added = append(added, p)
		}
	}
	return added, nil
}

// reopen mends a package that an older release added with no executable files. Another user's is left as it is, since
// few packages need that, and an error would stop the others from being added.
func reopen(folder string) error {
	if err := OpenUp(folder); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

// NewStaging makes a folder in the feed that no build looks into, and removes those that killed processes left.
func NewStaging(dir string) (string, error) {
	const prefix, abandonedAfter = ".new", 24 * time.Hour
	entries, _ := os.ReadDir(dir) // making the folder reports what is wrong
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name())) // it may be another user's
		}
	}
	return os.MkdirTemp(dir, prefix)
}

// Move puts a staged package's folder, id/version, into the feed at once. It reports false if the feed has that package.
func Move(staging, dir, folder string) (isNew bool, err error) {
	parent := filepath.Join(dir, filepath.Dir(folder))
	if err = os.Mkdir(parent, 0o755); err == nil { // one that is there may be another user's
		err = os.Chmod(parent, 0o755)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return false, err
	}
	err = os.Rename(filepath.Join(staging, folder), filepath.Join(dir, folder))
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	return err == nil, err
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
