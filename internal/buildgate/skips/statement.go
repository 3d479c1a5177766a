package skips

import (
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate/token"
)

// statement is a declaration or a statement, with all its blocks. An if has its else, and a try its catch.
type statement struct {
	// tokens are all of it. head are those outside its blocks.
	tokens, head token.Tokens
	blocks       [][]statement
}

// maxDepth bounds the nesting that is read. Deeper blocks count as a part of their statement's head.
const maxDepth = 32

// split reads code in which braces make blocks. A semicolon ends a statement or, if linesEnd is set, a line's end does.
func split(code token.Tokens, linesEnd bool, depth int) []statement {
	var all []statement
	var current statement
	start, brackets := 0, 0
	for i := 0; i < len(code); i++ {
		if code[i].Is("{") && depth < maxDepth {
			end := code.Closing(i)
			current.blocks = append(current.blocks, split(code[i+1:max(end, i+1)], linesEnd, depth+1))
			i = end
		} else {
			current.head = append(current.head, code[i])
		}
		t, next := code[i], code.At(i+1)
		if t.Is("(", "[") {
			brackets++
		} else if t.Is(")", "]") {
			brackets--
		}
		ends := t.Is(";", "}") && !next.Is("else", "catch", "finally", ";", ",", ".")
		if linesEnd {
			ends = next.Line > t.Line && (t.Kind != token.Mark || t.Is(")", "]", "}", ";"))
		}
		if ends && brackets <= 0 || i == len(code)-1 {
			current.tokens = code[start : i+1]
			all, current, start, brackets = append(all, current), statement{}, i+1, 0
		}
	}
	return all
}

// declares returns the names of the functions that it declares, but not those inside them.
func (s statement) declares() []string {
	var names []string
	for i := 0; i < len(s.tokens) && !s.tokens[i].Is("{"); i++ {
		if s.tokens.DeclaresFunction(i) {
			names = append(names, s.tokens[i].Text)
		}
		if s.tokens[i].Is("(") { // an annotation's arguments can have braces
			i = s.tokens.Closing(i)
		}
	}
	return names
}

// isType reports a declaration of a class, a namespace or a module, whose members are statements of their own.
func (s statement) isType() bool {
	return len(s.blocks) > 0 && len(s.declares()) == 0 && has(s.head, "class", "record", "namespace", "mod")
}

func has(code token.Tokens, texts ...string) bool {
	return slices.ContainsFunc(code, func(t token.Token) bool { return t.Is(texts...) })
}

// assigns reports whether it gives a value to any of the names, as in "a = 1" or "a, err := f()".
func (s statement) assigns(names set) bool {
	for i, t := range s.tokens {
		if t.Kind != token.Name || !names[t.Text] {
			continue
		}
		next := i + 1
		for s.tokens.At(next).Is(",") && s.tokens.At(next+1).Kind == token.Name {
			next += 2
		}
		if s.tokens.At(next).Is(":", "+", "|", "&") {
			next++
		}
		if s.tokens.At(next).Is("=") && !s.tokens.At(next+1).Is("=", ">") {
			return true
		}
	}
	return false
}

// diverts reports whether it decides if the statements after it are reached.
func (s statement) diverts() bool {
	return s.tokens[0].Is("case") || has(s.tokens, "return", "continue", "break", "goto")
}
