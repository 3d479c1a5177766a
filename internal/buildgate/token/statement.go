package token

import (
	"slices"
	"strings"
)

// statement is one item of a scope.
type statement struct {
	// head is the start of all, up to its value or its block. block has what is inside that, and is nil if there is none.
	all, head, block Tokens
	isImport         bool
}

// decoration measures an attribute, a decorator, a label or a list of template parameters at the start of the code.
func (o *Outline) decoration(code Tokens) int {
	switch first, second := code[0], code.At(1); {
	case first.Is("#") && second.Is("["):
		return code.Closing(1) + 1
	case first.Is("#") && second.Is("!") && code.At(2).Is("["):
		return code.Closing(2) + 1
	case first.Is("[") && !o.grammar.LinesEnd:
		return code.Closing(0) + 1
	case first.Is("public", "private", "protected") && second.Is(":"):
		return 2
	case first.Is("template") && second.Is("<"):
		return code.afterAngles(1)
	case first.Is("@") && second.Kind == Name && !second.Is("interface"):
		end := 2
		for code.At(end).Is(".") && end+1 < len(code) {
			end += 2
		}
		if code.At(end).Is("(") {
			return code.Closing(end) + 1
		}
		return end
	}
	return 0
}

// afterAngles returns the place after the type arguments that open at i.
func (all Tokens) afterAngles(i int) int {
	all = all[:min(len(all), i+longestSignature)]
	for depth := 0; i < len(all); i++ {
		if depth += all.angle(i); depth <= 0 || all[i].Is(";", "{") {
			return i + 1
		}
	}
	return len(all)
}

// statement returns the one that the code starts with.
func (o *Outline) statement(code Tokens, in scope) statement {
	if code[0].Is("#") && !o.grammar.LinesEnd { // a line for the preprocessor
		end := 1
		for end < len(code) && (code[end].Line == code[end-1].Line || code[end-1].Is(`\`)) {
			end++
		}
		return statement{all: code[:end], head: code[:end], isImport: code.At(1).Is("include")}
	}
	s, headEnd, angles, end := statement{isImport: startsImport(code)}, -1, 0, 0
	for ended := false; end < len(code) && !ended; end++ {
		switch t := code[end]; {
		case t.Is("{") && !o.grammar.Indents:
			closing := code.Closing(end)
			if !s.isImport && (headEnd >= 0 || !o.isTypeLiteral(code, end)) {
				if s.block == nil {
					s.block = code[end+1 : max(closing, end+1)]
				}
				if ended = headEnd < 0; ended {
					headEnd = end
				}
			}
			end = closing
		case t.Is("(", "[", "{"):
			end = code.Closing(end)
		case t.Is(";"), t.Is(",") && in.isList && angles <= 0:
			ended = true
		case headEnd < 0 && angles <= 0 && (t.Is("=") || o.grammar.Indents && t.Is(":") && code[0].Is("def", "class", "async")):
			headEnd = end
		case headEnd < 0:
			angles += code.angle(end)
		}
		ended = ended || o.lineEnds(code, end)
	}
	if headEnd < 0 {
		headEnd = len(trimEnd(code[:end]))
	}
	if o.grammar.Indents && code[end-1].Is(":") {
		s.block = o.indented(code, end)
		end += len(s.block)
	}
	s.all, s.head = code[:end], code[:headEnd]
	s.isImport = s.isImport || code.At(headEnd+1).Is("require") && code.At(headEnd+2).Is("(")
	return s
}

func startsImport(code Tokens) bool {
	i := 0
	if code[0].Is("pub", "global", "export") {
		i++
	}
	if i == 1 && code.At(1).Is("(") { // as in pub(crate)
		i = code.Closing(1) + 1
	}
	if code[0].Is("export") && code.At(1).Is("{", "*") { // it hands on what another module has
		return code.At(code.Closing(1) + 1).Is("from")
	}
	if code[0].Is("const", "let", "var") && code.At(1).Is("{") {
		return code.At(code.Closing(1) + 2).Is("require")
	}
	return code.At(i).Is("import", "from", "use", "using") && !code.At(i+1).Is("=", ":") && (!code.At(i+1).Is("(") || code[0].Is("import"))
}

// isTypeLiteral reports a brace in a signature that opens a type, and not the declaration's own block.
func (o *Outline) isTypeLiteral(code Tokens, i int) bool {
	if o.grammar.TypesLast {
		return code.At(i-1).Is("struct", "interface") && !code[0].Is("type")
	}
	return code.At(i-1).Is(":", "|", "&", "<")
}

// lineEnds reports whether a statement ends after the token at i, because its line does.
func (o *Outline) lineEnds(code Tokens, i int) bool {
	next := code.At(i + 1)
	switch {
	case !o.grammar.LinesEnd || i+1 >= len(code) || code[i].Is(`\`):
		return false
	case i == 0 && o.grammar.TypesLast && code[0].Is("import", "const", "var", "type"): // that of a group is on a line above
		return false
	case !strings.Contains(o.source[code[i].end:next.start], "\n"):
		return false
	}
	return o.grammar.Indents || !code[i].Is("=", ",", "+", "|", "&", ".", "?", ":") && !next.Is("{", ".", "|", "&", "?", ":", "extends", "implements")
}

// indented returns the tokens from i on that are indented further than the code's first line.
func (o *Outline) indented(code Tokens, i int) Tokens {
	column := func(t Token) int { return int(t.start) - strings.LastIndexByte(o.source[:t.start], '\n') }
	end, outer := i, column(code[0])
	for ; end < len(code) && (!o.lineEnds(code, end-1) || column(code[end]) > outer); end++ {
		if code[end].Is("(", "[", "{") {
			end = code.Closing(end)
		}
	}
	return code[i:end]
}

func trimEnd(all Tokens) Tokens {
	if all.At(len(all)-1).Is(";", ",") {
		return all[:len(all)-1]
	}
	return all
}

// typeKeyword returns the place of the word with which a head declares a type or a namespace, or -1.
func typeKeyword(head Tokens) int {
	for i := 0; i < len(head); i++ {
		switch t, next := head[i], head.At(i+1); {
		case t.Is("pub") && next.Is("("):
			i = head.Closing(i + 1)
		case t.Is("enum", "record") && next.Is("class", "struct"):
		case t.Is("impl"), t.Is("struct", "enum", "union") && i == len(head)-1:
			return i
		case t.Is("class", "struct", "interface", "enum", "record", "trait", "type", "union", "namespace", "mod", "module") && next.Kind == Name:
			// In "struct node *first(void)", the type is only used.
			if t.Is("struct", "enum", "union") && (head.At(i+2).Is("*") || head.At(i+2).Kind == Name && head.At(i+3).Is("(")) {
				return -1
			}
			return i
		case t.Kind == Mark && !t.Is("@"), t.Is("fn", "func", "def", "function", "var", "let"):
			return -1
		}
	}
	return -1
}

// functionName returns the place of the name of the function that a head declares, or -1.
func (o *Outline) functionName(head Tokens, in scope) int {
	if i := slices.IndexFunc(head, func(t Token) bool { return t.Is("fn", "func", "def", "function", "macro_rules") }); i >= 0 && !head.At(i-1).Is(":", "(", ",") {
		if i++; head.At(i).Is("(") && i == 1 && o.grammar.TypesLast {
			i = head.Closing(i) + 1
		} else if head.At(i).Is("*", "!") {
			i++
		}
		if head.At(i).Kind == Name && (head.At(i+1).Is("(", "<", "[") || head.At(i-1).Is("!")) {
			return i
		}
	}
	// Where a file's top can hold a call, only a member's name and parameters make a declaration.
	if o.grammar.Indents || o.grammar.LinesEnd && in.owner == "" && !in.isList || head[0].Kind != Name && !head[0].Is("*", "~", "#") {
		return -1
	}
	for i := 0; i < len(head); i++ {
		open := i + 1
		if head[i].Kind == Name && head.At(open).Is("<") {
			open = head.afterAngles(open)
		}
		switch {
		case head[i].Is(":") && !head.At(i+1).Is(":") && !head.At(i-1).Is(":"), o.grammar.TypesLast && i > 0:
			return -1
		case head[i].Kind != Name || !head.At(open).Is("("):
			i = open - 1
		default:
			// Before the name may stand a macro or a modifier with parentheses of its own.
			closing := head.Closing(open)
			after := head.At(closing + 1)
			if o.grammar.TypesLast || isMacro(after) && !isMacro(head[i]) || after.Kind != Name && !after.Is("*") || after.Is("const", "throws", "where", "noexcept", "override", "final", "default") {
				return i
			}
			i = closing
		}
	}
	return -1
}

// valueName returns the place of the name of the variable, the constant or the field that a statement declares, or -1.
func (o *Outline) valueName(s statement, in scope) int {
	head := s.head
	hasKeyword := slices.ContainsFunc(head[:min(len(head), 3)], func(t Token) bool { return t.Is("const", "let", "var") })
	isAssigned := s.all.At(len(head)).Is("=") && (head.At(len(head)-1).Kind == Name || head.At(1).Is(":"))
	switch {
	case head[0].Is("package", "return", "if", "for", "while", "else", "pass", "friend") || head[0].Kind != Name && !head[0].Is("#"):
		return -1
	case o.grammar.LinesEnd && !in.isBare && !hasKeyword && !isAssigned:
		return -1
	case o.grammar.TypesLast && hasKeyword && head.At(1).Kind == Name:
		return 1
	case o.grammar.TypesLast:
		return 0
	}
	name := lastName(head)
	if head.At(name-1).Is(".") && !head.At(name-2).Is("exports", "prototype") || o.grammar.LinesEnd && head.At(name+1).Is("(", "[") {
		return -1
	}
	return name
}

// lastName returns the place of the last name outside brackets, before any type that follows a colon, or -1.
func lastName(head Tokens) int {
	name := -1
	for i := 0; i < len(head); i++ {
		switch t := head[i]; {
		case t.Is("(", "[", "{"):
			i = head.Closing(i)
		case t.Is("<"):
			i = head.afterAngles(i) - 1
		case t.Is(":") && head.At(i+1).Is(":"):
			i++
		case t.Is(":", "where"):
			return name
		case t.Kind == Name:
			name = i
		}
	}
	return name
}

// lambdaHead measures the start of a value that is a function, from its "=" to the end of its parameters. It is 0 for any other.
func lambdaHead(value Tokens) int {
	i := 1
	for value.At(i).Is("async", "function") || value.At(i-1).Is("function") && value.At(i).Kind == Name {
		i++
	}
	end := value[:min(len(value), i+longestSignature)].Closing(i) + 1
	isArrow := value.At(end).Is("=") && value.At(end+1).Is(">") || value.At(i).Is("(") && value.At(end).Is(":")
	if value.At(0).Is("=") && (isArrow || i > 1 && value.At(i).Is("(")) {
		return end
	}
	return 0
}

// isMacro reports a name in capitals.
func isMacro(t Token) bool {
	return t.Kind == Name && len(t.Text) > 2 && t.Text == strings.ToUpper(t.Text)
}
