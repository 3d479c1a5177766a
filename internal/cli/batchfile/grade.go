package batchfile

import (
	"fmt"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/grade"
	"github.com/buildgate/buildgate/internal/report"
)

var passWords = map[grade.Pass]string{
	grade.Compiled: "only compiled",
	grade.Ran:      "ran, with its output unchecked",
	grade.Tested:   "passed its tests",
}

// meaningOfPassed keeps a rate of builds that compiled from being read as a rate of right answers.
func meaningOfPassed(passes tally) string {
	var meanings []string
	for _, pass := range []grade.Pass{grade.Tested, grade.Ran, grade.Compiled} {
		if passes[string(pass)] > 0 {
			meanings = append(meanings, fmt.Sprintf("%s (%d)", passWords[pass], passes[string(pass)]))
		}
	}
	return "passed means: " + strings.Join(meanings, "; ")
}

func gradeTable(g api.Grade, badCheckers int) string {
	lines := []string{fmt.Sprintf("pass@k by the label %q: %s, %s",
		g.GroupBy, report.Count(g.Groups, "group"), report.Count(g.Samples, "sample"))}
	if g.Groups == 0 {
		lines[0] = fmt.Sprintf("no pass@k: no result has the label %q", g.GroupBy)
	} else {
		for _, figure := range g.PassAtK {
			lines = append(lines, fmt.Sprintf("  %-11s %s", fmt.Sprint("pass@", figure.K), figureText(figure)))
		}
	}
	if g.LackedPackages > 0 {
		lines = append(lines, "counted as failed in pass@k: "+report.Count(g.LackedPackages, "sample")+" that lacked packages")
	}
	if g.RefusedSamples > 0 {
		lines = append(lines, "counted as failed in pass@k: "+report.Count(g.RefusedSamples, "sample")+" whose files or patch the gate refused")
	}
	return strings.Join(append(lines, "left out of pass@k: "+leftOutText(g.LeftOut, badCheckers)), "\n")
}

func figureText(figure api.PassAtK) string {
	if figure.Value == nil {
		return "     -  no group has " + report.Count(figure.K, "sample")
	}
	text := fmt.Sprintf("%5.1f%%", 100**figure.Value)
	if figure.TooFew > 0 {
		few := "fewer than " + report.Count(figure.K, "sample")
		if figure.K == 1 {
			few = "no graded sample"
		}
		text += fmt.Sprintf("  over %s, leaving out %d with %s", report.Count(figure.Groups, "group"), figure.TooFew, few)
	}
	return text
}

// leftOutText names the gate's faults even if there were none, since a grade is worth less with each.
func leftOutText(left api.GradeLeftOut, badCheckers int) string {
	text := report.Count(left.Error-badCheckers, "gate fault")
	add := func(n int, what string) {
		if n > 0 {
			text += fmt.Sprintf(", %d %s", n, what)
		}
	}
	add(badCheckers, "with bad tests")
	add(left.Refused, "refused")
	add(left.Cancelled, "cancelled")
	add(left.Unfinished, "not built")
	add(left.Unlabelled, "without the label")
	return text
}
