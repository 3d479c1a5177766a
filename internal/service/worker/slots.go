package worker

import (
	"slices"
	"sync"

	"github.com/buildgate/buildgate/internal/service/store"
)

// slots counts the builds that run in one lane, and says what room is left. Turns are only decided when a slot comes
// free, which slow builds can put off for minutes. So up to two more than size may run: see [store.Offer].
type slots struct {
	size int

	mu      sync.Mutex
	holders []holder
}

type holder struct {
	tenant string
	kind   store.Kind
}

// take counts a build until release is called.
func (s *slots) take(h holder) (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holders = append(s.holders, h)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		i := slices.Index(s.holders, h)
		s.holders = slices.Delete(s.holders, i, i+1)
	}
}

// offer returns the room that is left, with no tracks.
func (s *slots) offer() store.Offer {
	s.mu.Lock()
	defer s.mu.Unlock()
	over := len(s.holders) - s.size
	if over < 0 {
		return store.Offer{Free: true}
	}
	interactive, holding, holdingInteractive := 0, map[string]bool{}, map[string]bool{}
	for _, h := range s.holders {
		holding[h.tenant] = true
		if h.kind == store.Interactive {
			interactive++
			holdingInteractive[h.tenant] = true
		}
	}
	offer := store.Offer{Extra: interactive == 0 || over == 0 && interactive < s.size, Spare: map[store.Kind]map[string]bool{}}
	if over == 0 {
		offer.Spare[store.BatchLine] = holding
	}
	if over == 0 || over == 1 && interactive < len(s.holders) {
		offer.Spare[store.Interactive] = holdingInteractive
	}
	return offer
}
