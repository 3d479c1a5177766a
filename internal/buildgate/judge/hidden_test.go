package judge

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

func TestACompilersMessageIsMaskedInTheListAndInTheOutput(t *testing.T) {
	for hidden, wantShown := range map[bool]bool{true: false, false: true} {
		job := &buildgate.Job{
			BuildLogic: api.LogicGate, MaxDiagnostics: 10, MaxOutput: 1000,
			Files: []buildgate.File{{Path: "a.x"}, {Path: "key.x", Content: []byte(`"kumquat"`), Hidden: hidden}},
		}
		d := api.Diagnostic{Severity: api.SeverityError, Origin: api.OriginCompiler, Path: "a.x", Line: 1, Message: `cannot use "kumquat"`}
		result := Verdict(job, buildgate.Observation{Compilation: buildgate.Compilation{Diagnostics: []api.Diagnostic{d}, Output: d.Message}})
		for _, said := range []string{result.Diagnostics[0].Message, result.Output} {
			if strings.Contains(said, "kumquat") != wantShown || !strings.Contains(said, "cannot use") {
				t.Errorf("with hidden %v: %q", hidden, said)
			}
		}
	}
}
