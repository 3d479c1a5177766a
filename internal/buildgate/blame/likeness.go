package blame

import (
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/buildgate/buildgate/internal/buildgate/token"
)

// sureLikeness is the least at which two declarations are taken for one.
const sureLikeness = 0.75

// likeness says, from 0 to 1, how much two declarations share besides their names.
func likeness(a, b token.Declaration) float64 {
	const longest = 400
	words := func(d token.Declaration, run token.Tokens) (found []string) {
		for _, t := range run[:min(len(run), longest)] {
			if t.Kind != token.Mark && t.Text != d.Name {
				found = append(found, t.Text)
			}
		}
		return found
	}
	return (overlap(words(a, a.Head), words(b, b.Head)) + overlap(words(a, a.Body), words(b, b.Body))) / 2
}

// overlap is the share of two lists' items that both have. It is 1 for two empty lists.
func overlap(a, b []string) float64 {
	if len(a)+len(b) == 0 {
		return 1
	}
	left, shared := map[string]int{}, 0
	for _, item := range a {
		left[item]++
	}
	for _, item := range b {
		if left[item]--; left[item] >= 0 {
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(a)+len(b))
}

// wordsOfName splits a name such as parseHex or PARSE_HEX into its words, in lower case.
func wordsOfName(name string) []string {
	const longest = 80
	var b strings.Builder
	previous := ' '
	for _, r := range name[:min(len(name), longest)] {
		if r == '_' || unicode.IsUpper(r) && !unicode.IsUpper(previous) {
			b.WriteByte(' ')
		}
		if previous = r; r != '_' {
			b.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(b.String())
}

// nameLikeness says, from 0 to 1, how alike two names are: in their spelling, or in the words that they are made of.
func nameLikeness(a, b string) float64 {
	first, second := wordsOfName(a), wordsOfName(b)
	a, b = strings.Join(first, ""), strings.Join(second, "")
	if a == "" || b == "" {
		return 0
	}
	spelling := 1 - float64(levenshtein.ComputeDistance(a, b))/float64(max(len(a), len(b)))
	// Any two names share some letters, so spelling counts only when it is close.
	return max(2*spelling-1, overlap(first, second))
}
