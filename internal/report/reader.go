package report

import (
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// reader is the author whom some feedback is for.
type reader struct {
	author string
	build  api.Build
	source Source
}

func (r reader) isTold(d api.Diagnostic) bool {
	concernsEveryone := d.Path == "" || isPlacedCrash(d)
	return d.Author == r.author || concernsEveryone || slices.ContainsFunc(d.Places(), r.isOwnBuildFile) || r.nobodyCanMend(d)
}

// isOwnBuildFile reports a place such as the project that lacks a reference.
func (r reader) isOwnBuildFile(place api.Related) bool {
	return place.Author == r.author && !slices.Contains(languageOf(r.build).Extensions(), strings.ToLower(path.Ext(place.Path)))
}

// nobodyCanMend reports an error whose places are all in guarded files. What it misses may be anyone's to write.
func (r reader) nobodyCanMend(d api.Diagnostic) bool {
	isOpen := func(place api.Related) bool { return !r.isGuarded(place.Path) }
	return d.Severity == api.SeverityError && r.isGuarded(d.Path) && !slices.ContainsFunc(d.Places(), isOpen)
}

func (r reader) isGuarded(path string) bool {
	if buildgate.Protects(r.build.Protect, path) {
		return true
	}
	if r.source == nil {
		return false
	}
	content, submitted := r.source(path)
	return submitted && content == nil
}
