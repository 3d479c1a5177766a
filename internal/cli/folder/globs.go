package folder

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// Admission reads a backslash as a slash, so brackets do the escaping.
var globMarks = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]", "{", "[{]", "}", "[}]")

func literalGlob(name string) string { return globMarks.Replace(name) }

// Glob turns a user's glob, which starts at the origin, into one for the tree's paths. One that matches only when it
// starts at the root, as reported paths do, stays as it is.
func (t Tree) Glob(glob string) string { return t.likelier(t.shift(glob, literalGlob), glob) }

// Path is [Tree.Glob] for a plain path.
func (t Tree) Path(name string) string {
	return t.likelier(t.shift(name, func(plain string) string { return plain }), name)
}

func (t Tree) likelier(shifted, given string) string {
	matches := func(glob string) bool {
		covers := func(name string) bool { return buildgate.Covers([]string{path.Clean(glob)}, name) }
		return slices.ContainsFunc(t.known, covers) || slices.ContainsFunc(t.Files, func(f api.File) bool { return covers(f.Path) })
	}
	if shifted == given || matches(shifted) || strings.HasPrefix(given, "**") || !matches(given) {
		return shifted
	}
	return given
}

func (t Tree) shift(given string, escape func(string) string) string {
	switch {
	case t.Root == t.Origin, given == "", path.IsAbs(given):
		return given
	case within(t.Root, t.Origin):
		return path.Join(escape(relative(t.Root, t.Origin)), given)
	}
	return strings.TrimPrefix(path.Clean(given), relative(t.Origin, t.Root)+"/")
}

// exclusions are the user's globs of what to leave out. One with no slash matches a name at any depth. Any other starts
// at the origin or, as a shell completes it, at the working directory.
type exclusions struct {
	given, globs []string
	used         []bool
	starts       []string
	// shared says that they serve several trees, so that one alone cannot tell which are idle.
	shared bool
}

func newExclusions(given []string, origin string) (*exclusions, error) {
	e := &exclusions{given: given, used: make([]bool, len(given)), starts: []string{origin}}
	for _, find := range []func(string) (string, error){filepath.Abs, realPath} {
		if here, err := find("."); err == nil && !slices.Contains(e.starts, here) {
			e.starts = append(e.starts, here)
		}
	}
	for _, raw := range given {
		glob := strings.ReplaceAll(raw, `\`, "/")
		if !strings.Contains(strings.TrimSuffix(glob, "/"), "/") {
			glob = "**/" + glob
		}
		if path.Clean(raw) == "." || !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("--exclude %q is not a glob such as \"samples/**\" or \"*.png\"", raw)
		}
		e.globs = append(e.globs, path.Clean(glob))
	}
	return e, nil
}

// clone returns exclusions that can be asked without changing these.
func (e *exclusions) clone() *exclusions {
	other := *e
	other.used = slices.Clone(e.used)
	return &other
}

// matches looks only at the path itself, for a walk that has passed the folders above it.
func (e *exclusions) matches(file string) (found bool) {
	for i, glob := range e.globs {
		if slices.ContainsFunc(e.forms(glob, file), func(name string) bool { return glob == name || doublestar.MatchUnvalidated(glob, name) }) {
			e.used[i], found = true, true
		}
	}
	return found
}

// forms returns the ways of writing a file that a glob is held against.
func (e *exclusions) forms(glob, file string) (forms []string) {
	if path.IsAbs(glob) {
		return []string{filepath.ToSlash(file)}
	}
	for i, start := range e.starts {
		// From the working directory, "**" would also match the folders on the way to what was named.
		if i == 0 || !strings.HasPrefix(glob, "**") {
			forms = append(forms, relative(start, file))
		}
	}
	return forms
}

// covers also looks at the folders between the file and the origin.
func (e *exclusions) covers(file string) bool {
	for ; len(e.globs) > 0 && !within(file, e.starts[0]); file = filepath.Dir(file) {
		if e.matches(file) {
			return true
		}
	}
	return false
}

func (e *exclusions) idle() (notes []string) {
	for i, raw := range e.given {
		if !e.used[i] {
			notes = append(notes, fmt.Sprintf("--exclude %q matches nothing", raw))
		}
	}
	return notes
}
