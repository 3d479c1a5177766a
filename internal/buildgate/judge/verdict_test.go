package judge

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

func TestEachObservationHasItsCodeAndCause(t *testing.T) {
	zero, one := buildgate.Ending{Exit: new(0)}, buildgate.Ending{Exit: new(1)}
	a, compilers := []string{"A.cs"}, []api.Diagnostic{{Severity: "error", Origin: "compiler", Code: "CS1"}}
	for want, seen := range map[string]buildgate.Compilation{
		"passed":                      {Ending: buildgate.Ending{Exit: new(0), Limit: buildgate.LimitProcesses}, Sources: a, Compiled: a},
		"passed GATE0009":             {Ending: zero, Sources: a, Compiled: a, SwitchedOff: a},
		"failed project GATE0003":     {},
		"failed project GATE0001":     {Ending: zero, Sources: a, Compiled: []string{"B.cs"}},
		"failed project GATE0001 CS1": {Ending: zero, Unconfirmed: "why", Diagnostics: compilers},
		"failed code CS1":             {Ending: zero, Sources: a, Compiled: a, Diagnostics: compilers},
		"failed code GATE0003":        {Ending: one, Crashed: true},
		"failed limit GATE0002":       {Ending: buildgate.Ending{TimedOut: true}},
		"failed limit GATE0004":       {Ending: buildgate.Ending{Exit: new(137), Limit: buildgate.LimitMemory}, Crashed: true},
		"failed project CS1":          {Ending: one, Misconfigured: true, Diagnostics: compilers},
		"failed unavailable CS1":      {Ending: one, Unavailable: true, Diagnostics: compilers},
	} {
		result := Verdict(&buildgate.Job{MaxDiagnostics: 9}, buildgate.Observation{Compilation: seen})
		got := string(result.Status)
		if result.Cause != "" {
			got += " " + string(result.Cause)
		}
		slices.Reverse(result.Diagnostics)
		for _, d := range result.Diagnostics {
			got += " " + d.Code
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPassedIsEarnedAndEveryFailureSaysWhy(t *testing.T) {
	paths := rapid.SliceOfDistinct(rapid.SampledFrom([]string{"A.cs", "B.cs"}), rapid.ID)
	ending := rapid.Custom(func(t *rapid.T) buildgate.Ending {
		return buildgate.Ending{
			Exit: rapid.Ptr(rapid.SampledFrom([]int{0, 0, 0, 1}), true).Draw(t, "exit"), TimedOut: rapid.IntRange(0, 9).Draw(t, "timeout") == 9,
			Limit: rapid.SampledFrom([]buildgate.Limit{"", "", buildgate.LimitDisk}).Draw(t, "limit"),
		}
	})
	observation := rapid.Custom(func(t *rapid.T) buildgate.Observation {
		seen := buildgate.Observation{Compilation: buildgate.Compilation{
			Ending: ending.Draw(t, "build"), Crashed: rapid.IntRange(0, 9).Draw(t, "crash") == 9, Sources: paths.Draw(t, "sources"), Compiled: paths.Draw(t, "compiled"),
			Unconfirmed: rapid.SampledFrom([]string{"", "", "why"}).Draw(t, "unconfirmed"),
		}, Run: &buildgate.RunObservation{Ending: ending.Draw(t, "run"), Result: &api.RunResult{}}}
		for _, severity := range rapid.SliceOfN(rapid.SampledFrom([]api.Severity{"warning", "error"}), 0, 2).Draw(t, "diagnostics") {
			seen.Diagnostics = append(seen.Diagnostics, api.Diagnostic{Severity: severity})
		}
		return seen
	})
	for seed := range 2000 {
		seen, job := observation.Example(seed), &buildgate.Job{MaxDiagnostics: 1}
		if seed%2 == 0 {
			job.Run = &api.Run{}
		}
		result := Verdict(job, seen)
		earned := seen.Succeeded() && !seen.Crashed && seen.Unconfirmed == "" && !diagnostics.HasError(seen.Diagnostics) &&
			len(without(seen.Sources, seen.Compiled)) == 0 && (job.Run == nil || seen.Run.Succeeded())
		if passed := result.Status == api.StatusPassed; passed != earned || passed == diagnostics.HasError(result.Diagnostics) || passed != (result.Cause == "") {
			t.Fatalf("seed %d: %+v gave %+v", seed, seen, result)
		}
	}
}

func TestTheCacheKeyCoversAllThatAVerdictDependsOn(t *testing.T) {
	key := func(digest string, change func(*buildgate.Job)) string {
		job := &buildgate.Job{Tenant: "t", BuildLogic: api.LogicGate, Files: []buildgate.File{buildgate.NewFile("A.cs", nil)}}
		change(job)
		return CacheKey(job, digest)
	}
	same := key("d", func(j *buildgate.Job) { j.Ref, j.Files[0].Author, j.Options.Cache = "r", "a", true })
	if same == "" || same != key("d", func(*buildgate.Job) {}) || same == key("e", func(*buildgate.Job) {}) {
		t.Error("the key depends on the caller's own ids, or not on the toolchain")
	}
	for i, change := range []func(*buildgate.Job){
		func(j *buildgate.Job) { j.Tenant = "u" }, func(j *buildgate.Job) { j.Entry = "A.cs" }, func(j *buildgate.Job) { j.Limits.Pids = 1 },
		func(j *buildgate.Job) { j.Options.AllErrors = true }, func(j *buildgate.Job) { j.Options.AllowUncompiled = []string{"*"} },
		func(j *buildgate.Job) { j.Files[0].Path = "B.cs" }, func(j *buildgate.Job) { j.Files[0] = buildgate.NewFile("A.cs", []byte("x")) },
	} {
		if key("d", change) == same {
			t.Errorf("change %d keeps the key", i)
		}
	}
	if key("d", func(j *buildgate.Job) { j.Run = &api.Run{} })+key("d", func(j *buildgate.Job) { j.BuildLogic = api.LogicSubmission }) != "" {
		t.Error("a run or a build with its own logic has a key")
	}
	if Cacheable(api.Result{Status: api.StatusFailed, Cause: api.CauseLimit}) || Cacheable(api.Result{Status: api.StatusError}) ||
		Cacheable(api.Result{Status: api.StatusFailed, Cause: api.CauseUnavailable}) {
		t.Error("a limit, a fault or a missing package is kept")
	}
}

func TestAnUpperCaseExtensionAddsToTheHintOnAFileLeftOut(t *testing.T) {
	job := &buildgate.Job{Tenant: "t", BuildLogic: api.LogicGate, MaxDiagnostics: 10, Files: []buildgate.File{buildgate.NewFile("A.TS", nil), buildgate.NewFile("B.ts", nil)}}
	built := buildgate.Compilation{Ending: buildgate.Ending{Exit: new(0)}, Sources: []string{"A.TS", "B.ts"}, HowToInclude: "Include it"}
	got := Verdict(job, buildgate.Observation{Compilation: built}).Diagnostics
	const usual = "Include it, delete it, or list it in options.allow_uncompiled."
	if len(got) != 2 || got[0].Hint != usual+" Its name may have to end in .ts, in lower case." || got[1].Hint != usual {
		t.Errorf("got %+v", got)
	}
}
