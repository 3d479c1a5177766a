package kit

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// AddHints implements toolchain.Toolchain. Each is about a whole file, is given once, and replaces the compiler's own.
func (l Basics) AddHints(job *buildgate.Job, list []api.Diagnostic) {
	lines, hinted := map[string][]string{}, map[string]bool{}
	for i := range list {
		d := &list[i]
		content, shown := job.Source(d.Path)
		if d.Origin != api.OriginCompiler || d.Severity != api.SeverityError || !shown || hinted[d.Path] {
			continue
		}
		if _, known := lines[d.Path]; !known {
			lines[d.Path] = l.Lines(content)
			if d.Hint == "" && l.IsSyntaxError(*d) && (!utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0) {
				d.Hint, hinted[d.Path] = "This file is not UTF-8. Save it as UTF-8.", true
				continue
			}
		}
		if hint := l.fileHint(*d, lines[d.Path]); hint != "" {
			d.Hint, hinted[d.Path] = hint, true
		}
	}
}

func (l Basics) fileHint(d api.Diagnostic, lines []string) string {
	if d.Line < 1 || len(lines) == 0 {
		return ""
	}
	line := lines[min(d.Line, len(lines))-1]
	first := max(slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" }), 0)
	for _, suspect := range []string{lines[first], line} {
		if hint := toolchain.FenceHint(suspect, l.Title); hint != "" {
			return hint
		}
	}
	switch {
	case strings.HasPrefix(line, "<<<<<<<"):
		return toolchain.ConflictHint
	case matches(l.CutOff, d):
		return toolchain.CutOffHint
	}
	return ""
}
