package folder

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// Over returns the tree with the paths that its files have in a base. A base that was read from a project can start above
// the folder that was named now, and its project files show where.
func (t Tree) Over(base []api.File) Tree {
	for _, f := range base {
		t.known = append(t.known, f.Path)
	}
	projects := slices.DeleteFunc(slices.Clone(base), func(f api.File) bool { return !slices.ContainsFunc(registry.Languages, hasProject(f.Path)) })
	for root, inRepository := t.Root, t.InRepository; ; root, inRepository = filepath.Dir(root), path.Dir(inRepository) {
		if slices.ContainsFunc(projects, func(f api.File) bool { return isRegular(filepath.Join(root, f.Path)) }) {
			return t.from(root, inRepository)
		}
		if inRepository == "." {
			return t
		}
	}
}

func (t Tree) from(root, inRepository string) Tree {
	t.Files = slices.Clone(t.Files)
	for i, f := range t.Files {
		t.Files[i].Path = path.Join(relative(root, t.Root), f.Path)
	}
	t.Root, t.InRepository = root, inRepository
	return t
}
