package cli_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func wantResults(t *testing.T, text string, want ...string) {
	t.Helper()
	var got []string
	for line := range strings.Lines(text) {
		if result := decode[api.BatchResult](t, line); result.Build != nil {
			got = append(got, fmt.Sprint(result.Line, " ", result.Build.Ref, " ", result.Build.Status))
		} else {
			got = append(got, fmt.Sprint(result.Line, " ", result.Refusal.Reason))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestAnUntidyBatchGivesTheSameResultsEmbeddedAndRemote_long(t *testing.T) {
	input := "\ufeff" + strings.ReplaceAll(submission("a", good)+"\n{not JSON\n"+submission("b", broken)+submission("c", good), "\n", "\r\n")
	for _, u := range []user{embedded(t), remote(t)} {
		stdout, stderr := u.typing(input).gate(2, "batch", "-")
		wantResults(t, stdout, "1 a passed", "3 invalid_request", "4 b failed", "5 c passed")
		contains(t, stderr, "66.7% of the 3 with a verdict", "CS0103 1", "first, line 3: invalid_request")
		if strings.Contains(stderr, "\x1b") {
			t.Errorf("progress off a terminal: %q", stderr)
		}
	}
}

func TestAnInterruptedBatchIsCancelledKeepsItsVerdictsAndResumes(t *testing.T) {
	u := remote(t)
	first, last := submission("first", good), submission("last", broken)
	u.write("in.jsonl", first+submission("stuck", good, hanging)+last)
	p := u.start(u.command("gate", "batch", "in.jsonl", "--output", "out.jsonl"))
	gatetest.Eventually(t, patience, "the first result is written", func() bool { return u.read("out.jsonl") != "" })
	serviceHas(t, "last", api.StatusFailed)
	must(t, p.Process.Signal(os.Interrupt))
	_, stderr := p.exits(130)
	contains(t, stderr, "not built   1", "run the same command again")
	serviceHas(t, "stuck", api.StatusCancelled)
	before := u.read("out.jsonl")
	wantResults(t, before, "1 first passed", "3 last failed")

	u.write("in.jsonl", first+submission("mended", good+" // "+t.TempDir())+last)
	shown := u.onTerminal(1, "batch", "in.jsonl", "--output", "out.jsonl")

	contains(t, shown, "2 of them from an earlier run")
	wantResults(t, u.read("out.jsonl"), "1 first passed", "2 mended passed", "3 last failed")
	contains(t, u.read("out.jsonl"), slices.Collect(strings.Lines(before))...)
}

func TestABatchWhoseReaderLeavesStopsAndLeavesNothing(t *testing.T) {
	u := embedded(t).typing(submission("a", good) + submission("stuck", good, hanging))
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	cmd := u.command("gate", "batch", "-")
	cmd.Stdout = writer
	if _, stderr := u.start(cmd).exits(130); stderr != "" {
		t.Error(stderr)
	}
	must(t, writer.Close())
}
