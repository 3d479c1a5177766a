package rounds

import (
	"cmp"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
)

// maxVersions bounds what a job stores of its history.
const maxVersions = 100

// NewHistory returns the history of a round whose Changed is set. It reads no content, so it costs a build that passes next to
// nothing. deleters has who deleted a file, where that is known.
func NewHistory(job, from *buildgate.Job, base api.Build, deleters map[string]string, all buildgate.Toolchains) buildgate.History {
	var h buildgate.History
	for _, path := range job.Changed {
		old, existed := from.File(path)
		now, exists := job.File(path)
		author := job.WriterOf(path)
		if !exists {
			author = cmp.Or(deleters[path], from.WriterOf(path))
		}
		if author != "" {
			h.Authors = append(h.Authors, author)
		}
		steers := existed && !old.Inert || exists && !now.Inert
		isSource := slices.ContainsFunc(all, func(t buildgate.Toolchain) bool { return buildgate.Compiles(t, path) })
		if (isSource || steers) && !old.Hidden && !now.Hidden && len(h.Versions) < maxVersions {
			file := buildgate.File{Path: path, Digest: old.Digest, Size: old.Size, Content: old.Content}
			h.Versions = append(h.Versions, buildgate.Version{File: file, ChangedBy: author})
		}
	}
	h.Authors = slices.Compact(slices.Sorted(slices.Values(h.Authors)))
	if judge.Compiled(base.Result) {
		return h
	}
	for _, v := range from.History.Versions {
		if now, _ := job.File(v.Path); !now.Hidden && len(h.Versions) < maxVersions {
			v.Older = true
			h.Versions = append(h.Versions, v)
		}
	}
	return h
}
