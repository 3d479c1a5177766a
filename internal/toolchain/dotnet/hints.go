package dotnet

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// SDK is the version that the image's Dockerfile pins.
const SDK = "10.0.401"

// Frameworks lists those whose reference packs the image has.
func Frameworks() []string { return []string{"net8.0", "net9.0", "net10.0", "netstandard2.1"} }

// cutOffCodes are what the compiler says when something is still open.
var cutOffCodes = set("CS1513 CS1026 CS1035 CS1039 CS1010 CS8997 CS1733 CS1003 CS1027 CS1038")

// AddHints implements toolchain.Toolchain. A hint about a whole file is given once.
func (Toolchain) AddHints(job *buildgate.Job, list []api.Diagnostic) {
	var declared map[string][]string
	lines, hinted := map[string][]string{}, map[string]bool{}
	for i := range list {
		d := &list[i]
		content, submitted := job.Source(d.Path)
		if d.Severity != api.SeverityError || d.Origin != api.OriginCompiler || !submitted {
			continue
		}
		if lines[d.Path] == nil {
			lines[d.Path] = splitLines(content)
		}
		if hint := fileHint(*d, lines[d.Path]); hint != "" && !hinted[d.Path] {
			d.Hint, hinted[d.Path] = hint, true
		} else if name := missingName(*d); name != "" {
			if declared == nil {
				declared = declaredTypes(job)
			}
			if own := declared[name]; len(own) > 0 {
				d.Hint = UsingHint(own)
			}
		}
	}
}

func fileHint(d api.Diagnostic, lines []string) string {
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

// missingName returns the name that the compiler did not find, if that is what the diagnostic says.
func missingName(d api.Diagnostic) string {
	parts := strings.SplitN(d.Message, "'", 3)
	if d.Code != "CS0246" && d.Code != "CS0103" || len(parts) < 3 {
		return ""
	}
	name, _, _ := strings.Cut(parts[1], "<")
	return name
}

var declaration = regexp.MustCompile(`(?m)(?:^|[{;])[ \t]*(?:namespace\s+([\pL\pN_.]+)|` +
	`(?:(?:public|internal|static|sealed|abstract|partial|readonly|ref|unsafe)\s+)*` +
	`(?:record\s+(?:class|struct)|class|struct|interface|enum|record)\s+([\pL\pN_]+))`)

// declaredTypes maps the submission's type names to their namespaces. It reads text, not syntax, so it only serves hints.
func declaredTypes(job *buildgate.Job) map[string][]string {
	declared, budget := map[string][]string{}, 1<<20
	for _, f := range job.Files {
		if !isSource(f.Path) || f.Hidden || len(f.Content) > budget {
			continue
		}
		budget -= len(f.Content)
		namespace := ""
		for _, m := range declaration.FindAllStringSubmatch(text.String(f.Content), -1) {
			if m[1] != "" {
				namespace = m[1]
			} else if namespace != "" && !slices.Contains(declared[m[2]], namespace) {
				declared[m[2]] = append(declared[m[2]], namespace)
			}
		}
	}
	return declared
}

// UsingHint advises on a type that is in one of these namespaces.
func UsingHint(namespaces []string) string {
	if len(namespaces) == 0 {
		return ""
	}
	return fmt.Sprintf("A type of that name exists; add `using %s;`.", strings.Join(namespaces[:min(len(namespaces), 3)], ";` or `using "))
}
