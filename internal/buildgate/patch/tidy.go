package patch

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The parser takes only what Git itself writes, and silently drops the lines past a hunk's stated count. So a diff is
// first rewritten in that form, with true counts.

const (
	gitHeader     = "diff --git "
	byteOrderMark = "\uFEFF"
	// unnumbered is the line number given to a hunk that states none.
	unnumbered = 1 << 40
)

var (
	hunkNumbers    = regexp.MustCompile(`^@@ *-(\d{1,9})(?:,(\d{1,9}))? +\+\d{1,9}(?:,(\d{1,9}))? *@@`)
	extendedHeader = regexp.MustCompile(`^((old|new|new file|deleted file) mode|(copy|rename) (from|to)|(dis)?similarity index|index) `)
)

type tidier struct {
	lines []string // each with its line feed
	at    int
	// unended says that the diff's last line had no line feed.
	unended bool
	// header holds the lines from "diff --git" on, until it is known whether file names follow.
	header []string
	// file is the one whose hunks come next, and hunks counts those that were read.
	file  string
	hunks int
	out   strings.Builder
}

func tidy(diff string) (string, error) {
	diff = strings.TrimPrefix(diff, byteOrderMark)
	t := &tidier{unended: !strings.HasSuffix(diff, "\n")}
	if isSavedWithCRLF(diff) {
		diff = strings.ReplaceAll(diff, "\r\n", "\n")
	}
	if t.unended {
		diff += "\n"
	}
	t.lines = slices.Collect(strings.Lines(diff))
	for t.at < len(t.lines) {
		if err := t.step(); err != nil {
			return "", err
		}
	}
	t.flushHeader()
	return t.out.String(), nil
}

// isSavedWithCRLF tells a diff whose own lines end in CRLF from a diff of files whose lines do.
func isSavedWithCRLF(diff string) bool {
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, gitHeader) || strings.HasPrefix(line, "--- ") {
			return strings.HasSuffix(line, "\r\n")
		}
	}
	return false
}

func (t *tidier) line(i int) string {
	if i >= len(t.lines) {
		return ""
	}
	return t.lines[i]
}

// namesFile reports whether the lines at i are "--- OLD" and "+++ NEW", with a hunk after them.
func (t *tidier) namesFile(i int) bool {
	return strings.HasPrefix(t.line(i), "--- ") && strings.HasPrefix(t.line(i+1), "+++ ") && strings.HasPrefix(t.line(i+2), "@@")
}

// step reads a header or a hunk. Any other line, such as a commit message, is passed over.
func (t *tidier) step() error {
	switch line := t.line(t.at); {
	case strings.HasPrefix(line, gitHeader):
		t.flushHeader()
		t.header, t.file = []string{line}, ""
	case t.header != nil && extendedHeader.MatchString(line):
		t.header = append(t.header, line)
	case t.namesFile(t.at):
		t.writeNames(line, t.line(t.at+1))
		t.at++
	case strings.HasPrefix(line, "--- ") && strings.HasPrefix(t.line(t.at+1), "+++ ") && !t.headerHas("new file") && !t.headerHas("deleted file") && !t.headerHas("rename"):
		return fmt.Errorf(`has no hunk after its line %d, %s; a hunk starts with "@@ -LINE,COUNT +LINE,COUNT @@"`, t.at+2, t.quoteLine(t.at+1))
	case strings.HasPrefix(line, "@@") && t.file == "":
		return fmt.Errorf(`has a hunk at its line %d before any file is named; put "--- a/PATH" and "+++ b/PATH" above it`, t.at+1)
	case strings.HasPrefix(line, "@@"):
		return t.writeHunk()
	case strings.HasPrefix(line, "GIT binary patch"), strings.HasPrefix(line, "Binary files ") && !t.headerHas("deleted file"):
		if t.header != nil {
			line = t.header[0]
		}
		return fmt.Errorf("changes a binary file (%s); send that one in files, as content_base64", quote(strings.TrimSpace(line)))
	}
	t.at++
	return nil
}

func (t *tidier) quoteLine(i int) string {
	text, _ := cutEnding(t.line(i))
	return quote(text)
}

// writeHunk writes the hunk that starts at the current line, with true counts.
func (t *tidier) writeHunk() error {
	t.hunks++
	start, position, stated := t.at+1, unnumbered, counts{-1, -1}
	if m := hunkNumbers.FindStringSubmatch(t.line(t.at)); m != nil {
		position, stated = number(m[1]), counts{number(m[2]), number(m[3])}
	}
	end, isExact := t.endByCounts(start, stated)
	if !isExact {
		end = t.endByLook(start)
	}
	var found counts
	var body strings.Builder
	changes := false
	for _, line := range t.lines[start:end] {
		if isBlank(line) { // an editor has trimmed the space of an empty context line
			body.WriteByte(' ')
		}
		if line[0] == '\\' {
			line = "\\ No newline at end of file\n"
		}
		body.WriteString(line)
		found, changes = found.with(line), changes || line[0] == '+' || line[0] == '-'
	}
	if stray := t.strayAfter(end); !isExact && stray >= 0 {
		return fmt.Errorf(`has the line %s in hunk %d of %s; each line of a hunk must start with a space, "-" or "+"`, t.quoteLine(stray), t.hunks, quote(t.file))
	}
	if lacksNew := stated.new - found.new; t.unended && end == len(t.lines) && lacksNew > 0 && (lacksNew != stated.old-found.old || !changes) {
		return fmt.Errorf("is cut off in hunk %d of %s, which has fewer lines than its header says", t.hunks, quote(t.file))
	}
	if changes {
		fmt.Fprintf(&t.out, "@@ -%d,%d +%d,%d @@ %d\n%s", position, found.old, position, found.new, t.hunks, body.String())
	}
	t.at = end
	return nil
}

// counts are those of a hunk's lines before and after the change.
type counts struct{ old, new int }

func (c counts) with(line string) counts {
	if line[0] != '+' && line[0] != '\\' {
		c.old++
	}
	if line[0] != '-' && line[0] != '\\' {
		c.new++
	}
	return c
}

// number reads a count, which is 1 if it is left out.
func number(digits string) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return 1
}

func isBlank(line string) bool { return line == "\n" || line == "\r\n" }

func isOfHunk(line string) bool {
	return isBlank(line) || line != "" && strings.IndexByte(` +-\`, line[0]) >= 0
}

// endByCounts returns where a hunk ends if its counts are right. They are if no more of a hunk follows there.
func (t *tidier) endByCounts(start int, stated counts) (end int, isExact bool) {
	var found counts
	for end = start; found != stated || strings.HasPrefix(t.line(end), `\`); end++ {
		// A count that is too large must not swallow the next file's header.
		if !isOfHunk(t.line(end)) || found.old > stated.old || found.new > stated.new || t.namesFile(end) {
			return 0, false
		}
		found = found.with(t.line(end))
	}
	const mailSignature = "-- \n"
	return end, t.line(end) == mailSignature || t.endByLook(end) == end
}

// endByLook returns where the lines stop that could be a hunk's. Empty lines at the end are not.
func (t *tidier) endByLook(start int) int {
	end := start
	for i := start; isOfHunk(t.line(i)) && !t.namesFile(i); i++ {
		if !isBlank(t.line(i)) {
			end = i + 1
		}
	}
	return end
}

// strayAfter returns the line that broke a hunk off, if more of its changes follow that line. Otherwise it returns -1.
func (t *tidier) strayAfter(end int) int {
	for isBlank(t.line(end)) {
		end++
	}
	for i := end; i < len(t.lines); i++ {
		switch line := t.lines[i]; {
		case strings.HasPrefix(line, "@@"), strings.HasPrefix(line, gitHeader), strings.HasPrefix(line, "```"), t.namesFile(i):
			return -1
		case line[0] == '+', line[0] == '-':
			return end
		}
	}
	return -1
}
