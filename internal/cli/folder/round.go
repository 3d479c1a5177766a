package folder

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
	"github.com/buildgate/buildgate/internal/workspace"
)

// Base is the earlier build that a round's files go over.
type Base struct {
	api.Build
	Files []api.File
}

// Builds recalls earlier builds.
type Builds interface {
	Get(ctx context.Context, id string) (api.Build, error)
	Files(ctx context.Context, id string) ([]api.File, error)
}

// ReadBase asks a gate for a build and its files.
func ReadBase(ctx context.Context, gate Builds, id string) (Base, error) {
	build, err := gate.Get(ctx, id)
	if err != nil {
		return Base{}, err
	}
	files, err := gate.Files(ctx, id)
	return Base{Build: build, Files: files}, err
}

// Guards reports a file that no round may change.
func (b Base) Guards(f api.File) bool { return f.Hidden || buildgate.Protects(b.Protect, f.Path) }

// Over returns the tree as a round on a base whose paths start at top, which must be the tree's root or a folder above
// it. Each folder that was named replaces the base's files under it, so Gone lists those that it no longer has.
func (t Tree) Over(base Base, top string) (Tree, error) {
	t = t.from(top)
	sent := map[string]bool{}
	for _, f := range t.Files {
		sent[f.Path] = true
	}
	disk, err := os.OpenRoot(top)
	if err != nil {
		return Tree{}, err
	}
	defer func() { _ = disk.Close() }()
	excluded, respelt := t.exclusions.clone(), t.foldedPaths()
	t.Notes = slices.Clone(t.Notes)
	for _, f := range base.Files {
		t.known = append(t.known, f.Path)
		file := filepath.Join(top, f.Path)
		switch {
		case sent[f.Path], !t.wasWalked(file), base.Guards(f), isSuppliedGroup(f.Path):
		case slices.Contains(t.excepted, file):
			t.Gone = append(t.Gone, f.Path) // a program must not find its cases' answers among the base's files
		case respelt[workspace.Fold(f.Path)]:
			t.Gone = append(t.Gone, f.Path) // a disk that ignores letter case would still find the old name
		case excluded.covers(file), holdsFile(disk, f.Path):
			t.Notes = append(t.Notes, f.Path+" stays as the base has it, since it is left out here")
		default:
			t.Gone = append(t.Gone, f.Path)
		}
	}
	return t, nil
}

// from returns the tree with paths that start at a folder further up.
func (t Tree) from(top string) Tree {
	t.Files = slices.Clone(t.Files)
	for i, f := range t.Files {
		t.Files[i].Path = path.Join(relative(top, t.Root), f.Path)
	}
	for ; !within(t.Root, top); t.Root = filepath.Dir(t.Root) {
		t.InRepository = path.Dir(t.InRepository)
	}
	return t
}

func (t Tree) foldedPaths() map[string]bool {
	folded := map[string]bool{}
	for _, f := range t.Files {
		folded[workspace.Fold(f.Path)] = true
	}
	return folded
}

func (t Tree) wasWalked(file string) bool {
	return slices.ContainsFunc(t.folders, func(folder string) bool { return within(folder, file) })
}

func holdsFile(disk *os.Root, name string) bool {
	info, err := disk.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// isSuppliedGroup reports the file that joined a base's projects. It is the base's entry, and was never on the disk.
func isSuppliedGroup(name string) bool {
	return slices.ContainsFunc(registry.Languages, func(language toolchain.Language) bool {
		projects := language.Profile().Projects
		if projects == nil {
			return false
		}
		supplied, _ := projects.Join(nil)
		return name == supplied
	})
}

// BasePath is [Tree.Path] for a file of the base. A path that the base has is taken as it is, unless the user is in the
// folder that was named and so may mean the file there.
func (t Tree) BasePath(name string) string {
	if here, _ := filepath.Abs("."); here != t.Origin && slices.Contains(t.known, path.Clean(name)) {
		return name
	}
	return t.Path(name)
}
