package lanes

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// canonical is MSBuild's line format: "origin(line,column): error CODE: message [project]". The origin is as short as
// can be, so the first severity on a line is the one that counts.
var canonical = regexp.MustCompile(
	`^\s*(?:(.*?)(?:\((\d{1,9})(?:,(\d{1,9}))?(?:,(\d{1,9}),(\d{1,9}))?\))?\s*:\s*)??` + // the origin and its place
		`(error|warning)(?: ([A-Za-z]+\d+))?\s*:\s*` + // the severity and the code
		`(.*?)(?: \[/[^\]]*proj(?:::[^\]]*)?\])?\s*$`) // the message and the project

// parseConsole reads diagnostics from a tool's console output. It is for what fails before a logger is loaded. Anyone can
// print a line, so none of them has the origin "compiler".
func parseConsole(output string) []api.Diagnostic {
	var list []api.Diagnostic
	for line := range strings.Lines(output) {
		m := canonical.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		number := func(i int) int {
			n, _ := strconv.Atoi(m[i]) // absent is 0
			return n
		}
		d := api.Diagnostic{Severity: api.Severity(m[6]), Code: m[7], Origin: api.OriginBuild, Message: m[8]}
		if strings.ContainsAny(m[1], "./") { // anything else is a tool's name
			d.Path, d.Line, d.Column, d.EndLine, d.EndColumn = m[1], number(2), number(3), number(4), number(5)
		}
		list = append(list, d)
	}
	return list
}
