package folder

import (
	"context"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/toolchain"
)

var wordBelowSources = regexp.MustCompile(`(^|/)src/(.*/)?[a-z]+$`)

// isPackage reports a folder among the sources that only happens to have an output folder's name.
func (w *walker) isPackage(folder string) bool {
	return w.searcherOf(folder) < 0 && wordBelowSources.MatchString(filepath.ToSlash(folder))
}

// searcherOf returns the index of the language that can tell output from sources in a folder of that name, or -1.
func (w *walker) searcherOf(folder string) int {
	return slices.IndexFunc(w.languages, func(l toolchain.Language) bool {
		return l.Profile().Projects != nil && slices.Contains(l.Profile().OutputFolders, filepath.Base(folder))
	})
}

// searchOutput looks through a folder that has the name of an output folder for what a person wrote. Builds write only
// beside a project, or at the top if there is none. There, such sources are named. Anywhere else they are taken.
func (w *walker) searchOutput(ctx context.Context, folder string, beside []fs.DirEntry, rules ignoreRules) error {
	i := w.searcherOf(folder)
	if i < 0 {
		return nil
	}
	projects := w.languages[i].Profile().Projects
	isProject := func(entry fs.DirEntry) bool { return projects.Kind(entry.Name()) == toolchain.ProjectFile }
	isOutput := filepath.Dir(folder) == "." || slices.ContainsFunc(beside, isProject)
	ignored := map[string]bool{}
	return fs.WalkDir(w.dir.FS(), filepath.ToSlash(folder), func(path string, entry fs.DirEntry, err error) error {
		if err != nil { // output may be another user's, or be going away
			return ctx.Err()
		}
		ignored[path] = ignored[filepath.Dir(path)] || rules.ignores(filepath.Join(w.real, path), entry.IsDir())
		switch {
		case entry.IsDir() && !isOutput && !ignored[path]:
			w.enter(filepath.Join(w.real, path))
		case !entry.Type().IsRegular(), projects.Kind(path) == toolchain.Unread && !isAnySource(path), isGits(path):
		case projects.IsGenerated(strings.TrimPrefix(path, folder+"/")), w.exclusions.covers(filepath.Join(w.top, path)):
		case projects.Kind(path) == toolchain.Unread: // another language's source, which must not change the choice of toolchain
			w.skip(path, "it is in a folder with the name of an output folder")
		case !isOutput && !ignored[path]:
			return w.take(path, path)
		case !w.isSource(path):
		case isOutput:
			w.skip(path, "it is in an output folder")
		default:
			w.skip(path, "it is in .gitignore")
		}
		return ctx.Err()
	})
}
