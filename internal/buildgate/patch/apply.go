package patch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Applier applies the changes of one patch. Its zero value is ready.
type Applier struct {
	// work counts the lines that were read or compared.
	work int
}

// maxWork bounds the search for hunks that are not where they say, at a fraction of a second.
const maxWork = 50_000_000

var errTooMuchWork = errors.New("takes too long to place; give its hunks their right line numbers, or send the files whole")

// Apply returns a file's content after the change. Its error names the hunk, and says what the file has in its place.
func (a *Applier) Apply(c Change, content []byte) ([]byte, error) {
	if !c.Edits() {
		return content, nil
	}
	if bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff")) {
		return nil, errors.New("the file is UTF-16, which a diff cannot change; send it whole")
	}
	// Git shows a byte order mark as part of the first line, and a model leaves it out.
	mark := ""
	if bytes.HasPrefix(content, []byte(byteOrderMark)) && !slices.ContainsFunc(c.hunks, showsMark) {
		mark = byteOrderMark
	}
	f := newFile(string(content[len(mark):]))
	a.work += f.length()
	placed, drift := make([]placedHunk, 0, len(c.hunks)), 0
	for _, fragment := range c.hunks {
		h := newHunk(fragment)
		at, err := a.find(f, h, h.stated+drift)
		if err == nil {
			err = a.checkRepeat(f, h, at)
		}
		if err != nil {
			return nil, fmt.Errorf("hunk %s %w", h.number, err)
		}
		if h.isNumbered() {
			drift = at - h.stated
		}
		for i := range h.old {
			f.taken[at+i] = f.taken[at+i] || h.removes[i]
		}
		placed = append(placed, placedHunk{h, at})
	}
	patched := f.splice(placed)
	if c.To == "" && strings.TrimSpace(patched) != "" {
		return nil, errors.New(`it deletes the file, but does not remove all of its lines; remove them all, or name the file in "delete"`)
	}
	return []byte(mark + patched), nil
}

func showsMark(h *gitdiff.TextFragment) bool {
	return slices.ContainsFunc(h.Lines, func(line gitdiff.Line) bool { return strings.HasPrefix(line.Line, byteOrderMark) })
}

type file struct {
	text string
	// starts has the offset of each line, and then the text's length.
	starts []int32
	// taken marks the lines that an earlier hunk removes.
	taken []bool
}

func newFile(text string) *file {
	f := &file{text: text, starts: make([]int32, 1, strings.Count(text, "\n")+2)}
	for line := range strings.Lines(text) {
		f.starts = append(f.starts, f.starts[f.length()]+int32(len(line)))
	}
	f.taken = make([]bool, f.length())
	return f
}

func (f *file) length() int { return len(f.starts) - 1 }

func (f *file) line(i int) (text, ending string) { return cutEnding(f.text[f.starts[i]:f.starts[i+1]]) }

type hunk struct {
	*gitdiff.TextFragment
	// old has the lines that the file must have, without their endings. removes marks those that are no context.
	old     []string
	removes []bool
	// stated is where the hunk says that they start, from 0.
	stated int
	// number counts the hunk within its file. heading is what follows its "@@", such as a function's first line.
	number, heading string
}

func newHunk(fragment *gitdiff.TextFragment) hunk {
	h := hunk{TextFragment: fragment, stated: int(fragment.OldPosition)}
	h.number, h.heading, _ = strings.Cut(fragment.Comment, " ")
	for _, line := range fragment.Lines {
		if text, _ := cutEnding(line.Line); line.Old() {
			h.old, h.removes = append(h.old, text), append(h.removes, line.Op == gitdiff.OpDelete)
		}
	}
	if len(h.old) > 0 { // a hunk that only adds names the line before it
		h.stated = max(h.stated-1, 0)
	}
	return h
}

func (h hunk) isNumbered() bool { return h.OldPosition != unnumbered }

type placedHunk struct {
	hunk
	at int
}

// splice returns the file with the hunks applied. Two of them may share context.
func (f *file) splice(placed []placedHunk) string {
	type insertion struct {
		before int
		line   string
	}
	var insertions []insertion
	for _, p := range placed {
		at, ending := p.at, f.endingFor(p)
		for _, line := range p.Lines {
			switch text, own := cutEnding(line.Line); {
			case line.Old():
				at++
			case own == "":
				insertions = append(insertions, insertion{at, text})
			default:
				insertions = append(insertions, insertion{at, text + cmp.Or(ending, own)})
			}
		}
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(a.before, b.before) })
	var out strings.Builder
	out.Grow(len(f.text))
	write := func(line string) {
		if written := out.String(); written != "" && !strings.HasSuffix(written, "\n") { // what was the last line no longer is
			out.WriteString(cmp.Or(f.endingAt(0), "\n"))
		}
		out.WriteString(line)
	}
	for i := 0; i <= f.length(); i++ {
		for ; len(insertions) > 0 && insertions[0].before == i; insertions = insertions[1:] {
			write(insertions[0].line)
		}
		if i < f.length() && !f.taken[i] {
			write(f.text[f.starts[i]:f.starts[i+1]])
		}
	}
	return out.String()
}

// endingFor returns the line ending for the lines that a hunk adds. It is empty if they keep their own, which they do
// if the hunk has the file's endings right, as a diff from Git does.
func (f *file) endingFor(p placedHunk) string {
	at, agrees := p.at, false
	for _, line := range p.Lines {
		if !line.Old() {
			continue
		}
		_, shown := cutEnding(line.Line)
		if _, actual := f.line(at); shown != "" && actual != "" {
			if agrees = shown == actual; !agrees {
				break
			}
		}
		at++
	}
	if agrees {
		return ""
	}
	return f.endingAt(p.at)
}

// endingAt returns the ending of a line or, near the file's end, of the last that has one.
func (f *file) endingAt(i int) (ending string) {
	for i = min(i, f.length()-1); i >= 0 && ending == ""; i-- {
		_, ending = f.line(i)
	}
	return ending
}
