package golang_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
)

const server = "package main\n\nimport \"net/http\"\n\nfunc main() { _ = http.NewServeMux() }\n"

// repeated returns a file with a line for each number below count.
func repeated(count int, format string) string {
	var source strings.Builder
	source.WriteString(library)
	for i := range count {
		fmt.Fprintf(&source, format+"\n", i)
	}
	return source.String()
}

func TestAFloodOfErrorsIsCountedAndCutToTheBound(t *testing.T) {
	result := executortest.Shared(t).Build(files{"a.go": repeated(3000, `var n%d int = ""`)}.Submission())
	if result.Cause != api.CauseCode || result.Counts.Errors != 3000 || len(result.Diagnostics)+result.Counts.Omitted != 3000 {
		t.Errorf("got %s with %+v", result.Cause, result.Counts)
	}
	if result.Counts.Omitted == 0 || !result.OutputTruncated {
		t.Errorf("nothing was cut: %+v", result.Counts)
	}
}

func TestErrorsTooManyToReportStillGiveTheFirstOnes(t *testing.T) {
	// Each message repeats the type, so they come to about 30 MB.
	source := repeated(3000, "var n%d int = wide") + "var wide struct{ " + strings.Repeat("W", 10_000) + " int }\n"
	result := executortest.Shared(t).Build(files{"a.go": source}.Submission())
	if result.Cause != api.CauseCode || result.Complete || result.Diagnostics[0].Line != 2 {
		t.Errorf("got %.300s", executortest.Summary(result))
	}
}

func TestALowLimitIsNeverTheCodesFaultOrTheGates(t *testing.T) {
	large := files{"a.go": repeated(20_000, "func F%d(n int) int { return n * n }")}
	for _, c := range []struct {
		name    string
		files   files
		limits  api.Limits
		mayPass bool // how many threads the tools start depends on the machine
	}{
		{"below what a sandbox needs", files{"main.go": server}, api.Limits{MemoryMB: 8}, false},
		{"memory for the linker", files{"main.go": server}, api.Limits{MemoryMB: 32}, false},
		{"memory for the compiler", large, api.Limits{MemoryMB: 96}, false},
		{"processes", files{"main.go": server}, api.Limits{Pids: 16}, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			submission := c.files.Submission()
			submission.Limits = c.limits
			result := executortest.Shared(t).Build(submission)
			got := executortest.Summary(result)
			if got != "failed limit GATE0004" && (!c.mayPass || got != "passed") {
				t.Errorf("got %.300s\n%.1000s", got, executortest.Said(result))
			}
		})
	}
}
