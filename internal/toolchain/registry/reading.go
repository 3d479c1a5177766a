package registry

import (
	"sync"

	"github.com/buildgate/buildgate/internal/buildgate"
)

// LanguageOf says how to read the source at a path, whichever toolchain builds the job. It is empty for any other file.
func LanguageOf(path string) buildgate.Language {
	for _, isOf := range []func(buildgate.Toolchain, string) bool{buildgate.IsSource, buildgate.Compiles} {
		for i, language := range Languages {
			if isOf(language.Toolchain, path) {
				return readings()[i]
			}
		}
	}
	return buildgate.Language{}
}

var readings = sync.OnceValue(func() (all []buildgate.Language) {
	for _, language := range Languages {
		all = append(all, buildgate.Language{Language: language.Profile().Text, Toolchain: language.Toolchain})
	}
	return all
})
