package languages

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
)

// step is a request with what its answer must hold. The cases are model-written and model-labelled.
type step struct {
	Request json.RawMessage
	Want    struct {
		// Answer has some of the answer's fields. A list stands for any one of its values.
		Answer              map[string]any
		Includes            []map[string]any
		Mentions, Withholds []string
		Outcomes            any
		// Equals has values by their dotted paths.
		Equals map[string]any
	}
}

func TestTheCasesHold(t *testing.T) {
	for _, name := range []string{"languages", "defaults", "machine", "judging", "repositories"} {
		t.Run(name, func(t *testing.T) { checkCases(t, "testdata/"+name+".jsonl") })
	}
}

func checkCases(t *testing.T, file string) {
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(content) {
		var c struct {
			Name string
			step
			Steps []step
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if c.Steps == nil {
			c.Steps = []step{c.step}
		}
		t.Run(c.Name, func(t *testing.T) {
			var base *buildgate.Job
			for _, s := range c.Steps {
				base = s.check(executortest.Shared(t), base)
			}
		})
	}
}

func (s step) check(g executortest.Gate, base *buildgate.Job) *buildgate.Job {
	submission, refusal := decode.Decode(s.Request, buildgate.DefaultPolicy())
	if tests := submission.Tests; tests != nil && tests.TimeoutMS == 0 {
		tests.TimeoutMS = patienceMS
	}
	var job *buildgate.Job
	if refusal == nil {
		job, refusal = admit(submission, base)
	}
	var answer any = refusal
	var build api.Build
	if refusal == nil {
		result, err := g.Executor.Build(g.Context(), job, nil)
		if buildgate.IsFinal(err) {
			result = buildgate.FaultResult(job, err)
		} else if err != nil {
			g.Fatal(err)
		}
		build = api.Build{Toolchain: job.Toolchain, Result: result}
		answer = build
	}
	whole := asJSON(g.T, answer)
	holds := has(plain(g.T, answer), s.Want.Answer)
	for _, fields := range s.Want.Includes {
		holds = holds && slices.ContainsFunc(build.Diagnostics, func(d api.Diagnostic) bool { return has(plain(g.T, d), fields) })
	}
	for dotted, want := range s.Want.Equals {
		holds = holds && valueAt(plain(g.T, answer), dotted) == want
	}
	for _, pattern := range s.Want.Mentions {
		holds = holds && regexp.MustCompile(pattern).MatchString(whole)
	}
	for _, secret := range s.Want.Withholds {
		holds = holds && !strings.Contains(whole, secret)
	}
	if !holds || !hasOutcomes(build, s.Want.Outcomes) {
		g.Errorf("want %+v\ngot %s", s.Want, whole)
	}
	return job
}

func hasOutcomes(build api.Build, want any) bool {
	if want == nil || build.Tests == nil {
		return want == nil
	}
	var inOrder []any
	byName := map[string]any{}
	for _, r := range build.Tests.Results {
		inOrder, byName[r.Name] = append(inOrder, string(r.Outcome)), string(r.Outcome)
	}
	if list, isList := want.([]any); isList {
		return slices.Equal(inOrder, list)
	}
	return has(byName, want)
}

func valueAt(value any, dotted string) any {
	for name := range strings.SplitSeq(dotted, ".") {
		list, _ := value.([]any)
		fields, _ := value.(map[string]any)
		if i, err := strconv.Atoi(name); err == nil && i < len(list) {
			value = list[i]
		} else {
			value = fields[name]
		}
	}
	return value
}

func has(got, want any) bool {
	switch want := want.(type) {
	case []any:
		return slices.ContainsFunc(want, func(one any) bool { return has(got, one) })
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range want {
			if !has(fields[name], value) {
				return false
			}
		}
		return true
	}
	return got == want
}

func asJSON(t *testing.T, value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func plain(t *testing.T, value any) (decoded any) {
	if err := json.Unmarshal([]byte(asJSON(t, value)), &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}
