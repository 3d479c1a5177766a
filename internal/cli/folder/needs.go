package folder

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/buildgate/buildgate/internal/toolchain"
)

// names reports whether a project names a file of the repository, in full or by a glob.
func names(p toolchain.Project, name string) bool {
	return slices.Contains(p.Files, name) || slices.Contains(p.Imports, name) || slices.Contains(p.Settings, name) || matchesAny(p.Globs, name)
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// followsProjects reports whether projects were named, so that what they need is taken from anywhere in the repository.
// A folder that was named is a boundary.
func (r *reader) followsProjects() bool { return r.bound != "" && !r.guarded }

// addNeeds takes the files that the projects name.
func (r *reader) addNeeds(ctx context.Context, built closure) error {
	for _, project := range slices.Sorted(maps.Keys(built)) {
		p := r.repo.project(r.projects(), project)
		for _, name := range slices.Concat(p.Files, p.Imports) {
			if err := r.addNeeded(project, name); err != nil {
				return err
			}
		}
		if !r.followsProjects() {
			r.noteBoundary(project, p)
		} else if err := r.addFromAbove(ctx, project, p); err != nil {
			return err
		}
		r.keepMatches(p)
	}
	if len(built) == 0 && len(r.folders) == 0 && !r.Round {
		r.noteOwner()
	}
	return nil
}

// addNeeded takes a file that a project names in full, whatever would have left it out.
func (r *reader) addNeeded(project, name string) error {
	file := r.onDisk(name)
	if known := r.found[file]; known != nil {
		known.wanted = true
		if known.secret {
			r.remark(file, "may hold secrets, and is sent since %s names it", path.Base(project))
		}
		return nil
	}
	target, _, found := r.repo.file(name)
	isTargetWalked := r.wasWalked(r.onDisk(target))
	secret := isSecret(name) || isSecret(target)
	switch {
	case !found, r.guarded, r.isOutputOf(project, name), file == r.replaced:
		return nil
	case !isTargetWalked && !r.followsProjects():
		return nil
	case !isTargetWalked && r.repo.assumed && (secret || r.kind(target) == toolchain.Unread):
		r.noteLeftOut(file, "it is outside the projects' folders, and there is no Git repository; name the top with --repository")
		return nil
	case secret && r.exclusions.covers(file):
		return nil
	case secret:
		r.remark(file, "may hold secrets, and is sent since %s names it", path.Base(project))
	case r.exclusions.covers(file):
		r.remark(file, "is sent in spite of --exclude, since %s names it", path.Base(project))
	}
	return r.reach(name, true)
}

// isOutputOf reports a file that an earlier build of the project made.
func (r *reader) isOutputOf(project, name string) bool {
	first, _, isBelow := strings.Cut(relative(r.repo.path(path.Dir(project)), r.repo.path(name)), "/")
	return isBelow && r.isOutput(first)
}

// reach takes a file of the repository, if it is there.
func (r *reader) reach(name string, wanted bool) error {
	target, info, found := r.repo.file(name)
	if !found {
		return nil
	}
	r.enter(r.repo.path(path.Dir(target)))
	return r.add(info, candidate{
		path: r.onDisk(name), wanted: wanted, secret: isSecret(name) || isSecret(target),
		open: func() (*os.File, error) { return r.repo.dir.Open(target) },
	})
}

// addFromAbove takes the settings that govern a project, and what its globs match outside the folders that were walked.
func (r *reader) addFromAbove(ctx context.Context, project string, p toolchain.Project) error {
	for dir := path.Dir(project); dir != "."; dir = path.Dir(dir) {
		r.enter(r.repo.path(path.Dir(dir)))
	}
	take := func(name string) error {
		file := r.onDisk(name)
		target, _, found := r.repo.file(name)
		if !found || r.wasWalked(file) || r.exclusions.covers(file) || r.repo.assumed && r.kind(target) == toolchain.Unread {
			return ctx.Err()
		}
		if ignored, err := r.isPassedOver(name); ignored || err != nil {
			return err
		}
		return r.reach(name, false)
	}
	for _, name := range p.Settings {
		if err := take(name); err != nil {
			return err
		}
	}
	for _, glob := range p.Globs {
		base, _ := doublestar.SplitPattern(glob)
		if r.wasWalked(r.onDisk(base)) {
			continue
		}
		r.enter(r.repo.path(base))
		visit := func(name string, _ fs.DirEntry) error { return take(name) }
		if err := doublestar.GlobWalk(r.repo.dir.FS(), glob, visit, doublestar.WithFilesOnly(), doublestar.WithNoFollow()); err != nil {
			return err
		}
	}
	return nil
}

// isPassedOver reports whether a walk from the repository's top would skip a file, and names it if it is a source.
func (r *reader) isPassedOver(name string) (bool, error) {
	var rules ignoreRules
	at, parts := r.repo.top, strings.Split(name, "/")
	for i, part := range parts {
		var err error
		if rules, err = rules.with(at); err != nil {
			return false, err
		}
		at = filepath.Join(at, part)
		isFolder := i < len(parts)-1
		if isFolder && r.isOutput(part) && r.projects().IsGenerated(path.Join(parts[i+1:]...)) {
			return true, nil
		}
		if rules.ignores(at, isFolder) {
			if r.isSource(name) {
				r.noteLeftOut(r.onDisk(name), "it is in .gitignore")
			}
			return true, nil
		}
	}
	return false, nil
}

// keepMatches marks the files that a project's globs match. A glob for all of a folder does not ask for its secrets.
func (r *reader) keepMatches(p toolchain.Project) {
	if len(p.Globs)+len(p.Names) == 0 {
		return
	}
	narrow := slices.DeleteFunc(slices.Clone(p.Globs), func(glob string) bool { return strings.Trim(path.Base(glob), "*.") == "" })
	for _, c := range r.found {
		globs := p.Globs
		if c.secret {
			globs = narrow
		}
		c.wanted = c.wanted || matchesAny(globs, r.inRepository(c.path)) || matchesAny(p.Names, filepath.Base(c.path))
	}
}

// noteBoundary names what a project in a named folder needs from outside it.
func (r *reader) noteBoundary(project string, p toolchain.Project) {
	if r.guarded || r.Round {
		return
	}
	const why = "it is outside what was named; name a project file alone to build it with all that it needs"
	var lacking []string
	for _, reference := range p.References {
		lacking = append(lacking, reference.Path)
	}
	for _, name := range slices.Concat(lacking, p.Imports) {
		if file := r.onDisk(name); r.found[file] == nil && !r.wasWalked(file) && r.repo.has(name) {
			r.noteLeftOut(file, why)
		}
	}
	for _, file := range r.repo.outside(r.projects(), project) {
		r.noteLeftOut(r.onDisk(relative(r.repo.top, file)), why)
	}
}

// noteOwner warns that loose sources are built without the project that they belong to.
func (r *reader) noteOwner() {
	for _, c := range r.candidates() {
		if !r.isSource(c.path) || len(r.languages) != 1 {
			continue
		}
		owners := r.repo.projectsAbove(r.inRepository(c.path), ownsFolder(r.languages[0]))
		if len(owners) > 0 && r.found[r.onDisk(owners[0])] == nil {
			r.remark(c.path, "is built without its project, %s; --changed builds that", owners[0])
			return
		}
	}
}

// ownsFolder returns a test for the names of a language's project files, without those that only list others.
func ownsFolder(language toolchain.Language) func(name string) bool {
	projects := language.Profile().Projects
	return func(name string) bool {
		return hasProject(name)(language) && (projects == nil || projects.Kind(name) == toolchain.ProjectFile)
	}
}
