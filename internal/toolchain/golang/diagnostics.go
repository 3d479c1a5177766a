package golang

import (
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

const byteOrderMark = "\uFEFF"

// placed is the one form in which the compiler gives a position: its column, if it has one, counts bytes.
var placed = regexp.MustCompile(`(?s)^([^:\t\n]+):(\d{1,9})(?::(\d{1,9}))?: (.*)$`)

// otherPlace is how it names the first of two declarations: on a line of its own, or for a method in the message.
var otherPlace = regexp.MustCompile(`(?:\n\t| already declared at )([^:\t\n]+):(\d{1,9})(?::(\d{1,9}))?(?:: other declaration|$)`)

var workDir = regexp.MustCompile(guest.WorkDir + `\b`)

// diagnoser turns what the go command says of a package into diagnostics.
type diagnoser struct {
	module *module
	lines  map[string][]string // of the files that were looked at, as bytes
}

// read takes what the compiler, the assembler or the linker printed: one entry for each line that is not indented.
func (r *diagnoser) read(said string, about listed) []api.Diagnostic {
	var entries []string
	for line := range strings.SplitSeq(strings.TrimSpace(said), "\n") {
		switch {
		case strings.HasPrefix(line, "# "): // the package's name
		case strings.HasPrefix(line, "asm: assembly of ") && len(entries) > 0: // a summary of the errors before it
		case strings.HasPrefix(line, "\t") && len(entries) > 0:
			entries[len(entries)-1] += "\n" + line
		default:
			entries = append(entries, line)
		}
	}
	list := make([]api.Diagnostic, len(entries))
	for i, entry := range entries {
		list[i] = r.diagnostic(entry, about)
		list[i].Column = r.column(list[i], true)
		list[i].SetPlaces(r.otherDeclarations(list[i].Message))
	}
	return list
}

// otherDeclarations returns the submitted places that a message on a clash names.
func (r *diagnoser) otherDeclarations(message string) (places []api.Related) {
	for _, m := range otherPlace.FindAllStringSubmatch(message, 1) {
		other := api.Diagnostic{Path: path.Join(r.module.dir, m[1])}
		other.Line, _ = strconv.Atoi(m[2])
		other.Column, _ = strconv.Atoi(m[3])
		if r.linesOf(other.Path) != nil {
			places = append(places, api.Related{Path: other.Path, Line: other.Line, Column: r.column(other, true), Message: "the other declaration"})
		}
	}
	return places
}

// readOwn takes an error of the go command's own. Unlike the compiler, it does not count a byte order mark.
func (r *diagnoser) readOwn(about listed) api.Diagnostic {
	d := r.diagnostic(strings.TrimPrefix(about.Error.Pos+": "+about.Error.Err, ": "), about)
	d.Column = r.column(d, false)
	return d
}

// diagnostic leaves the column in bytes. An entry goes on the package's first file if it has no position, or if a
// //line directive has given it one in a file that was not submitted.
func (r *diagnoser) diagnostic(entry string, about listed) api.Diagnostic {
	d := api.Diagnostic{Severity: api.SeverityError, Code: name, Origin: api.OriginCompiler, Message: r.scrub(entry)}
	m := placed.FindStringSubmatch(d.Message)
	if m != nil && r.linesOf(path.Join(r.module.dir, m[1])) != nil {
		d.Path, d.Message = path.Join(r.module.dir, m[1]), m[4]
		d.Line, _ = strconv.Atoi(m[2])
		d.Column, _ = strconv.Atoi(m[3]) // the compiler gives none past the 254th byte of a line
	} else if paths := append(about.sources(), about.ignored()...); len(paths) > 0 {
		d.Path = paths[0]
	}
	return d
}

// scrub makes the sandbox's paths relative to the module, as those that the compiler prints are.
func (r *diagnoser) scrub(said string) string {
	up := "."
	if r.module.dir != "." {
		up = path.Clean(strings.Repeat("../", strings.Count(r.module.dir, "/")+1))
	}
	said = strings.ReplaceAll(said, path.Join(guest.WorkDir, r.module.dir)+"/", "")
	return workDir.ReplaceAllLiteralString(said, up)
}

// linesOf returns nil for a file that was not submitted.
func (r *diagnoser) linesOf(file string) []string {
	lines, known := r.lines[file]
	if known {
		return lines
	}
	if content, submitted := r.module.content(file); submitted {
		lines = strings.Split(string(content), "\n")
	}
	r.lines[file] = lines
	return lines
}

// column turns a diagnostic's column in bytes into one in UTF-16 units, in which a byte order mark counts as none.
func (r *diagnoser) column(d api.Diagnostic, countsMark bool) int {
	lines := r.linesOf(d.Path)
	if d.Column < 1 || d.Line < 1 || d.Line > len(lines) {
		return d.Column
	}
	line := lines[d.Line-1]
	if !countsMark {
		line = strings.TrimPrefix(line, byteOrderMark)
	}
	if d.Column-1 > len(line) {
		return d.Column
	}
	before := strings.TrimPrefix(line[:d.Column-1], byteOrderMark)
	return len(utf16.Encode([]rune(before))) + 1
}
