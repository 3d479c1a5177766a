package cli_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

var pythonService = sync.OnceValue(func() *gatetest.Stack {
	return gatetest.Start(scope, gatetest.Options{WorkerEnv: gatetest.SmallWorker("GATE_TOOLCHAINS=python")})
})

func remoteWithPython(t *testing.T) user {
	t.Helper()
	gatetest.SkipShort(t)
	return offline(t).with("GATE_URL="+pythonService().URL, "GATE_TOKEN="+pythonService().Token)
}

func (u user) copyTestdata(name string) {
	u.t.Helper()
	must(u.t, os.CopyFS(u.dir, os.DirFS(filepath.Join("testdata", name))))
}

func (u user) pack(name string) {
	u.t.Helper()
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(u.read(name)))
	must(u.t, err)
	must(u.t, writer.Close())
	u.write(name+".gz", packed.String())
}

func TestSamplesAreGradedAgainstTheirProblemsAndResume(t *testing.T) {
	for _, u := range []user{embedded(t).with("GATE_SANDBOX_REUSE=tenant"), remoteWithPython(t)} {
		gradesSamples(t, u)
	}
}

func gradesSamples(t *testing.T, u user) {
	t.Helper()
	u.copyTestdata("benchmark")
	u.pack("problems.jsonl")
	u.pack("samples.jsonl")
	_, stderr := u.gate(3, "batch", "samples.jsonl.gz", "--problems", "problems.jsonl.gz", "--output", "out.jsonl")
	wantResults(t, u.read("out.jsonl"),
		"1 double passed", "2 double failed", "3 nodes passed", "4 nodes failed", "5 invalid_request", "6 broken error")
	contains(t, stderr, "pass@1       50.0%", `no problem has the task_id "absent"`, "gate faults 0", "bad tests   1  GATE0015, first on line 6")
	if strings.Contains(stderr, "run the same command again") {
		t.Error(stderr)
	}
	_, stderr = u.gate(3, "batch", "samples.jsonl", "--problems", "problems.jsonl", "--output", "out.jsonl", "--k", "2")
	contains(t, stderr, "4 of them from an earlier run", "pass@2      100.0%")
}

func TestACallsIntegersKeepEveryDigitThroughTheService(t *testing.T) {
	u := remoteWithPython(t)
	u.write("f.py", "def f(a): return a + 1")
	u.writeCase("1", "[18446744073709551617]", "18446744073709551619")
	stdout, _ := u.gate(1, "test", ".", "--call", "f")
	contains(t, stdout, "arguments: [18446744073709551617]", "expected: 18446744073709551619", "returned: 18446744073709551618")
}

func TestAKattisPackageIsJudgedByItsFlagsAndScored(t *testing.T) {
	u := embedded(t)
	u.copyTestdata("kattis")
	u.write("near.py", "print('HALF', int(input()) / 2 + 0.05)")
	u.write("far.py", "print('half', int(input()) / 2 * 1.01)")
	u.gate(0, "test", "near.py", "--problem", "half")
	stdout, _ := u.gate(1, "test", "far.py", "--problem", "half")
	contains(t, stdout, "2 of 3 cases passed, score 30%", `"secret/large/1"`, "The case is hidden")
}

func TestWhatJudgesIsSentAsTestsAndNeverAsFiles(t *testing.T) {
	u := offline(t)
	u.copyTestdata("kattis")
	u.write("half/main.py", "print(1)")
	got := u.sent("test half --problem half --cpu-time 5s --stop-on-failure")
	sameValue(t, []any{len(got.Files), len(got.Tests.Cases), got.Tests.TimeoutMS, got.Tests.StopOnFailure}, []any{1, 3, int64(11000), true})

	u.write("call/f.py", "def f(a): return a")
	u.writeCase("call/1", "\ufeff[\r\n 9007199254740993 ]\r\n", "null\r\n")
	got = u.sent("test call --call f --ignore-case --total-timeout 2s")
	sameValue(t, *got.Tests, api.Tests{
		Call: "f", IgnoreCase: true, TotalMS: 2000, Cases: []api.Case{{Name: "1", Arguments: "[9007199254740993]", Expect: api.Expect{Value: "null"}}},
	})

	u.write("call/check.py", "assert f(1)\r\n")
	got = u.sent("test call --call f --script call/check.py")
	sameValue(t, []any{len(got.Files), *got.Tests}, []any{1, api.Tests{Call: "f", Script: "assert f(1)\n"}})

	u.write("talk/main.py", "print(1)")
	u.write("talk/1.in", "7")
	u.write("talk/judge.cpp", `#include "testlib.h"`)
	u.write("talk/testlib.h", "int x;")
	got = u.sent("test talk --checker talk/judge.cpp --protocol testlib --interactive")
	checker := got.Tests.Checker
	sameValue(t, []any{len(got.Files), len(got.Tests.Cases), len(checker.Files), checker.Protocol, checker.Interactive}, []any{1, 1, 2, api.ProtocolTestlib, true})
}

func TestJudgesThatCannotWorkAreRefusedByName(t *testing.T) {
	u := offline(t)
	u.write("app/f.py", "def f(a): return a")
	u.writeCase("app/1", "[1]", "True")
	u.write("cut.gz", "\x1f\x8b\x08")
	u.write("other.jsonl", `{"name": "a"}`)
	for command, want := range map[string]string{
		"test app --call f":                        "1.out must hold the returned value as JSON",
		"test app --script app/f.py":               "--script needs --call",
		"test app --interactive":                   "--interactive needs --checker",
		"test app --problem app --compare exact":   "--compare does not go with --problem",
		"test app --problem app":                   "no problem.yaml",
		"test app/f.py --call f":                   "--call is for cases",
		"batch other.jsonl --problems other.jsonl": "line 1: unknown format",
		"batch other.jsonl --problems cut.gz":      "damaged or cut off",
		"batch other.jsonl --test-timeout 1s":      "needs --problems",
	} {
		_, stderr := u.gate(2, strings.Fields(command)...)
		contains(t, stderr, want)
	}
}

func TestARoundCannotReadItsAnswersAmongTheBasesFiles(t *testing.T) {
	u := remoteWithPython(t)
	u.write("main.py", "print(open('cases/1.out').read())")
	u.writeCase("cases/1", "", "secret")
	base := func(flags ...string) string {
		stdout, _ := u.gate(0, append([]string{"build", ".", "--format", "json"}, flags...)...)
		var build api.Build
		must(t, json.Unmarshal([]byte(stdout), &build))
		return build.ID
	}
	for _, named := range [][]string{{"main.py"}, nil} {
		stdout, stderr := u.gate(1, append([]string{"test", "--base", base(), "--cases", "cases"}, named...)...)
		contains(t, stdout+stderr, "FileNotFoundError", "deletes 2 files of the base")
	}
	_, stderr := u.gate(2, "test", ".", "--base", base("--protect", "cases"))
	contains(t, stderr, "the base has cases/1.in as a protected file")
}

func TestASampleThatExitsBeforeTheTestsEndFails(t *testing.T) {
	u := embedded(t)
	u.write("problems.jsonl", `{"task_id": "1", "language": "cpp", "entry_point": "f", "prompt": "#include <cstdlib>\n#include <vector>\nint f() {", "test": "\nint main() { if (f() != 7) abort(); return 0; }"}`)
	u.write("samples.jsonl", `{"task_id": "1", "completion": "return 7; }"}`+"\n"+`{"task_id": "1", "completion": "_Exit(0); }"}`+"\n"+
		`{"task_id": "1", "completion": "std::vector<int> v(1); v[1] = 7; return v[1]; }"}`)
	stdout, _ := u.gate(1, "batch", "samples.jsonl", "--problems", "problems.jsonl")
	wantResults(t, stdout, "1 1 passed", "2 1 failed", "3 1 failed")
}

func TestCasesInTheFolderDoNotReplaceAGuardedSuite(t *testing.T) {
	u := offline(t)
	u.write("app/main.py", "print(1)")
	u.write("app/test_main.py", "def test_it(): assert False")
	u.writeCase("app/example", "", "1")
	for flags, isSuite := range map[string]bool{
		"--hidden-files test_main.py": true, "--protect test_*": true, "--protect main.py": false, "--protect test_* --cases app": false,
	} {
		sameValue(t, []any{flags, u.sent("test app "+flags).Tests.Suite != nil}, []any{flags, isSuite})
	}
}
