package admission

import (
	"fmt"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// tidyMayFail sorts the names of the tests that may fail.
func tidyMayFail(suite *api.Suite) *api.Refusal {
	const field = "tests.suite.may_fail"
	if len(suite.MayFail) > buildgate.MaxCases {
		return api.Refuse(api.ReasonTooLarge, field, "%s has more than %d names", field, buildgate.MaxCases).WithLimit(buildgate.MaxCases)
	}
	for i, name := range suite.MayFail {
		target := fmt.Sprintf("%s[%d]", field, i)
		if refusal := checkTestName(target, name); refusal != nil {
			return refusal
		}
		if strings.TrimSpace(name) == "" {
			return invalid(target, "is empty; give a test's name as the results have it")
		}
		if slices.Contains(suite.Require, name) {
			return invalid(target, fmt.Sprintf("is %q, which tests.suite.require says must pass", name))
		}
	}
	suite.MayFail = slices.Compact(slices.Sorted(slices.Values(suite.MayFail)))
	return nil
}
