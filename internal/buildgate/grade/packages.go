package grade

import (
	"slices"

	"github.com/buildgate/buildgate/api"
)

// MissingPackages returns the packages that a failed build lacked, each once. lacked is also true for a build whose cause
// is unavailable, and that names none.
func MissingPackages(result api.Result) (names []string, lacked bool) {
	if result.Status != api.StatusFailed {
		return nil, false
	}
	for _, d := range result.Diagnostics {
		if d.Severity == api.SeverityError && d.MissingPackage != "" {
			names = append(names, d.MissingPackage)
		}
	}
	if result.Tests != nil {
		for _, test := range result.Tests.Results {
			if test.Outcome.Failed() && test.MissingPackage != "" {
				names = append(names, test.MissingPackage)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), len(names) > 0 || result.Cause == api.CauseUnavailable
}
