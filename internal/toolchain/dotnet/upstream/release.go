package upstream

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// release is one version of a package. Its id is in lower case.
type release struct {
	id      string
	version version
}

func (r release) folder() string { return filepath.Join(r.id, r.version.String()) }
func (r release) nupkg() string  { return fmt.Sprintf("%s.%s.nupkg", r.id, r.version) }
func (r release) nuspec() string { return r.id + ".nuspec" }

// manifest reads the package's own from a feed, and makes sure that it is this package's.
func (r release) manifest(dir string) (manifest, error) {
	content, err := os.ReadFile(filepath.Join(dir, r.folder(), r.nuspec()))
	if err != nil {
		return manifest{}, err
	}
	m, err := parseManifest(content)
	if v, _ := parseVersion(m.Version); err == nil && (v != r.version || !strings.EqualFold(strings.TrimSpace(m.ID), r.id)) {
		return manifest{}, fmt.Errorf("it is %.100q at %.100q", m.ID, m.Version)
	}
	return m, err
}

// installed returns the versions that a feed has of a package.
func installed(dir, id string) (versions []version) {
	entries, _ := os.ReadDir(filepath.Join(dir, id)) // then it has none
	for _, entry := range entries {
		if v, ok := parseVersion(entry.Name()); ok {
			versions = append(versions, v)
		}
	}
	return versions
}

// sizeOf adds up the files below a folder, which may change meanwhile.
func sizeOf(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				bytes += max(info.Size(), blockBytes)
			}
		}
		return nil
	})
	return bytes
}
