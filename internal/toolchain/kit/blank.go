package kit

import (
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate/text"
)

// OnlyComments matches a source that has only white space and comments, as C writes them.
var OnlyComments = regexp.MustCompile(`^(?:[\s\pZ\x{FEFF}\x1a]|//[^\n\r\x{85}\x{2028}\x{2029}]*(?:[\n\r\x{85}\x{2028}\x{2029}]|$)|/\*(?:[^*]|\*+[^*/])*\*+/)*$`)

// blankSources returns the paths of the sources that have no code, and should have some.
func (c Compiler) blankSources(b *Build) []string {
	return slices.DeleteFunc(slices.Clone(b.Sources), func(p string) bool {
		f, _ := b.Job.File(p)
		source := text.String(f.Content)
		if c.LacksCode != nil {
			return !c.LacksCode(p, source)
		}
		return !OnlyComments.MatchString(source)
	})
}
