package report

import (
	"cmp"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// group is one entry of the feedback.
type group struct {
	// same are the diagnostics that say the same.
	same []api.Diagnostic
	// following counts the other errors that may follow from a slip in the whole file, such as a Markdown fence.
	following int
}

// fold groups the diagnostics, in the order to mend them: syntax errors, from which others often follow, then other
// errors, then warnings.
func fold(language toolchain.Toolchain, list []api.Diagnostic) []*group {
	var groups []*group
	slips := map[string]*group{} // by path
	for _, d := range list {
		if toolchain.IsFileHint(d.Hint) && slips[d.Path] == nil {
			slips[d.Path] = &group{same: []api.Diagnostic{d}, following: -1} // it is counted itself below
			groups = append(groups, slips[d.Path])
		}
	}
	type key struct {
		kind, message string
		cause         api.Related
	}
	index := map[key]*group{}
	for _, d := range list {
		k := key{kind: kind(d), message: d.Message}
		if places := d.Places(); len(places) > 0 && places[0].Cause { // one message can have two causes
			k.cause = places[0]
		}
		switch slip := slips[d.Path]; {
		case slip != nil && toolchain.FollowsFrom(d, slip.same[0]):
			slip.following++
		case index[k] != nil:
			index[k].same = append(index[k].same, d)
		default:
			index[k] = &group{same: []api.Diagnostic{d}}
			groups = append(groups, index[k])
		}
	}
	rest := groups[len(slips):]
	slices.SortStableFunc(rest, func(a, b *group) int { return cmp.Compare(urgency(language, a.same[0]), urgency(language, b.same[0])) })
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
