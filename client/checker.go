package client

import (
	"slices"

	"github.com/buildgate/buildgate/api"
)

// BadChecker reports whether a build has the status error because its checker or script does not compile. That says
// nothing about the code and, unlike any other error, submitting it again will not help: the tests must be mended.
func BadChecker(build api.Build) bool {
	return build.Status == api.StatusError &&
		slices.ContainsFunc(build.Diagnostics, func(d api.Diagnostic) bool { return d.Code == api.CodeBadChecker })
}
