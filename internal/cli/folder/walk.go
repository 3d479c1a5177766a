package folder

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// vendored matches the names of the folders in which projects keep others' sources, without which they may not build.
var vendored = regexp.MustCompile(`(?i)^(_?vendor(ed)?|third[-_]?party|3rd[-_]?party|extern(al)?s?|deps)$`)

// walker reads one named folder. It opens every file through an [os.Root], so that not even a link made during the walk
// leads out.
type walker struct {
	*reader
	top  string // the folder, as it was named
	real string // the folder, with no links in its path
	dir  *os.Root
	// tracked is only asked about what would be left out.
	tracked func() map[string]bool
}

func (r *reader) readFolder(ctx context.Context, path string) error {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	dir, err := r.open(resolved)
	if err != nil {
		return err
	}
	r.opened, r.folders = append(r.opened, dir), append(r.folders, path)
	rules, err := inherited(resolved)
	if err != nil {
		return err
	}
	tracked := sync.OnceValue(func() map[string]bool { return trackedAround(resolved) })
	return (&walker{reader: r, top: path, real: resolved, dir: dir, tracked: tracked}).walk(ctx, ".", rules)
}

func (r *reader) open(folder string) (*os.Root, error) {
	if r.bound == "" {
		return os.OpenRoot(folder)
	}
	bound, err := os.OpenRoot(r.bound)
	if err != nil {
		return nil, err
	}
	defer func() { _ = bound.Close() }()
	below, _ := filepath.Rel(r.bound, folder) // both are absolute
	return bound.OpenRoot(below)
}

func (w *walker) walk(ctx context.Context, folder string, rules ignoreRules) error {
	w.enter(filepath.Join(w.real, folder))
	rules, err := rules.with(filepath.Join(w.real, folder))
	if err != nil {
		return err
	}
	entries, err := w.list(folder)
	if err != nil {
		return unreadable(filepath.Join(w.top, folder), err)
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		err = ctx.Err()
		isIgnored := rules.ignores(filepath.Join(w.real, path), entry.IsDir())
		switch {
		case err != nil, entry.Name() == ".git", w.exclusions.matches(filepath.Join(w.top, path)):
		case entry.IsDir() && w.isOutput(entry.Name()) && !w.isPackage(path):
			w.outputs = append(w.outputs, entry.Name())
			err = w.searchOutput(ctx, path, entries, rules)
		case isIgnored && !w.tracked()[filepath.Join(w.real, path)] && !w.mayBeHidden(path, entry):
			if isAnySource(path) || entry.IsDir() && vendored.MatchString(entry.Name()) {
				w.skip(path, "it is in .gitignore")
			}
		case entry.IsDir() && isIgnored: // only what Git tracks in it counts, and what is hidden
			err = w.walk(ctx, path, append(slices.Clip(rules), ignoreRule{folder: filepath.Join(w.real, path), glob: "**"}))
		case entry.IsDir():
			err = w.walk(ctx, path, rules)
		case entry.Type().IsRegular():
			err = w.take(path, path)
		case entry.Type()&fs.ModeSymlink != 0:
			err = w.follow(path)
		default:
			w.skip(path, "it is not a regular file")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// toolMade matches the names of the ignored folders that tools fill with other projects' tests, or with copies.
var toolMade = regexp.MustCompile(`^(\..*|site-packages|build|dist|out)$`)

// mayBeHidden reports a source that is to be hidden, or a folder that could hold one. A glob can start at the named folder, or
// at the working directory.
func (w *walker) mayBeHidden(path string, entry fs.DirEntry) bool {
	if len(w.Hidden) == 0 {
		return false
	}
	if entry.IsDir() {
		isOutput := func(l toolchain.Language) bool { return slices.Contains(l.Profile().OutputFolders, entry.Name()) }
		return !toolMade.MatchString(entry.Name()) && !vendored.MatchString(entry.Name()) && !slices.ContainsFunc(registry.Languages, isOutput)
	}
	here, _ := filepath.Abs(".") // the named paths were made absolute with it
	file := filepath.Join(w.top, path)
	return isAnySource(path) && slices.ContainsFunc(w.Hidden, func(glob string) bool {
		globs := []string{filepath.ToSlash(filepath.Clean(glob))}
		return buildgate.Covers(globs, w.name(file)) || within(here, file) && buildgate.Covers(globs, relative(here, file))
	})
}

func (w *walker) list(folder string) ([]fs.DirEntry, error) {
	dir, err := w.dir.Open(folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	entries, err := dir.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// follow takes a link to a file of the same folder. A link to a folder would submit its files twice, or without end.
func (w *walker) follow(link string) error {
	target, err := filepath.EvalSymlinks(filepath.Join(w.real, link))
	if err == nil {
		target, err = filepath.Rel(w.real, target)
	}
	switch {
	case err != nil:
		w.skip(link, "it is a link that leads nowhere")
	case !filepath.IsLocal(target), isGits(target):
		w.skip(link, "it is a link that leads out of the folder")
	default:
		if info, err := w.dir.Stat(target); err == nil && info.Mode().IsRegular() {
			return w.take(link, target)
		}
		w.skip(link, "it is a link to something other than a file")
	}
	return nil
}

func isGits(path string) bool {
	return slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(path)), "/"), ".git")
}

func (w *walker) take(path, target string) error {
	info, err := w.dir.Stat(target)
	if err != nil {
		return unreadable(filepath.Join(w.top, path), err)
	}
	secret := isSecret(path) || isSecret(target)
	// What a repository publishes for its tests to read is no secret.
	if secret && path == target && buildgate.IsTestData(filepath.ToSlash(path)) && w.tracked()[filepath.Join(w.real, path)] {
		secret = false
	}
	return w.add(info, candidate{
		path: filepath.Join(w.top, path), secret: secret,
		open: func() (*os.File, error) { return w.dir.Open(target) },
	})
}

// skip leaves a file that was also named as it is.
func (w *walker) skip(path, why string) { w.noteLeftOut(filepath.Join(w.top, path), why) }

func (r *reader) enter(folder string) {
	if r.Enter != nil {
		r.Enter(folder)
	}
}

func (r *reader) wasWalked(path string) bool {
	return slices.ContainsFunc(r.folders, func(folder string) bool { return within(folder, path) })
}
