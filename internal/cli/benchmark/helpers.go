package benchmark

import (
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate/token"
)

// topLevel matches a line of Python that binds names. Its groups hold them.
var topLevel = regexp.MustCompile(`(?m)^(?:(?:async +)?def|class) +(\w+)|^(?:from +\S+ +)?import +([\w, ]+)|^(\w+) *(?::[^=\n]*)?=[^=]`)

var starImport = regexp.MustCompile(`^from +(math|cmath|typing|collections|itertools|functools|heapq|bisect|string|re|operator) +import +\*`)

// maxHelpers bounds the work on one reply.
const maxHelpers = 100

func boundNames(code string) (names []string) {
	for _, m := range topLevel.FindAllStringSubmatch(code, -1) {
		names = append(names, token.Words(m[1]+m[2]+m[3])...)
	}
	return names
}

// withHelpers puts before a reply's chosen block the imports, helpers and constants that it needs from the other blocks. Of
// two that bind one name, the later wins.
func withHelpers(code string, blocks []string, prompt string) string {
	var others []string
	for _, block := range blocks {
		if block != code {
			others = append(others, statements(block)...)
		}
	}
	slices.Reverse(others)
	for range min(len(others), maxHelpers) {
		lacked := lackedNames(prompt, code)
		i := slices.IndexFunc(others, func(statement string) bool {
			return starImport.MatchString(statement) || slices.ContainsFunc(boundNames(statement), func(name string) bool { return lacked[name] })
		})
		if i < 0 {
			break
		}
		code, others = strings.TrimRight(others[i], "\n")+"\n\n"+code, slices.Delete(others, i, i+1)
	}
	return code
}

// statements splits a block at the lines that start at the margin, and are not inside brackets, a string or a decorated definition.
func statements(block string) (all []string) {
	tokens, _ := pythonGrammar.Scan(block)
	start, depth, decorated := 0, 0, false
	for _, t := range tokens {
		if at := t.Offset(); depth == 0 && (at == 0 || block[at-1] == '\n') {
			if !decorated {
				all, start = append(all, block[start:at]), at
			}
			decorated = t.Is("@")
		}
		if t.Is("(", "[", "{") {
			depth++
		} else if t.Is(")", "]", "}") {
			depth--
		}
	}
	return append(all, block[start:])
}

// lackedNames are those that the code reads, and that neither it nor the prompt binds anywhere, as a parameter or otherwise.
func lackedNames(prompt, code string) map[string]bool {
	tokens, _ := pythonGrammar.Scan(code)
	lacked, bound := map[string]bool{}, boundNames(prompt+"\n"+code)
	inSignature := false
	for i, t := range tokens {
		inSignature = t.Is("def", "lambda", "for") || inSignature && !t.Is(")", "in") && tokens.At(i-1).Line == t.Line
		if inSignature || tokens.At(i+1).Is("=") && !tokens.At(i+2).Is("=") {
			bound = append(bound, t.Text)
		} else if t.Kind == token.Name && !tokens.At(i-1).Is(".") {
			lacked[t.Text] = true
		}
	}
	for _, name := range bound {
		delete(lacked, name)
	}
	return lacked
}
