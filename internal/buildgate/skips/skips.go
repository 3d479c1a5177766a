// Package skips works out which skips the hidden or protected tests declare themselves, in languages with braces. A skip
// is theirs if nothing that its condition depends on names other submitted code. It follows names through variables,
// helpers and enclosing conditions, from tokens alone.
package skips

import (
	"path"
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate/token"
)

// Words say how one language's test frameworks skip.
type Words struct {
	// Call matches the name of a call that skips, and Attribute that of an annotation that does. Either may be nil.
	Call, Attribute *regexp.Regexp
	// SetUp are the annotations or names of functions that run before every test.
	SetUp []string
	// Reflection are the names through which code can look at the submission without naming it.
	Reflection []string
	// LinesEnd says that a line's end ends a statement.
	LinesEnd bool
}

type set map[string]bool

// member is a function or a field of a guarded file.
type member struct {
	statement
	names []string
	file  int
	// owners are the heads of the classes that it is in.
	owners []token.Tokens
	// isSetUp says that it runs before every test, and canSkip that it has a skip or calls a member that can.
	isSetUp, canSkip bool
}

// Suite is the guarded files of a submission.
type Suite struct {
	words   Words
	members []*member
	byName  map[string][]*member
	// submitted has the names that the other files declare.
	submitted set
	known     map[string]bool
}

// Read takes the code of the guarded sources, and that of the others.
func Read(words Words, guarded, others []token.Tokens) *Suite {
	s := &Suite{words: words, byName: map[string][]*member{}, submitted: set{}, known: map[string]bool{}}
	for _, code := range others {
		s.addSubmitted(code)
	}
	for file, code := range guarded {
		s.addMembers(split(code, words.LinesEnd, 0), file, nil)
		for i, t := range code { // an import can give a submitted package another name
			alias := code.At(i - 1)
			if t.Kind == token.String && alias.Kind == token.Name && !alias.Is("import", "return", "case") && s.submitted[path.Base(t.Text)] {
				s.submitted[alias.Text] = true
			}
		}
	}
	for more := true; more; {
		more = false
		for _, m := range s.members {
			if !m.canSkip && slices.ContainsFunc(m.tokens, s.leadsToSkip) {
				m.canSkip, more = true, true
			}
		}
	}
	return s
}

func (s *Suite) isSkip(t token.Token) bool {
	return s.words.Call != nil && t.Kind == token.Name && s.words.Call.MatchString(t.Text)
}

func (s *Suite) leadsToSkip(t token.Token) bool {
	return s.isSkip(t) || slices.ContainsFunc(s.byName[t.Text], func(m *member) bool { return m.canSkip })
}

func (s *Suite) addSubmitted(code token.Tokens) {
	depth := 0
	for i, t := range code {
		if t.Is("{") {
			depth++
		} else if t.Is("}") {
			depth--
		}
		startsLine := code.At(i-1).Line < t.Line && !t.Is("func", "var", "const", "type", "import", "package")
		isGlobal := depth == 0 && (code.At(i-1).Is("var", "const", "package", "namespace") || s.words.LinesEnd && startsLine)
		if t.Kind == token.Name && (isGlobal || code.DeclaresType(i) || code.DeclaresFunction(i)) {
			s.submitted[t.Text] = true
		}
	}
}

func (s *Suite) addMembers(statements []statement, file int, owners []token.Tokens) {
	for _, st := range statements {
		if st.isType() {
			s.addMembers(st.blocks[len(st.blocks)-1], file, append(slices.Clone(owners), st.head))
			continue
		}
		m := &member{statement: st, names: st.declares(), file: file, owners: owners, isSetUp: has(st.head, s.words.SetUp...)}
		s.members = append(s.members, m)
		for _, name := range m.names {
			s.byName[name] = append(s.byName[name], m)
		}
	}
}

// Declares reports whether a test, named as its runner does, has a skip, and none that depends on the other files.
func (s *Suite) Declares(test string) bool {
	name := append(token.Words(test), "")[0]
	if declared, known := s.known[name]; known {
		return declared
	}
	found := &search{Suite: s, entered: map[*member]bool{}}
	for _, m := range s.byName[name] {
		for _, head := range append(slices.Clone(m.owners), m.head) {
			found.inAttributes(head)
		}
		for _, other := range s.members {
			if other == m || other.isSetUp && other.file == m.file {
				found.inMember(other, route{})
			}
		}
	}
	s.known[name] = found.any && !found.dependent
	return s.known[name]
}
