package blame

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/token"
)

type changeKind int

const (
	// A name that is gone was removed, renamed or moved. One that is altered has another signature.
	gone changeKind = iota
	altered
	added
	importDropped
	fileGone
	fileChanged
)

// change is one difference between a file's earlier version and the job's.
type change struct {
	kind changeKind
	file *comparison
	// was is the earlier declaration, and now the job's. A kind of change that has no such thing leaves it empty.
	was, now token.Declaration
	// names are those by which other code knows what was changed.
	names []string
}

// comparison is an earlier version of a file beside the job's.
type comparison struct {
	buildgate.Version
	before, after *token.Outline
	// fresh are the declarations under a name that the earlier version lacks.
	fresh []token.Declaration
	// used has every name in the earlier version.
	used names
}

// changes lists all that differs from the versions in the job's history, the newest first.
func (r *reader) changes() (all []change) {
	for _, version := range r.job.History.Versions {
		now, exists := r.job.File(version.Path)
		if now.Digest == version.Digest || now.Hidden {
			continue
		}
		file := &comparison{Version: version, before: r.outline(version.File), after: r.current(version.Path)}
		if !exists {
			all = append(all, change{kind: fileGone, file: file, names: r.moduleNames(version.Path)})
		} else {
			all = append(all, change{kind: fileChanged, file: file})
		}
		if file.before != nil && file.after != nil {
			all = append(append(all, file.declarationChanges()...), file.droppedImports()...)
		}
	}
	return all
}

// moduleNames returns the names by which code may import a file: its own and, if the folder went with it, the folder's.
func (r *reader) moduleNames(file string) []string {
	folder := path.Dir(file)
	found := token.Words(stem(file))
	if folder != "." && !slices.ContainsFunc(r.job.Files, func(f buildgate.File) bool { return path.Dir(f.Path) == folder }) {
		found = append(found, path.Base(folder))
	}
	return found
}

func stem(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	return name
}

type key struct{ owner, name string }

func keyOf(d token.Declaration) key { return key{d.Owner, d.Name} }

// headOf is the same for two heads that differ only in layout and comments.
func headOf(d token.Declaration) key {
	var b strings.Builder
	for _, t := range d.Head {
		b.WriteString(" " + t.Text)
	}
	return key{d.Owner, b.String()}
}

// index is what one version of a file declares.
type index struct {
	// heads counts them, since a function can be declared once and defined once.
	heads  map[key]int
	names  map[key]bool
	owners map[string]bool
}

func indexOf(outline *token.Outline) index {
	x := index{map[key]int{}, map[key]bool{}, map[string]bool{}}
	for _, d := range outline.Declarations {
		x.heads[headOf(d)]++
		x.names[keyOf(d)], x.owners[d.Owner] = true, true
	}
	return x
}

// withoutRenamedOwners makes a member the same in two versions, if it is only its type that has another name.
func withoutRenamedOwners(before, after index) {
	orphans := func(x, other index) map[string][]key {
		byHead := map[string][]key{}
		for head := range x.heads {
			if head.owner != "" && !other.owners[head.owner] {
				byHead[head.name] = append(byHead[head.name], head)
			}
		}
		return byHead
	}
	old, fresh := orphans(before, after), orphans(after, before)
	for text, heads := range old {
		for _, head := range slices.Concat(heads, fresh[text]) {
			if len(fresh[text]) > 0 {
				before.heads[head], after.heads[head] = 1, 1
			}
		}
	}
}

func (c *comparison) declarationChanges() (changes []change) {
	before, after := indexOf(c.before), indexOf(c.after)
	withoutRenamedOwners(before, after)
	c.used = names{}
	for _, t := range c.before.Code {
		c.used[t.Text] = c.used[t.Text] || t.Kind == token.Name
	}
	rewritten := map[key][]token.Declaration{}
	for _, d := range c.after.Declarations {
		if d.Sort == token.Import || before.heads[headOf(d)] > 0 {
			continue
		}
		rewritten[keyOf(d)] = append(rewritten[keyOf(d)], d)
		if !before.names[keyOf(d)] {
			c.fresh = append(c.fresh, d)
			changes = append(changes, change{kind: added, file: c, now: d, names: namesOf(d)})
		}
	}
	for _, d := range c.before.Declarations {
		const mostOverloads = 8
		overloads := rewritten[keyOf(d)]
		switch left := after.heads[headOf(d)]; {
		case d.Sort == token.Import, left >= before.heads[headOf(d)]:
		case len(overloads) > 0:
			now := overloads[0]
			if len(overloads) > 1 && len(overloads) <= mostOverloads {
				now = slices.MaxFunc(overloads, func(a, b token.Declaration) int { return cmp.Compare(likeness(d, a), likeness(d, b)) })
			}
			changes = append(changes, change{kind: altered, file: c, was: d, now: now, names: namesOf(d)})
		case left == 0 || d.Sort != token.Value: // a variable that is assigned less often is still there
			changes = append(changes, change{kind: gone, file: c, was: d, names: []string{d.Name}})
		}
	}
	return changes
}

// namesOf knows that a constructor is called by the name of its type.
func namesOf(d token.Declaration) []string {
	if d.Owner != "" && (d.Name == "__init__" || d.Name == "constructor") {
		return []string{d.Name, d.Owner}
	}
	return []string{d.Name}
}

// droppedImports has a change for each import that is gone, under the names that no import has any longer.
func (c *comparison) droppedImports() (changes []change) {
	wordsOf := func(d token.Declaration) (words []string) {
		for _, t := range d.Head {
			words = append(words, token.Words(t.Text)...)
		}
		return words
	}
	before, after := indexOf(c.before), indexOf(c.after)
	// A name is kept if the file now declares it, or has it in an import that was added or rewritten.
	kept, stays := names{}, names{}
	for _, d := range c.after.Declarations {
		kept[d.Name] = true
		if d.Sort != token.Import {
			continue
		}
		for _, word := range wordsOf(d) {
			stays[word], kept[word] = true, kept[word] || before.heads[headOf(d)] == 0
		}
	}
	for _, d := range c.before.Declarations {
		if d.Sort != token.Import || after.heads[headOf(d)] > 0 {
			continue
		}
		lost := slices.DeleteFunc(wordsOf(d), func(word string) bool { return kept[word] })
		// Another import may have all of its words, as one of a member has those of its type.
		if only := slices.DeleteFunc(slices.Clone(lost), func(word string) bool { return stays[word] }); len(only) > 0 {
			lost = only
		}
		if len(lost) > 0 {
			changes = append(changes, change{kind: importDropped, file: c, was: d, names: lost})
		}
	}
	return changes
}
