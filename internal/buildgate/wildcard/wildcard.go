// Package wildcard finds, from tokens alone, an equality that holds for any value of another type. It is for languages
// with braces, whose runners cannot be asked.
package wildcard

import (
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate/token"
)

// Words say how one language declares an equality.
type Words struct {
	// Methods are those that take the other value. An `operator ==` always counts.
	Methods []string
	// Takes, if it is not empty, is the one type of parameter with which such a method is an equality.
	Takes string
	// TestsBesideCode says that a file with tests usually holds the tested code too.
	TestsBesideCode bool
}

// longest keeps the search short in any file. It counts the tokens of a declaration.
const longest = 400

// Find returns the line of each equality that is always true. One between two values of its own type does not count,
// since that is how a type with one value, or a part that comparisons should ignore, is written.
func (w Words) Find(code token.Tokens) (lines []int) {
	var owners []string // the type that each open brace is in
	opening := ""
	for i, t := range code {
		owner := ""
		if len(owners) > 0 {
			owner = owners[len(owners)-1]
		}
		switch {
		case t.Kind == token.Name && (code.DeclaresType(i) || code.At(i-1).Is("for")):
			opening = t.Text
		case t.Is("{"):
			owners, opening = append(owners, opening), ""
		case t.Is("}") && len(owners) > 0:
			owners = owners[:len(owners)-1]
		case t.Is(";"):
			opening = ""
		case t.Is(w.Methods...) && !code.At(i-1).Is(".") && w.isWild(code[i+1:min(len(code), i+longest)], owner, 1),
			t.Is("operator") && code.At(i+1).Is("=") && code.At(i+2).Is("=") && w.isWild(code[i+3:min(len(code), i+longest)], owner, 2):
			lines = append(lines, t.Line)
		}
	}
	return lines
}

// isWild takes a declaration from its parameters on, of which an equality has so many beside its receiver.
func (w Words) isWild(rest token.Tokens, owner string, count int) bool {
	if !rest.At(0).Is("(") {
		return false
	}
	end := rest.Closing(0)
	parameters := slices.DeleteFunc(split(rest[1:max(end, 1)]), func(p token.Tokens) bool { return len(p) == 0 || has(p, "self") })
	isOther := func(p token.Tokens) bool { return !has(p, owner, "Self") && (w.Takes == "" || has(p, w.Takes)) }
	return len(parameters) == count && slices.ContainsFunc(parameters, isOther) && isAlwaysTrue(rest[end+1:])
}

// isAlwaysTrue takes what follows a function's parameters.
func isAlwaysTrue(rest token.Tokens) bool {
	if rest.At(0).Is("=") && rest.At(1).Is(">") {
		return rest.At(2).Is("true") && rest.At(3).Is(";")
	}
	open := slices.IndexFunc(rest, func(t token.Token) bool { return !t.Is("-", ">", "bool") })
	if !rest.At(open).Is("{") {
		return false
	}
	body := rest[open : rest.Closing(open)+1]
	for i, t := range body {
		if t.Is("throw", "panic") || t.Is("return") && (!body.At(i+1).Is("true") || !body.At(i+2).Is(";", "}")) {
			return false
		}
	}
	last := len(body) - 2
	if body.At(last).Is(";") {
		last--
	}
	return body.At(last).Is("true") && body.At(last-1).Is("return", "{", ";") && body.At(last+1).Is(";", "}")
}

// split parts a list at the commas that are in no brackets.
func split(list token.Tokens) (parts []token.Tokens) {
	depth, start := 0, 0
	for i, t := range list {
		switch {
		case t.Is("<", "(", "["):
			depth++
		case t.Is(">", ")", "]"):
			depth--
		case t.Is(",") && depth == 0:
			parts, start = append(parts, list[start:i]), i+1
		}
	}
	return append(parts, list[start:])
}

func has(tokens token.Tokens, names ...string) bool {
	return slices.ContainsFunc(tokens, func(t token.Token) bool { return t.Is(names...) })
}
