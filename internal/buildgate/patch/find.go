package patch

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// find returns the line at which a hunk's old lines start: of the places that have them, the nearest to the expected one.
// Places under the hunk's heading come first. Its error completes a sentence that starts with the hunk.
func (a *Applier) find(f *file, h hunk, expected int) (int, error) {
	if h.heading != "" && len(h.old) > 0 {
		if at, err := a.search(f, h, expected, true); !errors.Is(err, errNotUnderHeading) && !errors.Is(err, errTooMuchWork) {
			return at, err
		}
	}
	return a.search(f, h, expected, false)
}

var (
	errNotUnderHeading = errors.New("fits nowhere under its heading")
	// opensBlock is Git's rule for a heading: the line starts as a name does.
	opensBlock = regexp.MustCompile(`^[A-Za-z_$]`)
)

// isUnderHeading reports whether the hunk's heading is that of a block in which the line lies.
func (a *Applier) isUnderHeading(f *file, h hunk, at int) bool {
	for i, least := at, math.MaxInt; i >= 0 && least > 0 && a.work <= maxWork; i-- {
		line, _ := f.line(i)
		a.work += 1 + len(line)/64
		text := strings.TrimLeft(line, " \t")
		if indent := len(line) - len(text); indent < least {
			if hasHeading(text, h.heading) {
				return true
			}
			if i < at && opensBlock.MatchString(text) {
				least = indent
			}
		}
	}
	return false
}

// hasHeading takes a line's start, since Git cuts a long heading short, or a name that is followed by its parameters.
func hasHeading(line, heading string) bool {
	const nearlyCut = 70
	rest, starts := strings.CutPrefix(line, heading)
	return starts && (len(heading) > nearlyCut || !opensBlock.MatchString(rest)) || strings.Contains(line, " "+heading+"(")
}

func (a *Applier) search(f *file, h hunk, expected int, underHeading bool) (int, error) {
	last := f.length() - len(h.old)
	fits := func(at int) bool {
		return at >= 0 && at <= last && a.matching(f, h, at) == len(h.old) && (!underHeading || a.isUnderHeading(f, h, at))
	}
	switch {
	case len(h.old) == 0 && last == 0:
		return 0, nil
	case len(h.old) == 0 && !fits(expected):
		return 0, fmt.Errorf("has no context, and no line number within the file's %d lines; add the lines around the change", f.length())
	case fits(expected):
		return expected, nil
	case h.isNumbered() && h.LeadingContext > 1 && h.TrailingContext == 0 && fits(last): // that is how a diff shows the file's end
		return last, nil
	}
	distance := func(at int) int {
		if !h.isNumbered() {
			return 0
		}
		return max(at-expected, expected-at)
	}
	best, rival := -1, -1
	for at := 0; at <= last; at++ {
		switch {
		case a.work > maxWork:
			return 0, errTooMuchWork
		case !fits(at):
		case best < 0 || distance(at) < distance(best):
			best, rival = at, -1
		case rival < 0 && distance(at) == distance(best):
			rival = at
		}
	}
	switch {
	case best < 0 && underHeading:
		return 0, errNotUnderHeading
	case best < 0:
		return 0, a.explain(f, h, distance)
	case rival >= 0:
		return 0, fmt.Errorf("fits both at line %d and at line %d; give it the right line number, or more context", best+1, rival+1)
	}
	return best, nil
}

// matching counts the hunk's old lines that the file has from that line on, up to the first that it lacks.
func (a *Applier) matching(f *file, h hunk, at int) int {
	for i, want := range h.old {
		a.work += 1 + len(want)/64
		if at+i >= f.length() || f.taken[at+i] && h.removes[i] {
			return i
		}
		if text, _ := f.line(at + i); text != want {
			return i
		}
	}
	return len(h.old)
}

// explain finds the place that is most like the hunk, and says how the two differ.
func (a *Applier) explain(f *file, h hunk, distance func(at int) int) error {
	if f.length() == 0 {
		return errors.New("expects lines, but the file is empty")
	}
	if at, done := a.alreadyApplied(f, h); done {
		return appliedAt(at)
	}
	best, most := 0, -1
	for at := 0; at < f.length() && a.work <= maxWork; at++ {
		alike := 0
		for i, want := range h.old[:min(len(h.old), f.length()-at)] {
			a.work += 1 + len(want)/64
			if text, _ := f.line(at + i); strings.TrimSpace(want) != "" && strings.TrimSpace(text) == strings.TrimSpace(want) {
				alike++
			}
		}
		if alike > most || alike == most && distance(at) < distance(best) {
			best, most = at, alike
		}
	}
	i := a.matching(f, h, best)
	if i == len(h.old) {
		return errTooMuchWork
	}
	if best+i >= f.length() {
		return fmt.Errorf("expects %s after line %d, where the file ends", quote(h.old[i]), f.length())
	}
	text, _ := f.line(best + i)
	if text == h.old[i] {
		return fmt.Errorf("removes line %d, which an earlier hunk removes too", best+i+1)
	}
	return fmt.Errorf(`expects %s at line %d, but the file has %s. Copy each context line and each "-" line exactly from the file`,
		quote(h.old[i]), best+i+1, quote(text))
}

func appliedAt(at int) error {
	return fmt.Errorf("is applied already: the file has its new lines at line %d. Make the diff against the base's version of the file", at+1)
}

// alreadyApplied looks for the lines as the hunk would leave them.
func (a *Applier) alreadyApplied(f *file, h hunk) (at int, done bool) {
	for result := h.result(); h.LinesAdded > 0 && at < f.length() && a.work <= maxWork; at++ {
		if a.matching(f, result, at) == len(result.old) {
			return at, true
		}
	}
	return 0, false
}

// checkRepeat refuses a hunk that would add its lines a second time. One that adds to a file's start or end has context on
// one side only, and so still fits once it is applied.
func (a *Applier) checkRepeat(f *file, h hunk, at int) error {
	addsText := slices.ContainsFunc(h.Lines, func(line gitdiff.Line) bool { return !line.Old() && strings.TrimSpace(line.Line) != "" })
	opens, closes := h.Lines[0].Old(), h.Lines[len(h.Lines)-1].Old()
	if h.LinesDeleted > 0 || !addsText || opens == closes {
		return nil
	}
	result := h.result()
	if closes {
		at -= len(result.old) - len(h.old)
	}
	if at >= 0 && a.matching(f, result, at) == len(result.old) {
		return appliedAt(at)
	}
	return nil
}

// result returns a hunk that expects the lines which this one leaves.
func (h hunk) result() (result hunk) {
	for _, line := range h.Lines {
		if text, _ := cutEnding(line.Line); line.New() {
			result.old = append(result.old, text)
		}
	}
	result.removes = make([]bool, len(result.old))
	return result
}
