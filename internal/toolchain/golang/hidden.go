package golang

import (
	"bytes"
	"slices"

	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// refuseReaders fails the build where a package embeds a hidden source, and an unguarded file of it embeds anything.
func (b *build) refuseReaders() {
	var refused []string
	for _, p := range b.packages {
		if !slices.ContainsFunc(p.submitted(p.EmbedFiles), func(file string) bool { return b.IsHidden(file) && kit.HasExtension(file, []string{".go"}) }) {
			continue
		}
		for _, source := range p.sources() {
			f, _ := b.Job.File(source)
			if before, _, embeds := bytes.Cut(f.Content, []byte("//go:embed")); embeds && !b.Job.Guards(source) && !slices.Contains(refused, source) {
				refused = append(refused, source)
				b.RefuseReader("go", source, 1+bytes.Count(before, []byte("\n")))
			}
		}
	}
}
