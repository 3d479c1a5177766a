package guest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"
)

// maxListBytes bounds the names in a listing, so that it fits a frame.
const maxListBytes = 1 << 20

// load copies the workspace to the work folder, and fails if it is not all there.
func (s *Supervisor) load(request Request) error {
	if request.Load == 0 {
		return nil
	}
	found, err := copyTree(s.SourceDir, s.WorkDir)
	if err == nil && found != request.Load {
		err = fmt.Errorf("it shows %d files, not %d", found, request.Load)
	}
	if err != nil {
		return fmt.Errorf("loading the workspace: %w", err)
	}
	// Its folder may have held nothing but hidden sources, which a program does not get.
	if err := os.MkdirAll(cmp.Or(request.Dir, s.WorkDir), 0o755); err != nil {
		return err
	}
	for _, name := range request.Executables {
		if err := os.Chmod(filepath.Join(s.WorkDir, name), 0o755); err != nil {
			return err
		}
	}
	return nil
}

// copyTree is os.CopyFS in one pass that also counts the files. It runs before every case.
func copyTree(from, to string) (files int, err error) {
	entries, err := os.ReadDir(from)
	if err == nil {
		err = os.MkdirAll(to, 0o777)
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		source, target, more := filepath.Join(from, entries[i].Name()), filepath.Join(to, entries[i].Name()), 1
		if entries[i].IsDir() {
			more, err = copyTree(source, target)
		} else {
			err = copyFile(source, target)
		}
		files += more
	}
	return files, err
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer closeAll(source)
	target, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// addFiles writes the files whose contents start the body, and returns the rest of that.
func (s *Supervisor) addFiles(files []FileEntry, body []byte) ([]byte, error) {
	for _, f := range files {
		path := filepath.Join(s.WorkDir, f.Path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, body[:f.Size], 0o644); err != nil {
			return nil, err
		}
		body = body[f.Size:]
	}
	return body, nil
}

// isRealFolder reports whether dir is a folder with no link in its path below the sandbox's root.
func isRealFolder(dir string) bool {
	resolved, err := filepath.EvalSymlinks(dir)
	return err == nil && resolved == filepath.Clean(dir)
}

// listFiles follows no link. No program is running, so none can appear meanwhile.
func listFiles(dir string) Reply {
	if !isRealFolder(dir) {
		return Reply{Partial: true}
	}
	var reply Reply
	room := maxListBytes
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, !utf8.ValidString(name):
			reply.Partial = true
		case room < 0:
			reply.Partial = true
			return fs.SkipAll
		case entry.Type().IsRegular():
			reply.Files = append(reply.Files, FileEntry{Path: name})
			room -= len(name) + 16
		}
		return nil
	})
	return reply
}

// readFiles returns the files' contents in a row. It leaves out each file that would pass the limit.
func readFiles(dir string, names []string, limit int) (reply Reply, contents []byte) {
	for _, name := range names {
		path := filepath.Join(dir, name)
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || !isRealFolder(filepath.Dir(path)) || info.Size() > int64(limit-len(contents)) {
			reply.Partial = true
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			reply.Partial = true
			continue
		}
		reply.Files = append(reply.Files, FileEntry{name, len(content)})
		contents = append(contents, content...)
	}
	return reply, contents
}
