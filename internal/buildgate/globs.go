package buildgate

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/buildgate/buildgate/internal/workspace"
)

// Covers reports whether a glob matches the path or one of its folders, or is that path to the letter.
func Covers(globs []string, p string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		for at := p; at != "."; at = path.Dir(at) {
			if glob == at || doublestar.MatchUnvalidated(glob, at) {
				return true
			}
		}
		return false
	})
}

// Protects is Covers, ignoring letter case, so that "contracts/X" is no way around "Contracts/**".
func Protects(globs []string, p string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return Covers([]string{workspace.Fold(glob)}, workspace.Fold(p)) })
}
