package token

import "strings"

// Sort is what a declaration declares.
type Sort int

// A Value is a variable, a constant, a field or a macro.
const (
	Value Sort = iota
	Func
	Type
	Import
)

// Declaration is a name that a file offers to other code, or an import, which has no name.
type Declaration struct {
	Sort Sort
	Name string
	// Owner is the type that it is a member of, if any.
	Owner string
	Line  int
	// Head is what its users depend on, such as a function's signature. Body is the rest.
	Head, Body Tokens
}

// Outline is what a source declares outside the bodies of its functions. It goes by how most code is written in any of
// the gate's languages, and can be wrong either way, so it serves advice and never a verdict.
type Outline struct {
	Code         Tokens
	Declarations []Declaration

	source  string
	grammar Grammar
}

// Outline reads a source's declarations, in order.
func (g Grammar) Outline(source string) *Outline {
	o := &Outline{source: source, grammar: g}
	o.Code, _ = g.Scan(source)
	o.read(o.Code, scope{})
	return o
}

// Text returns the source of a run of tokens, on one line and without comments.
func (o *Outline) Text(run Tokens) string {
	var b strings.Builder
	for i, t := range run {
		if i > 0 && t.start > run[i-1].end && !run[i-1].Is("(", "[") && !t.Is(")", "]") {
			b.WriteByte(' ')
		}
		b.WriteString(o.source[t.start:t.end])
	}
	return b.String()
}

// scope is a block whose statements are declarations.
type scope struct {
	owner string
	// isList says that commas part its items, as in an enum. isBare says that an item needs no keyword and no value.
	isList, isBare bool
	depth          int
}

func (s scope) inner(owner string, isList bool) scope {
	return scope{owner: owner, isList: isList, isBare: true, depth: s.depth + 1}
}

// deepestScope keeps the work on any file in proportion to its length.
const deepestScope = 8

func (o *Outline) read(code Tokens, in scope) {
	for len(code) > 0 && in.depth <= deepestScope {
		if n := o.decoration(code); n > 0 {
			code = code[n:]
			continue
		}
		s := o.statement(code, in)
		o.declare(s, in)
		code = code[max(len(s.all), 1):]
	}
}

func (o *Outline) declare(s statement, in scope) {
	head := s.head
	first := head.At(0)
	switch keyword := typeKeyword(head); {
	case len(head) == 0:
	case o.grammar.TypesLast && first.Is("import", "const", "var", "type") && head.At(1).Is("("):
		o.declareGroup(first, head[2:max(head.Closing(1), 2)], in)
	case s.isImport:
		o.add(Declaration{Sort: Import, Line: first.Line, Head: s.all})
	case first.Is("#") && !o.grammar.LinesEnd:
		o.declareMacro(s.all)
	case o.grammar.Indents && first.Is("if", "elif", "else", "try", "except", "finally", "with"),
		first.Is("extern") && len(head) == 2, head.At(len(head) - 1).Is("namespace"):
		in.depth++
		o.read(s.block, in)
	case keyword >= 0 && head[keyword].Is("impl"):
		o.read(s.block, in.inner(head.At(lastName(head)).Text, false))
	case keyword >= 0 && (s.block != nil || len(head) == keyword+2 || head[keyword].Is("type", "record", "namespace") || head.At(keyword+2).Is("(")):
		o.declareType(s, keyword, in)
	case head.At(len(head)-1).Is("export", "exports") && s.block != nil: // a list of what a module exports
		o.read(s.block, in.inner("", true))
	default:
		o.declareMember(s, in)
	}
}

// declareGroup reads declarations that share one keyword, and stand in parentheses.
func (o *Outline) declareGroup(keyword Token, code Tokens, in scope) {
	for len(code) > 0 {
		n := max(len(o.statement(code, in).all), 1)
		if !code[0].Is("(") {
			o.declare(o.statement(append(Tokens{keyword}, code[:n]...), in), in)
		}
		code = code[n:]
	}
}

func (o *Outline) declareMacro(line Tokens) {
	if !line.At(1).Is("define") || line.At(2).Kind != Name {
		return
	}
	end := 3
	if line.At(3).Is("(") && line[3].start == line[2].end {
		end = line.Closing(3) + 1
	}
	o.add(Declaration{Name: line[2].Text, Line: line[2].Line, Head: line[:end], Body: line[end:]})
}

func (o *Outline) declareType(s statement, keyword int, in scope) {
	name := s.head.At(keyword + 1)
	for i := keyword + 1; isMacro(s.head.At(i)) && s.head.At(i+1).Kind == Name && !s.head.At(i+1).Is("extends", "implements", "final", "struct", "interface", "where"); i++ {
		name = s.head[i+1] // as in "class EXPORTED Shape"
	}
	owner := in.owner
	if name.Kind == Name {
		d := Declaration{Sort: Type, Name: name.Text, Owner: in.owner, Line: name.Line, Head: s.head, Body: s.all[len(s.head):]}
		if s.head[keyword].Is("type") && s.block == nil { // an alias is what it stands for
			d.Head = trimEnd(s.all)
		}
		o.add(d)
		if !s.head[keyword].Is("namespace", "mod", "module") {
			owner = name.Text
		}
	}
	isList := s.head[keyword].Is("enum", "struct", "union") || s.head.At(keyword-1).Is("enum")
	o.read(s.block, in.inner(owner, isList))
}

func (o *Outline) declareMember(s statement, in scope) {
	d := Declaration{Owner: in.owner, Head: s.head, Body: s.all[len(s.head):]}
	at := o.functionName(s.head, in)
	if at >= 0 {
		d.Sort = Func
	} else if at = o.valueName(s, in); at < 0 {
		return
	} else if n := lambdaHead(d.Body); n > 0 {
		d.Sort, d.Head, d.Body = Func, s.all[:len(s.head)+n], d.Body[n:]
	} else if d.Body.At(1).Is("{") && o.grammar.SingleQuotes && !o.grammar.Indents { // an object, whose members others use
		o.read(s.block, in.inner(s.head[at].Text, true))
	}
	d.Name, d.Line = s.head[at].Text, s.head[at].Line
	switch before := s.head[:at]; {
	case before.At(at-1).Is(":") && before.At(at-2).Is(":"): // it is defined outside its class
		d.Owner = before.At(at - 3).Text
	case o.grammar.TypesLast && before.At(at-1).Is(")"): // it has a receiver
		d.Owner = before.At(lastName(before[min(2, at):]) + 2).Text
	}
	o.add(d)
	if d.Sort == Func && in.owner != "" && o.grammar.LinesEnd {
		o.declareAttributes(d.Body, in.owner)
	}
}

// declareAttributes reads what a method assigns to its own object, in a language where that declares it.
func (o *Outline) declareAttributes(body Tokens, owner string) {
	for i, t := range body {
		if t.Is("self", "this") && body.At(i+1).Is(".") && body.At(i+2).Kind == Name && body.At(i+3).Is("=") && !body.At(i+4).Is("=") {
			o.add(Declaration{Name: body[i+2].Text, Owner: owner, Line: t.Line, Head: body[i : i+3]})
		}
	}
}

func (o *Outline) add(d Declaration) { o.Declarations = append(o.Declarations, d) }
