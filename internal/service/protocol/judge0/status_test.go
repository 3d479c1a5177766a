package judge0

import (
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

func TestARunsOutcomeHasJudge0sStatus(t *testing.T) {
	for _, c := range []struct {
		outcome api.TestOutcome
		exit    int
		want    status
	}{
		{api.TestPassed, 0, accepted}, {api.TestWrongOutput, 0, wrongAnswer}, {api.TestTimedOut, 137, timeLimit},
		{api.TestOutputLimit, 137, fileTooLarge}, {api.TestOutOfMemory, 137, otherError},
		{api.TestCrashed, 1, nonzeroExit}, {api.TestCrashed, 255, nonzeroExit}, {api.TestCrashed, 143, otherError},
		{api.TestCrashed, 134, aborted}, {api.TestCrashed, 136, arithmetic}, {api.TestCrashed, 139, segmentation},
	} {
		got := outcomeOfRun(api.TestResult{Outcome: c.outcome, ExitCode: &c.exit, Message: "expected 42"})
		if got.status != c.want || c.want == wrongAnswer && got.message != "" {
			t.Errorf("%s with exit code %d: got %v, %q", c.outcome, c.exit, got.status, got.message)
		}
	}
}

func TestATokenLeadsBackToItsBuild(t *testing.T) {
	for _, id := range []string{buildgate.NewID("b"), "b_01maqfd0r0zzzzzzzzzzzzzzzz", "b_01maqfd0r00000000000000000"} {
		if back, valid := buildOf(tokenOf(id)); !valid || back != id {
			t.Errorf("%s came back as %q", id, back)
		}
	}
}
