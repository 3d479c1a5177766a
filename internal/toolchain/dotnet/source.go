package dotnet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// splitLines splits a file where the compiler does.
func splitLines(content []byte) []string {
	return strings.Split(lineBreaks.Replace(text.String(content)), "\n")
}

// renumbering matches a #line directive that gives a number.
var renumbering = regexp.MustCompile(`^\s*#\s*line\s+[\d(]`)

// Lines implements toolchain.Toolchain.
func (Toolchain) Lines(content []byte) []string {
	lines := splitLines(content)
	if slices.ContainsFunc(lines, renumbering.MatchString) {
		return nil
	}
	return lines
}

// BlankSources returns the paths of the sources that have no code.
func (l *Layout) BlankSources() (paths []string) {
	for _, f := range l.Files {
		if isSource(f.Path) && kit.OnlyComments.MatchString(text.String(f.Content)) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// syntaxCode matches the codes of the lexer's and the parser's errors.
var syntaxCode = regexp.MustCompile(`^CS(10(0[0-4]|09|1[0-4]|2[24-8]|3[1-359]|4[0134]|56|7[23])|15(1[3-59]|2[4-69]|85|97)` +
	`|1646|1733|80(7[67]|8[67])|8124|8180|8635|8641|8803|899[7-9])$`)

// IsSyntaxError implements toolchain.Toolchain.
func (Toolchain) IsSyntaxError(d api.Diagnostic) bool { return syntaxCode.MatchString(d.Code) }
