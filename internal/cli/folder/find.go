package folder

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// Search says which files [Find] looks for.
type Search struct {
	Wanted func(fileName string) bool
	// Everywhere also looks in output folders and in the folders that .gitignore lists.
	Everywhere bool
}

// Found is a file that has not been read.
type Found struct {
	// Name is what its path would be in a submission. Path is absolute.
	Name, Path string
	// Ignored says that .gitignore lists it, so that [Read] would pass over it.
	Ignored bool
	// top is the named folder that holds it. It is empty for a file that was named itself.
	top, below string
}

// Find lists the wanted files that are named, or that are in the named folders.
func Find(ctx context.Context, paths []string, search Search) ([]Found, error) {
	named, root, err := resolve(paths)
	if err != nil {
		return nil, err
	}
	f := &finder{Search: search, reader: &reader{root: root, languages: registry.Languages}, seen: map[string]bool{}}
	for _, n := range named {
		if !n.isFolder {
			f.keep(Found{Path: n.path})
			continue
		}
		if err := f.searchFolder(ctx, n.path); err != nil {
			return nil, err
		}
	}
	return f.found, nil
}

type finder struct {
	Search
	reader *reader
	found  []Found
	seen   map[string]bool
}

func (f *finder) keep(file Found) {
	if f.Wanted(filepath.Base(file.Path)) && !f.seen[file.Path] {
		f.seen[file.Path] = true
		file.Name = f.reader.name(file.Path)
		f.found = append(f.found, file)
	}
}

func (f *finder) searchFolder(ctx context.Context, path string) error {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	rules, err := inherited(resolved)
	if err != nil {
		return err
	}
	return f.walk(ctx, Found{Path: path, top: resolved}, rules)
}

func (f *finder) walk(ctx context.Context, folder Found, rules ignoreRules) error {
	here := filepath.Join(folder.top, folder.below)
	rules, err := rules.with(here)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(here)
	if err != nil {
		return unreadable(folder.Path, err)
	}
	for _, entry := range entries {
		name := entry.Name()
		child := Found{Path: filepath.Join(folder.Path, name), top: folder.top, below: filepath.Join(folder.below, name)}
		child.Ignored = !f.Everywhere && rules.ignores(filepath.Join(here, name), entry.IsDir())
		err = ctx.Err()
		switch {
		case err != nil, name == ".git":
		case !entry.IsDir():
			f.keep(child)
		case f.Everywhere || !child.Ignored && !f.reader.isOutput(name):
			err = f.walk(ctx, child, rules)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Open opens a regular file. Like [Read], it follows no link out of the named folder.
func (f Found) Open() (fs.File, error) {
	if f.top == "" {
		return os.Open(f.Path)
	}
	dir, err := os.OpenRoot(f.top)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	info, err := dir.Stat(f.below)
	if err != nil {
		return nil, unreadable(f.Path, err)
	}
	if !info.Mode().IsRegular() { // opening a named pipe would wait for ever
		return nil, fmt.Errorf("%s is not a regular file", f.Path)
	}
	file, err := dir.Open(f.below)
	if err != nil {
		return nil, unreadable(f.Path, err)
	}
	return file, nil
}
