package folder

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
)

const sayWhere = "say where the base's paths start with --base-folder"

// place is a folder at which a base's paths might start, with the evidence for that.
type place struct {
	top string
	// way leads from top to the tree's root.
	way string
	// found counts the base's files that are on the disk below top, and same those that also have the base's content.
	found, same int
	// isNew says that the tree would be in a top-level folder that the base lacks.
	isNew bool
}

// TopOf returns the folder at which a base's paths start: the tree's root, or one above it. A build does not record
// where it was read from, so unless the user has named that folder, it is the one that holds most of the base's files.
func (t Tree) TopOf(base Base, named string) (string, error) {
	if named != "" {
		return t.namedTop(named)
	}
	all := t.places(base)
	places := keep(all, func(p place) bool { return p.found > 0 })
	if len(places) == 0 {
		places = keep(all, func(p place) bool { return base.hasFolder(p.way) })
	}
	if len(places) == 0 {
		return t.topWithoutEvidence(base)
	}
	// A folder above can have files of the same names by chance, such as another project's README.md.
	places = prefer(places, func(p place) bool { return !p.isNew || p.same > 0 })
	places = t.breakTie(most(places, func(p place) int { return p.found }))
	if len(places) > 1 {
		return "", fmt.Errorf("the base's files are found in both %s and %s; %s", places[0].top, places[1].top, sayWhere)
	}
	return places[0].top, t.checkGuarded(base, places[0])
}

// namedTop compares real paths, and returns the folder as the tree's own root spells it.
func (t Tree) namedTop(named string) (string, error) {
	wanted, err := realPath(named)
	if err != nil {
		return "", fmt.Errorf("--base-folder: %w", err)
	}
	for _, top := range upFrom(t.Root) {
		if resolved, _ := realPath(top); resolved == wanted {
			return top, nil
		}
	}
	return "", fmt.Errorf("--base-folder %s does not hold %s", named, t.Root)
}

// upFrom returns a folder and all those above it, the nearest first.
func upFrom(folder string) []string {
	if parent := filepath.Dir(folder); parent != folder {
		return append([]string{folder}, upFrom(parent)...)
	}
	return []string{folder}
}

func (t Tree) places(base Base) (places []place) {
	for _, top := range upFrom(t.Root) {
		p := place{top: top, way: relative(top, t.Root)}
		first, _, _ := strings.Cut(p.way, "/")
		p.isNew = top != t.Root && !base.hasFolder(first)
		for _, f := range base.Files {
			file := filepath.Join(top, f.Path)
			info, err := os.Stat(file)
			if err != nil || !info.Mode().IsRegular() {
				continue
			}
			p.found++
			if hasContentOf(file, info.Size(), f) {
				p.same++
			}
		}
		places = append(places, p)
	}
	return places
}

// hasContentOf is false for an empty file, which any other empty one would match.
func hasContentOf(file string, size int64, f api.File) bool {
	want, err := f.Bytes()
	if err != nil || size == 0 || size != int64(len(want)) {
		return false
	}
	got, err := os.ReadFile(file)
	return err == nil && bytes.Equal(got, want)
}

func (b Base) hasFolder(name string) bool {
	return slices.ContainsFunc(b.Files, func(f api.File) bool { return strings.HasPrefix(f.Path, name+"/") })
}

// breakTie narrows the places that hold equally many of the base's files.
func (t Tree) breakTie(places []place) []place {
	isCopy := places[0].top == t.Root && t.wasWalked(t.Root) && !slices.ContainsFunc(places[1:], func(p place) bool { return !p.isNew })
	if isCopy { // such as "attempt-2/", inside the folder of the first attempt
		return places[:1]
	}
	here, _ := filepath.Abs(".")
	places = prefer(places, func(p place) bool { return p.top == here && p.top != t.Root && !p.isNew }) // the user typed a path of the base
	if unchanged := most(places, func(p place) int { return p.same }); !unchanged[0].isNew {
		return unchanged
	}
	return places
}

// topWithoutEvidence is for a disk that has nothing of the base. A folder then stands for all of it, and files keep
// their paths from the working directory.
func (t Tree) topWithoutEvidence(base Base) (string, error) {
	if t.wasWalked(t.Root) {
		return t.Root, t.checkGuarded(base, place{top: t.Root, way: "."})
	}
	for _, f := range t.Files {
		if i := slices.IndexFunc(base.Files, func(old api.File) bool { return path.Base(old.Path) == path.Base(f.Path) }); i >= 0 {
			return "", fmt.Errorf("%s could be a new file or the base's %s, since no folder above it holds the base's files; move it to that path, or %s",
				filepath.Join(t.Root, f.Path), base.Files[i].Path, sayWhere)
		}
	}
	if here, err := filepath.Abs("."); err == nil && within(here, t.Root) {
		return here, nil
	}
	return t.Root, nil
}

// checkGuarded stops a round that was read from above the base's folder. It would send a hidden or protected file again
// under a longer path, where nothing guards it.
func (t Tree) checkGuarded(base Base, p place) error {
	inBase := map[string]bool{}
	for _, f := range base.Files {
		inBase[f.Path] = true
	}
	for _, old := range base.Files {
		if !base.Guards(old) || isRegular(filepath.Join(p.top, old.Path)) {
			continue
		}
		for _, f := range t.Files {
			name := path.Join(p.way, f.Path)
			below, isLonger := strings.CutSuffix(name, "/"+old.Path)
			if isLonger && !inBase[name] && base.countIn(filepath.Join(p.top, below)) > p.found {
				return fmt.Errorf("the base's files are in %s, below what was named; name that folder, or %s", filepath.Join(p.top, below), sayWhere)
			}
		}
	}
	return nil
}

func (b Base) countIn(folder string) (found int) {
	for _, f := range b.Files {
		if isRegular(filepath.Join(folder, f.Path)) {
			found++
		}
	}
	return found
}

func keep(places []place, wanted func(place) bool) []place {
	return slices.DeleteFunc(slices.Clone(places), func(p place) bool { return !wanted(p) })
}

// prefer returns the wanted places or, if there is none, all of them.
func prefer(places []place, wanted func(place) bool) []place {
	if kept := keep(places, wanted); len(kept) > 0 {
		return kept
	}
	return places
}

// most returns the places that have the highest count.
func most(places []place, count func(place) int) []place {
	highest := 0
	for _, p := range places {
		highest = max(highest, count(p))
	}
	return keep(places, func(p place) bool { return count(p) == highest })
}
