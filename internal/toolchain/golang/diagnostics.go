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

// listed is what `go list -json` says of one package, or of one variant of it for a test.
type listed struct {
	ImportPath, Dir, Name, ForTest string
	Standard, DepOnly              bool
	// GoFiles went to the compiler, and Export is set if that accepted them.
	GoFiles []string
	Export  string
	Error   *struct{ Pos, Err string }
}

const listedFields = "ImportPath,Dir,Name,ForTest,Standard,DepOnly,GoFiles,Export,Error"

// sources returns the package's files by their submitted paths. It leaves out what the go command generated.
func (p listed) sources() []string {
	var paths []string
	for _, file := range p.GoFiles {
		if submitted, ok := strings.CutPrefix(path.Join(p.Dir, file), guest.WorkDir+"/"); ok && !path.IsAbs(file) {
			paths = append(paths, submitted)
		}
	}
	return paths
}

// placed is the one form in which the compiler gives a position: its column, if it has one, counts bytes.
var placed = regexp.MustCompile(`(?s)^([^:\t\n]+):(\d{1,9})(?::(\d{1,9}))?: (.*)$`)

// diagnoser turns what the go command says of a package into diagnostics.
type diagnoser struct {
	module *module
	lines  map[string][]string // of the files that were looked at, as bytes
}

// read takes one entry for each line that is not indented. One with no position goes on the package's first file.
func (r *diagnoser) read(said string, about listed) []api.Diagnostic {
	var entries []string
	for line := range strings.SplitSeq(strings.TrimSpace(said), "\n") {
		switch {
		case strings.HasPrefix(line, "# "): // the package's name
		case strings.HasPrefix(line, "\t") && len(entries) > 0:
			entries[len(entries)-1] += "\n" + line
		default:
			entries = append(entries, line)
		}
	}
	list := make([]api.Diagnostic, len(entries))
	for i, entry := range entries {
		list[i] = r.diagnostic(strings.ReplaceAll(entry, guest.WorkDir+"/"+r.prefix(), ""), about)
	}
	return list
}

// prefix is what stands before a path that is relative to the module.
func (r *diagnoser) prefix() string { return strings.TrimPrefix(r.module.dir+"/", "./") }

func (r *diagnoser) diagnostic(entry string, about listed) api.Diagnostic {
	d := api.Diagnostic{Severity: api.SeverityError, Code: name, Origin: api.OriginCompiler, Message: entry}
	m := placed.FindStringSubmatch(entry)
	if m == nil {
		if sources := about.sources(); len(sources) > 0 {
			d.Path = sources[0]
		}
		return d
	}
	d.Path, d.Message = path.Join(r.module.dir, m[1]), m[4]
	d.Line, _ = strconv.Atoi(m[2])
	bytes, _ := strconv.Atoi(m[3]) // the compiler gives none past the 254th byte of a line
	d.Column = r.column(d.Path, d.Line, bytes)
	return d
}

// column turns a column in bytes into one in UTF-16 units. A byte order mark counts as none.
func (r *diagnoser) column(file string, line, bytes int) int {
	lines, known := r.lines[file]
	if !known {
		content, _ := r.module.content(file)
		lines = strings.Split(string(content), "\n")
		r.lines[file] = lines
	}
	if bytes < 1 || line < 1 || line > len(lines) || bytes-1 > len(lines[line-1]) {
		return bytes
	}
	before := strings.TrimPrefix(lines[line-1][:bytes-1], "\uFEFF")
	return len(utf16.Encode([]rune(before))) + 1
}
