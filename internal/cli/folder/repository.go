package folder

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/buildgate/buildgate/internal/toolchain"
)

// repository is the folder within which projects are followed. Its own paths have slashes, and start at its top.
type repository struct {
	top string // absolute, with no link in it
	dir *os.Root
	// assumed says that neither Git nor the user marks the top, so it may hold much that is none of a project's business.
	assumed bool
	read    map[string]toolchain.Project
}

// openRepository opens the one that holds a real folder: the one that the user named, or Git's. With neither, it is the
// working directory if that holds the folder, and otherwise the folder itself.
func openRepository(folder, named string) (*repository, error) {
	if named != "" {
		top, err := realPath(named)
		if err != nil {
			return nil, fmt.Errorf("--repository: %w", err)
		}
		if !within(top, folder) {
			return nil, fmt.Errorf("--repository %s does not hold %s", named, folder)
		}
		return newRepository(top, false)
	}
	for top := folder; ; top = filepath.Dir(top) {
		if exists(filepath.Join(top, ".git")) {
			return newRepository(top, false)
		}
		if top == filepath.Dir(top) {
			break
		}
	}
	if here, err := realPath("."); err == nil && within(here, folder) {
		folder = here
	}
	return newRepository(folder, true)
}

func newRepository(top string, assumed bool) (*repository, error) {
	dir, err := os.OpenRoot(top)
	return &repository{top: top, dir: dir, assumed: assumed, read: map[string]toolchain.Project{}}, err
}

func (r *repository) path(name string) string { return filepath.Join(r.top, filepath.FromSlash(name)) }

func (r *repository) project(projects toolchain.Projects, name string) toolchain.Project {
	p, known := r.read[name]
	if !known {
		p = projects.Read(r.dir.FS(), name)
		r.read[name] = p
	}
	return p
}

// file returns the real name of a regular file. It reports false for a link that leads out, and for Git's own files.
func (r *repository) file(name string) (target string, info fs.FileInfo, found bool) {
	resolved, err := filepath.EvalSymlinks(r.path(name))
	if err != nil || !within(r.top, resolved) {
		return "", nil, false
	}
	target = relative(r.top, resolved)
	info, err = r.dir.Stat(target)
	return target, info, err == nil && info.Mode().IsRegular() && !isGits(target) && !isGits(name)
}

func (r *repository) has(name string) bool {
	_, _, found := r.file(name)
	return found
}

// closure holds the projects that a build reaches. A project is true if the build is sure to compile it.
type closure map[string]bool

func (r *repository) closure(projects toolchain.Projects, entries []string) closure {
	reached := closure{}
	var visit func(name string, sure bool)
	visit = func(name string, sure bool) {
		if wasSure, seen := reached[name]; seen && (wasSure || !sure) || !r.has(name) {
			return
		}
		reached[name] = sure
		for _, reference := range r.project(projects, name).References {
			if projects.Kind(reference.Path) == toolchain.ProjectFile {
				visit(reference.Path, sure && !reference.Optional)
			}
		}
	}
	for _, entry := range entries {
		visit(entry, true)
	}
	return reached
}

// projectsAbove returns the project files of the nearest folder above a file that has any.
func (r *repository) projectsAbove(name string, isProject func(name string) bool) []string {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		entries, _ := fs.ReadDir(r.dir.FS(), dir) // the folder may have been deleted
		var found []string
		for _, entry := range entries {
			if !entry.IsDir() && isProject(entry.Name()) {
				found = append(found, path.Join(dir, entry.Name()))
			}
		}
		if len(found) > 0 || dir == "." {
			return found
		}
	}
}
