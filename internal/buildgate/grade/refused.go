package grade

import (
	"strings"

	"github.com/buildgate/buildgate/api"
)

// BlamesSample reports a refusal for what the model wrote: a file that is too large, a change to what it may not touch, or a
// patch that does not apply. To leave such a sample out would raise the score.
func BlamesSample(refusal api.Refusal) bool {
	field, _, _ := strings.Cut(refusal.Target, "[")
	isPatch := refusal.Target == "patch" || strings.HasSuffix(refusal.Target, "].patch")
	switch refusal.Reason {
	case api.ReasonTooLarge, api.ReasonProtectedBoundary:
		return isPatch || field == "files" || field == "delete"
	case api.ReasonInvalidRequest, api.ReasonInvalidPath:
		return isPatch && strings.HasPrefix(refusal.Detail, "the patch")
	}
	return false
}
