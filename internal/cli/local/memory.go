package local

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// memory keeps the values that were used last. It is bounded in bytes, since one build can be a million times the size
// of another. The newest value always stays.
type memory[V any] struct {
	mu      sync.Mutex
	entries *simplelru.LRU[string, sized[V]]
	room    int
}

type sized[V any] struct {
	value V
	bytes int
}

func newMemory[V any](bytes int) *memory[V] {
	m := &memory[V]{room: bytes}
	m.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ string, gone sized[V]) { m.room += gone.bytes }) // fails only for a size below 1
	return m
}

func (m *memory[V]) get(key string) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	entry, ok := m.entries.Get(key)
	return entry.value, ok
}

func (m *memory[V]) put(key string, value V, bytes int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries.Remove(key)
	m.entries.Add(key, sized[V]{value, bytes})
	for m.room -= bytes; m.room < 0 && m.entries.Len() > 1; {
		m.entries.RemoveOldest()
	}
}

// Sizes are estimates: the text, and a round figure for each struct around it.
const (
	perResult = 4096
	perItem   = 256
)

func resultSize(result api.Result) int {
	size := perResult + len(result.Output)
	for _, d := range result.Diagnostics {
		size += perItem + len(d.Message) + len(d.Hint) + len(d.Path)
	}
	if result.Run != nil {
		size += len(result.Run.Stdout) + len(result.Run.Stderr)
	}
	return size
}

func jobSize(job *buildgate.Job) int {
	size := 0
	for _, f := range job.Files {
		size += perItem + len(f.Path) + len(f.Content)
	}
	if job.Run != nil {
		size += len(job.Run.Stdin)
	}
	return size
}
