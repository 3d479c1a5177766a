package admission

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// Bounds on globs. Matching backtracks over alternatives and over "**", so those are few.
const (
	maxGlobs      = 256
	maxGlobBytes  = 1024
	maxGlobForks  = 4
	maxGlobCommas = 8
)

// addGlobs returns the sorted union of two lists of globs, with the given ones written as paths are.
func addGlobs(field string, have, given []string) ([]string, *api.Refusal) {
	globs := slices.Clone(have)
	for i, raw := range given {
		glob, refusal := cleanGlob(fmt.Sprintf("%s[%d]", field, i), raw)
		if refusal != nil {
			return nil, refusal
		}
		globs = append(globs, glob)
	}
	slices.Sort(globs)
	if globs = slices.Compact(globs); len(globs) > maxGlobs {
		return nil, api.Refuse(api.ReasonTooLarge, field, "%s has more than %d globs", field, maxGlobs).WithLimit(maxGlobs)
	}
	return globs, nil
}

func cleanGlob(target, raw string) (string, *api.Refusal) {
	glob := path.Clean(strings.ReplaceAll(raw, `\`, "/"))
	forks := strings.Count(glob, "{") + strings.Count(glob, "**")
	outside := path.IsAbs(glob) || glob == "." || strings.HasPrefix(glob+"/", "../")
	tooLarge := len(glob) > maxGlobBytes || forks > maxGlobForks || strings.Count(glob, ",") > maxGlobCommas
	if tooLarge || outside || !doublestar.ValidatePattern(glob) {
		return "", api.Refuse(api.ReasonInvalidRequest, target,
			"%s %q is not a relative glob such as \"Contracts/**\", with at most %d of \"**\" and \"{\", and %d commas",
			target, diagnostics.Clip(raw, 200), maxGlobForks, maxGlobCommas)
	}
	return glob, nil
}
