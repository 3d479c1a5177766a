package folder

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/workspace"
)

// ofKind returns the repository's names for the files of one kind that were found.
func (r *reader) ofKind(kind toolchain.FileKind) (names []string) {
	for _, c := range r.candidates() {
		if r.kind(c.path) == kind {
			names = append(names, r.inRepository(c.path))
		}
	}
	return names
}

// chooseEntries steps in where admission, which sees only the files, would build the wrong thing. It returns the
// projects that may be built.
func (r *reader) chooseEntries() (closure, error) {
	if r.projects() == nil {
		return nil, nil
	}
	if len(r.entries) == 0 && r.Entry == "" && !r.Round {
		r.entries = r.entriesOfFolder()
	}
	built := r.repo.closure(r.projects(), r.entries)
	if len(r.entries) == 0 {
		for _, name := range r.ofKind(toolchain.ProjectFile) {
			built[name] = true
		}
	}
	if r.replaced != "" {
		r.leaveOut(r.replaced, "it lists a project that --exclude leaves out, so its other projects are built without it")
	}
	for _, name := range slices.Sorted(maps.Keys(built)) {
		for _, reference := range r.repo.project(r.projects(), name).References {
			if !reference.Optional && r.exclusions.covers(r.onDisk(reference.Path)) {
				return nil, fmt.Errorf("%s refers to %s, which --exclude leaves out", name, reference.Path)
			}
		}
	}
	return built, nil
}

func (r *reader) entriesOfFolder() []string {
	groups := r.ofKind(toolchain.Group)
	if len(groups) == 0 {
		return nil
	}
	isBuried := func(name string) bool {
		return !r.isAtTop(name) && strings.Contains("/"+path.Dir(r.name(r.onDisk(name))), "/.")
	}
	projects := slices.DeleteFunc(r.ofKind(toolchain.ProjectFile), isBuried)
	visible := slices.DeleteFunc(slices.Clone(groups), isBuried)
	if len(visible) == 0 && slices.ContainsFunc(projects, r.isAtTop) {
		return projects
	}
	groups = workspace.Shallowest(groups)
	if entries := r.withoutExcluded(groups); len(groups) == 1 && !slices.Equal(entries, groups) {
		r.keepsStrays = true
		return entries
	}
	return nil
}

func (r *reader) isAtTop(name string) bool { return path.Dir(r.name(r.onDisk(name))) == "." }

// withoutExcluded replaces a group that lists an excluded project by its other projects.
func (r *reader) withoutExcluded(entries []string) []string {
	if len(entries) != 1 || r.kind(entries[0]) != toolchain.Group {
		return entries
	}
	listed := r.repo.project(r.projects(), entries[0]).References
	var rest []string
	for _, reference := range listed {
		if !r.exclusions.covers(r.onDisk(reference.Path)) {
			rest = append(rest, reference.Path)
		}
	}
	if len(rest) == len(listed) || len(rest) == 0 {
		return entries
	}
	r.replaced = r.onDisk(entries[0])
	return rest
}

// setEntry names what to build, and lets other projects' sources stay out of it.
func (r *reader) setEntry(tree *Tree, built closure) {
	if len(r.entries) == 0 {
		return
	}
	var entries []string
	for _, entry := range r.entries {
		entries = append(entries, r.name(r.onDisk(entry)))
	}
	tree.Entry = entries[0]
	if len(entries) > 1 {
		name, content := r.projects().Join(entries)
		tree.Entry, tree.Supplied, tree.Files = name, name, append(tree.Files, api.NewFile(name, content, ""))
		slices.SortFunc(tree.Files, func(a, b api.File) int { return strings.Compare(a.Path, b.Path) })
	}
	if !r.keepsStrays {
		tree.Foreign = r.foreignSources(built)
	}
}

// foreignSources returns globs for the sources that are not the business of a project that is sure to be built.
func (r *reader) foreignSources(built closure) []string {
	owners := map[string][]string{}
	for _, project := range r.ofKind(toolchain.ProjectFile) {
		owners[path.Dir(project)] = append(owners[path.Dir(project)], project)
		if _, reached := built[project]; !reached {
			r.remark(r.onDisk(project), "is not built, so its sources need not compile")
		}
	}
	var foreign []string
	needed := map[string]bool{} // the folders that hold a source which must be compiled
	for _, c := range r.candidates() {
		name := r.name(c.path)
		switch {
		case !r.isSource(name):
		case r.isForeign(c.path, owners, built):
			foreign = append(foreign, name)
		default:
			for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
				needed[dir] = true
			}
		}
	}
	for i, name := range foreign { // a submission has room for only so many globs
		for path.Dir(name) != "." && !needed[path.Dir(name)] {
			name = path.Dir(name)
		}
		foreign[i] = literalGlob(name)
	}
	slices.Sort(foreign)
	return slices.Compact(foreign)
}

// isForeign goes by the projects of the nearest folder. Among several in one folder, it goes by which names the source.
func (r *reader) isForeign(file string, owners map[string][]string, built closure) bool {
	name := r.inRepository(file)
	if built[name] {
		return false
	}
	if !r.wasWalked(file) {
		return !slices.Contains(r.changed, name) // a project names it, perhaps under a condition
	}
	dir := path.Dir(name)
	for len(owners[dir]) == 0 && dir != "." {
		dir = path.Dir(dir)
	}
	isBuilt := func(project string) bool { return built[project] }
	namers := slices.DeleteFunc(slices.Clone(owners[dir]), func(project string) bool {
		return !names(r.repo.project(r.projects(), project), name)
	})
	return len(owners[dir]) > 0 && !slices.ContainsFunc(owners[dir], isBuilt) || len(namers) > 0 && !slices.ContainsFunc(namers, isBuilt)
}
