package skips

import (
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate/token"
)

// search finds the skips that can end one test.
type search struct {
	*Suite
	// any says that there is a skip, and dependent that one depends on submitted code.
	any, dependent bool
	entered        map[*member]bool
	calls          int
}

// route is what leads to a statement: the conditions around it, and the statements before it.
type route struct {
	condition token.Tokens
	before    []statement
}

func (r route) under(condition token.Tokens) route {
	return route{slices.Concat(r.condition, condition), r.before}
}

func (s *search) note(to route) { s.any, s.dependent = true, s.dependent || s.depends(to) }

func (s *search) inAttributes(head token.Tokens) {
	for i, t := range head {
		if s.words.Attribute == nil || t.Kind != token.Name || !head.At(i-1).Is("@", "[", "(", ",", ".") || !s.words.Attribute.MatchString(t.Text) {
			continue
		}
		end := i
		if head.At(i + 1).Is("(") {
			end = head.Closing(i + 1)
		} else if head.At(i + 1).Is("=") {
			end = min(i+4, len(head)-1) // a string, or nameof(Property)
		}
		s.note(route{condition: head[i+1 : end+1]})
	}
}

// maxCalls bounds the helpers that are followed from one test. Past it, the skip is not taken for the test's own.
const maxCalls = 1000

func (s *search) inMember(m *member, from route) {
	if !m.canSkip || s.entered[m] {
		return
	}
	if s.calls++; s.calls > maxCalls {
		s.dependent = true
		return
	}
	s.entered[m] = true
	defer delete(s.entered, m)
	if len(m.blocks) == 0 {
		s.inBlock([]statement{m.statement}, from)
	}
	for _, block := range m.blocks { // its annotations and parameters are no condition
		s.inBlock(block, from)
	}
}

func (s *search) inBlock(block []statement, outer route) {
	for i, st := range block {
		if !slices.ContainsFunc(st.tokens, s.leadsToSkip) {
			continue
		}
		here := route{outer.condition, slices.Concat(outer.before, block[:i])}
		for j, t := range st.head {
			if !st.head.At(j + 1).Is("(") {
				continue
			}
			if s.isSkip(t) {
				s.note(here.under(withoutMessage(st.head, j)))
			}
			for _, helper := range s.byName[t.Text] {
				s.inMember(helper, here.under(st.head))
			}
		}
		for j, inner := range st.blocks {
			if j > 0 && st.head.At(0).Is("try") { // a catch depends on all that was tried
				s.inBlock(inner, here.under(st.tokens))
			} else {
				s.inBlock(inner, here.under(st.head))
			}
		}
	}
}

// withoutMessage drops the arguments of a call that only say why it skips.
func withoutMessage(head token.Tokens, call int) token.Tokens {
	if head.At(call+2).Kind == token.String && head.At(call+3).Is(")") {
		return slices.Concat(head[:call], head[call+4:])
	}
	return head
}

// depends reports whether a route names submitted code, itself or through what gives its names their values.
func (s *search) depends(to route) bool {
	names, found := set{}, false
	add := func(code token.Tokens) {
		for i, t := range code {
			// A string can name a function, as in @EnabledIf("isReady"). A field or a method goes by what it is of.
			names[t.Text] = t.Kind == token.Name || t.Kind == token.String || names[t.Text]
			found = found || t.Kind == token.Name && (s.submitted[t.Text] && !code.At(i-1).Is(".") || t.Is(s.words.Reflection...))
		}
	}
	add(to.condition)
	for _, st := range slices.Backward(to.before) {
		if st.diverts() || st.assigns(names) {
			add(st.tokens)
		}
	}
	for taken, more := map[*member]bool{}, true; more && !found; {
		more = false
		for _, m := range s.members {
			if !taken[m] && m.gives(names) {
				taken[m], more = true, true
				add(m.tokens)
			}
		}
	}
	return found
}

// gives reports whether the member is a function of one of the names, or a field or a set-up that assigns one.
func (m *member) gives(names set) bool {
	isShared := len(m.names) == 0 || m.isSetUp
	return isShared && m.assigns(names) || slices.ContainsFunc(m.names, func(name string) bool { return names[name] })
}
