package toolchain

import (
	"strings"

	"github.com/buildgate/buildgate/api"
)

// FenceHint advises on an error at a line that holds a Markdown code fence. It is empty for any other line.
func FenceHint(line, language string) string {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	return fenceLeft + " Send only the " + language + " between the fences."
}

const fenceLeft = "A Markdown code fence was left in this file."

// FollowsFrom reports whether an error may follow from another in its file, whose hint is about the whole file.
func FollowsFrom(d, cause api.Diagnostic) bool {
	return d.Severity == api.SeverityError && d.Path == cause.Path && (cause.Hint != CutOffHint || d.Line >= cause.Line)
}

// IsFileHint reports whether a hint is one of those about a whole file.
func IsFileHint(hint string) bool {
	return hint == CutOffHint || hint == ConflictHint || strings.HasPrefix(hint, fenceLeft)
}

// Advice that suits every language.
const (
	ConflictHint = "Merge conflict markers were left in this file. Keep one side, and remove the marker lines."
	CutOffHint   = "The file ends while something is still open: it was cut off, or lacks a closing brace. Send the whole file."
)
