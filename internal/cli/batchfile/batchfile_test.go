package batchfile_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
	"github.com/buildgate/buildgate/internal/buildgate/grade"
	"github.com/buildgate/buildgate/internal/cli/batchfile"
)

// echo is a gate that answers each line with the status that the line names, and a faulty line with a fault.
type echo struct {
	faulty int
	built  []int
}

func (e *echo) RunBatch(_ context.Context, input *io.SectionReader, _ func(int), emit func(api.BatchResult) error) error {
	for lines := decode.NewLines(input, buildgate.DefaultPolicy()); ; {
		line, body, _, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		e.built = append(e.built, line)
		result := api.Result{Status: api.Status(body)}
		code := api.Diagnostic{Severity: api.SeverityError, Code: "CS0029"}
		if line == e.faulty {
			result.Status, code.Code = api.StatusError, api.CodeSandboxLost
		} else if result.Status == api.StatusFailed {
			result.Cause = api.CauseCode
		}
		result.Diagnostics = []api.Diagnostic{code, code}
		if err := emit(api.BatchResult{Line: line, Build: &api.Build{Result: result}}); err != nil {
			return err
		}
	}
}

func run(t *testing.T, gate batchfile.Gate, input, output string) (summary batchfile.Summary, err error) {
	t.Helper()
	journal, err := batchfile.OpenJournal(output)
	if err != nil {
		return summary, err
	}
	defer func() { err = errors.Join(err, journal.Close()) }()
	policy := buildgate.DefaultPolicy()
	policy.MaxTotalBytes = 2
	batch, err := batchfile.Read(strings.NewReader(input), nil, policy, journal, grade.Plan{})
	if err != nil {
		return summary, err
	}
	err = errors.Join(batch.Run(t.Context(), gate, nil, journal.Write), batch.Close())
	return batch.Summary, err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func content(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func wantResults(t *testing.T, path string, want ...string) {
	t.Helper()
	var got []string
	for line := range strings.Lines(content(t, path)) {
		var record batchfile.Record
		must(t, json.Unmarshal([]byte(line), &record))
		if record.Build != nil {
			got = append(got, fmt.Sprint(record.Line, " ", record.Build.Status))
		} else {
			got = append(got, fmt.Sprint(record.Line, " ", record.Refusal.Reason))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

const input = "passed\n\nfailed\npassed\nfailed\n"

func TestASecondRunBuildsOnlyTheLinesWithNoVerdictAndRestoresTheOrder(t *testing.T) {
	output := filepath.Join(t.TempDir(), "out.jsonl")
	_, err := run(t, &echo{faulty: 3}, input, output)
	must(t, err)
	whole := content(t, output)
	must(t, os.WriteFile(output, []byte(whole[:len(whole)-40]), 0o600)) // killed while it wrote the last line

	gate := &echo{}
	summary, err := run(t, gate, "\ufeff"+strings.ReplaceAll(input, "\n", "\r\n")+"passed", output)
	must(t, err)

	wantResults(t, output, "1 passed", "3 failed", "4 passed", "5 failed", "6 passed")
	if !slices.Equal(gate.built, []int{3, 5, 6}) || summary.Resumed != 2 || summary.BatchCounts != (api.BatchCounts{Passed: 3, Failed: 2}) {
		t.Errorf("built %v; %+v", gate.built, summary)
	}
}

func TestAFileThatIsNotThisBatchsResultsIsLeftAlone(t *testing.T) {
	output := filepath.Join(t.TempDir(), "out.jsonl")
	_, err := run(t, &echo{}, input, output)
	must(t, err)
	results := content(t, output)
	for name, c := range map[string][2]string{
		"a changed line": {"passed\n\npassed\npassed\nfailed\n", results}, "fewer lines": {"passed\n", results},
		"the input itself": {input, `{"files": []}` + "\n"}, "a note with no line end": {input, "my notes"},
	} {
		must(t, os.WriteFile(output, []byte(c[1]), 0o600))
		gate := &echo{}
		if _, err := run(t, gate, c[0], output); err == nil || !strings.Contains(err.Error(), "left as it is") || len(gate.built) > 0 || content(t, output) != c[1] {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTwoRunsCannotShareAnOutput(t *testing.T) {
	output := filepath.Join(t.TempDir(), "out.jsonl")
	first, err := batchfile.OpenJournal(output)
	must(t, err)
	if _, err := run(t, &echo{}, input, output); err == nil || !strings.Contains(err.Error(), "another gate batch") {
		t.Error(err)
	}
	must(t, first.Close())
}

func TestAnOverlongLineIsRefusedInItsPlaceAndCanBeMended(t *testing.T) {
	output, long := filepath.Join(t.TempDir(), "out.jsonl"), strings.Repeat("x", 2<<20)
	_, err := run(t, &echo{}, long+"\npassed\n"+long, output)
	must(t, err)
	wantResults(t, output, "1 too_large", "2 passed", "3 too_large")
	_, err = run(t, &echo{}, "failed\npassed\n", output)
	must(t, err)
	wantResults(t, output, "1 failed", "2 passed")
}

func TestTheSummaryKeepsTheGatesFaultsOutOfThePassRateAndTheErrors(t *testing.T) {
	summary, err := run(t, &echo{faulty: 1}, input, filepath.Join(t.TempDir(), "out.jsonl"))
	must(t, err)
	want := `4 submissions
  passed      1  33.3% of the 3 with a verdict
  failed      2  code 2
  refused     0
  gate faults 1  GATE0005 1
passed means: only compiled (1)
commonest errors, counted once a build: CS0029 2
`
	if got := summary.String(); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
