// Package patch reads a unified diff, and applies it to files in memory. It takes diffs as models write them: a hunk's
// line numbers and counts may be off, and line endings need not match. The text of its lines must match exactly.
package patch

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/buildgate/buildgate/internal/diagnostics"
)

// Change is what a patch does to one file. Paths are as the patch has them, without a/ and b/.
type Change struct {
	// From is empty for a new file, and To for a deleted one. They differ in a rename or a copy.
	From, To string
	// Copies says that the file at From stays.
	Copies bool

	hunks []*gitdiff.TextFragment
}

// Edits reports whether the change has any hunk.
func (c Change) Edits() bool { return len(c.hunks) > 0 }

// MayCreate reports a change that needs no earlier file, though its header names one: it only adds lines to an empty file.
func (c Change) MayCreate() bool {
	return c.From == c.To && len(c.hunks) == 1 && c.hunks[0].OldLines == 0 && c.hunks[0].OldPosition == 0
}

// WithHeader returns a diff of the file at path. If it is only hunks, they get a header.
func WithHeader(diff, path string) string {
	hunks := strings.TrimLeft(diff, byteOrderMark+"\r\n")
	if !strings.HasPrefix(hunks, "@@") {
		return diff
	}
	first, _, _ := strings.Cut(hunks, "\n")
	_, ending := cutEnding(first + "\n")
	return "--- " + gitName("a/", path) + ending + "+++ " + gitName("b/", path) + ending + hunks
}

// The bits of a Git mode that say what kind of file it is, and their value for a regular file.
const kindBits, regularFile = 0o170000, 0o100000

// Parse returns a patch's changes, in order. Its error completes a sentence that starts with "the patch".
func Parse(diff string) ([]Change, error) {
	tidied, err := tidy(diff)
	if err != nil {
		return nil, err
	}
	files, _, err := gitdiff.Parse(strings.NewReader(tidied))
	if err != nil {
		_, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "gitdiff: "), ": ") // its line is one of the tidied text
		return nil, fmt.Errorf("is not a valid diff%s: %s", after(files), diagnostics.Clip(cause, maxQuoted))
	}
	if len(files) == 0 {
		return nil, errors.New("changes no file; it must be a unified diff, in which each file starts with the lines " +
			`"--- a/PATH" and "+++ b/PATH", and each hunk with "@@ -LINE,COUNT +LINE,COUNT @@"`)
	}
	changes := make([]Change, len(files))
	for i, f := range files {
		changes[i] = Change{From: f.OldName, To: f.NewName, Copies: f.IsCopy, hunks: f.TextFragments}
		if f.IsNew {
			changes[i].From = ""
		}
		if f.IsDelete {
			changes[i].To = ""
		}
		if kind := (f.OldMode | f.NewMode) & kindBits; kind != 0 && kind != regularFile {
			return nil, fmt.Errorf("has a link or a submodule at %s, and only regular files can be built", quote(nameOf(f)))
		}
	}
	return changes, nil
}

func after(parsed []*gitdiff.File) string {
	if len(parsed) == 0 {
		return ""
	}
	return " after " + quote(nameOf(parsed[len(parsed)-1]))
}

func nameOf(f *gitdiff.File) string {
	if f.NewName == "" {
		return f.OldName
	}
	return f.NewName
}

const maxQuoted = 200

func quote(text string) string { return fmt.Sprintf("%q", diagnostics.Clip(text, maxQuoted)) }

// cutEnding splits a line from its line ending, which is empty on a last line that has none.
func cutEnding(line string) (text, ending string) {
	text = line
	if rest, ends := strings.CutSuffix(line, "\n"); ends {
		text = strings.TrimSuffix(rest, "\r")
	}
	return text, line[len(text):]
}
