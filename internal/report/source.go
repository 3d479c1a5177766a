package report

import (
	"sync"

	"github.com/buildgate/buildgate/api"
)

// Source returns the bytes of a submitted file. It may be nil, and then no source lines are shown.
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
		content, err := f.Bytes()
		return content, ok && err == nil
	}
}
