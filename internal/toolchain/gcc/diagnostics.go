package gcc

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// The parts of SARIF that are read.
type (
	sarifLog struct{ Runs []struct{ Results []result } }
	result   struct {
		RuleID, Level               string
		Message                     message
		Locations, RelatedLocations []location
		Fixes                       []struct{ Description message }
	}
	message  struct{ Text string }
	location struct {
		Message          message
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine, StartColumn, EndLine, EndColumn int }
		}
		Properties struct{ NestingLevel int }
	}
)

// SARIF doubles braces, since it has placeholders.
var unescape = strings.NewReplacer("{{", "{", "}}", "}")

func (m message) String() string { return diagnostics.Clip(unescape.Replace(m.Text), kit.MaxMessage) }

// cells is how wide a character is on a terminal, which is what GCC's columns count.
func cells(r rune, before int) int {
	switch kind := width.LookupRune(r).Kind(); {
	case r == '\t':
		return 8 - before%8
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) && r != '\u00ad':
		return 0
	case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

func (b build) readLog(logs []buildgate.File, printed, source string) (found []api.Diagnostic, isRead bool) {
	var log sarifLog
	if len(logs) != 1 || json.Unmarshal(logs[0].Content, &log) != nil || len(log.Runs) != 1 {
		return nil, false
	}
	causes := b.causes(printed)
	for _, r := range log.Runs[0].Results {
		if r.Level != "error" && r.Level != "warning" {
			continue
		}
		d := api.Diagnostic{Severity: api.Severity(r.Level), Code: b.language.ID, Origin: api.OriginCompiler, Message: r.Message.String(), Path: source}
		if strings.HasPrefix(r.RuleID, "-") {
			d.Code = r.RuleID
		}
		for _, at := range r.Locations[:min(len(r.Locations), 1)] {
			b.place(&d, at, causes)
		}
		b.addNotes(&d, r)
		if r.RuleID == "fatal error" && strings.HasSuffix(d.Message, noSuchFile) && b.isLibrarys(d) {
			if _, submitted := b.Job.File(strings.TrimSuffix(d.Message, noSuchFile)); submitted {
				d.Hint = "Include a submitted header in quotes, not in angle brackets."
			} else {
				d.Hint, b.Unavailable = kit.OfflineHint, true
			}
		}
		found = append(found, d)
	}
	return found, true
}

const noSuchFile = ": No such file or directory"

// isLibrarys reports that a missing header was asked for in angle brackets.
func (b build) isLibrarys(d api.Diagnostic) bool {
	f, _ := b.Job.File(d.Path)
	return strings.Contains(string(f.Content), "<"+strings.TrimSuffix(d.Message, noSuchFile)+">")
}

func (b build) place(d *api.Diagnostic, at location, causes map[string]api.Related) {
	file, region := at.PhysicalLocation.ArtifactLocation.URI, at.PhysicalLocation.Region
	p, submitted := b.Submitted(file)
	if !submitted {
		if cause, known := causes[fmt.Sprint(file, ":", region.StartLine)]; known {
			d.Path, d.Line, d.Column = cause.Path, cause.Line, cause.Column
		}
		return
	}
	d.Path, d.Line, d.Column = p, region.StartLine, b.Column(b.language, p, region.StartLine, region.StartColumn, cells)
	if region.EndColumn > 0 {
		d.EndLine = cmp.Or(region.EndLine, region.StartLine)
		d.EndColumn = b.Column(b.language, p, d.EndLine, region.EndColumn, cells)
	}
}

var printedPlace = regexp.MustCompile(`(?m)^(?:In file included from | +from )?(.+?):(\d{1,9})(?::(\d{1,9}))?[:,](?: +(error|warning|fatal error|note):)?`)

// causes has, by a library's file and line, the submitted place that led to an error there: the use of a template, or an
// #include. The log leaves that out, so it comes from the text.
func (b build) causes(printed string) map[string]api.Related {
	causes := map[string]api.Related{}
	var last api.Related
	for _, m := range printedPlace.FindAllStringSubmatch(printed, -1) {
		p, submitted := b.Submitted(m[1])
		if key := m[1] + ":" + m[2]; !submitted && m[4] != "" && last.Path != "" && causes[key].Path == "" {
			causes[key] = last
		} else if submitted && m[4] == "" {
			line, _ := strconv.Atoi(m[2])
			column, _ := strconv.Atoi(m[3])
			last = api.Related{Path: p, Line: line, Column: b.Column(b.language, p, line, column, cells)}
		}
	}
	return causes
}

// addNotes makes related places of the notes in submitted files, and a hint of the advice among them and of the fixes.
func (b build) addNotes(d *api.Diagnostic, r result) {
	var places []api.Related
	var hints []string
	for _, note := range r.RelatedLocations {
		var at api.Diagnostic
		b.place(&at, note, nil)
		switch said := note.Message.String(); {
		case said == "" || strings.HasPrefix(said, "each undeclared") || note.Properties.NestingLevel > 2:
		case advice.MatchString(said):
			hints = append(hints, said)
		case at.Path != "":
			places = append(places, api.Related{Path: at.Path, Line: at.Line, Column: at.Column, Message: said})
		}
	}
	for _, fix := range r.Fixes {
		hints = append(hints, fix.Description.String())
	}
	kit.AddNotes(d, hints, places)
}

var (
	advice = regexp.MustCompile(`probably fixable|did you mean|^include '|suggested alternative|^(use|add) '`)
	// linkError is the linker's, which has only prose.
	linkError = regexp.MustCompile(`(?m)^(?:\S*ld: )?(?:(/.+?):(\d{1,9}):)?.*?((?:undefined reference to|multiple definition of) .*?')(?:$|;)`)
)

func (b build) linkErrors(printed, source string) []api.Diagnostic {
	var found []api.Diagnostic
	for _, m := range linkError.FindAllStringSubmatch(printed, -1) {
		d := b.unplaced(source, m[3])
		if p, submitted := b.Submitted(m[1]); submitted {
			d.Path = p
			d.Line, _ = strconv.Atoi(m[2])
		}
		found = append(found, d)
	}
	if len(found) == 0 {
		return []api.Diagnostic{b.unplaced(source, printed)}
	}
	return slices.Compact(found)
}

func (b build) unplaced(source, said string) api.Diagnostic {
	said = diagnostics.Clip(strings.TrimSpace(strings.ReplaceAll(said, guest.WorkDir+"/", "")), kit.MaxMessage)
	return api.Diagnostic{Severity: api.SeverityError, Code: b.language.ID, Origin: api.OriginCompiler, Path: source, Message: cmp.Or(said, "the compiler failed")}
}
