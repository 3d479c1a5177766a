package node

import (
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

var (
	importOf = regexp.MustCompile("\\b(?:from|import|require)[\\s(]*[\"'`][^\"'`\\n]*")
	// startsItself matches a file that has a worker or a child process run it again.
	startsItself = regexp.MustCompile(`(?:\b(?:Worker|fork)\(|\[)\s*(?:new URL\(|fileURLToPath\()?(?:__filename|import\.meta\.(?:url|filename))|\bcluster\.fork\(`)
)

// seal returns the guarded sources, with what was compiled from them, for the runner's standard input. It takes the
// hidden ones off the disk, except those that the tests open or start by their paths, and what those import.
func (l language) seal(b *kit.Build, program *run.Program, tests []string) []byte {
	if !slices.ContainsFunc(tests, b.Job.Guards) {
		return nil
	}
	guarded := slices.DeleteFunc(slices.Clone(b.Sources), func(p string) bool { return !b.Job.Guards(p) || kit.InFolder(p, "node_modules") })
	mentions := kit.MentionsIn(b.Job, slices.Concat(l.Own, l.Companions), importOf)
	opened := slices.DeleteFunc(slices.Clone(guarded), func(p string) bool {
		return !kit.Holding(b.Job, startsItself)(p) && (kit.Holding(b.Job, usesRunner)(p) || !mentions.IsData(p))
	})
	for i := 0; i < len(opened); i++ {
		for _, p := range guarded {
			if mentions.Imports(opened[i], p) && !slices.Contains(opened, p) {
				opened = append(opened, p)
			}
		}
	}
	var all, shown []string
	for _, p := range guarded {
		if all = append(all, p, scriptOf(p)); !b.IsHidden(p) || slices.Contains(opened, p) {
			shown = append(shown, p, scriptOf(p))
		}
	}
	whole := program.Files
	stdin := kit.Seal(program, all)
	for i, f := range whole {
		if slices.Contains(shown, f.Path) {
			program.Files[i] = f
		}
	}
	return stdin
}
