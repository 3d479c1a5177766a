package golang

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
)

const (
	offlineHint = "The gate builds offline, with the standard library. Do without it, or submit it in a vendor folder (go mod vendor)."
	cgoHint     = "The gate has no cgo. Do without C."
	// howToInclude lists what makes the go command pass over a file.
	howToInclude = "The go command leaves out a file with a false build constraint or another system's suffix, one that imports \"C\", " +
		"one in another module or in testdata, and a name that starts with _ or a dot. Change that"
)

// AddHints implements toolchain.Toolchain. Each is about a whole file, and is given once.
func (t Toolchain) AddHints(job *buildgate.Job, list []api.Diagnostic) {
	lines, hinted := map[string][]string{}, map[string]bool{}
	for i := range list {
		d := &list[i]
		content, submitted := job.Source(d.Path)
		if d.Origin != api.OriginCompiler || !submitted || hinted[d.Path] {
			continue
		}
		if _, known := lines[d.Path]; !known {
			lines[d.Path] = t.Lines(content)
		}
		if hint := fileHint(*d, content, lines[d.Path]); hint != "" {
			d.Hint, hinted[d.Path] = hint, true
		}
	}
}

func fileHint(d api.Diagnostic, content []byte, lines []string) string {
	if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return "This file is not UTF-8, which is all that Go reads. Save it as UTF-8."
	}
	if d.Line < 1 || d.Line > len(lines) {
		return ""
	}
	line := lines[d.Line-1]
	hasCode := func(line string) bool { return strings.TrimSpace(line) != "" }
	switch {
	case strings.HasPrefix(line, "<<<<<<<"):
		return toolchain.ConflictHint
	case strings.Contains(d.Message, "EOF") && !slices.ContainsFunc(lines[d.Line:], hasCode):
		return toolchain.CutOffHint
	}
	return toolchain.FenceHint(line, "Go")
}
