package guest

import (
	"cmp"
	"fmt"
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
	source, found := os.DirFS(s.SourceDir), 0
	err := fs.WalkDir(source, ".", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found++
		}
		return err
	})
	if err == nil && found != request.Load {
		err = fmt.Errorf("it shows %d files, not %d", found, request.Load)
	}
	if err != nil {
		return fmt.Errorf("reading the workspace: %w", err)
	}
	if err := os.CopyFS(s.WorkDir, source); err != nil {
		return err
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
