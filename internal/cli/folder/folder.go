// Package folder reads the files and folders that a user names into the files of a submission.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// Tree is what was read.
type Tree struct {
	// Root is the deepest folder that holds all the named paths. Each file's path is relative to it.
	Root  string
	Files []api.File // sorted by path
	// Skipped says what was left out that the user may have expected to be built.
	Skipped []string
}

// Read reads each path. A file that is named is always taken. Within a folder, Read honours .gitignore, skips .git and
// the toolchain's output folders, and follows no link out of it. An empty toolchain follows from the files. Read stops
// with an [*api.Refusal] as soon as the policy's limits are passed. It never takes a file of except, whatever its name.
func Read(ctx context.Context, paths []string, toolchainName string, policy buildgate.Policy, except ...fs.FileInfo) (Tree, error) {
	return readAs(ctx, paths, toolchainName, reader{policy: policy, except: except})
}

// ReadEntering reads as [Read] does, and calls enter with the real path of each folder before it looks inside.
func ReadEntering(
	ctx context.Context, paths []string, toolchainName string, policy buildgate.Policy, enter func(string), except ...fs.FileInfo,
) (Tree, error) {
	return readAs(ctx, paths, toolchainName, reader{policy: policy, except: except, enter: enter})
}

// ReadBelow reads a folder as [Read] does. It takes no file from outside root, even if a link is made on the way to the
// folder meanwhile. Neither path may have a link in it.
func ReadBelow(ctx context.Context, root, below string, policy buildgate.Policy) (Tree, error) {
	return readAs(ctx, []string{filepath.Join(root, below)}, "", reader{policy: policy, bound: root})
}

func readAs(ctx context.Context, paths []string, toolchainName string, blank reader) (Tree, error) {
	first, second := blank, blank
	first.languages = registry.Languages
	tree, err := first.read(ctx, paths)
	if err != nil {
		return Tree{}, err
	}
	chosen, refusal := registry.Toolchains().Choose(toolchainName, tree.Files)
	if refusal != nil {
		return tree, nil // admission says why
	}
	// What is output to one toolchain can be source to another, which must not be passed over in silence.
	language, _ := registry.Find(chosen.Name())
	second.languages = []toolchain.Language{language}
	if slices.ContainsFunc(first.outputs, func(name string) bool { return !second.isOutput(name) }) {
		return second.read(ctx, paths)
	}
	return tree, nil
}

func (r *reader) read(ctx context.Context, paths []string) (Tree, error) {
	named, root, err := resolve(paths)
	if err != nil {
		return Tree{}, err
	}
	r.root, r.files = root, map[string]api.File{}
	for _, n := range named {
		if n.isFolder || r.bound != "" {
			err = r.readFolder(ctx, n.path)
		} else {
			err = r.add(n.path, func() (*os.File, error) { return os.Open(n.path) })
		}
		if err != nil {
			return Tree{}, err
		}
	}
	tree := Tree{Root: root, Skipped: r.skipped}
	for _, path := range slices.Sorted(maps.Keys(r.files)) {
		tree.Files = append(tree.Files, r.files[path])
	}
	return tree, nil
}

type namedPath struct {
	path     string // absolute
	isFolder bool
}

func resolve(paths []string) (named []namedPath, root string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, "", err
		}
		if !info.IsDir() && !info.Mode().IsRegular() {
			return nil, "", fmt.Errorf("%s is neither a file nor a folder", path)
		}
		path, err = filepath.Abs(path)
		if err != nil {
			return nil, "", err
		}
		named = append(named, namedPath{path, info.IsDir()})
		if !info.IsDir() {
			path = filepath.Dir(path)
		}
		if root == "" {
			root = path
		}
		for !within(root, path) {
			root = filepath.Dir(root)
		}
	}
	if root == "" {
		return nil, "", errors.New("no file or folder was named")
	}
	return named, root, nil
}

func within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// reader gathers files within the policy's limits.
type reader struct {
	root string
	// bound, unless it is empty, is a folder that nothing may be read outside of.
	bound   string
	policy  buildgate.Policy
	except  []fs.FileInfo
	enter   func(folder string) // may be nil
	files   map[string]api.File
	bytes   int64
	skipped []string
	// languages say what is source and what is output. outputs holds the names of the output folders that were skipped.
	languages []toolchain.Language
	outputs   []string
}

func (r *reader) isOutput(folderName string) bool {
	return slices.ContainsFunc(r.languages, func(l toolchain.Language) bool {
		return slices.Contains(l.Profile().OutputFolders, folderName)
	})
}

func (r *reader) isSource(path string) bool {
	return slices.ContainsFunc(r.languages, func(l toolchain.Language) bool { return buildgate.IsSource(l, path) })
}

// name returns an absolute path as the submission has it.
func (r *reader) name(path string) string {
	relative, _ := filepath.Rel(r.root, path) // both are absolute
	return filepath.ToSlash(relative)
}

func (r *reader) add(path string, open func() (*os.File, error)) error {
	name := r.name(path)
	if _, seen := r.files[name]; seen {
		return nil
	}
	if !utf8.ValidString(name) {
		return api.Refuse(api.ReasonInvalidPath, "files", "the name %q is not UTF-8; rename it", name)
	}
	file, err := open()
	if err != nil {
		return unreadable(path, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return unreadable(path, err)
	}
	if slices.ContainsFunc(r.except, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return nil
	}
	content, err := io.ReadAll(io.LimitReader(file, r.policy.MaxFileBytes+1))
	if err != nil {
		return unreadable(path, err)
	}
	r.files[name] = api.NewFile(name, content, "")
	r.bytes += int64(len(content))
	switch p := r.policy; {
	case int64(len(content)) > p.MaxFileBytes:
		return tooLarge(p.MaxFileBytes, "%q has more than %d bytes", name)
	case r.bytes > p.MaxTotalBytes:
		return tooLarge(p.MaxTotalBytes, "with %q, the files have more than %d bytes", name)
	case int64(len(r.files)) > p.MaxFiles:
		return tooLarge(p.MaxFiles, "with %q, there are more than %d files", name)
	}
	return nil
}

func tooLarge(limit int64, format, name string) error {
	const advice = "; list what the build does not need in .gitignore, or name only what it needs"
	return api.Refuse(api.ReasonTooLarge, "files", format+advice, name, limit).WithLimit(limit)
}

// unreadable names the whole path, which an error from [os.Root] does not.
func unreadable(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return &fs.PathError{Op: "read", Path: path, Err: err}
}
