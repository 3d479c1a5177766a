// Package lru is the gate's one cache in memory. It holds verdicts, recent builds and plans.
package lru

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache keeps the values that were used last, and is safe for concurrent use. It is bounded in bytes, since one value
// can be a million times the size of another. The newest value always stays.
type Cache[V any] struct {
	mu      sync.Mutex
	entries *simplelru.LRU[string, sized[V]]
	room    int
}

type sized[V any] struct {
	value V
	bytes int
}

// New returns a cache for about this many bytes.
func New[V any](bytes int) *Cache[V] {
	c := &Cache[V]{room: bytes}
	freed := func(_ string, gone sized[V]) { c.room += gone.bytes }
	c.entries, _ = simplelru.NewLRU(math.MaxInt, freed) // fails only for a size below 1
	return c
}

// Get returns the value under key, and reports whether there is one.
func (c *Cache[V]) Get(key string) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.entries.Get(key)
	return entry.value, ok
}

// Put keeps a value of about this many bytes, and drops the values that were unused longest to make room.
func (c *Cache[V]) Put(key string, value V, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, sized[V]{value, bytes})
	c.room -= bytes
	for c.room < 0 && c.entries.Len() > 1 {
		c.entries.RemoveOldest()
	}
}
