// Package changes waits for something to happen to files and folders. Whether that matters, the caller finds out by
// reading them again.
package changes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// quiet is how long nothing must happen, so that the steps of one save are one change.
	quiet = 100 * time.Millisecond
	// longestWait keeps a file that is written all the time, such as a log, from holding up every other change.
	longestWait = time.Second
)

// Watch serves for one wait, so that it never holds a folder that has since moved. Its owner must close it.
type Watch struct {
	watcher *fsnotify.Watcher
	// folders are watched with all their entries. named are single entries of other folders.
	folders, named map[string]bool
	err            error
}

// New watches the named paths through the folders that hold them, so it sees one being replaced, removed or made again.
func New(paths []string) (*Watch, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("nothing can be watched: %w", err)
	}
	w := &Watch{watcher: watcher, folders: map[string]bool{}, named: map[string]bool{}}
	for _, path := range paths {
		path, err := filepath.Abs(path)
		if err != nil {
			return nil, errors.Join(err, w.Close())
		}
		w.addNamed(path)
		if target, err := filepath.EvalSymlinks(path); err == nil {
			w.addNamed(target)
		}
	}
	return w, nil
}

// addNamed watches a path from the nearest folder above it that exists.
func (w *Watch) addNamed(path string) {
	parent, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		w.addNamed(filepath.Dir(path))
		return
	}
	w.named[filepath.Join(parent, filepath.Base(path))] = true
	w.named[parent] = true // it may go, with all that is in it
	w.add(parent)
}

// AddFolder watches a folder's entries, but not what is below them. Its path is absolute, and has no link in it.
func (w *Watch) AddFolder(path string) {
	w.folders[path] = true
	w.add(path)
}

// add passes over a folder that is gone or closed. If that matters, reading it fails too.
func (w *Watch) add(folder string) {
	err := w.watcher.Add(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		w.err = fmt.Errorf("%s cannot be watched: %w; the system's limit on watches or open files may be too low", folder, err)
	}
}

// Wait returns once something has happened since it was watched, and has settled.
func (w *Watch) Wait(ctx context.Context) error {
	if w.err != nil {
		return w.err
	}
	var settled, overdue <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-settled:
			return nil
		case <-overdue:
			return nil
		case err := <-w.watcher.Errors:
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				return fmt.Errorf("watching for changes: %w", err)
			}
		case event := <-w.watcher.Events:
			if !w.concerns(filepath.Clean(event.Name)) {
				continue
			}
		}
		settled = time.After(quiet)
		if overdue == nil {
			overdue = time.After(longestWait)
		}
	}
}

func (w *Watch) concerns(path string) bool {
	return w.named[path] || w.folders[path] || w.folders[filepath.Dir(path)]
}

// Close ends the watch.
func (w *Watch) Close() error { return w.watcher.Close() }
