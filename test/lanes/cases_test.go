package lanes_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
	"github.com/buildgate/buildgate/internal/report"
)

// The format is described in testdata/cases/README.md.
type testCase struct {
	step
	Name  string
	Lane  api.Lane
	Steps []step
}

type step struct {
	Body    string
	Request json.RawMessage
	Want    struct {
		Answer             map[string]any
		Exactly            *[]map[string]any
		Includes, Excludes []map[string]any
		Mentions           []string
		Outcomes           map[string]api.TestOutcome
		Equals             map[string]any
		Feedback           map[string]struct{ Has, Lacks []string }
	}
}

func readCases(t *testing.T, pattern string) (cases []testCase) {
	names, _ := filepath.Glob("../../testdata/cases/" + pattern + ".jsonl")
	for _, name := range names {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(content) {
			var c testCase
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			if c.Steps == nil {
				c.Steps = []step{c.step}
			}
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	return cases
}

// Every case runs in the lane that it takes by itself. If that is the fast one, a sample, or with -all each, runs in the full lane too.
func TestCasesGetTheirVerdictInBothLanes_long(t *testing.T) {
	t.Parallel()
	const oneIn = 6
	for i, c := range readCases(t, "*") {
		t.Run(c.Name, func(t *testing.T) {
			g := newGate(t)
			auto := g.runCase(c, api.LaneAuto)
			if c.Lane != "" && auto[0].Lane != c.Lane {
				t.Errorf("it took the %s lane", auto[0].Lane)
			}
			if len(auto) == 0 || auto[0].Lane != api.LaneFast || !*all && i%oneIn != 0 {
				return
			}
			for n, full := range g.runCase(c, api.LaneFull) {
				if full.Cause != api.CauseLimit && auto[n].Cause != api.CauseLimit && !crashed(full) {
					g.agree(auto[n], full)
				}
			}
		})
	}
}

func crashed(b api.Build) bool {
	return slices.ContainsFunc(b.Diagnostics, func(d api.Diagnostic) bool { return d.Code == api.CodeUnexplained || d.Code == api.CodeRunFailed })
}

// agree holds the two lanes to the same status, cause and diagnostics, messages and hints included.
func (g gate) agree(fast, full api.Build) {
	g.Helper()
	if fast.Status != full.Status || fast.Cause != full.Cause || !reflect.DeepEqual(fast.Counts, full.Counts) {
		g.Errorf("fast: %s %s %+v; full: %s %s %+v", fast.Status, fast.Cause, fast.Counts, full.Status, full.Cause, full.Counts)
	}
	if !maps.Equal(fast.Checked, full.Checked) {
		g.Errorf("the fast lane checked %v, and the full lane %v", fast.Checked, full.Checked)
	}
	for _, pair := range [][2]api.Build{{fast, full}, {full, fast}} {
		for _, d := range pair[0].Diagnostics {
			if !slices.ContainsFunc(pair[1].Diagnostics, func(other api.Diagnostic) bool { return reflect.DeepEqual(d, other) }) {
				g.Errorf("only in the %s lane: %+v", pair[0].Lane, d)
			}
		}
	}
}

func (g gate) runCase(c testCase, lane api.Lane) (builds []api.Build) {
	var previous admission.Base
	for _, s := range c.Steps {
		submission, refusal := decode.Decode(append([]byte(s.Body), s.Request...), admitting.Policy)
		var built, base admission.Base
		if submission.Base == "$previous" {
			base = previous
		}
		if submission.Options.Lane = lane; refusal == nil {
			built, refusal = g.submit(submission, base)
		}
		if refusal != nil {
			g.check(s, refusal, nil, refusal.Detail)
			continue
		}
		said := ""
		for _, d := range built.Build.Diagnostics {
			said += d.Message + " " + d.Hint + " "
			if strings.HasPrefix(d.Path, "/") {
				g.Errorf("a sandbox's path: %+v", d)
			}
		}
		g.check(s, built.Build, built.Build.Diagnostics, said)
		g.checkFeedback(s, built)
		for name, outcome := range s.Want.Outcomes {
			isSo := func(r api.TestResult) bool { return r.Name == name && r.Outcome == outcome }
			if built.Build.Tests == nil || !slices.ContainsFunc(built.Build.Tests.Results, isSo) {
				g.Errorf("%s is not %s in %+v", name, outcome, built.Build.Tests)
			}
		}
		previous, builds = built, append(builds, built.Build)
	}
	return builds
}

func (g gate) check(s step, answer any, diagnostics []api.Diagnostic, said string) {
	count := func(want map[string]any) (n int) {
		for _, d := range diagnostics {
			if fits(plain(d), want) {
				n++
			}
		}
		return n
	}
	ok := fits(plain(answer), s.Want.Answer) && !slices.ContainsFunc(s.Want.Excludes, func(want map[string]any) bool { return count(want) > 0 })
	required := s.Want.Includes
	if s.Want.Exactly != nil {
		required, ok = slices.Concat(required, *s.Want.Exactly), ok && len(diagnostics) == len(*s.Want.Exactly)
	}
	ok = ok && !slices.ContainsFunc(required, func(want map[string]any) bool { return count(want) == 0 })
	for _, pattern := range s.Want.Mentions {
		ok = ok && regexp.MustCompile("(?i)"+pattern).MatchString(said)
	}
	for path, want := range s.Want.Equals {
		ok = ok && valueAt(plain(answer), strings.Split(path, ".")) == want
	}
	if !ok {
		got, _ := json.Marshal(answer)
		want, _ := json.Marshal(s.Want)
		g.Errorf("got %.1500s\nwant %.1000s", got, want)
	}
}

func (g gate) checkFeedback(s step, built admission.Base) {
	for rawQuery, want := range s.Want.Feedback {
		query, _ := url.ParseQuery(rawQuery)
		options := report.FeedbackOptions{Author: query.Get("author"), Authors: built.Job.Authors()}
		options.MaxChars, _ = strconv.Atoi(query.Get("max_chars"))
		feedback := report.Feedback(built.Build, built.Job.ShownSource, options)
		for _, pattern := range slices.Concat(want.Has, want.Lacks) {
			if regexp.MustCompile(pattern).MatchString(feedback) != slices.Contains(want.Has, pattern) {
				g.Errorf("%s, with %q:\n%s", rawQuery, pattern, feedback)
			}
		}
	}
}

func valueAt(value any, path []string) any {
	for _, name := range path {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		value = object[name]
		if i, err := strconv.Atoi(name); err == nil && i < len(list) {
			value = list[i]
		}
	}
	return value
}

func plain(value any) (generic any) {
	encoded, _ := json.Marshal(value)
	_ = json.Unmarshal(encoded, &generic)
	return generic
}

// fits takes a wanted list for any one of its values, and a wanted object for at least its fields.
func fits(got, want any) bool {
	switch want := want.(type) {
	case []any:
		return slices.ContainsFunc(want, func(one any) bool { return fits(got, one) })
	case map[string]any:
		object, ok := got.(map[string]any)
		for key, value := range want {
			ok = ok && fits(object[key], value)
		}
		return ok
	}
	return got == want
}
