package blame

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/token"
)

type names = map[string]bool

// clues are the names that an error could be about.
type clues struct {
	// said are the message's words that read as code, and missing those that it says the code lacks.
	said, missing names
	// here are the names on the error's lines, and those of the calls that it stands in. before are those shortly above it.
	here, before names
	// qualifiers has each name on those lines that is written as a member, with the token before its dot.
	qualifiers map[string]string
}

const (
	// maxMessageBytes leaves out the long lists of candidates that a compiler may add.
	maxMessageBytes = 1000
	// nearTokens is how far above an error a name can be, and still be likely to explain it.
	nearTokens = 300
)

func (r *reader) cluesOf(d api.Diagnostic) clues {
	c := clues{said: names{}, missing: names{}, here: names{}, before: names{}, qualifiers: map[string]string{}}
	if outline := r.current(d.Path); outline != nil && d.Line > 0 {
		c.readPlace(outline.Code, d)
	}
	message := d.Message[:min(len(d.Message), maxMessageBytes)]
	at := 0
	for _, word := range token.Words(message) {
		at += strings.Index(message[at:], word)
		c.said[word] = c.said[word] || c.here[word] || readsAsCode(message[:at], word, message[at+len(word):])
		at += len(word)
	}
	for _, name := range r.missingIn(d) {
		for _, word := range token.Words(name) {
			c.missing[word], c.said[word] = true, true
		}
	}
	return c
}

// missingIn returns the names that a message says the code lacks, each with any qualifier.
func (r *reader) missingIn(d api.Diagnostic) (missing []string) {
	if pattern := r.Language(d.Path).Missing; pattern != nil {
		for _, groups := range pattern.FindAllStringSubmatch(d.Message[:min(len(d.Message), maxMessageBytes)], -1) {
			missing = append(missing, slices.DeleteFunc(groups[1:], func(name string) bool { return len(token.Words(name)) == 0 })...)
		}
	}
	return missing
}

// readsAsCode tells a name from a word of the sentence around it, such as "value" or "type".
func readsAsCode(before, word, after string) bool {
	isMarked := before != "" && strings.ContainsRune("'\"`./:", rune(before[len(before)-1])) || strings.HasSuffix(before, "‘") ||
		strings.HasPrefix(after, "(") || strings.HasPrefix(after, "'") || strings.HasPrefix(after, "`")
	if before == "" { // a sentence starts with a capital
		word = strings.TrimLeftFunc(word, unicode.IsUpper)
	}
	return isMarked || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) })
}

func (c clues) readPlace(code token.Tokens, d api.Diagnostic) {
	const longestSpan = 3 // in lines: an error about a whole class says little about the names in it
	last := min(max(d.EndLine, d.Line), d.Line+longestSpan-1)
	start := sort.Search(len(code), func(i int) bool { return code[i].Line >= d.Line })
	for i := start; code.At(i).Is("@") && code[i].Line == last; { // an annotation belongs to what is on the next line
		for last++; i < len(code) && code[i].Line < last; {
			i++
		}
	}
	for i := start; i < min(len(code), start+nearTokens) && code[i].Line <= last; i++ {
		if code[i].Kind == token.Name {
			c.here[code[i].Text] = true
		}
		if before := code.At(i - 1); before.Is(".") {
			c.qualifiers[code[i].Text] = code.At(i - 2).Text
		} else if before.Is(":", ">") && code.At(i-2).Is(":", "-") {
			c.qualifiers[code[i].Text] = code.At(i - 3).Text
		}
	}
	for i, depth := start-1, 0; i >= max(start-nearTokens, 0); i-- {
		switch t := code[i]; {
		case t.Kind == token.Name:
			c.before[t.Text] = true
		case t.Is(")"):
			depth++
		case t.Is("(") && depth > 0:
			depth--
		case t.Is("("):
			c.here[code.At(i-1).Text] = true
		}
	}
}
