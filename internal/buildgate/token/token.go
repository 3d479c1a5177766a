// Package token splits source code into names, literals and comments. It parses no language: a [Grammar] only says how one
// writes its comments and strings, and how its statements end.
package token

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Grammar describes a language's comments, strings and statements. Its zero value is that of C and Java.
type Grammar struct {
	// HashComments says that # starts a comment, and that // and /* do not.
	HashComments bool
	// SingleQuotes says that 'text' is a string. Otherwise only one character can be quoted so.
	SingleQuotes bool
	// LongStrings says that a string in double quotes can span lines.
	LongStrings bool
	// LinesEnd says that a line's end can end a statement, and Indents that indentation makes a block.
	LinesEnd, Indents bool
	// TypesLast says that a declaration's type follows its name, with no colon between them.
	TypesLast bool
}

// Kind is what a token is.
type Kind int

// A Name is an identifier or a keyword. A Mark is one character of punctuation.
const (
	Mark Kind = iota
	Name
	Number
	String
	Comment
)

// Token is one piece of a source. The Text of a string has no quotes.
type Token struct {
	Kind Kind
	Text string
	Line int
	// start and end are its offsets in the source.
	start, end int32
}

// Offset is where the token starts in the source, in bytes.
func (t Token) Offset() int { return int(t.start) }

// Is reports whether the token is a name or a mark that reads as one of these.
func (t Token) Is(texts ...string) bool {
	for _, text := range texts {
		if t.Text == text && t.Kind <= Name {
			return true
		}
	}
	return false
}

// Tokens are those of one file, without its comments.
type Tokens []Token

// At returns an empty token for a place outside the file.
func (all Tokens) At(i int) Token {
	if i < 0 || i >= len(all) {
		return Token{}
	}
	return all[i]
}

// Closing returns the place of the bracket that closes the one at open, or else the last place.
func (all Tokens) Closing(open int) int {
	depth := 0
	for i := open; i < len(all); i++ {
		if all[i].Is("(", "[", "{") {
			depth++
		} else if all[i].Is(")", "]", "}") {
			depth--
		}
		if depth <= 0 {
			return i
		}
	}
	return len(all) - 1
}

// usualTokenBytes is how much of a source one token takes, with the space around it.
const usualTokenBytes = 5

// Scan returns a source's code and its comments.
func (g Grammar) Scan(source string) (code Tokens, comments []Token) {
	code = make(Tokens, 0, len(source)/usualTokenBytes)
	for line, at := 1, int32(0); source != ""; {
		kind, quotes, size := g.next(source)
		text, end := source[:size], at+int32(size)
		switch {
		case kind == Comment:
			comments = append(comments, Token{kind, text, line, at, end})
		case kind == String:
			code = append(code, Token{kind, strings.TrimSuffix(text[len(quotes):], quotes), line, at, end})
		case strings.TrimSpace(text) != "":
			code = append(code, Token{kind, text, line, at, end})
		}
		line, source, at = line+strings.Count(text, "\n"), source[size:], end
	}
	return code, comments
}

var character = regexp.MustCompile(`^'(\\[^\n][^'\n]{0,9}|[^'\\\n])'`)

// next measures the token that the source starts with.
func (g Grammar) next(source string) (kind Kind, quotes string, size int) {
	first, size := utf8.DecodeRuneInString(source)
	switch {
	case g.HashComments && first == '#', !g.HashComments && strings.HasPrefix(source, "//"):
		text, _, _ := strings.Cut(source, "\n")
		return Comment, "", len(text)
	case !g.HashComments && strings.HasPrefix(source, "/*"):
		_, rest, _ := strings.Cut(source[2:], "*/")
		return Comment, "", len(source) - len(rest)
	case strings.HasPrefix(source, `"""`), g.SingleQuotes && strings.HasPrefix(source, "'''"):
		return String, source[:3], quoted(source, source[:3], true)
	case first == '"', first == '`', first == '\'' && (g.SingleQuotes || character.MatchString(source)):
		return String, source[:1], quoted(source, source[:1], first == '`' || g.LongStrings)
	case !InWord(first):
		return Mark, "", size
	}
	size = len(source) - len(strings.TrimLeftFunc(source, InWord))
	if unicode.IsDigit(first) {
		return Number, "", size
	}
	return Name, "", size
}

// quoted measures a string. One that is not closed ends with its line or, if it can span lines, with the source.
func quoted(source, quotes string, spansLines bool) int {
	for i := len(quotes); i < len(source); i++ {
		switch {
		case source[i] == '\\' && quotes != "`":
			i++
		case strings.HasPrefix(source[i:], quotes):
			return i + len(quotes)
		case source[i] == '\n' && !spansLines:
			return i
		}
	}
	return len(source)
}

// InWord reports whether a name or a number can hold the character.
func InWord(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
}

// Words returns the names and numbers of any text.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !InWord(r) })
}
