package report

import (
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// reader is the author whom some feedback is for.
type reader struct {
	author string
	build  api.Build
	source Source
}

// Concerns reports whether an author's feedback has an error or a failed test in full.
func Concerns(build api.Build, source Source, author string) bool {
	to := reader{author, build, source}
	failures, others := splitFailures(build)
	isToldError := func(d api.Diagnostic) bool { return d.Severity == api.SeverityError && to.isTold(d) }
	// An error that is not listed could be anyone's.
	return build.Status == api.StatusFailed &&
		(build.Counts.Errors > len(build.Diagnostics) || slices.ContainsFunc(failures, to.canMend) || slices.ContainsFunc(others, isToldError))
}

func (r reader) isTold(d api.Diagnostic) bool {
	switch {
	case d.Path == "", isPlacedCrash(d), r.caused(d), slices.ContainsFunc(d.Places(), r.isOwnBuildFile):
		return true
	case r.nobodyCanMend(d):
		return !isOld(d) || d.Author == r.author
	}
	return d.Author == r.author
}

func isNew(d api.Diagnostic) bool { return d.New != nil && *d.New }
func isOld(d api.Diagnostic) bool { return d.New != nil && !*d.New }

// caused reports an error that a change of the reader's brought about.
func (r reader) caused(d api.Diagnostic) bool {
	return slices.ContainsFunc(d.Places(), func(place api.Related) bool { return place.Cause && place.Author == r.author })
}

// canMend reports whether the reader gets a failed test in full: their file is in its trace, or they changed something in this
// round. If that is true of nobody who could mend it, everyone does.
func (r reader) canMend(f failure) bool {
	menders := slices.Clone(r.build.ChangedBy)
	own := api.Related{Path: f.diagnostic.Path, Author: f.diagnostic.Author}
	for _, place := range slices.Concat([]api.Related{own}, f.Frames(), f.diagnostic.Places()) {
		if place.Author == r.author {
			return true
		}
		if place.Author != "" && !r.isGuarded(place.Path) {
			menders = append(menders, place.Author)
		}
	}
	return len(menders) == 0 || slices.Contains(menders, r.author)
}

// isOwnBuildFile reports a place such as the project that lacks a reference.
func (r reader) isOwnBuildFile(place api.Related) bool {
	return place.Author == r.author && registry.LanguageOf(place.Path).Toolchain == nil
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
