// Package workspace owns the host folders that sandboxes read their sources from: which paths are safe in one, how it
// is filled, and who removes it. It knows no Docker and no language.
package workspace

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxSegmentBytes = 255

// CleanPath returns the path with forward slashes and without empty or "." segments. Its error completes a sentence
// that starts with the path.
func CleanPath(raw string) (string, error) {
	p := strings.ReplaceAll(raw, `\`, "/")
	switch {
	case !utf8.ValidString(p):
		return "", errors.New("is not UTF-8")
	case strings.ContainsFunc(p, func(r rune) bool {
		return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF
	}):
		return "", errors.New("holds a control character")
	case strings.HasPrefix(p, "/"):
		return "", errors.New("is absolute")
	case strings.Contains(p, ":"):
		return "", errors.New("holds a colon")
	case strings.HasSuffix(p, "/"):
		return "", errors.New("names a folder, not a file")
	}
	for segment := range strings.SplitSeq(p, "/") {
		if segment == ".." {
			return "", errors.New("leaves the workspace")
		}
		if len(segment) > maxSegmentBytes {
			return "", fmt.Errorf("has a segment of more than %d bytes", maxSegmentBytes)
		}
	}
	p = path.Clean(p)
	if p == "." {
		return "", errors.New("is empty")
	}
	return p, nil
}

// PathSet finds clean paths that cannot stand together on every file system. The zero value is empty.
type PathSet struct {
	files, folders map[string]string // by folded name, the path that brought it
}

// Fold returns the form in which paths that differ only in case are equal.
func Fold(p string) string { return strings.ToLower(strings.ToUpper(p)) }

// Add adds a clean path, or says which one it clashes with.
func (s *PathSet) Add(p string) error {
	if s.files == nil {
		s.files, s.folders = map[string]string{}, map[string]string{}
	}
	key := Fold(p)
	if other, ok := s.files[key]; ok {
		return fmt.Errorf("names the same file as %q", other)
	}
	if other, ok := s.folders[key]; ok {
		return fmt.Errorf("is a file, and also a folder of %q", other)
	}
	for dir := path.Dir(key); dir != "."; dir = path.Dir(dir) {
		if other, ok := s.files[dir]; ok {
			return fmt.Errorf("is below %q, which is a file", other)
		}
		s.folders[dir] = p
	}
	s.files[key] = p
	return nil
}

// Shallowest returns those of the clean paths that lie in the fewest folders. There must be at least one.
func Shallowest(paths []string) []string {
	depth := func(p string) int { return strings.Count(p, "/") }
	least := depth(slices.MinFunc(paths, func(a, b string) int { return depth(a) - depth(b) }))
	return slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return depth(p) > least })
}
