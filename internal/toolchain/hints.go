package toolchain

import "strings"

// FenceHint advises on an error at a line that holds a Markdown code fence. It is empty for any other line.
func FenceHint(line, language string) string {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	return "A Markdown code fence was left in this file. Send only the " + language + " between the fences."
}

// Advice that suits every language.
const (
	ConflictHint = "Merge conflict markers were left in this file. Keep one side, and remove the marker lines."
	CutOffHint   = "The file ends while something is still open: it was cut off, or lacks a closing brace. Send the whole file."
)
