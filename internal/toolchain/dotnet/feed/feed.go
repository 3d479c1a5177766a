// Package feed reads and adds to the operator's offline NuGet feed: a folder in the layout of NuGet's own package
// cache, id/version/…, which serves as a source and, with no copy, as a fallback folder. It runs nothing.
package feed

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/buildgate/buildgate/api"
)

// DefaultDir is a folder in the user's data directory, or under the temporary one for a user with no home.
func DefaultDir() string {
	data := os.Getenv("XDG_DATA_HOME")
	if home, err := os.UserHomeDir(); err == nil {
		data = cmp.Or(data, filepath.Join(home, ".local", "share"))
	}
	if data == "" {
		return filepath.Join(os.TempDir(), fmt.Sprintf("buildgate-feed-%d", os.Geteuid()))
	}
	return filepath.Join(data, "buildgate", "feed")
}

// Prepare makes the folder if need be, readable by the sandbox's user, and returns its real path.
func Prepare(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if _, statErr := os.Stat(dir); err == nil && errors.Is(statErr, fs.ErrNotExist) {
		err = errors.Join(os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o755))
	}
	if err != nil {
		return "", fmt.Errorf("the offline feed: %w; set GATE_FEED_DIR to a folder of your own", err)
	}
	if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o005 != 0o005 {
		return "", fmt.Errorf("sandboxes run as another user, and cannot read the offline feed; run `chmod -R a+rX %s`", dir)
	}
	return filepath.EvalSymlinks(dir)
}

// Contents is what a feed holds.
type Contents struct {
	Packages []api.Package
	// Digest changes whenever a package is added, removed or replaced.
	Digest string
}

var nuspecID = regexp.MustCompile(`<id>\s*([\w.-]+)\s*</id>`)

// Scan lists the packages. known, from an earlier scan, is returned if nothing has changed.
func Scan(dir string, known Contents) (Contents, error) {
	root := os.DirFS(dir)
	hashes, err := fs.Glob(root, "[^.]*/*/*.nupkg.sha512")
	digest := sha256.New()
	for _, name := range hashes {
		hash, readErr := fs.ReadFile(root, name)
		err = errors.Join(err, readErr)
		digest.Write(fmt.Appendf(nil, "%q %q\n", name, hash))
	}
	found := Contents{Packages: []api.Package{}, Digest: fmt.Sprintf("%x", digest.Sum(nil))}
	if err != nil || found.Digest == known.Digest {
		return known, err
	}
	for _, name := range hashes {
		folder := path.Dir(name)
		p := api.Package{Name: path.Dir(folder), Version: path.Base(folder)}
		nuspec, _ := fs.ReadFile(root, path.Join(folder, p.Name+".nuspec")) // only for the name's own spelling
		if m := nuspecID.FindSubmatch(nuspec); m != nil {
			p.Name = string(m[1])
		}
		found.Packages = append(found.Packages, p)
	}
	return found, nil
}
