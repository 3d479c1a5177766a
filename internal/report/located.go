package report

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// Located is a build with what a report needs to place each diagnostic in a file that its reader has.
type Located struct {
	api.Build
	// Files are the paths of the submitted files.
	Files []string
	// Entry, if it is among the files, is where a diagnostic with no place of its own goes.
	Entry string
	// Root, unless it is empty, is the submission's root as a path from the top of a repository.
	Root string
}

// home returns the file that stands for the whole build: its entry, else its topmost project, else its topmost source.
func (l Located) home() string {
	if len(l.Files) == 0 {
		return "."
	}
	language := languageOf(l.Build)
	rank := func(file string) int {
		isProject := language.Profile().IsProject
		return slices.Index([]bool{file == l.Entry, isProject != nil && isProject(path.Base(file)), buildgate.IsSource(language, file), true}, true)
	}
	return slices.MinFunc(l.Files, func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")), cmp.Compare(a, b))
	})
}

// placer returns a function that gives a diagnostic a file and a line. One in a file that the repository does not have,
// such as a generated one, keeps that place in its message.
func (l Located) placer() func(api.Diagnostic) api.Diagnostic {
	home, submitted := l.home(), map[string]bool{}
	for _, file := range l.Files {
		submitted[file] = true
	}
	return func(d api.Diagnostic) api.Diagnostic {
		if d.Path != "" && l.Root != "" && !submitted[d.Path] {
			d.Message, d.Path = place(d)+": "+d.Message, ""
		}
		if d.Path == "" {
			d.Path, d.Line, d.Column, d.EndLine, d.EndColumn = home, 0, 0, 0, 0
		}
		if l.Root != "" {
			d.Path = path.Join(l.Root, d.Path)
		}
		d.Line = max(d.Line, 1)
		return d
	}
}
