package batchfile_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
	"github.com/buildgate/buildgate/internal/buildgate/grade"
	"github.com/buildgate/buildgate/internal/cli/batchfile"
)

// mirror is a gate that takes each line for the build's own JSON.
type mirror struct{}

func (mirror) RunBatch(_ context.Context, input *io.SectionReader, _ func(int), emit func(api.BatchResult) error) error {
	for lines := decode.NewLines(input, buildgate.DefaultPolicy()); ; {
		line, body, _, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		build := &api.Build{Labels: map[string]string{"problem": "p"}}
		if err := errors.Join(json.Unmarshal(body, build), emit(api.BatchResult{Line: line, Build: build})); err != nil {
			return err
		}
	}
}

func TestTheSummaryCountsTheSamplesThatLackedPackagesAlsoWhenResumed(t *testing.T) {
	const numpy = `{"severity": "error", "missing_package": "numpy"}`
	lines := strings.Join([]string{
		`{"status": "failed", "cause": "unavailable", "diagnostics": [` + numpy + `,` + numpy + `]}`,
		`{"status": "failed", "cause": "tests", "diagnostics": [` + numpy + `], "tests": {"results": [{"outcome": "crashed", "missing_package": "zzz"}]}}`,
		`{"status": "failed", "cause": "unavailable"}`,
		`{"status": "failed", "cause": "code", "diagnostics": [{"severity": "warning", "missing_package": "unused"}]}`,
		`{"status": "passed"}`,
	}, "\n")
	output := filepath.Join(t.TempDir(), "out.jsonl")
	for _, resumed := range []int{0, 5} {
		journal, err := batchfile.OpenJournal(output)
		must(t, err)
		batch, err := batchfile.Read(strings.NewReader(lines), nil, buildgate.DefaultPolicy(), journal, grade.Plan{GroupBy: "problem", K: []int{1}})
		must(t, err)
		must(t, errors.Join(batch.Run(t.Context(), mirror{}, nil, journal.Write), batch.Close(), journal.Close()))
		for _, want := range []string{
			"3 samples lacked packages, counted once a build: numpy 2, (not named) 1, zzz 1\n",
			"20.0%\ncounted as failed in pass@k: 3 samples that lacked packages\n",
		} {
			if got := batch.Summary.String(); !strings.Contains(got, want) || batch.Summary.Resumed != resumed {
				t.Errorf("want %q in:\n%s", want, got)
			}
		}
	}
}
