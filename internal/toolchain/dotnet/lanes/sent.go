package lanes

import (
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/lru"
)

const (
	// leastKept is the number of files from which a compiler keeps a request's contents.
	leastKept = 8
	// maxSentBytes is what the contents that count as sent may come to. A compiler keeps about as much.
	maxSentBytes = 16 << 20
)

// sentFiles remembers which contents a tenant's compilers got lately. It is only a guess: a compiler says if it lacks one.
type sentFiles struct{ recent *lru.Cache[struct{}] }

func newSentFiles() sentFiles { return sentFiles{lru.New[struct{}](maxSentBytes)} }

// pack lists the files, and returns the contents that must go with the list: all, or only the new ones.
func (s sentFiles) pack(tenant string, files []buildgate.File, all bool) (entries []fileEntry, contents [][]byte) {
	entries = make([]fileEntry, len(files))
	for i, f := range files {
		entries[i] = fileEntry{Path: f.Path, Digest: f.Digest}
		if len(files) >= leastKept {
			key := tenant + " " + f.Digest
			if _, sent := s.recent.Get(key); !sent {
				s.recent.Put(key, struct{}{}, len(f.Content)+256)
			} else if !all {
				entries[i].Known = true
				continue
			}
		}
		entries[i].Size, contents = len(f.Content), append(contents, f.Content)
	}
	return entries, contents
}
