package dotnet

import (
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// SDK is the version that the image's Dockerfile pins.
const SDK = "10.0.401"

// Frameworks lists those whose reference packs the image has.
func Frameworks() []string {
	return []string{"net6.0", "net7.0", "net8.0", "net9.0", "net10.0", "netstandard2.0", "netstandard2.1"}
}

// cutOffCodes are what the compiler says when something is still open.
var cutOffCodes = set("CS1513 CS1026 CS1035 CS1039 CS1010 CS8997 CS1733 CS1003 CS1027 CS1038")

// AddHints implements toolchain.Toolchain.
func (Toolchain) AddHints(job *buildgate.Job, list []api.Diagnostic) {
	kit.HintFiles(job, list, splitLines, fileHint)
}

func fileHint(d api.Diagnostic, _ bool, lines []string) string {
	if d.Line < 1 || d.Line > len(lines) {
		return ""
	}
	blank := func(line string) bool { return strings.TrimSpace(line) == "" }
	last := d.Code == "CS1035" || !slices.ContainsFunc(lines[d.Line:], func(line string) bool { return !blank(line) })
	line := strings.TrimSpace(lines[d.Line-1])
	// A missing comma or parenthesis on a last line that ends well is an ordinary slip.
	slip := (d.Code == "CS1003" || d.Code == "CS1026") && (strings.HasSuffix(line, "}") || strings.HasSuffix(line, ";"))
	switch fence := toolchain.FenceHint(line, "C#"); {
	case fence != "":
		return fence
	case d.Code == "CS8300":
		return toolchain.ConflictHint
	case last && cutOffCodes[strings.ToLower(d.Code)] && !slip:
		return toolchain.CutOffHint
	}
	return ""
}
