// Package feed reads and adds to the operator's offline NuGet feed: a folder in the layout of NuGet's own package
// cache, id/version/…, which serves as a source and, with no copy, as a fallback folder. It runs nothing.
package feed

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"

	"github.com/buildgate/buildgate/api"
)

// Contents is what a feed holds.
type Contents struct {
	Packages []api.Package
	// Digest changes whenever a package is added, removed, replaced or made executable.
	Digest string
	// Own and OwnDigest leave out the packages that were fetched on demand.
	Own       []api.Package
	OwnDigest string
}

// OnDemandMark is the name of a file in the folder of each package that a build fetched, and the operator did not add.
const OnDemandMark = ".on-demand"

var nuspecID = regexp.MustCompile(`<id>\s*([\w.-]+)\s*</id>`)

// Scan lists the packages. If nothing has changed since the scan that gave known, it returns known.
func Scan(dir string, known Contents) (Contents, error) {
	root := os.DirFS(dir)
	hashes, err := fs.Glob(root, "[^.]*/*/*"+hashSuffix)
	digest, ownDigest, isOwn := sha256.New(), sha256.New(), map[string]bool{}
	for _, name := range hashes {
		hash, readErr := fs.ReadFile(root, name)
		err = errors.Join(err, readErr)
		line := fmt.Appendf(nil, "%q %q %t\n", name, hash, isOpen(root, name))
		digest.Write(line)
		if _, markErr := fs.Stat(root, path.Join(path.Dir(name), OnDemandMark)); markErr != nil {
			isOwn[name] = true
			ownDigest.Write(line)
		}
	}
	found := Contents{Packages: []api.Package{}, Digest: fmt.Sprintf("%x", digest.Sum(nil)), OwnDigest: fmt.Sprintf("%x", ownDigest.Sum(nil))}
	if err != nil || found.Digest == known.Digest && found.OwnDigest == known.OwnDigest {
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
		if isOwn[name] {
			found.Own = append(found.Own, p)
		}
	}
	return found, nil
}
