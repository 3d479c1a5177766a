package packages

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/lru"
)

// An ecosystem's folder is below this one of the feed's. It has the trees by their digests, a record for each thing that
// the operator added, and one for each that a build fetched.
const (
	feedFolder  = ".trees"
	treesFolder = "trees"
	addedFolder = "added"
	askedFolder = "on-demand"
)

// Feed is one ecosystem's part of the feed. It is safe for concurrent use, and by several processes.
type Feed struct {
	*Ecosystem
	// Dir is the whole feed as this process sees it, and Mounted as a sandbox does.
	Dir, Mounted string
	// Run runs errands. Demand, if it is not nil, lets builds fetch.
	Run    Runner
	Demand *Demand

	scanned  atomic.Pointer[scan]
	fetching singleflight.Group
	refused  *lru.Cache[refusal]
}

// record says which tree was made for some needs.
type record struct {
	Tree string `json:"tree"`
	Contents
	// Named are the packages that the operator asked for by name.
	Named []string  `json:"named,omitempty"`
	At    time.Time `json:"at"`
	key   string
}

// scan has the operator's records, newest first.
type scan struct {
	changed time.Time
	records []record
	digest  string
}

func (f *Feed) folder(names ...string) string {
	return filepath.Join(append([]string{f.Dir, feedFolder, f.Name}, names...)...)
}

func (f *Feed) mounted(r record) string {
	return path.Join(f.Mounted, feedFolder, f.Name, treesFolder, r.Tree)
}

// added looks at the feed each time, so that a package counts as soon as it is there.
func (f *Feed) added() *scan {
	info, err := os.Stat(f.folder(addedFolder))
	if err != nil {
		return &scan{}
	}
	if known := f.scanned.Load(); known != nil && known.changed.Equal(info.ModTime()) {
		return known
	}
	found := &scan{changed: info.ModTime()}
	entries, _ := os.ReadDir(f.folder(addedFolder)) // what cannot be read is not there for a build either
	for _, entry := range entries {
		if r, ok := f.read(addedFolder, strings.TrimSuffix(entry.Name(), ".json")); ok {
			found.records = append(found.records, r)
		}
	}
	slices.SortStableFunc(found.records, func(a, b record) int { return b.At.Compare(a.At) })
	for _, r := range found.records {
		found.digest = fmt.Sprintf("%x", sha256.Sum256([]byte(found.digest+r.key+r.Tree)))
	}
	// A second change within the clock's tick would go unseen.
	if time.Since(found.changed) > time.Second {
		f.scanned.Store(found)
	}
	return found
}

func (f *Feed) read(folder, key string) (r record, found bool) {
	content, err := os.ReadFile(f.folder(folder, key+".json"))
	if r.key = key; err != nil || json.Unmarshal(content, &r) != nil {
		return r, false
	}
	return r, f.isThere(r)
}

func (f *Feed) isThere(r record) bool {
	_, err := os.Stat(f.folder(treesFolder, r.Tree))
	return err == nil
}

func (f *Feed) write(folder string, r record) error {
	content, _ := json.Marshal(r) // it holds only strings and a time
	staged, err := f.stage()
	if err != nil {
		return err
	}
	defer staged.remove()
	file := filepath.Join(staged.dir, "record")
	return cmp.Or(os.WriteFile(file, content, 0o644), os.Chmod(file, 0o644), f.makeFolder(folder), os.Rename(file, f.folder(folder, r.key+".json")))
}

// makeFolder makes one that sandboxes can read, whatever the umask.
func (f *Feed) makeFolder(name string) error {
	dir := f.Dir
	for _, next := range []string{feedFolder, f.Name, name} {
		dir = filepath.Join(dir, next)
		if err := os.Mkdir(dir, 0o755); errors.Is(err, fs.ErrExist) {
			continue
		} else if err = cmp.Or(err, os.Chmod(dir, 0o755)); err != nil {
			return err
		}
	}
	return nil
}

// Added lists what the operator has added.
func (f *Feed) Added() []api.Package {
	var all []api.Package
	for _, r := range f.added().records {
		all = append(all, r.Packages...)
	}
	return sorted(all)
}

// All lists that with the image's own.
func (f *Feed) All() []api.Package { return sorted(slices.Concat(f.Stock, f.Added())) }

// Digest changes whenever the packages that a build can get do. A fetch on demand is no change.
func (f *Feed) Digest() string {
	if f.Demand == nil {
		return f.added().digest
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(f.added().digest+f.Demand.Identity)))
}

func sorted(all []api.Package) []api.Package {
	slices.SortFunc(all, func(a, b api.Package) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
	})
	return slices.Compact(all)
}
