package executor_test

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
)

func TestMain(m *testing.M) { executortest.Main(m) }

// watch builds a submission that passes, and returns what its run's watcher was given.
func watch(t *testing.T, submission api.Submission) (watched string, job *buildgate.Job) {
	t.Helper()
	g := executortest.Shared(t)
	job = g.Admit(submission)
	result, err := g.Executor.Build(buildgate.WatchRun(t.Context(), func(text string) { watched += text }), job, nil)
	if err != nil || result.Status != api.StatusPassed {
		t.Fatalf("%s, %v: %+v", result.Status, err, result.Diagnostics)
	}
	return watched, job
}

func TestARunIsWatchedInWholeCharactersUpToHalfTheBound(t *testing.T) {
	// After one byte, the bound falls inside a character.
	watched, job := watch(t, executortest.Files{"P.cs": `Console.Write("a" + new string('é', 1 << 20));`}.Running(api.Run{}))
	if want := "a" + strings.Repeat("é", (job.MaxOutput/2-1)/2); watched != want {
		t.Errorf("got %d bytes that end %q, want %d", len(watched), watched[max(len(watched)-8, 0):], len(want))
	}
}

func TestNothingIsWatchedOfCasesNorBesideAHiddenFile(t *testing.T) {
	files := executortest.Files{"P.cs": `Console.Write(Secret.Text);`, "Secret.cs": `class Secret { public const string Text = "spoken"; }`}
	hiding, tested := files.Running(api.Run{}), files.Submission()
	hiding.Files[1].Hidden = true
	tested.Tests = &api.Tests{Cases: []api.Case{{Expect: api.Expect{Stdout: new("spoken")}}}}
	for name, c := range map[string]struct {
		submission api.Submission
		want       string
	}{"a run": {files.Running(api.Run{}), "spoken"}, "a hidden file": {hiding, ""}, "a case": {tested, ""}} {
		if watched, _ := watch(t, c.submission); watched != c.want {
			t.Errorf("%s: got %q, want %q", name, watched, c.want)
		}
	}
}
