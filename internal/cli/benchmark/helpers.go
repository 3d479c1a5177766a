package benchmark

import (
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate/token"
)

// topLevel matches a line of Python that binds names. Its groups hold them.
var topLevel = regexp.MustCompile(`(?m)^(?:(?:async +)?def|class) +(\w+)|^(?:from +\S+ +)?import +([\w, ]+)|^(\w+) *(?::[^=\n]*)?=[^=]`)

func boundNames(code string) (names []string) {
	for _, m := range topLevel.FindAllStringSubmatch(code, -1) {
		names = append(names, token.Words(m[1]+m[2]+m[3])...)
	}
	return names
}

// withHelpers puts before a reply's chosen block those of its other blocks that it needs. A block that has the function too
// is a draft, and one that calls it at the top level is an example.
func withHelpers(code, reply string, p problem) string {
	_, blocks := splitFences(afterThought(reply))
	usesAnswer := regexp.MustCompile(`(?m)^[^\s#].*\b` + regexp.QuoteMeta(p.function()) + `\(`)
	blocks = slices.DeleteFunc(blocks, func(block string) bool {
		return !startsAtMargin(block) || defines(block, p.function()) || usesAnswer.MatchString(block)
	})
	for defines(code, p.function()) {
		lacked := lackedNames(p.Prompt, code)
		i := slices.IndexFunc(blocks, func(block string) bool {
			return slices.ContainsFunc(boundNames(block), func(name string) bool { return lacked[name] })
		})
		if i < 0 {
			break
		}
		code, blocks = strings.TrimRight(blocks[i], "\n")+"\n\n"+code, slices.Delete(blocks, i, i+1)
	}
	return code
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
