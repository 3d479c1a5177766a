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

// HintFiles gives each visible file at most one hint, on the first of the compiler's errors for which advise has one.
// That is about the whole file, and replaces the compiler's own advice.
func HintFiles(job *buildgate.Job, list []api.Diagnostic, split func([]byte) []string, advise func(d api.Diagnostic, isUTF8 bool, lines []string) string) {
	lines, isUTF8, hinted := map[string][]string{}, map[string]bool{}, map[string]bool{}
	for i, d := range list {
		content, shown := job.Source(d.Path)
		if d.Origin != api.OriginCompiler || d.Severity != api.SeverityError || !shown || hinted[d.Path] {
			continue
		}
		if _, known := lines[d.Path]; !known {
			lines[d.Path], isUTF8[d.Path] = split(content), utf8.Valid(content) && bytes.IndexByte(content, 0) < 0
		}
		if hint := advise(d, isUTF8[d.Path], lines[d.Path]); hint != "" {
			list[i].Hint, list[i].Related, hinted[d.Path] = hint, nil, true
		}
	}
}

// AddHints implements toolchain.Toolchain.
func (l Basics) AddHints(job *buildgate.Job, list []api.Diagnostic) {
	HintFiles(job, list, l.Lines, l.fileHint)
}

func (l Basics) fileHint(d api.Diagnostic, isUTF8 bool, lines []string) string {
	if !isUTF8 && (l.OnlyUTF8 || d.Hint == "" && l.IsSyntaxError(d)) {
		return "This file is not UTF-8. Save it as UTF-8."
	}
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
