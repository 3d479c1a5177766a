package report

import (
	"fmt"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// The escapes of GitHub Actions' workflow commands. With them, no text can end its command and start another.
var (
	commandData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// GitHub renders a build as workflow commands, which GitHub Actions shows as annotations, and a last line with the verdict.
func GitHub(build Located) string {
	var b strings.Builder
	locate := build.placer()
	for _, d := range build.Diagnostics {
		properties := "title=" + commandProperty.Replace(Line(strings.TrimSpace("buildgate "+d.Code)))
		text := d.Message
		if isJudged(build.Build) { // the gate's fault is no file's
			d = locate(d)
			properties += githubPlace(d)
			text = place(d) + ": " + d.Message // the log shows only the text
		}
		if d.Hint != "" {
			text += "\nhint: " + d.Hint
		}
		level := "error"
		if d.Severity == api.SeverityWarning {
			level = "warning"
		}
		fmt.Fprintf(&b, "::%s %s::%s\n", level, properties, commandData.Replace(Block(text)))
	}
	if n := build.Counts.Omitted; n > 0 {
		fmt.Fprintf(&b, "%s not listed.\n", Count(n, "more diagnostic"))
	}
	fmt.Fprintf(&b, "%s: %s\n", verdict(build.Build), strings.Join(checked(build.Build), "; "))
	return b.String()
}

// githubPlace gives columns only within one line, as GitHub asks.
func githubPlace(d api.Diagnostic) string {
	properties := fmt.Sprintf(",file=%s,line=%d", commandProperty.Replace(Line(d.Path)), d.Line)
	switch {
	case d.EndLine > d.Line:
		return properties + fmt.Sprintf(",endLine=%d", d.EndLine)
	case d.Column > 0:
		return properties + fmt.Sprintf(",col=%d,endColumn=%d", d.Column, max(d.Column, d.EndColumn-1))
	}
	return properties
}

func isJudged(build api.Build) bool {
	return build.Status == api.StatusPassed || build.Status == api.StatusFailed
}
