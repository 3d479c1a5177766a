package lanes_test

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// edit is one slip in one file of a project that builds.
type edit struct {
	kind, path, content string
	// own is what the file's author must be told, if the error is theirs. others is what the authors of the files that
	// it breaks must be told otherwise.
	own, others string
}

var (
	method      = regexp.MustCompile(`(?m)^ +(?:\w+ )*[\w<>?]+ ([A-Z]\w+)(\([^()]*\))(?:;| =>|\n)`)
	recordType  = regexp.MustCompile(`record (\w+)(\([^()]*\))`)
	property    = regexp.MustCompile(`([A-Z]\w+)[,)]`)
	typeName    = regexp.MustCompile(`(?:class|record|interface|enum) (\w+)`)
	namespace   = regexp.MustCompile(`namespace ([\w.]+);`)
	using       = regexp.MustCompile(`using [\w.]+;`)
	awaitWord   = regexp.MustCompile(`await `)
	memberUse   = regexp.MustCompile(`\.([A-Z]\w+)`)
	call        = regexp.MustCompile(`(?:\.|new )([A-Z]\w+)\(`)
	creation    = regexp.MustCompile(`new ([A-Z]\w+)\(`)
	wordInAName = regexp.MustCompile(`[A-Z][a-z]*`)
)

// misname returns a name that a model might have guessed. One in six has nothing in common with the right one.
func misname(random *rand.Rand, name string) string {
	words := wordInAName.FindAllString(name, -1)
	switch random.IntN(6) {
	case 0:
		return "Get" + name
	case 1:
		return name + "Async"
	case 2:
		return name + "s"
	case 3:
		return "Fetch" + words[len(words)-1]
	case 4:
		return words[0] + "Info"
	}
	return []string{"Resolve", "Value", "Process", "Entry"}[random.IntN(4)]
}

// editor finds every place in a project at which a slip of each kind can be made.
type editor struct {
	project files
	random  *rand.Rand
	// parameters has the list of each of the project's methods and records. members has the names of those and of properties.
	parameters map[string]string
	members    map[string]bool
	types      map[string]string // the path of each
	edits      []edit
}

func editsOf(project files, random *rand.Rand, protected string) []edit {
	e := &editor{project: project, random: random, parameters: map[string]string{}, members: map[string]bool{}, types: map[string]string{}}
	sources := slices.DeleteFunc(slices.Sorted(maps.Keys(project)), func(path string) bool { return !strings.HasSuffix(path, ".cs") })
	for _, path := range sources {
		e.learn(path)
	}
	for _, path := range sources {
		if path != protected {
			e.rename(path)
			e.changeSignatures(path)
			e.drop(path)
			e.duplicate(path)
		}
	}
	return e.edits
}

func (e *editor) learn(path string) {
	for _, m := range method.FindAllStringSubmatch(e.project[path], -1) {
		e.parameters[m[1]], e.members[m[1]] = m[2], true
	}
	for _, m := range recordType.FindAllStringSubmatch(e.project[path], -1) {
		e.parameters[m[1]] = m[2]
		for _, p := range property.FindAllStringSubmatch(m[2], -1) {
			e.members[p[1]] = true
		}
	}
	for _, m := range typeName.FindAllStringSubmatch(e.project[path], -1) {
		e.types[m[1]] = path
	}
}

// each calls do for each match in a file, with its first group.
func (e *editor) each(kind, path string, pattern *regexp.Regexp, do func(m []int, name string, add adder)) {
	source := e.project[path]
	for _, m := range pattern.FindAllStringSubmatchIndex(source, -1) {
		group := m[min(2, len(m)-2):]
		do(m, source[group[0]:group[1]], func(from, to int, text, own, others string) {
			e.edits = append(e.edits, edit{kind, path, source[:from] + text + source[to:], own, others})
		})
	}
}

// adder replaces a span of the file, and adds that as an edit.
type adder = func(from, to int, text, own, others string)

func (e *editor) rename(path string) {
	word := func(name string) string { return `\b` + name + `\b` }
	for _, pattern := range []*regexp.Regexp{memberUse, method} {
		e.each("renamed member", path, pattern, func(m []int, name string, add adder) {
			if wrong := misname(e.random, name); e.members[name] {
				add(m[2], m[3], wrong, word(name), word(wrong))
			}
		})
	}
	e.each("renamed type", path, creation, func(m []int, name string, add adder) {
		if e.types[name] != "" {
			add(m[2], m[3], misname(e.random, name), word(name), "")
		}
	})
}

func (e *editor) changeSignatures(path string) {
	const kind = "changed signature"
	e.each(kind, path, method, func(m []int, name string, add adder) {
		old := e.project[path][m[4]:m[5]]
		longer := strings.Replace(strings.TrimSuffix(old, ")")+", bool strict)", "(, ", "(", 1)
		add(m[4], m[5], longer, regexp.QuoteMeta(name+old), regexp.QuoteMeta(name+longer))
	})
	e.each(kind, path, call, func(m []int, name string, add adder) {
		if list := e.parameters[name]; list != "" && list != "()" {
			add(m[1], m[1], "true, ", regexp.QuoteMeta(name+list), "")
		}
	})
}

func (e *editor) drop(path string) {
	e.each("dropped using", path, using, func(m []int, line string, add adder) { add(m[0], m[1], "", regexp.QuoteMeta(line), "") })
	e.each("dropped await", path, awaitWord, func(m []int, _ string, add adder) { add(m[0], m[1], "", `\bawait\b`, "") })
}

// duplicate declares each of the other files' types again, in the file's own namespace.
func (e *editor) duplicate(path string) {
	spaceOf := func(path string) string { return namespace.FindString(e.project[path]) }
	for _, name := range slices.Sorted(maps.Keys(e.types)) {
		if other := e.types[name]; other != path && spaceOf(other) == spaceOf(path) {
			content := e.project[path] + "\npublic sealed record " + name + ";\n"
			e.edits = append(e.edits, edit{"duplicate type", path, content, regexp.QuoteMeta(other), regexp.QuoteMeta(path)})
		}
	}
}
