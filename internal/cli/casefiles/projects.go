package casefiles

import (
	"context"
	"path"
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/folder"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

var (
	// toolsOwn matches the names that only look like half of a case: a template such as config.h.in, a packager's list, or a.out.
	toolsOwn   = regexp.MustCompile(`(?i)(^|/)([^/]+\.[a-z][a-z+]*|manifest|makefile|doxyfile|configure|config|[^/]*requirements[^/]*|constraints|requirements/[^/]*)\.in$|(^|/)(a|coverage|cover|gmon|nohup)\.out$`)
	testCode   = regexp.MustCompile(`(?i)^test[_-]|[_.-](test|spec)\.|(?-i:Tests?)\.`)
	testFolder = regexp.MustCompile(`(?i)(^|[/._])(tests?|spec)_*/`)
)

// IsTestCode reports a source that is named or placed as a suite's.
func IsTestCode(name string) bool {
	return (testCode.MatchString(path.Base(name)) || testFolder.MatchString(name)) &&
		slices.ContainsFunc(registry.Languages, func(l toolchain.Language) bool { return buildgate.IsSource(l, name) })
}

// UnlessProjects returns no cases if the files are plainly a project's own: there is a manifest and test code, and every
// pair is where a suite keeps its data.
func (s Set) UnlessProjects(ctx context.Context, paths []string) (Set, error) {
	if len(s.pairs)+len(s.lone) == 0 || slices.ContainsFunc(s.pairs, func(p pair) bool { return !buildgate.IsTestData(p.name) }) {
		return s, nil
	}
	has := func(is func(toolchain.Language, string) bool) func(string) bool {
		return func(name string) bool {
			return slices.ContainsFunc(registry.Languages, func(l toolchain.Language) bool { return is(l, name) })
		}
	}
	isManifest := has(toolchain.Language.IsManifest)
	isTest := has(func(l toolchain.Language, name string) bool {
		return buildgate.IsSource(l, name) && testCode.MatchString(name)
	})
	found, err := folder.Find(ctx, paths, folder.Search{Wanted: func(name string) bool { return isManifest(name) || isTest(name) }})
	among := func(is func(string) bool) bool {
		return slices.ContainsFunc(found, func(f folder.Found) bool { return is(path.Base(f.Name)) })
	}
	if among(isManifest) && among(isTest) {
		return Set{}, err
	}
	return s, err
}
