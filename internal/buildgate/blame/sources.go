// Package blame finds what lies behind an error, in the same way for every language. [Causes] compares the declarations of
// the files that were changed with what they were, and [Advise] looks among those that there are. Both only add to a
// diagnostic, and read no hidden file.
package blame

import (
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/buildgate/token"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// Sources says how to read a job's files. With its zero value, nothing is read.
type Sources struct {
	// Language returns that of the source at a path. Its Toolchain is nil for any other file.
	Language func(path string) buildgate.Language
	// Load gives a file its content, if that is still stored. It may be nil.
	Load func(*buildgate.File)
}

// These bound the time and memory that one failed build can take.
const (
	maxFileBytes  = 512 << 10
	maxTotalBytes = 2 << 20
	maxErrors     = 200
	// A file with shorter tokens than usual counts as larger, since it is the tokens that take the memory.
	usualTokenBytes = 4
	memoryPerByte   = 20
)

// MemoryFor estimates what [Causes] takes for these diagnostics.
func MemoryFor(job *buildgate.Job, list []api.Diagnostic) int {
	if len(job.History.Versions) == 0 || !slices.ContainsFunc(list, canHaveCause) {
		return 0
	}
	sizes, total := map[string]int{}, 0
	for _, d := range list {
		f, _ := job.File(d.Path)
		sizes[d.Path] = f.Size
	}
	for _, version := range job.History.Versions {
		f, _ := job.File(version.Path)
		sizes[version.Path], total = f.Size, total+version.Size
	}
	for _, size := range sizes {
		total += size
	}
	return memoryPerByte * min(total, maxTotalBytes)
}

// reader outlines each file once.
type reader struct {
	Sources
	job      *buildgate.Job
	outlines map[[2]string]*token.Outline // by path and digest
	spent    int
}

func newReader(job *buildgate.Job, sources Sources) *reader {
	known, languageOf := map[string]buildgate.Language{}, sources.Language
	sources.Language = func(path string) buildgate.Language { // it is asked for each change, for each error
		language, isKnown := known[path]
		if !isKnown {
			language = languageOf(path)
			known[path] = language
		}
		return language
	}
	return &reader{Sources: sources, job: job, outlines: map[[2]string]*token.Outline{}}
}

// outline returns nil for a file that is hidden, no source, no longer stored or past the bounds.
func (r *reader) outline(f buildgate.File) *token.Outline {
	key := [2]string{f.Path, f.Digest}
	outline, known := r.outlines[key]
	if known || f.Hidden || f.Size > maxFileBytes || r.spent+f.Size > maxTotalBytes {
		return outline
	}
	if language := r.Language(f.Path); language.Toolchain != nil {
		if len(f.Content) < f.Size && r.Load != nil {
			r.Load(&f)
		}
		if r.spent += f.Size; len(f.Content) >= f.Size {
			outline = language.Outline(text.String(f.Content))
			r.spent += max(usualTokenBytes*len(outline.Code)-f.Size, 0)
		}
	}
	r.outlines[key] = outline
	return outline
}

// current returns the outline of the job's file at a path. That of a file which it lacks is empty.
func (r *reader) current(path string) *token.Outline {
	f, _ := r.job.File(path)
	f.Path = path
	return r.outline(f)
}

// speaks reports whether two files are of one language, or of two that can use each other's code.
func (r *reader) speaks(a, b string) bool {
	first, second := r.Language(a).Toolchain, r.Language(b).Toolchain
	return first != nil && second != nil &&
		(first.Name() == second.Name() || first.Includes() == second.Name() || second.Includes() == first.Name())
}

const maxSignatureBytes = 300

// signature returns a declaration's head, in backquotes. A short value is shown with it.
func signature(in *token.Outline, d token.Declaration) string {
	const shortValue = 4 // tokens
	shown := d.Head[:min(len(d.Head), maxSignatureBytes)]
	if d.Sort == token.Value && len(d.Body) <= shortValue {
		shown = slices.Concat(shown, d.Body)
	}
	return code(strings.TrimSuffix(in.Text(shown), ","))
}

func code(name string) string { return "`" + diagnostics.Clip(name, maxSignatureBytes) + "`" }
