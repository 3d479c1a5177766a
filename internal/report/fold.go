package report

import (
	"cmp"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// fold groups the diagnostics that say the same, in the order to mend them: syntax errors, from which others often
// follow, then other errors, then warnings.
func fold(language toolchain.Toolchain, list []api.Diagnostic) [][]api.Diagnostic {
	type key struct{ kind, message string }
	var groups [][]api.Diagnostic
	index := map[key]int{}
	for _, d := range list {
		k := key{kind(d), d.Message}
		i, seen := index[k]
		if !seen {
			i, index[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], d)
	}
	slices.SortStableFunc(groups, func(a, b []api.Diagnostic) int {
		return cmp.Compare(urgency(language, a[0]), urgency(language, b[0]))
	})
	return groups
}

func urgency(language toolchain.Toolchain, d api.Diagnostic) int {
	switch {
	case d.Severity != api.SeverityError:
		return 2
	case language.IsSyntaxError(d):
		return 0
	}
	return 1
}
