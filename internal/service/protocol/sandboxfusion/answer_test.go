package sandboxfusion

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
)

func TestABuildHasSandboxFusionsStatusAndSteps(t *testing.T) {
	gate := func(code string) []api.Diagnostic {
		return []api.Diagnostic{{Severity: api.SeverityError, Origin: api.OriginGate, Code: code, Message: "why"}}
	}
	for want, result := range map[string]api.Result{
		"Success Finished Finished":                    {Status: api.StatusPassed, Run: &api.RunResult{}},
		"Failed Finished -":                            {Status: api.StatusFailed, Cause: api.CauseCode},
		"Failed TimeLimitExceeded -":                   {Status: api.StatusFailed, Cause: api.CauseLimit, Diagnostics: gate(api.CodeTimeout)},
		"Failed Finished TimeLimitExceeded":            {Status: api.StatusFailed, Run: &api.RunResult{Truncated: true}, Diagnostics: gate(api.CodeTimeout)},
		"Failed Finished - for a package":              {Status: api.StatusFailed, Cause: api.CauseUnavailable},
		"Success Finished Finished with a long stderr": {Status: api.StatusPassed, Run: &api.RunResult{Truncated: true}},
		"SandboxError - - for a fault":                 {Status: api.StatusError, Diagnostics: gate(api.CodeSandboxLost)},
		"SandboxError - - for lost output":             {Status: api.StatusPassed, Run: &api.RunResult{Truncated: true}},
	} {
		a := request{language: language{compiled: true}}.answer(api.Build{Result: result, Cut: strings.HasSuffix(want, "lost output")})
		got := a.Status
		for _, s := range []*step{a.Compile, a.Run} {
			if s == nil {
				s = &step{Status: "-"}
			}
			got += " " + s.Status
		}
		if !strings.HasPrefix(want, got) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
