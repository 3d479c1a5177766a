package packages

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/buildgate/buildgate/internal/buildgate"
)

// Selection is what one build gets besides the image's packages.
type Selection struct {
	// Trees come before the image's, and the first that has a package decides.
	Trees []Tree
	// Missing are the declared packages that it does not get, and Replaced those that it gets from the image in another version.
	Missing, Replaced []Want
	// Why says, in a sentence, why those were not fetched on demand. It is empty if that is off.
	Why string
}

// Tree is a folder of installed packages.
type Tree struct {
	// Dir is where a sandbox sees it.
	Dir string
	Contents
}

// Dirs returns the trees' folders.
func (s Selection) Dirs() (dirs []string) {
	for _, tree := range s.Trees {
		dirs = append(dirs, tree.Dir)
	}
	return dirs
}

// Provides reports whether a tree has what is imported by that name.
func (s Selection) Provides(name string) bool {
	return slices.ContainsFunc(s.Trees, func(tree Tree) bool { return slices.Contains(tree.Provides, name) })
}

// Select chooses a job's trees, and fetches what it lacks if that is allowed. Its error is the gate's fault.
func (f *Feed) Select(ctx context.Context, job *buildgate.Job) (Selection, error) {
	imports := sync.OnceValue(func() []string { return f.Imports(job) })
	needs, known := f.NeedsOf(job), f.added().records
	isReplaced := func(w Want) bool { has, fits := f.find(f.Stock, w); return has && !fits }
	if len(known) > 0 || f.Demand != nil || slices.ContainsFunc(needs.Wants, isReplaced) { // or else no source need be read
		needs.requireImported(imports)
	}
	var exact []record
	key := sync.OnceValue(needs.key) // it reads all of a lock file
	if i := slices.IndexFunc(known, func(r record) bool { return r.key == key() }); i >= 0 && f.isThere(known[i]) {
		exact = known[i : i+1 : i+1]
	}
	chosen := f.choose(exact, known, needs.Wants, imports)
	if f.Demand == nil || len(required(slices.Concat(chosen.Missing, chosen.Replaced))) == 0 {
		return chosen, nil
	}
	fetched, why, err := f.supply(ctx, job, needs, chosen)
	if fetched != nil {
		chosen = f.choose([]record{*fetched}, known, needs.Wants, imports)
	}
	chosen.Why = why
	return chosen, err
}

func (n Needs) requireImported(imports func() []string) {
	for i, w := range n.Wants {
		n.Wants[i].Optional = w.Optional && !slices.ContainsFunc(imports(), func(name string) bool { return isAlike(name, w.Name) })
	}
}

// choose adds to the trees that were made for these very wants. No other may have a wanted package in a version that does
// not fit, so what one project adds never changes what another has declared.
func (f *Feed) choose(chosen, known []record, wants []Want, imports func() []string) (s Selection) {
	isMet := func(w Want) bool {
		return slices.ContainsFunc(chosen, func(r record) bool { has, _ := f.find(r.Packages, w); return has })
	}
	take := func(wanted func(record) bool) bool {
		i := slices.IndexFunc(known, func(r record) bool {
			clashes := func(w Want) bool { has, fits := f.find(r.Packages, w); return has && !fits && !isMet(w) }
			return wanted(r) && !slices.ContainsFunc(wants, clashes) && f.isThere(r)
		})
		if i >= 0 {
			chosen = append(chosen, known[i])
		}
		return i >= 0
	}
	for _, w := range wants {
		if !isMet(w) && !f.InStock(w) && !w.Optional {
			take(func(r record) bool { has, _ := f.find(r.Packages, w); return has })
		}
	}
	if len(known) > 0 {
		for _, name := range imports() {
			provides := func(r record) bool { return slices.Contains(r.Provides, name) }
			isNamed := func(r record) bool {
				return provides(r) && slices.ContainsFunc(r.Named, func(named string) bool { return isAlike(name, named) })
			}
			if !slices.ContainsFunc(chosen, provides) && !take(isNamed) && !f.stockProvides(name) {
				take(provides)
			}
		}
	}
	for _, r := range chosen {
		s.Trees = append(s.Trees, Tree{Dir: f.mounted(r), Contents: r.Contents})
	}
	for _, w := range wants {
		switch has, fits := f.find(f.Stock, w); {
		case isMet(w), fits:
		case has:
			s.Replaced = append(s.Replaced, w)
		default:
			s.Missing = append(s.Missing, w)
		}
	}
	return s
}

func (e *Ecosystem) stockProvides(name string) bool {
	has, _ := e.find(e.Stock, Want{Name: name})
	return has || slices.Contains(e.StockImports, name)
}

// isAlike reports whether a package's name is an import's, but for the letter case and for _ in the place of -.
func isAlike(imported, name string) bool {
	return len(imported) == len(name) && strings.EqualFold(strings.ReplaceAll(imported, "_", "-"), strings.ReplaceAll(name, "_", "-"))
}
