package golang

import (
	"path"
	"strings"

	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// listed is what `go list -json` says of one package, or of one variant of it for a test.
type listed struct {
	ImportPath, Dir, Name, ForTest string
	Standard, DepOnly              bool
	// GoFiles went to the compiler, and Export is set if that accepted them. IgnoredGoFiles were left out.
	GoFiles, IgnoredGoFiles []string
	EmbedFiles              []string
	Export                  string
	Error                   *struct{ Pos, Err string }
}

const listedFields = "ImportPath,Dir,Name,ForTest,Standard,DepOnly,GoFiles,IgnoredGoFiles,EmbedFiles,Export,Error"

// sources returns the package's files by their submitted paths.
func (p listed) sources() []string { return p.submitted(p.GoFiles) }

// ignored returns the files of the package's folder that were left out of it, by their submitted paths.
func (p listed) ignored() []string { return p.submitted(p.IgnoredGoFiles) }

// submitted leaves out what the go command generated.
func (p listed) submitted(names []string) []string {
	var paths []string
	for _, name := range names {
		if submitted, ok := strings.CutPrefix(path.Join(p.Dir, name), guest.WorkDir+"/"); ok && !path.IsAbs(name) {
			paths = append(paths, submitted)
		}
	}
	return paths
}
