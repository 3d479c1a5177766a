package folder

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// readProject reads a project that was named alone.
func readProject(ctx context.Context, file string, options Options) (Tree, error) {
	language := registry.Languages[slices.IndexFunc(registry.Languages, hasProject(file))]
	if language.Profile().Projects == nil || options.Entry != "" {
		tree, err := readAs(ctx, []string{filepath.Dir(file)}, reader{Options: options})
		tree.Entry = filepath.Base(file)
		return tree, err
	}
	dir, err := realPath(filepath.Dir(file))
	if err != nil {
		return Tree{}, err
	}
	file = filepath.Join(dir, filepath.Base(file))
	repo, err := repositoryOf(file, language.Profile().Projects, options.Repository)
	if err != nil {
		return Tree{}, err
	}
	defer func() { _ = repo.dir.Close() }()
	r := reader{Options: options, languages: []toolchain.Language{language}, repo: repo, root: dir, origin: dir}
	return r.readEntries(ctx, []string{relative(repo.top, file)})
}

// repositoryOf widens a repository that is only assumed until it holds the projects that this one refers to.
func repositoryOf(file string, projects toolchain.Projects, named string) (*repository, error) {
	repo, err := openRepository(filepath.Dir(file), named)
	for err == nil && repo.assumed {
		top := repo.top
		for name := range repo.closure(projects, []string{relative(repo.top, file)}) {
			for _, outside := range repo.outside(projects, name) {
				top = holding(top, filepath.Dir(outside))
			}
		}
		if top == repo.top {
			break
		}
		_ = repo.dir.Close() // it was only read
		repo, err = newRepository(top, true)
	}
	return repo, err
}

// outside returns the project files beyond the repository that a project refers to, and that are there.
func (r *repository) outside(projects toolchain.Projects, name string) (files []string) {
	for _, reference := range r.project(projects, name).Outside {
		file := r.path(path.Join(path.Dir(name), reference))
		if !path.IsAbs(reference) && projects.Kind(reference) == toolchain.ProjectFile && isRegular(file) {
			files = append(files, file)
		}
	}
	return files
}

// readEntries reads the folders of these projects and of those that they refer to. wanted are taken even if ignored.
func (r *reader) readEntries(ctx context.Context, entries []string, wanted ...string) (tree Tree, err error) {
	defer r.close()
	if r.exclusions == nil {
		if r.exclusions, err = newExclusions(r.Exclude, r.origin); err != nil {
			return Tree{}, err
		}
	}
	r.realRoot, r.bound, r.found = r.root, r.repo.top, map[string]*candidate{}
	r.entries = r.withoutExcluded(entries)
	var folders []string
	for _, name := range slices.Sorted(maps.Keys(r.repo.closure(r.projects(), r.entries))) {
		if outside := r.repo.outside(r.projects(), name); len(outside) > 0 {
			return Tree{}, fmt.Errorf("%s refers to %s, which is outside the repository %s; name a folder that holds both with --repository",
				name, outside[0], r.repo.top)
		}
		if r.kind(name) == toolchain.ProjectFile {
			folders = append(folders, r.repo.path(path.Dir(name)))
		}
		wanted = append(wanted, name)
	}
	for _, entry := range entries {
		if r.kind(entry) == toolchain.Group {
			folders = append(folders, r.repo.path(path.Dir(entry)))
		}
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		if err := r.readFolder(ctx, folder); err != nil {
			return Tree{}, err
		}
	}
	for _, name := range wanted {
		if err := r.reach(name, true); err != nil {
			return Tree{}, err
		}
	}
	return r.finish(ctx)
}
