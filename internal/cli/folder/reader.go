package folder

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// reader lists files, decides which to take, and reads those within the policy's limits.
type reader struct {
	Options
	// languages say what is source and what is output. outputs holds the names of the output folders that were met.
	languages []toolchain.Language
	outputs   []string
	// others are the languages that are checked besides the chosen one. Their output is no source either.
	others []toolchain.Language
	// bound, unless it is empty, is a folder that nothing may be read outside of.
	bound string
	// guarded says that the caller is not the folder's owner, so no project can ask for an ignored file.
	guarded bool
	// entries are the projects to build, as paths in the repository. With none, admission chooses.
	entries []string
	// replaced is the group that they stand in for, if any. keepsStrays says that every source must be compiled even so.
	replaced    string
	keepsStrays bool
	// changed are the files that the build is for, as paths in the repository.
	changed []string

	repo         *repository
	root, origin string
	// realRoot is root with no link in its path, as the repository knows it.
	realRoot   string
	folders    []string // those that were walked
	excepted   []string // the files that were met and are among Except
	exclusions *exclusions
	found      map[string]*candidate // by absolute path
	notes      []note
	opened     []*os.Root
}

// candidate is a file that was found, and has not been read.
type candidate struct {
	path string
	size int64
	open func() (*os.File, error)
	// wanted says that the user or a project named it.
	wanted, secret bool
	content        []byte
}

// note completes a sentence that starts with a file's name.
type note struct {
	path, text string
	// leftOut marks one that no longer holds if the file is taken after all.
	leftOut bool
}

func (r *reader) close() {
	for _, dir := range r.opened {
		_ = dir.Close() // it was only read
	}
}

// list finds the files of the named paths.
func (r *reader) list(ctx context.Context, paths []string) error {
	named, root, err := resolve(paths)
	if err != nil {
		return err
	}
	r.found, r.root, r.origin = map[string]*candidate{}, cmp.Or(r.root, root), cmp.Or(r.origin, root)
	if r.realRoot, err = realPath(r.root); err != nil {
		return err
	}
	if r.repo == nil {
		if r.repo, err = openRepository(r.realRoot, r.Repository); err != nil {
			return err
		}
		r.opened = append(r.opened, r.repo.dir)
	}
	if r.exclusions == nil {
		if r.exclusions, err = newExclusions(r.Exclude, r.origin); err != nil {
			return err
		}
	}
	for _, n := range named {
		if n.isFolder || r.guarded {
			err = r.readFolder(ctx, n.path)
		} else {
			err = r.addNamed(n.path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) addNamed(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return unreadable(path, err)
	}
	return r.add(info, candidate{path: path, wanted: true, open: func() (*os.File, error) { return os.Open(path) }})
}

func (r *reader) add(info fs.FileInfo, c candidate) error {
	if slices.ContainsFunc(r.Except, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		r.excepted = append(r.excepted, c.path)
		return nil
	}
	if known := r.found[c.path]; known != nil {
		known.wanted = known.wanted || c.wanted
		return nil
	}
	c.size, r.found[c.path] = info.Size(), &c
	switch name := r.name(c.path); {
	case !utf8.ValidString(name):
		return api.Refuse(api.ReasonInvalidPath, "files", "the name %q is not UTF-8; rename it", name)
	case int64(len(r.found)) > r.Policy.MaxFiles:
		return r.tooLarge(r.Policy.MaxFiles, "with %q, there are more than %d files", name)
	}
	return nil
}

// finish reads what was listed, with what its projects name and without what no build should get.
func (r *reader) finish(ctx context.Context) (Tree, error) {
	built, err := r.chooseEntries()
	if err != nil {
		return Tree{}, err
	}
	if err := r.addNeeds(ctx, built); err != nil {
		return Tree{}, err
	}
	if err := r.sift(); err != nil {
		return Tree{}, err
	}
	r.widenRoot()
	tree := Tree{Root: r.root, Origin: r.origin, InRepository: relative(r.repo.top, r.realRoot)}
	if tree.Files, err = r.readAll(ctx); err != nil {
		return Tree{}, err
	}
	r.setEntry(&tree, built)
	tree.Notes, tree.folders, tree.excepted, tree.exclusions = r.sayNotes(), r.folders, r.excepted, r.exclusions
	return tree, nil
}

// widenRoot moves the root up to hold what a project needs from above its folder.
func (r *reader) widenRoot() {
	for path := range r.found {
		if !within(r.root, path) {
			r.root = holding(r.root, filepath.Dir(path))
			r.realRoot = r.root // only projects reach up, and they are read by their real paths
		}
	}
}

func (r *reader) candidates() []*candidate {
	return slices.SortedFunc(maps.Values(r.found), func(a, b *candidate) int { return strings.Compare(a.path, b.path) })
}

func (r *reader) readAll(ctx context.Context) (files []api.File, err error) {
	var total int64
	for _, c := range r.candidates() {
		if err := cmp.Or(ctx.Err(), r.load(c)); err != nil {
			return nil, err
		}
		name := r.name(c.path)
		total += int64(len(c.content))
		switch p := r.Policy; {
		case int64(len(c.content)) > p.MaxFileBytes && c.wanted:
			const format = "%q has more than %d bytes, and the build needs it; GATE_MAX_FILE_BYTES sets that limit"
			return nil, api.Refuse(api.ReasonTooLarge, "files", format, name, p.MaxFileBytes).WithLimit(p.MaxFileBytes)
		case int64(len(c.content)) > p.MaxFileBytes:
			return nil, r.tooLarge(p.MaxFileBytes, "%q has more than %d bytes", name)
		case total > p.MaxTotalBytes:
			return nil, r.tooLarge(p.MaxTotalBytes, "with %q, the files have more than %d bytes", name)
		}
		files, c.content = append(files, api.NewFile(name, c.content, "")), nil
	}
	return files, nil
}

// load reads one byte past the limit at most.
func (r *reader) load(c *candidate) error {
	file, err := c.open()
	if err != nil {
		return unreadable(c.path, err)
	}
	defer func() { _ = file.Close() }()
	if c.content, err = io.ReadAll(io.LimitReader(file, r.Policy.MaxFileBytes+1)); err != nil {
		return unreadable(c.path, err)
	}
	return nil
}

func (r *reader) tooLarge(limit int64, format, name string) error {
	advice := "; leave out what the build does not need with --exclude or .gitignore, or name only what it needs"
	if r.guarded {
		advice = "; list what the build does not need in .gitignore, or name only what it needs"
	}
	return api.Refuse(api.ReasonTooLarge, "files", format+advice, name, limit).WithLimit(limit)
}

func (r *reader) leaveOut(path, why string) {
	delete(r.found, path)
	r.noteLeftOut(path, why)
}

func (r *reader) noteLeftOut(path, why string) {
	r.notes = append(r.notes, note{path, "is left out: " + why, true})
}

func (r *reader) remark(path, format string, args ...any) {
	r.notes = append(r.notes, note{path: path, text: fmt.Sprintf(format, args...)})
}

func (r *reader) sayNotes() (said []string) {
	seen := map[note]bool{}
	for _, n := range r.notes {
		if !seen[n] && (!n.leftOut || r.found[n.path] == nil) {
			said = append(said, r.name(n.path)+" "+n.text)
		}
		seen[n] = true
	}
	if r.exclusions.shared {
		return said
	}
	return append(r.exclusions.idle(), said...)
}

func (r *reader) isOutput(folderName string) bool {
	return slices.ContainsFunc(slices.Concat(r.languages, r.others), func(l toolchain.Language) bool {
		return slices.Contains(l.Profile().OutputFolders, folderName)
	})
}

func (r *reader) isSource(path string) bool {
	return slices.ContainsFunc(r.languages, func(l toolchain.Language) bool { return buildgate.IsSource(l, path) })
}

// isAnySource also reports the sources of the languages that were not chosen, so that none is left out in silence.
func isAnySource(path string) bool {
	return slices.ContainsFunc(registry.Languages, func(l toolchain.Language) bool { return buildgate.IsSource(l, path) })
}

// projects returns what reads the chosen language's projects. It is nil if there is no such thing, or no choice yet.
func (r *reader) projects() toolchain.Projects {
	if len(r.languages) != 1 {
		return nil
	}
	return r.languages[0].Profile().Projects
}

func (r *reader) kind(path string) toolchain.FileKind {
	if projects := r.projects(); projects != nil {
		return projects.Kind(filepath.ToSlash(path))
	}
	return toolchain.Unread
}

// name returns an absolute path as the submission has it.
func (r *reader) name(path string) string { return relative(r.root, path) }

// inRepository and onDisk turn an absolute path into the repository's name for it, and back.
func (r *reader) inRepository(path string) string {
	return relative(r.repo.top, filepath.Join(r.realRoot, r.name(path)))
}

func (r *reader) onDisk(name string) string {
	return filepath.Join(r.root, relative(r.realRoot, r.repo.path(name)))
}
