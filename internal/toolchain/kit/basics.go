// Package kit is what the toolchains that call a compiler themselves have in common: the pure half as a table, one
// driver, the protocol of a resident tool, and the report of a suite. It knows no language.
package kit

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain"
)

const (
	ownPrefix = ".gate-"
	// BinFolder holds what a build made, below the work folder.
	BinFolder = ".gate-bin"
)

// Environment is that of every sandbox of these toolchains.
var Environment = []string{"LANG=C.UTF-8"}

// Basics implements all of toolchain.Toolchain but Inspect and ReadCrash.
type Basics struct {
	// ID is the toolchain's name, and Title the language's.
	ID, Title string
	// Own are the extensions that choose this toolchain. Files with the Companions' are its sources too.
	Own, Companions []string
	// Manifests names the files that describe a project, besides those of Facts.IsProject.
	Manifests []string
	// Over names a toolchain whose sources this one builds too, and over which it is therefore chosen.
	Over  string
	Facts toolchain.Profile
	// LineEnd matches what ends a line. Renumbering, if not nil, matches a file that numbers its own lines.
	LineEnd, Renumbering *regexp.Regexp
	// Syntax and CutOff are matched against "code: message". They match syntax errors, and those about a file's end.
	Syntax, CutOff *regexp.Regexp
	// OnlyUTF8 says that a source in any other encoding is an error, wherever its odd bytes are.
	OnlyUTF8 bool
}

// What ends a line in most languages.
var (
	LineFeed    = regexp.MustCompile(`\r?\n`)
	AnyLineEnds = regexp.MustCompile(`\r\n?|\n`)
)

// Name implements toolchain.Toolchain.
func (l Basics) Name() string { return l.ID }

// Extensions implements toolchain.Toolchain.
func (l Basics) Extensions() []string { return l.Own }

// Includes implements toolchain.Toolchain.
func (l Basics) Includes() string { return l.Over }

// IsCompanion implements toolchain.Toolchain.
func (l Basics) IsCompanion(p string) bool { return HasExtension(p, l.Companions) }

// IsManifest implements toolchain.Toolchain.
func (l Basics) IsManifest(p string) bool {
	return l.Facts.IsProject(path.Base(p)) || slices.Contains(l.Manifests, path.Base(p))
}

// IsInert implements toolchain.Toolchain, for an Inspect that goes by the files' paths alone.
func (Basics) IsInert(buildgate.File) bool { return true }

// Profile implements toolchain.Toolchain.
func (l Basics) Profile() toolchain.Profile { return l.Facts }

// CheckPath implements toolchain.Toolchain.
func (Basics) CheckPath(p string) error {
	if strings.HasPrefix(strings.ToLower(p), ownPrefix) {
		return errors.New("is in the way of the gate's own files, whose names start with " + ownPrefix)
	}
	return nil
}

// Lines implements toolchain.Toolchain.
func (l Basics) Lines(content []byte) []string {
	if l.Renumbering != nil && l.Renumbering.Match(content) {
		return nil
	}
	return l.LineEnd.Split(text.String(content), -1)
}

// IsSyntaxError implements toolchain.Toolchain.
func (l Basics) IsSyntaxError(d api.Diagnostic) bool { return matches(l.Syntax, d) }

func matches(pattern *regexp.Regexp, d api.Diagnostic) bool {
	return pattern != nil && pattern.MatchString(d.Code+": "+d.Message)
}

// Sample returns the profile's good sample, as a file.
func (l Basics) Sample() buildgate.File {
	return buildgate.File{Path: l.Facts.Sample.Path, Content: []byte(l.Facts.Sample.Good)}
}

// Sources returns the paths of the job's files that must be compiled.
func (l Basics) Sources(job *buildgate.Job) []string {
	return Paths(job, func(f buildgate.File) bool { return HasExtension(f.Path, l.Own) || l.IsCompanion(f.Path) })
}

// Inspection returns what is the same for all jobs of these toolchains, which have no build logic.
func Inspection(sources, settings []string) buildgate.Inspection {
	return buildgate.Inspection{Sources: len(sources), Settings: settings, Fast: true, HasRunner: true, Variables: []string{"LANG"}}
}

// Depth is how deeply a toolchain with the options syntax_only and type_check checks the job, given its default.
func Depth(job *buildgate.Job, usual api.Depth) api.Depth {
	switch {
	case job.Options.SyntaxOnly:
		return api.DepthSyntax
	case job.Options.TypeCheck:
		return api.DepthTypes
	}
	return usual
}

// Paths returns those of the job's files that are wanted.
func Paths(job *buildgate.Job, wanted func(buildgate.File) bool) []string {
	var paths []string
	for _, f := range job.Files {
		if wanted(f) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// HasExtension ignores the letter case.
func HasExtension(p string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(p)))
}

// Stem returns a file's name without its folder and its extension.
func Stem(p string) string { return strings.TrimSuffix(path.Base(p), path.Ext(p)) }

// InFolder reports whether any folder of the path has that name.
func InFolder(p, name string) bool { return strings.Contains("/"+p, "/"+name+"/") }
