package worker

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/service/store"
)

// A capital letter is a tenant's interactive build, and a small one a line of its batch.
func TestWhatTwoSlotsOffer(t *testing.T) {
	for running, want := range map[string]string{
		"":     "free",
		"A":    "free",
		"AA":   "interactive-but[A] batch-but[A]",
		"aa":   "extra interactive-but[] batch-but[A]",
		"aB":   "extra interactive-but[B] batch-but[A B]",
		"aab":  "extra interactive-but[]",
		"aaB":  "interactive-but[B]",
		"AAB":  "",
		"aaBC": "",
		"aabC": "",
	} {
		s := slots{size: 2}
		s.take(holder{"gone", store.Interactive})()
		for letter := range strings.SplitSeq(running, "") {
			tenant, kind := strings.ToUpper(letter), store.BatchLine
			if tenant == letter {
				kind = store.Interactive
			}
			s.take(holder{tenant, kind})
		}
		offer := s.offer()
		var room []string
		if offer.Free {
			room = append(room, "free")
		}
		if offer.Extra {
			room = append(room, "extra")
		}
		for _, kind := range []store.Kind{store.Interactive, store.BatchLine} {
			if barred, open := offer.Spare[kind]; open {
				room = append(room, fmt.Sprintf("%s-but%v", kind, slices.Sorted(maps.Keys(barred))))
			}
		}
		if got := strings.Join(room, " "); got != want {
			t.Errorf("with %q: got %q, want %q", running, got, want)
		}
	}
}
