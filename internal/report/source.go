package report

import (
	"sync"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// Source returns the bytes of a submitted file. It may be nil, and then no source lines are shown.
// A hidden file has nil bytes.
type Source = func(path string) ([]byte, bool)

// SourceOf returns a source that calls load only once a line is to be shown. If that fails, the report is made without
// source lines, since the verdict matters more.
func SourceOf(load func() ([]api.File, error)) Source {
	files := sync.OnceValue(func() map[string]api.File {
		list, _ := load()
		byPath := make(map[string]api.File, len(list))
		for _, f := range list {
			byPath[f.Path] = f
		}
		return byPath
	})
	return func(path string) ([]byte, bool) {
		f, ok := files()[path]
		if f.Hidden {
			return nil, true
		}
		content, err := f.Bytes()
		return content, ok && err == nil
	}
}

// languageOf returns a build's toolchain. One that only a newer service knows is read as the default one.
func languageOf(build api.Build) toolchain.Toolchain {
	if language, known := registry.Find(build.Toolchain); known {
		return language
	}
	return registry.Languages[0]
}

// AuthorsOf returns a build's authors, for [FeedbackOptions]. It is nil if the files cannot be loaded.
func AuthorsOf(build api.Build, load func() ([]api.File, error)) []string {
	files, err := load()
	if err != nil {
		return nil
	}
	var job buildgate.Job
	for _, f := range files {
		job.Files = append(job.Files, buildgate.File{Author: f.Author})
	}
	for glob, author := range build.Owners {
		job.Owners = append(job.Owners, buildgate.Owner{Glob: glob, Author: author})
	}
	return job.Authors()
}
