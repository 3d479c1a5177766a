package cli_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

const echoProgram = `Console.Write(Console.In.ReadToEnd());`

// sent runs a command against a stand-in for the service, and returns the submission that it got.
func (u user) sent(command string) api.Submission {
	u.t.Helper()
	got := make(chan api.Submission, 1)
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/builds", func(w http.ResponseWriter, r *http.Request) {
		var submission api.Submission
		_ = json.NewDecoder(r.Body).Decode(&submission)
		got <- submission
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(api.Build{ID: "b_1", Result: api.Result{Status: api.StatusPassed, Tests: &api.TestReport{}}})
	})
	for route, answer := range map[string]string{
		"GET /v1/builds/b_0":       `{"id": "b_0", "status": "failed"}`,
		"GET /v1/builds/b_0/files": `{"files": [{"path": "Echo.cs"}, {"path": "Gone.cs"}]}`,
	} {
		routes.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte(answer))
		})
	}
	server := httptest.NewServer(routes)
	defer server.Close()
	u.with("GATE_URL="+server.URL, "GATE_TOKEN=token").gate(0, strings.Fields(command)...)
	return <-got
}

func (u user) writeCase(name, input, output string) {
	u.write(name+".in", input)
	u.write(name+".out", output)
}

func sameValue(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCaseFilesAreNeverSentAsFiles(t *testing.T) {
	u := offline(t)
	u.write("app/Echo.cs", echoProgram)
	u.writeCase("app/small/1", "in", "answer")
	u.writeCase("app/large/1", "in", strings.Repeat("answer", 1<<20)) // more than a file may have
	must(t, os.Symlink("small/1.out", filepath.Join(u.dir, "app/peek.txt")))
	for command, cases := range map[string]int{
		"test app": 2, "test app --cases app/small": 1, "test app/Echo.cs app/small/1.in app/small/1.out": 1,
	} {
		got := u.sent(command)
		if len(got.Files) != 1 || len(got.Tests.Cases) != cases {
			t.Errorf("%s sent %d files and %d cases", command, len(got.Files), len(got.Tests.Cases))
		}
	}
}

func TestEachFlagOfTestAndRunSetsItsField(t *testing.T) {
	u := offline(t)
	u.write("app/Echo.cs", echoProgram)
	u.writeCase("cases/open", "1", "2")
	u.writeCase("cases/secret/1", "3", "4")
	const limits = " --run-memory-mb 64 --cpu-time 2s --stack-mb 16 --output-bytes 99 --run-entry Echo.cs --env A=b=c"
	launch := api.Launch{MemoryMB: 64, CPUMS: 2000, StackMB: 16, OutputBytes: 99, Entry: "Echo.cs", Env: map[string]string{"A": "b=c"}}

	got := u.sent("test app --cases cases --hidden-cases ./secret/ --compare tokens --tolerance 0 --stop-on-failure --test-timeout 3s" + limits)
	sameValue(t, got.Tests, &api.Tests{
		Compare: api.CompareTokens, Tolerance: new(0.0), StopOnFailure: true, TimeoutMS: 3000, Launch: launch,
		Cases: []api.Case{
			{Name: "open", Stdin: "1", Expect: api.Expect{Stdout: new("2")}},
			{Name: "secret/1", Stdin: "3", Expect: api.Expect{Stdout: new("4")}, Hidden: true},
		},
	})
	sameValue(t, u.sent("test app").Tests, &api.Tests{Suite: &api.Suite{}})
	sameValue(t, u.sent("test app --filter F --require A").Tests.Suite, &api.Suite{Filter: "F", Require: []string{"A"}})
	for _, asked := range []string{"--suite", "--filter F", "--require A"} {
		sameValue(t, len(u.sent("test . "+asked).Files), 5)
	}
	sameValue(t, u.sent("test app --base b_0").Tests, (*api.Tests)(nil))
	sameValue(t, u.sent("run app --fetch *.txt"+limits).Run, &api.Run{Fetch: []string{"*.txt"}, Launch: launch})
	sameValue(t, u.sent("build app --hidden-files *.cs").Files[0].Hidden, true)
}

func TestWrongUseOfTestsAndGradesIsNamedBeforeAnythingRuns(t *testing.T) {
	u := offline(t)
	u.write("app/Echo.cs", echoProgram)
	u.writeCase("cases/1", "", "")
	u.write("lone/1.in", "")
	for command, want := range map[string]string{
		"test":                                    "name a folder",
		"test app lone":                           "lone/1.in has no lone/1.out",
		"test app --cases app":                    "has no case",
		"test app --cases nowhere":                "nowhere",
		"test app --cases cases --require A":      "--cases is for cases, but --require is for a suite",
		"test app --compare exact":                "there are no NAME.in",
		"test app cases --tolerance 0.1":          "tokens",
		"test app cases --tolerance NaN":          "must be a number",
		"test app cases --hidden-cases secret":    `matches no case, such as "cases/1"`,
		"test app --base b_0 --test-timeout 1s":   "the base's tests run as they are",
		"build app --hidden-files Other.cs":       "matches no file",
		"run app --env A":                         "NAME=VALUE",
		"run app --fetch-to out":                  "needs --fetch",
		"batch a.jsonl --k 1":                     "needs --group-by",
		"batch a.jsonl --group-by problem --k 0,": "whole numbers",
	} {
		_, stderr := u.gate(2, strings.Fields(command)...)
		contains(t, stderr, want)
	}
}

func TestARoundOnABaseWithNoTestsDoesNotPassForTested(t *testing.T) {
	u := remote(t)
	u.write("Echo.cs", echoProgram)
	stdout, _ := u.gate(0, "build", "Echo.cs", "--format", "json")
	_, stderr := u.gate(2, "test", "--base", decode[api.Build](t, stdout).ID)
	contains(t, stderr, "the base has no tests")
}

func TestAResumedBatchGradesTheLinesOfEarlierRunsToo(t *testing.T) {
	u := remote(t)
	u.write("in.jsonl", submission("graded", good))
	u.gate(0, "batch", "in.jsonl", "-o", "out.jsonl")
	u.write("in.jsonl", submission("graded", good)+submission("graded", broken)+"{}\n")
	_, stderr := u.gate(2, "batch", "in.jsonl", "-o", "out.jsonl", "--group-by", "ref", "--k", "1,2")
	contains(t, stderr, "1 of them from an earlier run", "passed means: only compiled (1)",
		"pass@1       50.0%", "pass@2      100.0%", "left out of pass@k: 0 gate faults, 1 refused")
	_, stderr = u.gate(2, "batch", "in.jsonl", "-o", "out.jsonl", "--group-by", "misspelt")
	contains(t, stderr, `no result has the label "misspelt"`, "2 without the label")
}

func TestAModelMendsAProgramWithTheTestTool(t *testing.T) {
	m := remote(t).mcp("--mcp-tools", "build,test")
	text, first := m.call(false, "test", object{
		"files": []object{{"path": "Echo.cs", "content": `Console.Write("no");`}},
		"cases": []object{{"stdin": "yes", "expect": object{"stdout": "yes"}}, {"name": "only ends"}},
	})
	contains(t, text, "FAILED (tests)", "1 of 2 cases passed", "expected:\n        yes\n    got:\n        no")
	files := []object{{"path": "Echo.cs", "content": echoProgram}}
	text, _ = m.call(false, "test", object{"base": first["id"], "files": files})
	contains(t, text, "PASSED", "2 of 2 cases passed")

	_, untested := m.call(false, "build", object{"files": files})
	text, _ = m.call(true, "test", object{"base": untested["id"]})
	contains(t, text, "the base has no tests")
}

func TestThePageOnTestsPrintsWhatItSays(t *testing.T) {
	gatetest.SkipShort(t)
	stack := gatetest.Start(t, gatetest.Options{WorkerEnv: gatetest.SmallWorker("GATE_TOOLCHAINS=dotnet,go")})
	u := offline(t).with("GATE_URL="+stack.URL, "GATE_TOKEN="+stack.Token)
	must(t, os.Symlink(filepath.Join(gatetest.Root(t), "examples"), filepath.Join(u.dir, "examples")))
	page, err := os.ReadFile(filepath.Join(gatetest.Root(t), "docs", "tests.md"))
	must(t, err)
	blocks := map[string][]string{}
	for _, block := range fenced.FindAllStringSubmatch(string(page), -1) {
		blocks[block[1]] = append(blocks[block[1]], block[2])
	}
	printed, _ := u.start(u.command("bash", "-euo", "pipefail", "-c", "exec 2>&1\n"+strings.Join(blocks["sh"], ""))).exits(0)
	contains(t, printed, append(blocks["text"], "pass@k")...)
}
