// Package packages is the feed of every language but .NET. An ecosystem's own tool installs what a project needs into a
// tree, which is kept by its digest and never changes. A build is given the trees that fit its manifests, read-only.
// Nothing here resolves a dependency, or knows a language.
package packages

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/semver"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// Ecosystem is what a language says of its packages.
type Ecosystem struct {
	// Name is that of its folder in the feed, and is part of its settings' names.
	Name string
	// Stock lists what the image has. StockImports are the names by which that is imported, if they are others.
	Stock        []api.Package
	StockImports []string
	// Fits reports whether a version is one that a manifest's range asks for.
	Fits func(version, wanted string) bool
	// NeedsOf reads a job's manifests. It runs nothing, and leaves out what it cannot read.
	NeedsOf func(*buildgate.Job) Needs
	// Named returns what the operator's NAME or NAME@VERSION stands for. Its error is a wrong usage.
	Named func(name, version string) (Want, error)
	// Imports returns the names that a job's sources may import from packages, as [Contents.Provides] has them.
	Imports func(*buildgate.Job) []string
	// Fetch says how the ecosystem's tool installs an order, with no script of a package's. Its error is a wrong usage.
	Fetch func(Order) (Errand, error)
	// NotFound matches what that tool prints when a source lacks something, and Failing when a source does not answer
	// as it should. The second prevails, and may be nil.
	NotFound, Failing *regexp.Regexp
	// Read says what a tree holds.
	Read func(tree fs.FS) (Contents, error)
}

// Contents is what a tree holds.
type Contents struct {
	// Packages are those that a project gets, and Inner those that only they do.
	Packages []api.Package `json:"packages"`
	Inner    []api.Package `json:"inner,omitempty"`
	// Provides has the names by which they are imported.
	Provides []string `json:"provides"`
}

// Want is a package that a manifest declares, or that the operator named.
type Want struct {
	// Name is as the ecosystem compares names. Range is empty for any version, and is the locked one if there is one.
	Name, Range string
	// Text is how the ecosystem's tool is to be asked for it, if that takes more than those two.
	Text string
	// Optional says that it may be only for work on the project, such as a linter. One that a source imports is not.
	Optional bool
	// Path is that of the manifest.
	Path string
}

// Needs are a project's.
type Needs struct {
	Wants []Want
	// Files are those that the tool must see besides, such as lock files. None is a source, or can make it run anything.
	Files []buildgate.File
}

func (n Needs) key() string {
	digest := sha256.New()
	for _, w := range n.Wants {
		_, _ = fmt.Fprintf(digest, "%q %q %q\n", w.Name, w.Range, w.Text)
	}
	for _, f := range n.Files {
		_, _ = fmt.Fprintf(digest, "%x\n", sha256.Sum256(f.Content))
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:16])
}

func required(wants []Want) []Want {
	return slices.DeleteFunc(slices.Clone(wants), func(w Want) bool { return w.Optional })
}

// Order is one fetch.
type Order struct {
	Needs
	// Sources are URLs, perhaps with a user and a password, or folders. With none, the user's own settings say.
	Sources []string
	// Project is the folder whose settings count among those, if there is one.
	Project string
	// Reach returns a plain http URL at which the tool reaches a folder, or a URL with its credentials.
	Reach func(source string) string
}

// Errand is a shell script that fills TreeDir. It starts in a folder that has its files. It has no network but a proxy,
// which the usual variables name, and it finds the certificates that the user trusts at Certificates.
type Errand struct {
	Script string
	Files  map[string][]byte
	Env    []string
}

// Places in an errand's container.
const (
	TreeDir      = "/tmp/tree"
	ErrandDir    = "/tmp/errand"
	Certificates = ErrandDir + "/.certificates.pem"
)

// InRange returns an [Ecosystem.Fits] for a system's ranges. Any version fits one that it cannot read, such as a tag.
func InRange(system semver.System) func(version, wanted string) bool {
	return func(version, wanted string) bool {
		constraint, err := system.ParseConstraint(wanted)
		return wanted == "" || err != nil || constraint.Match(version)
	}
}

// InStock reports whether the image has a version that fits.
func (e *Ecosystem) InStock(w Want) bool {
	has, fits := e.find(e.Stock, w)
	return has && fits
}

func (e *Ecosystem) find(among []api.Package, w Want) (has, fits bool) {
	for _, p := range among {
		if p.Name == w.Name {
			has, fits = true, fits || e.Fits(p.Version, w.Range)
		}
	}
	return has, fits
}

// StockOf reads a list of NAME@VERSION.
func StockOf(list string) (stock []api.Package) {
	for word := range strings.FieldsSeq(list) {
		at := strings.LastIndex(word, "@")
		stock = append(stock, api.Package{Name: word[:at], Version: word[at+1:]})
	}
	return stock
}

// Quoted is a word as a shell's script must have it.
func Quoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// IsURL tells a remote source from a folder.
func IsURL(source string) bool {
	return strings.HasPrefix(source, "https://") || strings.HasPrefix(source, "http://")
}

// Inherited returns the variables of this process whose names match.
func Inherited(names *regexp.Regexp) []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return value == "" || !names.MatchString(name)
	})
}
