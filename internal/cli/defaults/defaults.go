// Package defaults reads gate.toml, in which a repository gives defaults for the flags of build, run and test.
package defaults

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/buildgate/buildgate/internal/buildgate/text"
)

// Name is the file's.
const Name = "gate.toml"

const maxBytes = 1 << 20

// File is what one says.
type File struct {
	// Folder is the one that holds it, and is absolute.
	Folder  string
	Entries []Entry // sorted by key, with those of the tables last
}

// Entry is one key.
type Entry struct {
	// Command is the name of its table, if it is in one.
	Command, Flag string
	Values        []string
	IsList        bool
}

// Find returns the file in a path's own folder, or else the one at the top of its Git repository, or else nil.
func Find(path string) (*File, error) {
	folder, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		folder = filepath.Dir(folder)
	}
	file, err := read(folder)
	for top := folder; file == nil && err == nil; top = filepath.Dir(top) {
		if _, statErr := os.Lstat(filepath.Join(top, ".git")); statErr == nil {
			return read(top)
		} else if top == filepath.Dir(top) {
			break
		}
	}
	return file, err
}

func read(folder string) (*File, error) {
	name := filepath.Join(folder, Name)
	// A link could have an error quote any file of the user's.
	if info, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, nil
	} else if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxBytes {
		return nil, fmt.Errorf("%s must be a regular file of at most %d bytes", name, maxBytes)
	}
	content, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var top map[string]any
	if err := toml.Unmarshal([]byte(text.String(content)), &top); err != nil {
		if wrong, isPlaced := errors.AsType[*toml.DecodeError](err); isPlaced {
			line, _ := wrong.Position()
			return nil, fmt.Errorf("%s:%d: %w", name, line, err)
		}
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	file := &File{Folder: folder}
	var tables []Entry
	for _, key := range slices.Sorted(maps.Keys(top)) {
		if table, isTable := top[key].(map[string]any); isTable && slices.Contains([]string{"build", "run", "test"}, strings.ToLower(key)) {
			for _, inner := range slices.Sorted(maps.Keys(table)) {
				tables = append(tables, entryOf(strings.ToLower(key), inner, table[inner]))
			}
		} else {
			file.Entries = append(file.Entries, entryOf("", key, top[key]))
		}
	}
	file.Entries = append(file.Entries, tables...)
	return file, nil
}

// entryOf takes a table for the NAME=VALUE pairs of a flag such as --env.
func entryOf(command, key string, value any) Entry {
	entry := Entry{Command: command, Flag: strings.ReplaceAll(strings.ToLower(key), "_", "-"), IsList: true}
	switch value := value.(type) {
	case []any:
		for _, one := range value {
			entry.Values = append(entry.Values, fmt.Sprint(one))
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			entry.Values = append(entry.Values, fmt.Sprint(name, "=", value[name]))
		}
	default:
		entry.Values, entry.IsList = []string{fmt.Sprint(value)}, false
	}
	return entry
}

// Inside returns a path of the file's as an absolute one. It must stay in the file's folder, even through links.
func (f *File) Inside(path string) (string, error) {
	top, topErr := filepath.EvalSymlinks(f.Folder)
	real, err := filepath.EvalSymlinks(filepath.Join(f.Folder, path))
	if err = errors.Join(topErr, err); err != nil && !filepath.IsAbs(path) {
		return "", fmt.Errorf("there is no %q", path)
	}
	if below, _ := filepath.Rel(top, real); filepath.IsAbs(path) || !filepath.IsLocal(below) {
		return "", fmt.Errorf("%q is outside the folder of %s", path, Name)
	}
	return filepath.Join(f.Folder, path), nil
}

// Holds reports whether a path, as the user gave it, is in the file's folder.
func (f *File) Holds(path string) bool {
	path, _ = filepath.Abs(path) // Find has read the working directory already
	below, err := filepath.Rel(f.Folder, path)
	return err == nil && filepath.IsLocal(below)
}
