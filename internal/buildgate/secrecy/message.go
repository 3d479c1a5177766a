package secrecy

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/token"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// Mask stands for what was taken out of a message.
const Mask = "…"

// Withheld takes the place of a message of which nothing may be shown.
const Withheld = "The message is withheld, since it could show a hidden file."

var (
	doubleQuoted = regexp.MustCompile(DoubleQuoted)
	// quoted matches what may be a character or a string in a compiler that also quotes names so.
	quoted = regexp.MustCompile("'[^'\n]*'|`[^`\n]*`")
	word   = regexp.MustCompile(`[\pL\pN\pM_]+`)
	// count matches a number that counts arguments, and so says what is wrong with a signature.
	count = regexp.MustCompile(`\b\d{1,2}(?:-\d{1,2})? (?:\w+ )?(?:argument|parameter)s?\b(?:,? but (?:got )?\d{1,2}\b)?|\b(?:[Aa]rgument|parameter) #?\d{1,2}\b`)
	// masks matches the parts of one masked value, such as a negative number or a list, which could tell its sign or size.
	masks = regexp.MustCompile(`(?:("…")|(?:\B[-+])?(…))(?:[-+,.:{}\[\] ]*(?:"…"|…))*`)
)

// Diagnostic returns what may be shown of a tool's diagnostic.
func (x *Index) Diagnostic(d api.Diagnostic) api.Diagnostic {
	in, submitted := x.files[d.Path]
	if !submitted { // a #line directive can make a path of any text
		in = &source{File: File{Hidden: true, IsSource: true}}
		d.Path, d.Line, d.Column, d.EndLine, d.EndColumn = "", 0, 0, 0, 0
	}
	if in.Hidden && !in.IsSource && d.Origin == api.OriginCompiler {
		d.Message, d.Hint, d.Related, d.MissingPackage = Withheld, "", nil, ""
		return d
	}
	f := filter{Index: x, inHidden: in.Hidden, missing: x.missingNames(d.Message)}
	if !in.Hidden && d.Line > 0 && d.Line <= len(in.lines()) {
		f.ownLine = in.lines()[d.Line-1]
	}
	if f.redact(d.MissingPackage) != d.MissingPackage {
		d.MissingPackage = ""
	}
	d.Message, d.Hint = f.redact(d.Message), f.redact(d.Hint)
	var places []api.Related
	for _, place := range d.Places() {
		if other, submitted := x.files[place.Path]; submitted && !other.Hidden {
			place.Message = f.redact(place.Message)
			places = append(places, place)
		}
	}
	if in.Hidden && len(places) == 0 && len(f.missing) == 0 && d.Severity == api.SeverityError {
		places = x.usedAt(in, d.Line)
	}
	d.SetPlaces(places)
	return d
}

// IsFromHidden reports whether a short text, such as a diagnostic's code, is a string of a hidden source.
func (x *Index) IsFromHidden(text string) bool { return text != "" && x.literals[text] }

// missingNames returns the names that a message says the code lacks, and that a hidden source does use.
func (x *Index) missingNames(message string) set {
	names := set{}
	if x.language.Missing == nil {
		return names
	}
	for _, m := range x.language.Missing.FindAllStringSubmatch(message, -1) {
		names.add(slices.DeleteFunc(token.Words(strings.Join(m[1:], " ")), func(name string) bool {
			return !x.hiddenNames[name] || x.keys[name] && !x.standalone[name] // in count("zebra").zebra, it is the test's input
		}))
	}
	return names
}

// usedAt returns the declarations of the visible functions and types that a hidden file names on a line. If it names none,
// those on the nearest line above are taken, since a test often keeps a result in a variable.
func (x *Index) usedAt(in *source, line int) []api.Related {
	const linesAbove, most = 10, 3
	var places []api.Related
	end, _ := slices.BinarySearchFunc(in.code, line+1, func(t token.Token, line int) int { return cmp.Compare(t.Line, line) })
	lowest := line - linesAbove
	for i := end - 1; i >= 0 && in.code[i].Line >= lowest && len(places) < most; i-- {
		t := in.code[i]
		at, declared := x.declared[t.Text]
		if !declared || t.Kind != token.Name || in.code.DeclaresFunction(i) {
			continue
		}
		before, after, _ := strings.Cut(at.in.lines()[at.line-1], t.Text)
		after, _, _ = strings.Cut(after, " {")
		signature := before[strings.LastIndexAny(before, "{;")+1:] + t.Text + after
		message := "the hidden file uses " + t.Text + ", declared as: " + diagnostics.Clip(strings.TrimSpace(signature), 200)
		if place := (api.Related{Path: at.in.Path, Line: at.line, Message: message}); !slices.Contains(places, place) {
			places = append(places, place)
		}
		lowest = t.Line
	}
	return places
}

// filter redacts the texts of one diagnostic.
type filter struct {
	*Index
	// inHidden says that it is about a hidden file's code. Otherwise ownLine is the visible line that it is about.
	inHidden bool
	ownLine  string
	missing  set
}

func (f filter) redact(message string) string {
	if !f.inHidden && slices.ContainsFunc(f.runsOf(message), func(run uint64) bool { return f.runs[run] }) {
		return Withheld // visible code has had the compiler read a hidden source as text
	}
	message = cmp.Or(f.language.Literal, doubleQuoted).ReplaceAllStringFunc(message, func(literal string) string {
		if content := strings.Trim(literal, "\"'`"); f.isPath(content) || content != "" && strings.Contains(f.ownLine, content) {
			return literal
		}
		return `"` + Mask + `"`
	})
	message = quoted.ReplaceAllStringFunc(message, func(span string) string {
		if content := span[1 : len(span)-1]; f.isLiteral(content) && !f.isPath(content) {
			return span[:1] + Mask + span[:1]
		}
		return span
	})
	if f.isLiteral(message) {
		return Mask
	}
	return masks.ReplaceAllString(f.maskWords(message), "$1$2")
}

func (f filter) isLiteral(text string) bool {
	return f.IsFromHidden(text) && !f.hiddenNames[text] && !strings.Contains(f.ownLine, text)
}

// isPath reports whether an import could name a submitted file so.
func (f filter) isPath(name string) bool {
	if _, submitted := f.files[name]; submitted || !strings.HasPrefix(name, ".") {
		return submitted
	}
	stem := func(p string) string { return strings.TrimSuffix(path.Base(p), path.Ext(p)) }
	for p := range f.files {
		if stem(p) == stem(name) {
			return true
		}
	}
	return false
}

func (f filter) maskWords(message string) string {
	spans, counts := word.FindAllStringIndex(message, -1), count.FindAllStringIndex(message, -1)
	words, masked := make([]string, len(spans)), make([]bool, len(spans))
	for i, span := range spans {
		words[i] = message[span[0]:span[1]]
		isCount := slices.ContainsFunc(counts, func(c []int) bool { return c[0] <= span[0] && span[1] <= c[1] })
		masked[i] = !f.mayShow(words[i]) && (!isCount || !isValue(words[i]))
		if i >= 2 && f.phrases[[3]string(words[i-2:])] {
			masked[i-2], masked[i-1], masked[i] = true, true, true
		}
	}
	var shown strings.Builder
	end := 0
	for i, span := range spans {
		if masked[i] {
			shown.WriteString(withoutSymbols(message[end:span[0]]) + Mask)
		} else {
			shown.WriteString(withoutSymbols(message[end:span[1]]))
		}
		end = span[1]
	}
	return shown.String() + withoutSymbols(message[end:])
}

// withoutSymbols masks what is in no word and in no compiler's punctuation, such as an emoji.
func withoutSymbols(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && !token.InWord(r) {
			return '…'
		}
		return r
	}, text)
}

func isValue(word string) bool {
	return unicode.IsDigit([]rune(word)[0]) || strings.EqualFold(word, "true") || strings.EqualFold(word, "false")
}

func (f filter) mayShow(word string) bool {
	switch {
	case isValue(word):
		return slices.Contains(token.Words(f.ownLine), word)
	case f.missing[word], f.hiddenSymbols[word]:
		return true
	case f.data[word] && !f.inHidden: // visible code may have had the compiler read that file
		return strings.Contains(f.ownLine, word) || f.declared[word].in != nil
	}
	return f.visibleNames[word] || !f.inHidden && f.visibleWords[word] || vocabulary()[strings.ToLower(word)]
}
