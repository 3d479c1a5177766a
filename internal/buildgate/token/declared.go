package token

// DeclaresType reports whether the name at i is that of a type which is declared there.
func (all Tokens) DeclaresType(i int) bool {
	return all[i].Kind == Name && all.At(i-1).Is("class", "struct", "interface", "enum", "record", "trait", "type") && !all.At(i-2).Is(".")
}

// DeclaresFunction reports whether the name at i is that of a function which is declared there: it follows a keyword for
// that, or its parameters are followed by a body. It goes by how most code is written, and can be wrong either way.
func (all Tokens) DeclaresFunction(i int) bool {
	before := all.At(i - 1)
	switch {
	case all[i].Kind != Name, all[i].Is("if", "for", "foreach", "while", "switch", "catch", "using", "lock", "try", "return", "func", "function", "async"):
		return false
	case before.Is("func", "fn", "def", "function"):
		return true
	case (before.Is("const", "let", "var") || before.Is(".") && all.At(i-2).Is("exports")) && all.At(i+1).Is("="):
		return all.At(i+2).Is("(", "function", "async")
	case !all.At(i+1).Is("(") || before.Is(".", "new", "if", "range", "in", "match", "while", "!", "=", "|", "@"):
		return false
	}
	const longest = 400 // of a list of parameters, so that the search stays short in any file
	end := all[:min(len(all), i+longest)].Closing(i + 1)
	isArrow := all.At(end+1).Is("=") && all.At(end+2).Is(">")
	hasReceiver := before.Is(")") && all.At(end+1).Line == all[end].Line && !all.At(end+1).Is(";", ")", ",", ".")
	return isArrow || hasReceiver || all.At(end+1).Is("{", "throws", "const", "noexcept", "where")
}
