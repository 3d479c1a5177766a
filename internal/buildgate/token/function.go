package token

import "slices"

// Function is the declaration of a function, as far as tokens show it.
type Function struct {
	Name string
	Line int
	// Owner is the class, struct, impl or namespace that it is directly in, if any.
	Owner string
	// Nested says that it is in a block that is none of those, such as another function.
	Nested bool
	// Parameters has the tokens of each, without its default value.
	Parameters []Tokens
}

// Functions lists the functions that are declared, in order. Like [Tokens.DeclaresFunction], it can be wrong either way.
func (all Tokens) Functions() []Function {
	var found []Function
	var blocks []string // the owner that each open brace starts, or ""
	opening := ""
	for i, t := range all {
		switch {
		case t.Is("class", "struct", "impl", "namespace", "record", "mod", "interface", "enum") && all.At(i+1).Kind == Name && !all.At(i-1).Is("<", ","):
			opening = all[i+1].Text
		case t.Is("{"):
			blocks, opening = append(blocks, opening), ""
		case t.Is("}") && len(blocks) > 0:
			blocks = blocks[:len(blocks)-1]
		case t.Is(";"):
			opening = ""
		case all.DeclaresType(i): // a record, or a class with a primary constructor
		case all.DeclaresFunction(i) || all.declaresUnusually(i):
			f := Function{Name: t.Text, Line: t.Line, Nested: slices.Contains(blocks, ""), Parameters: all.parametersAfter(i)}
			if len(blocks) > 0 {
				f.Owner = blocks[len(blocks)-1]
			}
			if all.At(i-1).Is(":") && all.At(i-2).Is(":") && all.At(i-3).Kind == Name { // it is defined outside its class
				f.Owner = all[i-3].Text
			}
			found, opening = append(found, f), ""
		}
	}
	return found
}

// longestSignature keeps a search short in any file.
const longestSignature = 400

// declaresUnusually knows a result's type after the parameters, and an arrow function of one parameter.
func (all Tokens) declaresUnusually(i int) bool {
	before := all.At(i - 1)
	if all[i].Kind != Name || all[i].Is("if", "for", "while", "switch", "return") {
		return false
	}
	if before.Is("const", "let", "var") {
		return all.At(i+1).Is("=") && all.At(i+3).Is("=") && all.At(i+4).Is(">")
	}
	if !all.At(i+1).Is("(") || !before.Is("auto", "{", "}", ";", "static", "public", "private", "async") {
		return false
	}
	end := all[:min(len(all), i+longestSignature)].Closing(i + 1)
	return all.At(end+1).Is(":") || before.Is("auto") && all.At(end+1).Is("-")
}

func (all Tokens) parametersAfter(name int) (parameters []Tokens) {
	all = all[name:min(len(all), name+longestSignature)]
	if all.At(1).Is("=") && all.At(3).Is("=") {
		return []Tokens{all[2:3]}
	}
	open, angles := 1, 0
	for ; open < len(all) && (angles > 0 || !all[open].Is("(")); open++ {
		angles += all.angle(open)
	}
	var current Tokens
	for i, end, inDefault := open+1, all.Closing(open), false; i <= end; i++ {
		switch {
		case i == end || all[i].Is(",") && angles <= 0:
			if len(current) > 0 {
				parameters = append(parameters, current)
			}
			current, angles, inDefault = nil, 0, false
		case all[i].Is("(", "[", "{"):
			if !inDefault {
				current = append(current, all[i])
			}
			i = min(all.Closing(i), end-1)
		case all[i].Is("=") && !all.At(i+1).Is(">"):
			inDefault = true
		case !inDefault:
			current, angles = append(current, all[i]), angles+all.angle(i)
		}
	}
	return parameters
}

// angle is 1 for a bracket that opens a type's arguments, and -1 for one that closes them.
func (all Tokens) angle(i int) int {
	switch {
	case all[i].Is("<"):
		return 1
	case all[i].Is(">") && !all.At(i-1).Is("-", "="):
		return -1
	}
	return 0
}

// Names returns the parameters' names. Each comes before a colon and its type, or else last.
func (f Function) Names(typeFollows bool) []string {
	names := make([]string, len(f.Parameters))
	for i, parameter := range f.Parameters {
		for _, t := range parameter {
			if typeFollows && t.Is(":") {
				break
			}
			if t.Kind == Name {
				names[i] = t.Text
			}
		}
	}
	return names
}
