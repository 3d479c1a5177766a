package kit

import (
	"fmt"
	"testing"

	"github.com/buildgate/buildgate/internal/toolchain"
)

func TestAReportIsWholeOnlyIfTheRunnerAndEveryTestEnded(t *testing.T) {
	const (
		known, began   = `{"id":"1","file":"/w/t","outcome":"not_run"}` + "\n", `{"id":"1","file":"/w/t"}` + "\n"
		passed, failed = `{"id":"1","file":"/w/t","outcome":"passed"}` + "\n", `{"id":"1","file":"/w/t","outcome":"failed"}` + "\n"
		end            = `{"end":true}` + "\n"
	)
	for report, want := range map[string]string{
		known + began + passed + end: "true [passed]",
		"noise\n" + passed + end:     "true [passed]",
		failed + passed + end:        "true [failed]",
		end:                          "true [not_run]",
		passed:                       "false [passed]",
		end + passed:                 "false [passed]",
		known + end:                  "false [not_run]",
		known + began + end:          "false []",
	} {
		read := (&Build{MustReport: []string{"t"}}).ReadReport(toolchain.Leavings{Work: "/w", Report: []byte(report)})
		var outcomes []string
		for _, result := range read.Results {
			outcomes = append(outcomes, string(result.Outcome))
		}
		if got := fmt.Sprint(read.Whole, outcomes); got != want {
			t.Errorf("%sgot %s, want %s", report, got, want)
		}
	}
}
