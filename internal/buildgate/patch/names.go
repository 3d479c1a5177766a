package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const noFile = "/dev/null"

func (t *tidier) headerHas(start string) bool {
	return slices.ContainsFunc(t.header, func(line string) bool { return strings.HasPrefix(line, start) })
}

// flushHeader writes a header that no hunk follows, as that of a rename or an empty file.
func (t *tidier) flushHeader() {
	if name, bare := t.unprefixedName(); bare {
		t.header[0] = gitHeader + gitName("a/", name) + " " + gitName("b/", name) + "\n"
	}
	t.out.WriteString(strings.Join(t.header, ""))
	t.header = nil
}

// unprefixedName reports a header with the same name twice, as `git diff --no-prefix` writes it.
func (t *tidier) unprefixedName() (name string, bare bool) {
	if t.header == nil {
		return "", false
	}
	names := strings.TrimSpace(t.header[0][len(gitHeader):])
	first := names[:len(names)/2]
	return unquote(first), names == first+" "+first
}

// writeNames writes Git's header for the file that a "---" line and a "+++" line name.
func (t *tidier) writeNames(oldLine, newLine string) {
	from, to := t.readNames(oldLine, newLine)
	name := cmp.Or(to, from)
	header := gitHeader + gitName("a/", cmp.Or(from, to)) + " " + gitName("b/", name) + "\n"
	switch verb := "rename"; {
	case from == "":
		header += "new file mode 100644\n"
	case to == "":
		header += "deleted file mode 100644\n"
	case from != to:
		if t.headerHas("copy ") {
			verb = "copy"
		}
		header += fmt.Sprintf("%s from %s\n%s to %s\n", verb, gitName("", from), verb, gitName("", to))
	}
	for _, line := range t.header { // the parser reads from a mode what kind of file it is
		if fields := strings.Fields(line); slices.Contains([]string{"120000", "160000"}, fields[len(fields)-1]) && extendedHeader.MatchString(line) {
			header += "new mode " + fields[len(fields)-1] + "\n"
		}
	}
	t.out.WriteString(header)
	t.header, t.file, t.hunks = nil, name, 0
}

// readNames returns the paths before and after the change. That of a file which does not exist then is empty.
func (t *tidier) readNames(oldLine, newLine string) (from, to string) {
	from, fromStamp := nameIn(oldLine)
	to, toStamp := nameIn(newLine)
	if t.header != nil && !mentions(t.header[0], from) && !mentions(t.header[0], to) { // it is another file's
		t.flushHeader()
	}
	fromTop, fromRest, _ := strings.Cut(from, "/")
	toTop, toRest, _ := strings.Cut(to, "/")
	_, bare := t.unprefixedName()
	switch {
	case bare:
	case fromTop == "a" && toTop == "b", to == "" && (fromTop == "a" || t.header != nil), from == "" && (toTop == "b" || t.header != nil):
		from, to = cmp.Or(fromRest, from), cmp.Or(toRest, to)
	case t.headerHas("rename "), t.headerHas("copy "):
	case fromRest == toRest && fromRest != "" && fromTop != toTop: // two folders were compared
		from, to = fromRest, toRest
	case from != "" && to != "": // a file was compared with its copy, such as app.orig
		from = to
	}
	// `diff -N` marks a file that does not exist by its time.
	if strings.HasPrefix(fromStamp, "1970-01-01 00:00:00") {
		from = ""
	} else if strings.HasPrefix(toStamp, "1970-01-01 00:00:00") {
		to = ""
	}
	return from, to
}

func mentions(header, name string) bool {
	return name != "" && (strings.Contains(header, name[strings.LastIndexByte(name, '/')+1:]) || strings.Contains(header, `"`))
}

// nameIn reads a line such as "--- a/app.txt", and the time that may follow a tab.
func nameIn(line string) (name, stamp string) {
	name, stamp, _ = strings.Cut(line[len("--- "):], "\t")
	if name = unquote(strings.TrimSpace(name)); name == noFile || name == "a"+noFile || name == "b"+noFile {
		return "", ""
	}
	return name, stamp
}

func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// gitName quotes a path as Git does, with every byte in octal that could be misread.
func gitName(prefix, name string) string {
	var b strings.Builder
	for _, c := range []byte(prefix + name) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return `"` + b.String() + `"`
}
