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

// Misspelt returns the name of which typed is a slip of the keyboard: in letter case, or by one letter that is added,
// dropped, changed or swapped with the next. A name of nine letters or more may have two slips. It is far stricter than
// [Nearest], since it decides whom to blame.
func Misspelt(typed string, names []string) (meant string, found bool) {
	const shortest, long = 4, 9
	typed = strings.ToLower(typed[:min(len(typed), longestName)])
	least := 3
	for _, name := range names {
		other := strings.ToLower(name[:min(len(name), longestName)])
		slips, allowed := levenshtein.ComputeDistance(typed, other), 1
		if slips == 2 && isSwapped(typed, other) {
			slips = 1
		}
		switch {
		case max(len(typed), len(other)) < shortest:
			allowed = 0
		case min(len(typed), len(other)) >= long:
			allowed = 2
		}
		if slips <= allowed && slips < least {
			meant, least, found = name, slips, true
		}
	}
	return meant, found
}

// isSwapped reports whether two neighbouring letters of a, once swapped, make it b.
func isSwapped(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
