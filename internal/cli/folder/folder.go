// Package folder reads the files, folders and projects that a user names into the files of a submission.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// Options say how to read.
type Options struct {
	// Toolchain, if it is empty, follows from the files.
	Toolchain string
	Policy    buildgate.Policy
	// Exclude holds the user's globs of what to leave out.
	Exclude []string
	// Hidden holds the user's globs of hidden files. No .gitignore keeps a source among them out, since the code's author may have written it.
	Hidden []string
	// Repository is the folder outside which a project can name nothing. If it is empty, it is Git's.
	Repository string
	// Entry is the user's own choice of what to build, if there is one.
	Entry string
	// Round says that the files go over those of a base, and so are only a part of what is built.
	Round bool
	// Runs says that a program will run, which may read files that no build does.
	Runs bool
	// Except are never taken, whatever their names.
	Except []fs.FileInfo
	// Enter, if not nil, gets the real path of each folder before it is looked into.
	Enter func(folder string)
}

// Tree is what was read. Its folders are absolute.
type Tree struct {
	// Root is the folder that each file's path is relative to.
	Root string
	// Origin is the folder that the user's globs are relative to. It is Root, unless a project needs more than its own folder.
	Origin string
	// InRepository is Root as a path from the repository's top.
	InRepository string
	Files        []api.File // sorted by path
	// Entry and Toolchain are empty where admission is to choose.
	Entry, Toolchain string
	// Subjects are the projects, files or folders that [Changed] chose, as paths in the repository.
	Subjects []string
	// Supplied is the one of the files that is not on the disk, if any: a group that joins several projects.
	Supplied string
	// Foreign holds globs for the sources that belong to projects which are not built.
	Foreign []string
	// Notes say what was left out that the user may have expected to be built, and what was taken against a rule.
	Notes []string
	// Gone are the paths of the base that a round deletes. [Tree.Over] sets them.
	Gone []string
	// known are the paths of the base that the files go over, if any.
	known []string
	// folders are those that were walked. exclusions and excepted say what was passed over in them at the caller's wish.
	folders, excepted []string
	exclusions        *exclusions
}

// Without returns the tree as it would be if these of its paths had been among [Options.Except].
func (t Tree) Without(paths map[string]bool) Tree {
	t.Files = slices.DeleteFunc(slices.Clone(t.Files), func(f api.File) bool { return paths[f.Path] })
	t.excepted = slices.Clone(t.excepted)
	for name := range paths {
		t.excepted = append(t.excepted, filepath.Join(t.Root, name))
	}
	return t
}

// FirstNotes returns as many notes as a reader will take in, and a count of the rest.
func FirstNotes(notes []string) []string {
	const maxNotes = 20
	if more := len(notes) - maxNotes; more > 1 {
		return append(slices.Clone(notes[:maxNotes]), fmt.Sprintf("%d more files are left out or remarked on", more))
	}
	return notes
}

// Read reads each path. A file that is named is always taken. Within a folder, Read honours .gitignore, skips .git and
// the toolchain's output, and follows no link out of it. A project that is named alone stands for its folder, and for
// what it needs of its repository. Read stops with an [*api.Refusal] as soon as the policy's limits are passed.
func Read(ctx context.Context, paths []string, options Options) (Tree, error) {
	if len(paths) == 1 && !options.Round && NamesProject(paths[0]) {
		return readProject(ctx, paths[0], options)
	}
	return readAs(ctx, paths, reader{Options: options})
}

// ReadBelow reads a folder as [Read] does. It takes no file from outside root, even if a link is made on the way to the
// folder meanwhile, and none that .gitignore lists. Neither path may have a link in it.
func ReadBelow(ctx context.Context, root, below string, options Options) (Tree, error) {
	options.Repository = root
	return readAs(ctx, []string{filepath.Join(root, below)}, reader{Options: options, bound: root, guarded: true})
}

// NamesProject reports whether path is a project file, which stands for its folder.
func NamesProject(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && slices.ContainsFunc(registry.Languages, hasProject(path))
}

func hasProject(path string) func(toolchain.Language) bool {
	return func(language toolchain.Language) bool {
		isProject := language.Profile().IsProject
		return isProject != nil && isProject(filepath.Base(path))
	}
}

// readAs lists the paths as any language would see them, and reads them as the one that is then chosen does.
func readAs(ctx context.Context, paths []string, blank reader) (Tree, error) {
	first, second := blank, blank
	first.languages = registry.Languages
	defer first.close()
	if err := first.list(ctx, paths); err != nil {
		return Tree{}, err
	}
	var names []string
	for path := range first.found {
		names = append(names, first.name(path))
	}
	chosen, refusal := registry.Toolchains().Choose(buildgate.Choice{Name: blank.Toolchain, Paths: names})
	if refusal != nil {
		return first.finish(ctx) // admission says why
	}
	// What is output to one toolchain can be source to another, which must not be passed over in silence.
	language, _ := registry.Find(chosen.Name())
	first.languages = []toolchain.Language{language}
	if blank.Toolchain == "" || blank.Round {
		first.others = slices.DeleteFunc(slices.Clone(registry.Languages), func(other toolchain.Language) bool {
			return !slices.ContainsFunc(names, func(name string) bool { return buildgate.IsSource(other, name) || other.IsManifest(name) })
		})
	}
	if !slices.ContainsFunc(first.outputs, func(name string) bool { return !first.isOutput(name) }) {
		return first.finish(ctx)
	}
	second.languages, second.others = first.languages, first.others
	defer second.close()
	if err := second.list(ctx, paths); err != nil {
		return Tree{}, err
	}
	return second.finish(ctx)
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
		root = holding(root, path)
	}
	if root == "" {
		return nil, "", errors.New("no file or folder was named")
	}
	return named, root, nil
}

// holding returns the deepest folder that holds both. The first may be empty.
func holding(folder, other string) string {
	if folder == "" {
		return other
	}
	for !within(folder, other) {
		folder = filepath.Dir(folder)
	}
	return folder
}

func within(folder, path string) bool { return filepath.IsLocal(relative(folder, path)) }

// relative returns the way from one absolute path to another, with slashes.
func relative(folder, path string) string {
	way, _ := filepath.Rel(folder, path) // it fails only for a path that is not absolute, and is then empty
	return filepath.ToSlash(way)
}

// realPath returns an absolute path with no link in it.
func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// unreadable names the whole path, which an error from [os.Root] does not.
func unreadable(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return &fs.PathError{Op: "read", Path: path, Err: err}
}
