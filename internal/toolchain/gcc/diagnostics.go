package gcc

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// GCC's diagnostics are read from its text. Its SARIF writer crashes on ordinary C++, such as a warning that names
// std::string::size_type, and leaves out the submitted line that instantiated a library's template.

// printFlags make the compiler print what readDiagnostics expects.
var printFlags = []string{"-fdiagnostics-plain-output", "-fdiagnostics-column-unit=byte", "-fdiagnostics-parseable-fixits", "-fmax-errors=100"}

var (
	// said matches a diagnostic or a note. Its groups are the file, line, column, kind, message and warning option.
	said = regexp.MustCompile(`^([^:]+)(?::(\d{1,9}))?(?::(\d{1,9}))?: (error|fatal error|sorry, unimplemented|warning|note): (.*?)(?: \[(-[Wf][^\]]+)\])?$`)
	// leadsTo matches a line that says how the compiler came to the next diagnostic: by an #include, a template or inlining.
	leadsTo = regexp.MustCompile(`^(?:In file included from | +from | +inlined from .* at )?([^:]+):(\d{1,9})(?::(\d{1,9}))?(?:[:,]$|: {2,})`)
	fixIt   = regexp.MustCompile(`^fix-it:".*":\{(\d+:\d+)-(\d+:\d+)\}:(".+")$`)
	advice  = regexp.MustCompile(`probably fixable|did you mean|^include '|suggested alternative|^(use|add) '`)
	noise   = regexp.MustCompile(`^( |each undeclared|template argument deduction|there (is|are) \d+ candidate)`)
	// A GCC that was built with translations prints curly quotes in a UTF-8 locale.
	straightenQuotes = strings.NewReplacer("‘", "'", "’", "'")
)

// entry is a diagnostic whose notes are still being read.
type entry struct {
	api.Diagnostic
	// inLibrary says that the compiler placed it in a file that was not submitted.
	inLibrary    bool
	hints, fixes []string
	places       []api.Related
}

// readDiagnostics reads what the compiler printed about one unit.
func (b *build) readDiagnostics(printed, source string) []api.Diagnostic {
	var entries []*entry
	current := &entry{}
	var cause api.Related // the last submitted place that led into a library
	for line := range strings.SplitSeq(straightenQuotes.Replace(printed), "\n") {
		if m := said.FindStringSubmatch(line); m != nil && m[4] == "note" {
			current.addNote(b.place(m), m[5])
		} else if m != nil {
			current = b.newEntry(m, source, cause)
			entries = append(entries, current)
		} else if m := leadsTo.FindStringSubmatch(line); m != nil {
			cause = cmp.Or(b.place(m), cause)
		} else if m := fixIt.FindStringSubmatch(line); m != nil && m[1] == m[2] {
			current.fixes = append(current.fixes, "Insert "+m[3]+".")
		}
	}
	found := make([]api.Diagnostic, len(entries))
	for i, e := range entries {
		if len(e.hints) == 0 {
			e.hints = e.fixes
		}
		kit.AddNotes(&e.Diagnostic, e.hints, e.places)
		found[i] = e.Diagnostic
	}
	return found
}

// place takes the first three groups of a match. It is empty for a file that was not submitted.
func (b *build) place(m []string) api.Related {
	p, submitted := b.Submitted(m[1])
	if !submitted {
		return api.Related{}
	}
	line, _ := strconv.Atoi(m[2])
	column, _ := strconv.Atoi(m[3])
	return api.Related{Path: p, Line: line, Column: b.Column(b.language, p, line, column, func(r rune, _ int) int { return utf8.RuneLen(r) })}
}

func (b *build) newEntry(m []string, source string, cause api.Related) *entry {
	own := b.place(m)
	at := cmp.Or(own, cause, api.Related{Path: source})
	e := &entry{inLibrary: own.Path == "", Diagnostic: api.Diagnostic{
		Severity: api.SeverityError, Code: cmp.Or(m[6], b.language.ID), Origin: api.OriginCompiler,
		Message: diagnostics.Clip(m[5], kit.MaxMessage), Path: at.Path, Line: at.Line, Column: at.Column,
	}}
	if m[4] == "warning" {
		e.Severity = api.SeverityWarning
	}
	return e
}

// addNote makes a hint of advice, and a related place of any other note in a submitted file.
func (e *entry) addNote(at api.Related, message string) {
	switch at.Message = diagnostics.Clip(message, kit.MaxMessage); {
	case noise.MatchString(message):
	case advice.MatchString(message):
		e.hints = append(e.hints, at.Message)
	case at.Path == "":
	case e.inLibrary && strings.HasPrefix(message, "in expansion of macro"):
		e.Path, e.Line, e.Column, e.inLibrary = at.Path, at.Line, at.Column, false
	default:
		e.places = append(e.places, at)
	}
}

// linkError is the linker's, which has only prose.
var linkError = regexp.MustCompile(`(?m)^(?:\S*ld: )?(?:(/.+?):(\d{1,9}):)?.*?((?:undefined reference to|multiple definition of) .*?')(?:$|;)`)

func (b *build) linkErrors(printed, source string) []api.Diagnostic {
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

func (b *build) unplaced(source, said string) api.Diagnostic {
	said = diagnostics.Clip(strings.TrimSpace(strings.ReplaceAll(said, guest.WorkDir+"/", "")), kit.MaxMessage)
	return api.Diagnostic{Severity: api.SeverityError, Code: b.language.ID, Origin: api.OriginCompiler, Path: source, Message: cmp.Or(said, "the compiler failed")}
}
