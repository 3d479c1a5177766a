package batchfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/grade"
	"github.com/buildgate/buildgate/internal/report"
)

// maxPackages bounds the missing packages that a summary names.
const maxPackages = 20

// outcome is what a summary needs of a result.
type outcome struct {
	line    int
	status  api.Status
	cause   api.Cause
	codes   []string // of its errors, each once
	tests   []string // the outcomes of its failed tests, each once
	missing []string // the packages that it lacked, each once
	pass    grade.Pass
	labels  map[string]string
	refusal *api.Refusal
}

func outcomeOf(result api.BatchResult) outcome {
	build := result.Build
	if build == nil {
		return outcome{line: result.Line, status: api.LineRefused, labels: result.Refusal.Labels, refusal: result.Refusal}
	}
	o := outcome{line: result.Line, status: build.Status, cause: build.Cause, pass: grade.PassOf(build.Result), labels: build.Labels}
	if names, lacked := grade.MissingPackages(build.Result); len(names) > 0 {
		o.missing = names
	} else if lacked {
		o.missing = []string{"(not named)"}
	}
	for _, test := range cmp.Or(build.Tests, &api.TestReport{}).Results {
		if test.Outcome.Failed() && !slices.Contains(o.tests, string(test.Outcome)) {
			o.tests = append(o.tests, string(test.Outcome))
		}
	}
	for _, d := range build.Diagnostics {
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

	passes, causes, errors, tests, faults tally
	packages                              tally
	lacking                               int // the builds that lacked any package
	badCheckers, firstBadChecker          int // the errors that are the tests' own, and the line of the first
	firstRefusal                          string
	groupBy                               string
	grader                                *grade.Grader // nil if no grade was asked for
}

func newSummary(plan grade.Plan) Summary {
	if plan.GroupBy == "" {
		return Summary{}
	}
	return Summary{groupBy: plan.GroupBy, grader: grade.New(plan)}
}

func (s *Summary) add(o outcome) {
	if s.grader != nil {
		s.grader.Add(grade.Mark{Label: o.labels[s.groupBy], Status: o.status, LackedPackages: len(o.missing) > 0, Refusal: *cmp.Or(o.refusal, &api.Refusal{})})
	}
	switch o.status {
	case api.StatusPassed:
		s.Passed++
		s.passes.add(string(o.pass))
	case api.StatusFailed:
		s.Failed++
		s.causes.add(string(o.cause))
		s.errors.add(o.codes...)
		s.tests.add(o.tests...)
		s.packages.add(o.missing...)
		if len(o.missing) > 0 {
			s.lacking++
		}
	case api.StatusError:
		s.Error++
		if !slices.Contains(o.codes, api.CodeBadChecker) {
			s.faults.add(o.codes...)
		} else if s.badCheckers++; s.badCheckers == 1 {
			s.firstBadChecker = o.line
		}
	case api.StatusCancelled:
		s.Cancelled++
	default:
		if s.Refused++; s.Refused == 1 {
			s.firstRefusal = fmt.Sprintf("first, line %d: %v", o.line, o.refusal)
			if o.refusal != nil && o.refusal.Target == "task_id" {
				s.firstRefusal = fmt.Sprintf("first, line %d: it looks like a benchmark's sample; give the problems with --problems", o.line)
			}
		}
	}
}

// Faults counts the errors that another try may mend.
func (s Summary) Faults() int { return s.Error - s.badCheckers }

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
	row("gate faults", s.Faults(), s.faults.String())
	if s.badCheckers > 0 {
		const note = "%s, first on line %d: the checker or script does not compile; mend it, since a retry will not help"
		row("bad tests", s.badCheckers, fmt.Sprintf(note, api.CodeBadChecker, s.firstBadChecker))
	}
	if s.Cancelled > 0 {
		row("cancelled", s.Cancelled, "")
	}
	notBuilt := s.Total - s.Passed - s.Failed - s.Refused - s.Error - s.Cancelled
	if notBuilt > 0 {
		row("not built", notBuilt, "")
	}
	if s.Passed > 0 {
		b.WriteString("\n" + meaningOfPassed(s.passes))
	}
	if len(s.errors) > 0 {
		b.WriteString("\ncommonest errors, counted once a build: " + report.Line(s.errors.String()))
	}
	if len(s.tests) > 0 {
		b.WriteString("\nfailed tests, counted once a build: " + report.Line(s.tests.String()))
	}
	if s.lacking > 0 {
		fmt.Fprintf(&b, "\n%s lacked packages, counted once a build: %s", report.Count(s.lacking, "sample"), report.Line(s.packages.commonest(maxPackages)))
		if more := len(s.packages) - maxPackages; more > 0 {
			fmt.Fprintf(&b, ", and %d more", more)
		}
	}
	if s.grader != nil {
		graded := s.grader.Grade()
		graded.LeftOut.Unfinished += notBuilt
		b.WriteString("\n" + gradeTable(graded, s.badCheckers))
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
func (t tally) String() string { return t.commonest(8) }

func (t tally) commonest(shown int) string {
	names := slices.SortedFunc(maps.Keys(t), func(a, b string) int { return cmp.Or(cmp.Compare(t[b], t[a]), cmp.Compare(a, b)) })
	names = names[:min(len(names), shown)]
	for i, name := range names {
		names[i] = fmt.Sprintf("%s %d", name, t[name])
	}
	return strings.Join(names, ", ")
}
