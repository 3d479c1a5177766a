package programs

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestEachLimitOfAProgramHasItsCodeAndCountsItsChildren(t *testing.T) {
	t.Parallel()
	for script, c := range map[string]struct {
		launch     api.Launch
		code, says string
	}{
		"spin":                    {api.Launch{CPUMS: 300}, "GATE0002", "300 ms of processor time"},
		"child=spin sleep=600000": {api.Launch{CPUMS: 300}, "GATE0002", "300 ms of processor time"},
		"hold=100":                {api.Launch{MemoryMB: 64}, "GATE0004", "memory limit of 64 MiB"},
		"complain":                {api.Launch{OutputBytes: 5000}, "GATE0004", "output limit of 5000 bytes"},
		"print=5001":              {api.Launch{OutputBytes: 5000}, "GATE0004", "output limit of 5000 bytes"},
		"child=hold=40,sleep=600000 hold=40 sleep=600000": {api.Launch{MemoryMB: 64}, "GATE0004", "memory limit of 64 MiB"},
	} {
		t.Run(script, func(t *testing.T) {
			g := newGate(t)
			build := g.expect(g.run(c.launch, script), "failed run "+c.code)
			g.contains(build.Diagnostics[0].Message, c.says)
			if build.Lane != api.LaneFast || build.Limits.MemoryMB != 1024 {
				t.Errorf("the program's limit changed the build: the %s lane, %+v", build.Lane, build.Limits)
			}
		})
	}
}

func TestAProgramMayUseAllOfItsLimits(t *testing.T) {
	g := newGate(t)
	g.expect(g.run(api.Launch{OutputBytes: 5000, MemoryMB: 64, CPUMS: 20_000}, "print=5000 hold=50"), "passed")
	g.expect(g.run(api.Launch{MemoryMB: 1200}, "hold=1100"), "passed")
	for want, launch := range map[string]api.Launch{"256\n": {}, "64\n": {StackMB: 64}} {
		if got := g.expect(g.run(launch, "stack"), "passed").Run.Stdout; got != want {
			t.Errorf("the stack limit is %q MiB, not %q", got, want)
		}
	}
}

func TestACaseIsMeasuredWithoutTheGuestOrTheCaseBeforeIt(t *testing.T) {
	g := newGate(t)
	cases := acting("hold=200", "spin", "say=small")
	cases[0].Stdin = strings.Repeat("x", 30<<20) // which the guest holds
	build := g.test(g.actor(), api.Tests{Cases: cases, TimeoutMS: 120_000, Launch: api.Launch{CPUMS: 2000}})
	results := g.expect(build, "failed tests passed timed_out passed GATE0011").Tests.Results
	if large := results[0].MemoryKB >> 10; large < 200 || large > 225 {
		t.Errorf("200 MiB was measured as %d", large)
	}
	if small := results[2]; small.MemoryKB == 0 || small.MemoryKB > 10<<10 || small.CPUMS >= results[1].CPUMS/2 || results[1].CPUMS < 2000 {
		t.Errorf("got %+v after %+v", small, results[1])
	}
}

func TestFetchGivesBackRegularFilesWithinItsBound(t *testing.T) {
	g := newGate(t)
	run := g.expect(g.run(api.Launch{}, "write=out/a.bin write=b.log link=out/etc", "out", "*.txt", "**/passwd"), "passed").Run
	var got []string
	for _, f := range *run.Files {
		content, _ := f.Bytes()
		got = append(got, f.Path+"="+string(content))
	}
	if strings.Join(got, " ") != "data.txt=fresh out/a.bin=\xffout/a.bin" || run.FilesOmitted {
		t.Errorf("got %q, omitted: %v", got, run.FilesOmitted)
	}
	run = g.expect(g.run(api.Launch{}, "grow=a.out write=b.out exit=1", "*.out"), "failed run GATE0008").Run
	if len(*run.Files) != 1 || !run.FilesOmitted {
		t.Errorf("got %+v, omitted: %v", *run.Files, run.FilesOmitted)
	}
}

func TestEntryPicksOneOfSeveralProgramsAndAllAreStillBuilt(t *testing.T) {
	t.Parallel()
	const exe = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework>` +
		`<OutputType>Exe</OutputType></PropertyGroup></Project>`
	const main = "package main\nimport \"fmt\"\nfunc main() { fmt.Print(%q) }"
	for entry, sources := range map[string]files{
		"b/B.csproj": {"a/A.csproj": exe, "a/A.cs": `System.Console.Write("a");`, "b/B.csproj": exe, "b/B.cs": `System.Console.Write("b");`},
		"b/":         {"a/main.go": fmt.Sprintf(main, "a"), "b/main.go": fmt.Sprintf(main, "b")},
	} {
		t.Run(entry, func(t *testing.T) {
			g, submission := newGate(t), sources.submission()
			submission.Run = &api.Run{}
			g.contains(g.expect(g.Build(submission), "failed run GATE0008").Diagnostics[0].Message, "entry", "a/", "b/")
			submission.Run.Entry = entry
			if build := g.expect(g.Build(submission), "passed"); build.Run.Stdout != "b" || build.Evidence.Sources.Compiled != 2 {
				t.Errorf("got %+v, %+v", build.Run, build.Evidence.Sources)
			}
		})
	}
}

func TestGarbageDoesNotCountAgainstAManagedProgramsMemory(t *testing.T) {
	g := newGate(t)
	submission := files{"P.cs": "for (var i = 0; i < 200_000; i++) { GC.KeepAlive(new byte[10_000]); }"}.submission()
	submission.Run = &api.Run{Launch: api.Launch{MemoryMB: 64}, TimeoutMS: 120_000}
	g.expect(g.Build(submission), "passed")
}

func TestCasesPastTheCeilingOnTimeAreNotRunAndFailTheBuild_long(t *testing.T) {
	gatetest.SkipShort(t)
	t.Parallel()
	limits := []string{"GATE_DEFAULT_TIMEOUT_MS=20000", "GATE_MAX_TIMEOUT_MS=20000"}
	stack := gatetest.Start(t, gatetest.Options{APIEnv: limits, WorkerEnv: gatetest.SmallWorker("GATE_TOOLCHAINS=go")})
	g := gate{t, stack.Caller(t)}
	build := g.test(g.actor(), api.Tests{Cases: acting("say=a", "sleep=600000", "say=b"), TimeoutMS: 20_000})
	g.expect(build, "failed tests passed not_run not_run GATE0002")
}

func TestSamplesOfOneProblemStoreItsCasesOnce(t *testing.T) {
	gatetest.SkipShort(t)
	t.Parallel()
	stack := gatetest.Start(t, gatetest.Options{Workers: -1, APIEnv: []string{"GATE_MAX_STORED_BYTES=1500000"}})
	caller := stack.Caller(t)
	sample := func(n int, input string) api.Submission {
		submission := files{"main.go": fmt.Sprint("package main // ", n)}.submission()
		submission.Tests = &api.Tests{Cases: []api.Case{{Stdin: strings.Repeat(input, 1_000_000)}}}
		return submission
	}
	for n := range 10 {
		caller.Submit(sample(n, "a"))
	}
	if refusal := gatetest.Decode[api.Refusal](caller.Do("POST /v1/builds", sample(0, "b")), http.StatusTooManyRequests); refusal.Limit != 1500000 {
		t.Errorf("got %+v", refusal)
	}
}
