// Package secrecy decides what may be shown of the text that tools make beside hidden files. A word is shown only if it
// is known to be harmless: the visible files have it, or it is the compilers' own, or the code must supply that name. So
// nothing here depends on how a tool came by a hidden file's text.
package secrecy

import (
	_ "embed"
	"hash/maphash"
	"regexp"
	"strings"
	"sync"

	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/buildgate/token"
)

// Language is what this package needs to know of one. With its zero value, less is shown.
type Language struct {
	token.Grammar
	// Literal matches a string in a compiler's message. If it is nil, [DoubleQuoted] does.
	Literal *regexp.Regexp
	// Missing matches a message about a name that the code lacks. Its groups have that name.
	Missing *regexp.Regexp
	// NeedsEveryFile says that code names the files that it uses. So for a build without the hidden sources, those are
	// emptied, and not removed.
	NeedsEveryFile bool
}

// DoubleQuoted is the pattern of a string in double quotes, which a compiler may have cut short.
const DoubleQuoted = `"(?:\\.|[^"\\\n])*"?`

// File is a submitted file.
type File struct {
	Path             string
	Content          []byte
	Hidden, IsSource bool
}

type set map[string]bool

func (s set) add(words []string) {
	for _, word := range words {
		s[word] = true
	}
}

// vocabulary.txt has, in lower case, the words of the compilers' messages and of the gate's own hints, and the common names
// of the standard libraries. A word that it lacks is only masked, so it is safe to leave as it is when a compiler changes.
//
//go:embed vocabulary.txt
var vocabularyText string

var vocabulary = sync.OnceValue(func() set {
	words := set{}
	words.add(strings.Fields(vocabularyText))
	return words
})

// Index knows the words of one submission's files.
type Index struct {
	language Language
	files    map[string]*source

	// visibleNames are in the visible sources' code or in a path, and visibleWords anywhere in a visible file.
	visibleNames, visibleWords set
	// hiddenNames are in the hidden sources' code. Of those, hiddenSymbols are functions and types.
	hiddenNames, hiddenSymbols set
	// literals are the hidden sources' strings, whole. data has the words of the other hidden files.
	literals, data set
	// keys has the words of the hidden strings that are no test's title, and standalone the hidden names that follow no dot.
	keys, standalone set
	// phrases has each three words in a row of a hidden string, comment or data file.
	phrases map[[3]string]bool
	// runs has the hashes of the runs of words in the hidden sources.
	runs map[uint64]bool
	seed maphash.Seed
	// declared has the visible functions and types.
	declared map[string]declaration
	// tests has the names that could be a test's, and titles the strings with which tests are declared, each with its files.
	tests, titles map[string][]string
}

type source struct {
	File
	code  token.Tokens
	lines func() []string
}

type declaration struct {
	in   *source
	line int
}

// NewIndex reads the files.
func NewIndex(language Language, files []File) *Index {
	x := &Index{
		language: language, files: map[string]*source{}, visibleNames: set{}, visibleWords: set{}, hiddenNames: set{}, hiddenSymbols: set{},
		keys: set{}, standalone: set{}, literals: set{}, data: set{}, phrases: map[[3]string]bool{}, declared: map[string]declaration{},
		tests: map[string][]string{}, titles: map[string][]string{}, runs: map[uint64]bool{}, seed: maphash.MakeSeed(),
	}
	for _, f := range files {
		content := text.String(f.Content)
		s := &source{File: f, lines: sync.OnceValue(func() []string { return strings.Split(content, "\n") })}
		x.files[f.Path] = s
		x.visibleNames.add(token.Words(f.Path))
		var comments []token.Token
		if f.IsSource {
			s.code, comments = language.Scan(content)
			x.addTests(s)
		}
		switch {
		case !f.Hidden:
			x.visibleWords.add(token.Words(content))
			x.addVisible(s)
		case f.IsSource:
			x.addHidden(s, comments)
			for _, run := range x.runsOf(content) {
				x.runs[run] = true
			}
		default:
			x.data.add(token.Words(content))
			x.addPhrases(content)
		}
	}
	return x
}

func (x *Index) addVisible(s *source) {
	for i, t := range s.code {
		if t.Kind != token.Name {
			continue
		}
		x.visibleNames[t.Text] = true
		if _, known := x.declared[t.Text]; !known && (s.code.DeclaresType(i) || s.code.DeclaresFunction(i)) {
			x.declared[t.Text] = declaration{s, t.Line}
		}
	}
}

func (x *Index) addHidden(s *source, comments []token.Token) {
	for i, t := range s.code {
		switch t.Kind {
		case token.Name:
			x.hiddenNames[t.Text] = true
			x.standalone[t.Text] = x.standalone[t.Text] || !s.code.At(i-1).Is(".")
			if s.code.At(i+1).Is("(") || s.code.DeclaresType(i) || s.code.At(i-1).Is("package", "namespace") {
				x.hiddenSymbols[t.Text] = true
			}
		case token.String:
			x.literals[t.Text] = true
			x.addPhrases(t.Text)
			if !isTitle(s.code, i) {
				x.keys.add(token.Words(t.Text))
			}
		}
	}
	for _, comment := range comments {
		x.addPhrases(comment.Text)
	}
}

func (x *Index) addPhrases(prose string) {
	for words := token.Words(prose); len(words) >= 3; words = words[1:] {
		// Any other word is masked by itself. Leaving those out keeps large data from filling the memory.
		if vocabulary()[strings.ToLower(words[1])] {
			x.phrases[[3]string(words)] = true
		}
	}
}

// runsOf hashes each run of words that is too long for two texts to share by chance.
func (x *Index) runsOf(text string) []uint64 {
	const length = 8
	var runs []uint64
	for words := token.Words(text); len(words) >= length; words = words[1:] {
		runs = append(runs, maphash.Comparable(x.seed, [length]string(words)))
	}
	return runs
}
