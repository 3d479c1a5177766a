package upstream

import (
	"time"

	"github.com/buildgate/buildgate/internal/buildgate/lru"
)

// remembered is how long the source's answers are taken to hold.
const remembered = time.Minute

// recent keeps answers for that long, so that builds which name the same missing package do not each ask for it.
type recent[V any] struct{ cache *lru.Cache[dated[V]] }

type dated[V any] struct {
	value V
	at    time.Time
}

func newRecent[V any]() *recent[V] { return &recent[V]{lru.New[dated[V]](8 << 20)} }

func (r *recent[V]) get(key string) (V, bool) {
	d, found := r.cache.Get(key)
	return d.value, found && time.Since(d.at) < remembered
}

func (r *recent[V]) put(key string, value V, bytes int) {
	const overhead = 512
	r.cache.Put(key, dated[V]{value, time.Now()}, len(key)+bytes+overhead)
}
