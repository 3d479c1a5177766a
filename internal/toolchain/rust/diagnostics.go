package rust

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// The parts of rustc's JSON that are read.
type (
	report struct {
		Message, Level string
		Code           struct{ Code string }
		Spans          []span
		Children       []report
	}
	span struct {
		File        string `json:"file_name"`
		Line        int    `json:"line_start"`
		Column      int    `json:"column_start"`
		EndLine     int    `json:"line_end"`
		EndColumn   int    `json:"column_end"`
		IsPrimary   bool   `json:"is_primary"`
		Label       string
		Replacement *string `json:"suggested_replacement"`
		Expansion   *struct{ Span span }
	}
)

var (
	summary = regexp.MustCompile(`^(aborting due to|\d+ warnings? emitted)`)
	// noCrate matches a message about a name that could be a crate's. It is taken for one where a file imports from it.
	noCrate   = regexp.MustCompile("(?:unlinked crate|find crate for|missing crate) `([a-z]\\w*)`")
	noLibrary = regexp.MustCompile(`(?:cannot find|unable to find library) -l([\w+.-]*\w)`)
	unread    = regexp.MustCompile("^couldn't read `(.+)`: stream did not contain valid UTF-8")
)

func oneColumn(rune, int) int { return 1 }

// submitted is [kit.Build.Submitted] for a path as the compiler names it.
func (b *build) submitted(named string) (string, bool) {
	if path.IsAbs(named) {
		return b.Submitted(strings.TrimPrefix(named, guest.SourceDir+"/"))
	}
	return b.Submitted(path.Join(b.root, named))
}

// placed returns the span or, inside a library's macro, its use. Its file is empty if it is in no submitted one.
func (b *build) placed(s span) span {
	p, submitted := b.submitted(s.File)
	switch {
	case submitted:
		s.File, s.Column, s.EndColumn = p, b.Column(basics, p, s.Line, s.Column, oneColumn), b.Column(basics, p, s.EndLine, s.EndColumn, oneColumn)
		return s
	case s.Expansion == nil:
		return span{}
	}
	use := b.placed(s.Expansion.Span)
	use.IsPrimary, use.Label = s.IsPrimary, s.Label
	return use
}

// diagnose returns those of a crate's reports that are news. A crate is compiled with its tests too, and says the same again.
func (b *build) diagnose(reports []report, root string) []api.Diagnostic {
	var found []api.Diagnostic
	for _, r := range reports {
		if r.Level != "error" && r.Level != "warning" || len(r.Spans) == 0 && summary.MatchString(r.Message) {
			continue
		}
		d := b.diagnostic(r, root)
		if !slices.ContainsFunc(b.Diagnostics, func(old api.Diagnostic) bool { old.Related = d.Related; return old == d }) {
			found = append(found, d)
		}
	}
	return found
}

func reportsIn(printed []byte) []report { return slices.Collect(kit.Lines[report](printed)) }

func (b *build) diagnostic(r report, root string) api.Diagnostic {
	d := api.Diagnostic{Severity: api.Severity(r.Level), Code: cmp.Or(r.Code.Code, basics.ID), Origin: api.OriginCompiler, Message: r.Message, Path: root}
	var hints []string
	var places []api.Related
	for _, s := range r.Spans {
		switch s = b.placed(s); {
		case s.File == "":
		case s.IsPrimary && d.Line == 0:
			d.Path, d.Line, d.Column, d.EndLine, d.EndColumn = s.File, s.Line, s.Column, s.EndLine, s.EndColumn
			d.Message = strings.TrimSuffix(d.Message+": "+s.Label, ": ")
		case s.Label != "":
			places = append(places, api.Related{Path: s.File, Line: s.Line, Column: s.Column, Message: s.Label})
		}
	}
	if m := unread.FindStringSubmatch(r.Message); m != nil {
		d.Path, _ = b.submitted(m[1])
		d.Line, d.Column, d.EndLine, d.EndColumn = 0, 0, 0, 0
	}
	for _, note := range r.Children {
		var at span
		if len(note.Spans) > 0 {
			at = b.placed(note.Spans[0])
		}
		switch f, _ := b.Job.File(at.File); {
		case f.Hidden, strings.HasPrefix(note.Message, "`#[warn("):
		case at.Replacement != nil && len(note.Spans) == 1 && *at.Replacement != "":
			hints = append(hints, fmt.Sprintf("%s: `%s`", note.Message, strings.TrimSpace(*at.Replacement)))
		case at.File != "" && note.Level == "note":
			places = append(places, api.Related{Path: at.File, Line: at.Line, Column: at.Column, Message: note.Message})
		case len(note.Spans) == 0 || note.Level == "help":
			hints = append(hints, note.Message)
		}
	}
	kit.AddNotes(&d, hints, places)
	if m := noCrate.FindStringSubmatch(d.Message); m != nil && b.isCrate(m[1], d) {
		b.NoteMissing(&d, m[1])
	} else if m != nil && isStock(m[1]) && b.manifest != nil {
		d.Hint = "The image has this crate. Add it to the dependencies in " + b.manifest.path + "."
	}
	if m := noLibrary.FindStringSubmatch(strings.Join(hints, "\n")); m != nil && d.Line == 0 {
		d.Message, d.Hint, d.MissingPackage, b.Unavailable = "the system library "+m[1]+" is not available", "", m[1], true
	}
	d.Message = diagnostics.Clip(d.Message, kit.MaxMessage)
	return d
}

// importsOf knows the names with which a path can start.
func importsOf(sources []string) kit.Imports {
	imports := kit.Imports{Standard: []string{"std", "core", "alloc", "crate", "super"}, Real: []string{"core2", "stdx"}}
	for _, p := range sources {
		imports.Own = append(imports.Own, kit.Stem(p))
	}
	return imports
}

// isCrate tells a crate that the gate lacks from a module whose `use` or `mod` was forgotten, which rustc has advice for,
// and from one of the image's crates that the manifest does not ask for.
func (b *build) isCrate(name string, d api.Diagnostic) bool {
	isOwn := slices.ContainsFunc(b.Sources, func(p string) bool { return kit.Stem(p) == name || kit.InFolder(p, name) })
	return !isOwn && !isStock(name) && (d.Code == "E0463" || strings.Contains(d.Hint, "add it to your `Cargo.toml`") || strings.Contains(d.Hint, "missing a crate")) &&
		!strings.Contains(d.Hint, "consider importing") && !strings.Contains(d.Hint, "similar")
}
