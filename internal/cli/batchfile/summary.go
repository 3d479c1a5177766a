package batchfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/report"
)

// outcome is what a summary needs of a result. A refusal has no status.
type outcome struct {
	line    int
	status  api.Status
	cause   api.Cause
	codes   []string // of its errors, each once
	refusal *api.Refusal
}

func outcomeOf(result api.BatchResult) outcome {
	o := outcome{line: result.Line, refusal: result.Refusal}
	if result.Build == nil {
		return o
	}
	o.status, o.cause = result.Build.Status, result.Build.Cause
	for _, d := range result.Build.Diagnostics {
		if d.Severity == api.SeverityError && d.Code != "" && !slices.Contains(o.codes, d.Code) {
			o.codes = append(o.codes, d.Code)
		}
	}
	return o
}

func (o outcome) judged() bool { return o.status == api.StatusPassed || o.status == api.StatusFailed }

// Summary counts a batch's results.
type Summary struct {
	api.BatchCounts
	Total   int // the input's lines that are not blank
	Resumed int // those with a verdict from an earlier run

	causes, errors, faults tally
	firstRefusal           string
}

func (s *Summary) add(o outcome) {
	switch o.status {
	case api.StatusPassed:
		s.Passed++
	case api.StatusFailed:
		s.Failed++
		s.causes.add(string(o.cause))
		s.errors.add(o.codes...)
	case api.StatusError:
		s.Error++
		s.faults.add(o.codes...)
	case api.StatusCancelled:
		s.Cancelled++
	default:
		if s.Refused++; s.Refused == 1 {
			s.firstRefusal = fmt.Sprintf("first, line %d: %v", o.line, o.refusal)
		}
	}
}

// String returns a table. The pass rate counts only verdicts, so that the gate's faults never look like wrong code.
func (s Summary) String() string {
	var b strings.Builder
	b.WriteString(report.Count(s.Total, "submission"))
	if s.Resumed > 0 {
		fmt.Fprintf(&b, ", %d of them from an earlier run", s.Resumed)
	}
	row := func(name string, n int, note string) {
		b.WriteString(strings.TrimRight(fmt.Sprintf("\n  %-11s %*d  %s", name, len(fmt.Sprint(s.Total)), n, report.Line(note)), " "))
	}
	rate := ""
	if judged := s.Passed + s.Failed; judged > 0 {
		rate = fmt.Sprintf("%.1f%% of the %d with a verdict", 100*float64(s.Passed)/float64(judged), judged)
	}
	row("passed", s.Passed, rate)
	row("failed", s.Failed, s.causes.String())
	row("refused", s.Refused, s.firstRefusal)
	row("gate faults", s.Error, s.faults.String())
	if s.Cancelled > 0 {
		row("cancelled", s.Cancelled, "")
	}
	if left := s.Total - s.Passed - s.Failed - s.Refused - s.Error - s.Cancelled; left > 0 {
		row("not built", left, "")
	}
	if len(s.errors) > 0 {
		b.WriteString("\ncommonest errors, counted once a build: " + report.Line(s.errors.String()))
	}
	return b.String() + "\n"
}

// tally counts names.
type tally map[string]int

func (t *tally) add(names ...string) {
	if *t == nil {
		*t = tally{}
	}
	for _, name := range names {
		(*t)[name]++
	}
}

// String lists the commonest names.
func (t tally) String() string {
	const shown = 8
	names := slices.SortedFunc(maps.Keys(t), func(a, b string) int { return cmp.Or(cmp.Compare(t[b], t[a]), cmp.Compare(a, b)) })
	names = names[:min(len(names), shown)]
	for i, name := range names {
		names[i] = fmt.Sprintf("%s %d", name, t[name])
	}
	return strings.Join(names, ", ")
}
