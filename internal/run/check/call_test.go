package check

import (
	"io"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
)

var exited = Ended{Process: run.Process{Ending: buildgate.Ending{Exit: new(0)}}}

func TestValuesCompareAsJSON(t *testing.T) {
	for _, c := range []struct {
		want, got  string
		tolerance  float64
		difference string
	}{
		{`{"a": 1, "b": [2]}`, `{"$dict": [["b", {"$tuple": [2.0]}], ["a", 1]]}`, 0, ""},
		{`{"1": null}`, `{"$dict": [[1, null]]}`, 0, ""},
		{`{"1": null}`, `{"$dict": [[1, null], ["1", null]]}`, 0, "not distinct"},
		{`1`, `true`, 0, "expected 1, got true"},
		{`"1"`, `1`, 0, `expected "1", got 1`},
		{`0.1`, `0.10000000000000001`, 0, ""},
		{`9007199254740993`, `9007199254740992.0`, 0, "expected"},
		{`1152921504606846976`, `1.152921504606847e+18`, 0, ""},
		{`[1000000007]`, `[1000000008]`, 1e-6, "at [0]: expected 1000000007"},
		{`[{"x": 0.3}]`, `[{"x": 0.30000001}]`, 1e-6, ""},
		{`[1]`, `{"$set": [1]}`, 0, "the type set"},
		{`0`, `{"$float": "nan"}`, 1, "<nan>"},
		{`[1, 2]`, `[1]`, 0, "at [1]: expected 2, got the end of the list"},
		{`{}`, `{"k": 1}`, 0, `at ["k"]: expected no such key`},
		{`{"k": null}`, `{}`, 0, `at ["k"]: expected null, got no such key`},
		{`[]`, "[" + strings.Repeat("0,", 200_000) + "0]", 0, "far larger"},
	} {
		call, start := &Call{Tests: &buildgate.Tests{Tolerance: &c.tolerance}, Case: buildgate.Case{Stdout: []byte(c.want)}}, run.Start{}
		call.Prepare(&start)
		_, _ = io.WriteString(start.Stdout(), `{"value":`+c.got+"}\n")
		outcome, message := call.Judge(exited)
		if (outcome == api.TestPassed) != (c.difference == "") || !strings.Contains(message, c.difference) {
			t.Errorf("%s against %.80s: %s, %s", c.want, c.got, outcome, message)
		}
	}
}

func TestNamedArgumentsArePutInOrder(t *testing.T) {
	for line, want := range map[string]string{
		`[[1],{"$dict":[["c",{"$set":[3]}],["b",{"$float":"-inf"}]]}]`: "[1,-1e999,[3]]\n",
		`[[1],{"$dict":[["a",1]]}]`:                                    "no parameter left",
		`[[],{"$dict":[["b",1]]}]`:                                     "no argument for the parameter a",
		`[[{"$bytes":"00"}],{"$dict":[]}]`:                             "only JSON's values",
	} {
		var got string
		note := func(sent []byte) { got = string(sent) }
		script := &Script{Function: run.Function{Parameters: []string{"a", "b", "c"}}}
		if _, _ = io.WriteString(script.Relay(note, note), line+"\n"); !strings.Contains(got, want) {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestLetterCaseCanBeIgnoredAcrossWrites(t *testing.T) {
	for printed, agrees := range map[string]bool{"YES élan": true, "YES elan": false} {
		comparison := newFolded(api.CompareTokens, nil, []byte("Yes\nÉLAN\n"))
		for _, b := range []byte(printed) {
			_, _ = comparison.Write([]byte{b})
		}
		if difference := comparison.Difference(); (difference == "") != agrees {
			t.Errorf("%q: %s", printed, difference)
		}
	}
}
