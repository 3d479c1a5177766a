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
	mailSignature = "-- \n"
	// unnumbered is the line number given to a hunk that states none.
	unnumbered = 1 << 40
)

var (
	hunkNumbers = regexp.MustCompile(`^@@ *-(\d{1,9})(?:,(\d{1,9}))? +\+\d{1,9}(?:,(\d{1,9}))? *@@`)
	hunkHeading = regexp.MustCompile(`^@@(?:.*?@@|[-+\d,. ]*)(.*)`)
	bullet      = regexp.MustCompile(`^- [^\s*]`)
	// ruleOrName and betweenFiles match lines that can follow a hunk, and are no part of it.
	ruleOrName     = regexp.MustCompile(`^(--+\s*$|--- |\+\+\+ )`)
	betweenFiles   = regexp.MustCompile("^(@@|diff |Index: |Only in |Binary files |```|~~~|</\\w+>\\s*$|\\*\\*\\* End)")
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
	// isNew says that the file is a new one.
	isNew bool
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
		t.isNew = strings.HasPrefix(line, "--- /dev/null") || t.headerHas("new file")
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
		if t.isNew && isBlank(line) { // a new file has no context, so the line can only be an added one
			line = "+" + line
		}
		if t.isNew && line[0] != '+' && line[0] != '\\' {
			text, _ := cutEnding(line)
			return fmt.Errorf(`has the line %s in hunk %d of %s; each line of a new file must start with "+"`, quote(text), t.hunks, quote(t.file))
		}
		if isBlank(line) { // an editor has trimmed the space of an empty context line
			body.WriteByte(' ')
		}
		if line[0] == '\\' {
			line = "\\ No newline at end of file\n"
		}
		body.WriteString(line)
		found, changes = found.with(line), changes || line[0] == '+' || line[0] == '-'
	}
	lacksAdded := stated.new-found.new > max(stated.old-found.old, 0)
	if stray := t.strayAfter(end, isExact, lacksAdded); stray >= 0 {
		return fmt.Errorf(`has the line %s in hunk %d of %s; each line of a hunk must start with a space, "-" or "+"`, t.quoteLine(stray), t.hunks, quote(t.file))
	}
	if lacksNew := stated.new - found.new; t.unended && end == len(t.lines) && lacksNew > 0 && (lacksNew != stated.old-found.old || !changes) {
		return fmt.Errorf("is cut off in hunk %d of %s, which has fewer lines than its header says", t.hunks, quote(t.file))
	}
	if changes {
		heading := strings.TrimSpace(hunkHeading.FindStringSubmatch(t.line(t.at))[1])
		fmt.Fprintf(&t.out, "@@ -%d,%d +%d,%d @@ %d %s\n%s", position, found.old, position, found.new, t.hunks, heading, body.String())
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
	return end, t.line(end) == mailSignature || t.endByLook(end) == end || t.isListAt(end)
}

// isListAt reports an empty line and then a Markdown list, with nothing in it that only a hunk would have.
func (t *tidier) isListAt(start int) bool {
	inList := false
	for _, line := range t.lines[start:t.endByLook(start)] {
		inList = inList || bullet.MatchString(line)
		if !isBlank(line) && !bullet.MatchString(line) && (!inList || line[0] != ' ') {
			return false
		}
	}
	return isBlank(t.line(start))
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

// strayAfter returns the line that broke a hunk off, or -1. A line did if more changes follow it, or if it stands where an
// added line is due. After a hunk whose counts are right, a list is prose.
func (t *tidier) strayAfter(end int, isExact, lacksAdded bool) int {
	first := end
	for isBlank(t.line(first)) {
		first++
	}
	isText := first < len(t.lines) && !isOfHunk(t.line(first)) && !betweenFiles.MatchString(t.line(first))
	if isText && !isExact && (lacksAdded || t.isNew && first == end) {
		return first
	}
	isChange := func(line string) bool { return strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") }
	isProse := func(line string) bool { return bullet.MatchString(line) || ruleOrName.MatchString(line) }
	for i := first; i < len(t.lines); i++ {
		switch line := t.lines[i]; {
		case strings.HasPrefix(line, "```") && isChange(t.line(i+1)) && !isProse(t.line(i+1)):
			return first
		case strings.HasPrefix(line, "@@"), strings.HasPrefix(line, gitHeader), strings.HasPrefix(line, "```"), t.namesFile(i), isExact && line == mailSignature:
			return -1
		case isChange(line) && (!isExact || !isProse(line)):
			return first
		}
	}
	return -1
}
