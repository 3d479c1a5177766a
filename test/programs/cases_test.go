package programs

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
)

func TestOutputIsComparedToItsLastByteThoughLittleIsKept(t *testing.T) {
	g := newGate(t)
	all := strings.Repeat("x", 16<<20)
	cases := acting("print=16777216", "print=16777216", "print=16777217")
	cases[0].Expect.Stdout, cases[1].Expect.Stdout = &all, new(all[:9_000_000]+"y"+all[9_000_001:])
	build := g.test(g.actor(), api.Tests{Cases: cases, TimeoutMS: 120_000, Launch: api.Launch{OutputBytes: 16 << 20}})
	results := g.expect(build, "failed tests passed wrong_output output_limit GATE0011 GATE0011").Tests.Results
	g.contains(results[1].Message, "line 1, column 9000001")
	if !results[0].Truncated || len(results[0].Stdout) > 9000 || len(*results[1].Given.Expect.Stdout) > 1100 {
		t.Errorf("kept %d bytes, and %d of the expected ones", len(results[0].Stdout), len(*results[1].Given.Expect.Stdout))
	}
}

func TestTheDefaultLimitOnOutputLeavesRoomForWhatIsExpected(t *testing.T) {
	g, cases := newGate(t), acting("print=17000000")
	cases[0].Expect.Stdout = new(strings.Repeat("x", 17_000_000))
	g.expect(g.test(g.actor(), api.Tests{Cases: cases, TimeoutMS: 120_000}), "passed passed")
}

func TestAThousandCasesKeepTheirOrderAndABoundedVerdict_long(t *testing.T) {
	g := newGate(t)
	cases := make([]api.Case, 1000)
	for i := range cases {
		input := strings.Repeat(fmt.Sprintln(i), 500)
		cases[i] = api.Case{Args: []string{"cat"}, Stdin: input, Expect: api.Expect{Stdout: &input}}
	}
	cases[998].Expect.Stdout = new("other")
	build := g.test(g.actor(), api.Tests{Cases: cases, TimeoutMS: 60_000})
	stored, _ := json.Marshal(build)
	if want := (api.TestCounts{Total: 1000, Passed: 999, Failed: 1}); build.Tests.Counts != want || len(stored) > 300<<10 {
		t.Fatalf("got %+v in %d bytes", build.Tests.Counts, len(stored))
	}
	failed := build.Tests.Results[998]
	g.contains(failed.Name+" "+failed.Stdout[:4]+failed.Given.Stdin[:4]+failed.Message, "999 998\n998\n", `line 1: expected "other", got "998"`)
	g.contains(resets(build), "999 verified")
}

func TestExpectedOutputNeverEntersTheSandbox(t *testing.T) {
	g := newGate(t)
	const search = `package main

import ("fmt"; "os/exec")

func main() {
	found, _ := exec.Command("/bin/sh", "-c", "grep -rah 'needle-[0-9]' /src /tmp /proc/[0-9]*/cmdline /proc/[0-9]*/environ").Output()
	fmt.Print(string(found))
}`
	submission := files{"main.go": search, "control.txt": "needle-1\n"}.submission()
	build := g.test(submission, api.Tests{Cases: []api.Case{{Expect: api.Expect{Stdout: new("needle-2")}}}})
	if printed := g.expect(build, "failed tests wrong_output GATE0011").Tests.Results[0].Stdout; printed != "needle-1\nneedle-1\n" {
		t.Errorf("it found %q", printed)
	}
}

func TestAKilledProgramDoesNotPassByExpectingThatExitCode(t *testing.T) {
	g := newGate(t)
	cases := acting("sleep=600000", "hold=100")
	cases[0].Expect.ExitCode, cases[1].Expect.ExitCode = 137, 137
	build := g.test(g.actor(), api.Tests{Cases: cases, TimeoutMS: 3000, Launch: api.Launch{MemoryMB: 32}})
	g.expect(build, "failed tests timed_out out_of_memory GATE0011 GATE0011")
}

func TestAProgramThatNeverStartedDoesNotPassByExpectingThatExitCode(t *testing.T) {
	g := newGate(t)
	tooMany := api.Case{Args: slices.Repeat([]string{"x"}, 45000), Expect: api.Expect{ExitCode: 126}}
	build := g.test(g.actor(), api.Tests{Cases: []api.Case{tooMany}, Launch: api.Launch{StackMB: 1}})
	g.contains(g.expect(build, "failed tests crashed GATE0011").Tests.Results[0].Message, "could not start")
}

func TestCasesOnALibraryFail(t *testing.T) {
	g := newGate(t)
	build := g.test(files{"a.go": "package a"}.submission(), api.Tests{Cases: acting("")})
	g.contains(g.expect(build, "failed tests GATE0011").Diagnostics[0].Message, "no package is named main")
}

func TestAGuardedEntryPointCannotBeDisplaced(t *testing.T) {
	t.Parallel()
	const (
		harness = "class Harness { static void Main() { System.Console.Write(1); } }"
		demo    = "System.Console.Write(1);"
		project = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework>` +
			`<OutputType>Exe</OutputType>%s</PropertyGroup></Project>`
	)
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"by top-level statements": {files{"S.cs": demo}, "failed code CS7022"},
		"with the warning off":    {files{"S.cs": demo, "A.csproj": fmt.Sprintf(project, "<NoWarn>CS7022</NoWarn>")}, "failed code CS7022"},
		"by a start-up object": {
			files{"S.cs": "class S { static void Main() { } }", "A.csproj": fmt.Sprintf(project, "<StartupObject>S</StartupObject>")},
			"failed code CS7022",
		},
		"a method that cannot start is harmless": {files{"S.cs": "class S { void Main(int n) { } }"}, "passed passed"},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGate(t)
			c.files["Harness.cs"] = harness
			g.expect(g.test(c.files.submission("Harness.cs"), api.Tests{Cases: acting("")}), c.want)
		})
	}
	t.Run("the cache keeps protected apart from plain", func(t *testing.T) {
		g, submission := newGate(t), files{"Harness.cs": harness, "S.cs": demo}.submission()
		g.expect(g.Build(submission), "passed CS7022")
		submission.Protect = []string{"Harness.cs"}
		g.expect(g.Build(submission), "failed code CS7022")
	})
}
