package text

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestName is well above any name that is typed by hand.
const longestName = 80

// Nearest returns the name that is most like a mistyped one, if any is near: it differs in at most a third of its
// letters, or one of the two starts with the other.
func Nearest(typed string, names []string) (nearest string, found bool) {
	plain := func(name string) string {
		return strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name[:min(len(name), longestName)]))
	}
	typed = plain(typed)
	least := 0
	for _, name := range names {
		other := plain(name)
		distance := levenshtein.ComputeDistance(typed, other)
		shorter := min(len(typed), len(other))
		near := distance <= (max(len(typed), len(other))+1)/3 || shorter >= 3 && typed[:shorter] == other[:shorter]
		if near && (!found || distance < least) {
			nearest, least, found = name, distance, true
		}
	}
	return nearest, found
}
