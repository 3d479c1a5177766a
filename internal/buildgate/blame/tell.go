package blame

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/token"
)

// telling is a change in words: the place with what happened there and, for a new name, a hint.
type telling struct {
	place api.Related
	hint  string
}

// teller works out what became of a declaration, once for all the errors that it explains.
type teller struct {
	*reader
	changes []change
	told    map[tellingKey]telling
}

type tellingKey struct {
	kind     changeKind
	file     *comparison
	was, now key
}

func newTeller(r *reader, changes []change) *teller {
	return &teller{r, changes, map[tellingKey]telling{}}
}

func (t *teller) tell(c change) telling {
	k := tellingKey{c.kind, c.file, headOf(c.was), headOf(c.now)}
	told, known := t.told[k]
	if !known {
		told = t.describe(c)
		told.place.Path, told.place.Author, told.place.Cause = cmp.Or(told.place.Path, c.file.Path), c.file.ChangedBy, true
		told.place.Line = max(told.place.Line, 1)
		t.told[k] = told
	}
	return told
}

func at(line int, format string, args ...any) telling {
	return telling{place: api.Related{Line: line, Message: fmt.Sprintf(format, args...)}}
}

func (t *teller) describe(c change) telling {
	file := c.file
	switch c.kind {
	case altered:
		return at(c.now.Line, "%s was changed from %s to %s", code(c.was.Name), signature(file.before, c.was), signature(file.after, c.now))
	case added:
		return at(c.now.Line, "%s was added", signature(file.after, c.now))
	case importDropped:
		return at(file.lineNear(c.was.Line), "%s was removed", signature(file.before, c.was))
	case gone:
		return t.describeGone(c)
	case fileGone:
		if moved := t.newPathOf(file); moved != "" {
			told := at(1, "%s was moved to %s", file.Path, moved)
			told.place.Path = moved
			return told
		}
		return at(1, "this file was deleted")
	}
	if file.Digest == "" {
		return at(1, "this file was added")
	}
	// If little was changed that others can see, that is the likely cause.
	var seen []string
	for _, other := range t.changes {
		if other.file == file && other.kind != fileChanged && other.kind != added && len(seen) <= maxCauses {
			seen = append(seen, t.tell(other).place.Message)
		}
	}
	if len(seen) == 0 || len(seen) > maxCauses {
		return at(file.firstDifference(), "this file was changed")
	}
	return at(file.firstDifference(), "this file was changed: %s", strings.Join(slices.Compact(seen), "; "))
}

func (t *teller) describeGone(c change) telling {
	was, file := c.was, c.file
	for _, other := range t.changes {
		if other.kind == added && other.now.Name == was.Name && other.now.Sort == was.Sort && likeness(was, other.now) >= sureLikeness {
			told := at(other.now.Line, "%s was moved here from %s, and is %s", code(qualified(was)), file.Path, signature(other.file.after, other.now))
			if other.file.Path == file.Path {
				told = at(other.now.Line, "%s is now %s", code(qualified(was)), code(qualified(other.now)))
			}
			told.place.Path = other.file.Path
			return told
		}
	}
	candidates := file.successorsOf(was)
	if len(candidates) == 0 {
		return at(file.lineNear(was.Line), "%s was removed", signature(file.before, was))
	}
	if best := candidates[0]; likeness(was, best) >= sureLikeness {
		told := at(best.Line, "%s was renamed, and is now %s", code(was.Name), signature(file.after, best))
		told.hint = fmt.Sprintf("Use %s in place of %s.", code(best.Name), code(was.Name))
		return told
	}
	var signatures []string
	for _, d := range candidates[:min(len(candidates), maxCauses)] {
		signatures = append(signatures, signature(file.after, d))
	}
	return at(candidates[0].Line, "%s was removed, and this file now has %s", signature(file.before, was), strings.Join(signatures, ", "))
}

func qualified(d token.Declaration) string { return strings.TrimPrefix(d.Owner+"."+d.Name, ".") }

// successorsOf returns the new declarations that could have taken the place of one that is gone, the likeliest first.
func (c *comparison) successorsOf(was token.Declaration) []token.Declaration {
	const mostCompared = 200
	var candidates []token.Declaration
	scores := map[key]float64{}
	for _, d := range c.fresh {
		if _, seen := scores[keyOf(d)]; d.Sort != was.Sort || d.Name == was.Name || seen || len(candidates) == mostCompared {
			continue
		}
		// Constants look all alike, so their names and their order decide.
		distance := float64(max(d.Line-was.Line, was.Line-d.Line))
		scores[keyOf(d)] = likeness(was, d) + 0.3*nameLikeness(was.Name, d.Name) + 0.1/(1+distance)
		if d.Owner == was.Owner {
			scores[keyOf(d)] += 0.2
		}
		candidates = append(candidates, d)
	}
	slices.SortStableFunc(candidates, func(a, b token.Declaration) int { return cmp.Compare(scores[keyOf(b)], scores[keyOf(a)]) })
	return candidates
}

// newPathOf returns the added file that has most of what a deleted one declared, if there is one.
func (t *teller) newPathOf(deleted *comparison) string {
	if deleted.before == nil {
		return ""
	}
	declared := indexOf(deleted.before).names
	shared := map[*comparison]int{}
	for _, c := range t.changes {
		if c.kind == added && c.file.Digest == "" && declared[keyOf(c.now)] {
			if shared[c.file]++; 2*shared[c.file] >= len(declared) {
				return c.file.Path
			}
		}
	}
	return ""
}

// lineNear keeps a line of the earlier version within the file as it is.
func (c *comparison) lineNear(line int) int {
	return min(line, c.after.Code.At(len(c.after.Code)-1).Line)
}

func (c *comparison) firstDifference() int {
	if c.before == nil || c.after == nil {
		return 1
	}
	for i, t := range c.after.Code {
		if t.Text != c.before.Code.At(i).Text {
			return t.Line
		}
	}
	return c.lineNear(c.before.Code.At(len(c.after.Code)).Line)
}
