package buildgate

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

func TestEachObservationHasItsCodeAndCause(t *testing.T) {
	zero, one := Ending{Exit: new(0)}, Ending{Exit: new(1)}
	a, compilers := []string{"A.cs"}, []api.Diagnostic{{Severity: "error", Origin: "compiler", Code: "CS1"}}
	for want, seen := range map[string]Compilation{
		"passed":                      {Ending: Ending{Exit: new(0), Limit: LimitProcesses}, Sources: a, Compiled: a},
		"passed GATE0009":             {Ending: zero, Sources: a, Compiled: a, SwitchedOff: a},
		"failed project GATE0003":     {},
		"failed project GATE0001":     {Ending: zero, Sources: a, Compiled: []string{"B.cs"}},
		"failed project GATE0001 CS1": {Ending: zero, Unconfirmed: "why", Diagnostics: compilers},
		"failed code CS1":             {Ending: zero, Sources: a, Compiled: a, Diagnostics: compilers},
		"failed code GATE0003":        {Ending: one, Crashed: true},
		"failed limit GATE0002":       {Ending: Ending{TimedOut: true}},
		"failed limit GATE0004":       {Ending: Ending{Exit: new(137), Limit: LimitMemory}, Crashed: true},
		"failed project CS1":          {Ending: one, Misconfigured: true, Diagnostics: compilers},
		"failed unavailable CS1":      {Ending: one, Unavailable: true, Diagnostics: compilers},
	} {
		result := Judge(&Job{MaxDiagnostics: 9}, Observation{Compilation: seen})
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
	ending := rapid.Custom(func(t *rapid.T) Ending {
		return Ending{
			Exit: rapid.Ptr(rapid.SampledFrom([]int{0, 0, 0, 1}), true).Draw(t, "exit"), TimedOut: rapid.IntRange(0, 9).Draw(t, "timeout") == 9,
			Limit: rapid.SampledFrom([]Limit{"", "", LimitDisk}).Draw(t, "limit"),
		}
	})
	observation := rapid.Custom(func(t *rapid.T) Observation {
		seen := Observation{Compilation: Compilation{
			Ending: ending.Draw(t, "build"), Crashed: rapid.IntRange(0, 9).Draw(t, "crash") == 9, Sources: paths.Draw(t, "sources"), Compiled: paths.Draw(t, "compiled"),
			Unconfirmed: rapid.SampledFrom([]string{"", "", "why"}).Draw(t, "unconfirmed"),
		}, Run: &RunObservation{Ending: ending.Draw(t, "run"), Result: &api.RunResult{}}}
		for _, severity := range rapid.SliceOfN(rapid.SampledFrom([]api.Severity{"warning", "error"}), 0, 2).Draw(t, "diagnostics") {
			seen.Diagnostics = append(seen.Diagnostics, api.Diagnostic{Severity: severity})
		}
		return seen
	})
	for seed := range 2000 {
		seen, job := observation.Example(seed), &Job{MaxDiagnostics: 1}
		if seed%2 == 0 {
			job.Run = &api.Run{}
		}
		result := Judge(job, seen)
		earned := seen.Succeeded() && !seen.Crashed && seen.Unconfirmed == "" && !diagnostics.HasError(seen.Diagnostics) &&
			len(without(seen.Sources, seen.Compiled)) == 0 && (job.Run == nil || seen.Run.Succeeded())
		if passed := result.Status == api.StatusPassed; passed != earned || passed == diagnostics.HasError(result.Diagnostics) || passed != (result.Cause == "") {
			t.Fatalf("seed %d: %+v gave %+v", seed, seen, result)
		}
	}
}

func TestTheCacheKeyCoversAllThatAVerdictDependsOn(t *testing.T) {
	key := func(digest string, change func(*Job)) string {
		job := &Job{Tenant: "t", BuildLogic: api.LogicGate, Files: []File{NewFile("A.cs", nil)}}
		change(job)
		return CacheKey(job, digest)
	}
	same := key("d", func(j *Job) { j.Ref, j.Files[0].Author, j.Options.Cache = "r", "a", true })
	if same == "" || same != key("d", func(*Job) {}) || same == key("e", func(*Job) {}) {
		t.Error("the key depends on the caller's own ids, or not on the toolchain")
	}
	for i, change := range []func(*Job){
		func(j *Job) { j.Tenant = "u" }, func(j *Job) { j.Entry = "A.cs" }, func(j *Job) { j.Limits.Pids = 1 },
		func(j *Job) { j.Options.AllErrors = true }, func(j *Job) { j.Options.AllowUncompiled = []string{"*"} },
		func(j *Job) { j.Files[0].Path = "B.cs" }, func(j *Job) { j.Files[0] = NewFile("A.cs", []byte("x")) },
	} {
		if key("d", change) == same {
			t.Errorf("change %d keeps the key", i)
		}
	}
	if key("d", func(j *Job) { j.Run = &api.Run{} })+key("d", func(j *Job) { j.BuildLogic = api.LogicSubmission }) != "" {
		t.Error("a run or a build with its own logic has a key")
	}
	if Cacheable(api.Result{Status: api.StatusFailed, Cause: api.CauseLimit}) || Cacheable(api.Result{Status: api.StatusError}) ||
		Cacheable(api.Result{Status: api.StatusFailed, Cause: api.CauseUnavailable}) {
		t.Error("a limit, a fault or a missing package is kept")
	}
}

func TestAnUpperCaseExtensionAddsToTheHintOnAFileLeftOut(t *testing.T) {
	job := &Job{Tenant: "t", BuildLogic: api.LogicGate, MaxDiagnostics: 10, Files: []File{NewFile("A.TS", nil), NewFile("B.ts", nil)}}
	built := Compilation{Ending: Ending{Exit: new(0)}, Sources: []string{"A.TS", "B.ts"}, HowToInclude: "Include it"}
	got := Judge(job, Observation{Compilation: built}).Diagnostics
	const usual = "Include it, delete it, or list it in options.allow_uncompiled."
	if len(got) != 2 || got[0].Hint != usual+" Its name may have to end in .ts, in lower case." || got[1].Hint != usual {
		t.Errorf("got %+v", got)
	}
}
