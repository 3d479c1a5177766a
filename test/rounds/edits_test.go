package rounds

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
)

// style says how to break a language's code. It goes by patterns of its own, so that it shares no mistake with the gate.
type style struct {
	// function matches a declaration up to where a first parameter would go. other matches that of a type or a constant.
	// The first group of each that matched is the name.
	function, other, imports string
	parameter, duplicate     string
}

const (
	cFunction      = `(?m)^ *(?:[\w:<>]+(?:\([\w *]+\))?[ *&]+)+(\w+)\(`
	memberFunction = `(?m)^\s*(?:public|static|protected|internal) [\w<>\[\],.? ]*?\b(\w+)\(`
	scriptFunction = `(?m)^(?:export )?(?:async )?function (\w+)\(|^export (?:const|let) (\w+) = \(|^  (?:async )?(\w+)\(`
	scriptImport   = `(?m)^(?:import .* from .*|const .* = require\(.*)\n`
	include        = `(?m)^#include .*\n`
)

var styles = map[string]style{
	"dotnet":     {memberFunction, `\b(?:class|interface|enum|record) (\w+)`, `(?m)^using [\w.]+;\n`, "int extra", "class %s { }"},
	"go":         {`(?m)^func (?:\([^)]*\) )?(\w+)\(`, `(?m)^(?:type|const|var) (\w+)`, `(?m)^(?:\t|import )"[\w./-]+"\n`, "extra int", "func %s() {}"},
	"python":     {`(?m)^ *def (\w+)\((?:self, )?`, `(?m)^class (\w+)|^([A-Z_]+) =`, `(?m)^(?:from \S+ )?import [^(\n]+\n`, "extra", "def %s(): pass"},
	"typescript": {scriptFunction, `(?m)^export (?:class|interface|type|const|enum) (\w+)`, scriptImport, "extra: symbol", "function %s() {}"},
	"javascript": {scriptFunction, `(?m)^export (?:class|const|let) (\w+)`, scriptImport, "extra", "function %s() {}"},
	"java":       {memberFunction, `\b(?:class|interface|enum|record) ([A-Z]\w+)`, `(?m)^import .*;\n`, "int extra", "class %s { }"},
	"rust":       {`\bfn (\w+)\((?:&(?:mut )?self, )?`, `\bpub(?:\(crate\))? (?:struct|enum|trait|const) ([A-Z]\w+)`, `(?m)^use .*;\n`, "extra: u8", "fn %s() {}"},
	"cpp":        {cFunction, `(?m)^(?:class|struct|enum class|constexpr \w+) (?:[A-Z0-9_]+ )?(\w+)`, include, "int extra", "struct %s { };"},
	"c":          {cFunction, `(?m)^#define (\w+) |^} (\w+);`, include, "int extra", "int %s(void) { return 0; }"},
}

// edit is one author's change to one file.
type edit struct {
	kind, path, content string
	// mend is a pattern for what whoever has to act must be told.
	mend string
}

var kinds = []string{"rename", "signature", "import", "duplicate"}

// newNames have nothing in common with the old ones, so that no compiler can guess them.
var newNames = []string{"Quokka", "Zephyr", "Juniper", "Obsidian"}

// editsOf returns the edits of each kind, in a seeded order. Names that no other file has are left alone.
func editsOf(project files, s style, extensions []string) map[string][]edit {
	random, edits := rand.New(rand.NewPCG(2027, 1)), map[string][]edit{}
	add := func(e edit) { edits[e.kind] = append(edits[e.kind], e) }
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(project)), func(p string) bool { return !slices.Contains(extensions, path.Ext(p)) })
	for _, file := range paths {
		content := project[file]
		for _, m := range regexp.MustCompile(s.function+"|"+s.other).FindAllStringSubmatchIndex(content, -1) {
			group := 2 + slices.IndexFunc(m[2:], func(at int) bool { return at >= 0 })
			name := content[m[group]:m[group+1]]
			word := regexp.MustCompile(`\b` + name + `\b`)
			users := slices.DeleteFunc(slices.Clone(paths), func(p string) bool {
				return p == file || !strings.Contains(project[p], name) || !word.MatchString(project[p])
			})
			isCall := strings.Contains(content[m[0]:m[group]], "return ")
			if len(users) == 0 || isCall || slices.Contains([]string{"main", "if", "for", "while", "return", "constructor", "__init__"}, name) {
				continue
			}
			renamed := newNames[random.IntN(len(newNames))]
			if name[:1] == strings.ToLower(name[:1]) {
				renamed = strings.ToLower(renamed)
			}
			add(edit{"rename", file, word.ReplaceAllString(content, renamed), renamed})
			if rest := content[m[1]:]; strings.Contains(content[m[group]:m[1]], "(") && !strings.HasPrefix(strings.TrimLeft(rest, "&mut "), "self") {
				if rest = strings.TrimPrefix(rest, "void)"); len(rest) < len(content)-m[1] {
					rest = ")" + rest
				} else if rest[0] != ')' {
					rest = ", " + rest
				}
				add(edit{"signature", file, content[:m[1]] + s.parameter + rest, `\bextra\b`})
			}
			// The other declaration is in its own file or, where a name has to be imported, at the import.
			user := users[random.IntN(len(users))]
			line := 1 + strings.Count(project[user][:word.FindStringIndex(project[user])[0]], "\n")
			other := fmt.Sprintf(`%s|%s:%d\b`, regexp.QuoteMeta(file), regexp.QuoteMeta(user), line)
			for _, third := range users { // it may declare the name too
				if third != user {
					other += `|see ` + regexp.QuoteMeta(third)
				}
			}
			add(edit{"duplicate", user, project[user] + "\n" + fmt.Sprintf(s.duplicate, name) + "\n", other})
		}
		for _, m := range regexp.MustCompile(s.imports).FindAllStringIndex(content, -1) {
			statement, _, _ := strings.Cut(content[m[0]:m[1]], " #")
			statement, _, _ = strings.Cut(statement, " /")
			add(edit{"import", file, content[:m[0]] + content[m[1]:], regexp.QuoteMeta(strings.Join(strings.Fields(statement), " "))})
		}
	}
	for _, kind := range kinds {
		random.Shuffle(len(edits[kind]), func(i, j int) { edits[kind][i], edits[kind][j] = edits[kind][j], edits[kind][i] })
	}
	return edits
}
