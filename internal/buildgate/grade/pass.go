package grade

import "github.com/buildgate/buildgate/api"

// Pass says what it meant that a build passed. The service stores these words.
type Pass string

// Each pass proves more than the one before.
const (
	Compiled Pass = "compiled"
	Ran      Pass = "ran"
	Tested   Pass = "tested"
)

// PassOf is empty for a build that did not pass.
func PassOf(result api.Result) Pass {
	switch {
	case result.Status != api.StatusPassed:
		return ""
	case result.Tests != nil:
		return Tested
	case result.Run != nil:
		return Ran
	}
	return Compiled
}
