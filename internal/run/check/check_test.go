package check

import (
	"io"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
)

func TestACasesOutcome(t *testing.T) {
	type ending = buildgate.Ending
	for name, c := range map[string]struct {
		ending   ending
		wantExit int
		printed  string
		want     api.TestOutcome
	}{
		"right":                         {ending{Exit: new(0)}, 0, "4\n", api.TestPassed},
		"wrong":                         {ending{Exit: new(0)}, 0, "5\n", api.TestWrongOutput},
		"an expected failure":           {ending{Exit: new(2)}, 2, "4\n", api.TestPassed},
		"right, and then a crash":       {ending{Exit: new(1)}, 0, "4\n", api.TestCrashed},
		"right, and then a hang":        {ending{TimedOut: true}, 0, "4\n", api.TestTimedOut},
		"too much processor time":       {ending{Limit: buildgate.LimitCPU}, 0, "4\n", api.TestTimedOut},
		"too much output":               {ending{Limit: buildgate.LimitOutput}, 0, "4\n", api.TestOutputLimit},
		"killed with the expected code": {ending{Exit: new(137), Limit: buildgate.LimitMemory}, 137, "4\n", api.TestOutOfMemory},
		"its sandbox is gone":           {ending{}, 0, "4\n", api.TestCrashed},
	} {
		check := Output(&buildgate.Tests{Compare: api.CompareLines}, buildgate.Case{ExitCode: c.wantExit, Compared: true, Stdout: []byte("4")})
		var start run.Start
		check.Prepare(&start)
		_, _ = io.WriteString(start.Stdout(), "a first try that was lost")
		_, _ = io.WriteString(start.Stdout(), c.printed)
		if got, _ := check.Judge(Ended{Process: run.Process{Ending: c.ending}}); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
