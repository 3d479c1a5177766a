package benchmark_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/benchmark"
)

type fields = map[string]any

func line(f fields) string {
	text, _ := json.Marshal(f) // they are plain
	return string(text)
}

func read(problems string) (*benchmark.Problems, error) {
	return benchmark.ReadProblems(strings.NewReader(problems), buildgate.DefaultPolicy())
}

func join(t *testing.T, problem, sample fields) (submission api.Submission) {
	t.Helper()
	problem["task_id"], sample["task_id"] = "T/1", "T/1"
	problems, err := read(line(problem))
	if err != nil {
		t.Fatal(err)
	}
	body, refusal := problems.Submission([]byte(line(sample)))
	if refusal != nil {
		t.Fatal(refusal)
	}
	if err := json.Unmarshal(body, &submission); err != nil {
		t.Fatal(err)
	}
	return submission
}

const (
	prompt = "def helper():\n    return 1\n\ndef add(a, b):\n    \"\"\"Adds.\"\"\"\n"
	check  = "def check(f):\n    assert f(1, 2) == 3\n"
	body   = "    return a + b\n"
	whole  = "def add(a, b):\n" + body
)

func add() fields { return fields{"prompt": prompt, "entry_point": "add", "test": check} }

func TestPythonSamplesAreTakenAsToolsAndModelsWriteThem(t *testing.T) {
	const documented = "def add(a, b):\n  '''\n  ```\n  add(1, 2)\n  ```\n  '''\n  return a + b\n"
	for name, c := range map[string]struct{ field, text, want string }{
		"a body":               {"completion", body, prompt + body},
		"a body with CRLF":     {"completion", "    return a + b\r\n", prompt + body},
		"a whole function":     {"completion", whole, prompt + "\n" + whole},
		"a solution":           {"solution", whole, whole},
		"a future import":      {"completion", "from __future__ import annotations\n" + whole, "from __future__ import annotations\n" + prompt + "\n" + whole},
		"a reply":              {"completion", "Sure:\n```Python\n" + whole + "```\nUse it:\n```python\nprint(add(1, 2))\n```", prompt + "\n" + whole},
		"a second thought":     {"response", "```\ndef add(): pass\n```\nBetter: ```py\n" + whole + "```", prompt + "\n" + whole},
		"a draft":              {"completion", "<think>```python\ndef add(): pass\n</think>\n```python\n" + whole, prompt + "\n" + whole},
		"a fenced body":        {"completion", "```sh\nls\n```\n```python\n" + body + "```", prompt + body},
		"a body at the margin": {"completion", "```python\nreturn a + b\n```", prompt + body},
		"a closing fence":      {"completion", body + "```\nThis adds.", prompt + body},
		"a fence in a string":  {"solution", documented, documented},
		"no answer":            {"completion", "", prompt},
	} {
		if got := *join(t, add(), fields{c.field: c.text}).Files[0].Content; got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestAScriptHasThePromptsHelpersAndNothingOfTheSample(t *testing.T) {
	got := join(t, add(), fields{"solution": "def helper(): return 2\n" + whole})
	if want := prompt + "\nadd = candidate\n" + check + "\ncheck(candidate)\n"; got.Tests.Script != want || got.Tests.Call != "add" || got.Labels["task_id"] != "T/1" {
		t.Errorf("got %+v", got.Tests)
	}
	const signature = "def add(a, b):  # adds\n"
	for _, prompt := range []string{signature, signature + "\"\"\"\nAdds.\n\"\"\"\n"} {
		bare := fields{"prompt": prompt, "entry_point": "add", "test": "assert add(1, 2) == 3"}
		if got := join(t, bare, fields{"completion": body}).Tests.Script; got != signature+"    pass\n\nadd = candidate\nassert add(1, 2) == 3\n" {
			t.Error(got)
		}
	}
}

func TestAMethodIsTakenWithOrWithoutItsClass(t *testing.T) {
	const class = "class Solution:\n    def f(self, a):\n        return a\n"
	problem := fields{
		"prompt": "import math\n", "entry_point": "Solution().f", "test": check, "starter_code": "class Solution:\n    def f(self, a):\n        ",
		"completion": "the data set's own", "response": "an old reply",
	}
	for _, sample := range []fields{
		{"completion": class}, {"completion": "def f(self, a):\n    return a"}, {"completion": "        return a\n"},
		{"completion": "the data set's own", "response": "```python\n" + class + "```"},
	} {
		if got := join(t, problem, sample); *got.Files[0].Content != "import math\n\n"+class || got.Tests.Call != "Solution.f" {
			t.Errorf("%v: got %s", sample, *got.Files[0].Content)
		}
	}
}

func TestOtherLanguagesAreOneProgramHoweverMuchTheSampleRepeats(t *testing.T) {
	java := fields{"language": "Java", "entry_point": "f", "prompt": "class F {\n/** f(1) */\nstatic int f(int a) {\n", "test": "\nclass Main { void main() { } }"}
	csharp := fields{"language": "csharp", "entry_point": "F", "prompt": "namespace N {\nclass P {\nstatic int F (int a)\n{", "test": "\nstatic void Main() { } } }"}
	golang := fields{"language": "go", "entry_point": "f", "prompt": "package main\nimport (\n\t\"reflect\"\n)\nfunc f (a int) int {\n", "test": "\nfunc main() { }"}
	for _, c := range []struct {
		problem    fields
		text, want string
	}{
		{java, "return f(a); } }", "class F { /** f(1) */ static int f(int a) { return f(a); } } class Main { }"},
		{java, "```java\nreturn a;\n```", "class F { /** f(1) */ static int f(int a) { return a; } } class Main { }"},
		{java, "static int f(int b) { return b; }", "class F { /** f(1) */ static int f(int b) { return b; } } class Main { }"},
		{java, "import a.B;\npublic class S {\nstatic int f(int b) { return b; }\n}", "import a.B; class F { /** f(1) */ static int f(int b) { return b; } } class Main { }"},
		{java, "class S { static int f(int b) { return U.g(); } }\nclass U { V v; }\nenum V { A }\nclass Demo { }", "class F { /** f(1) */ static int f(int b) { return U.g(); } static class U { V v; } static enum V { A } } class Main { }"},
		{csharp, "class Q\n{\nstatic int F(int b) { return b; }\nstatic void Main() { }\n}", "namespace N { class P { static int F(int b) { return b; } static void sample_Main() { } static void Main() { } } }"},
		{golang, "package main\nimport \"reflect\"\nimport \"sort\"\nfunc f(b int) int { return b }", `package main import ( "reflect" ) import "sort" func f(b int) int { return b } func main() { }`},
	} {
		got := join(t, c.problem, fields{"completion": c.text})
		source := strings.Join(strings.Fields(*got.Files[0].Content), " ")
		if source = regexp.MustCompile(`void main\(\) \{ ;java[\w.]+\(86\);\} |;[\w:.]+\(86\);?`).ReplaceAllString(source, ""); source != c.want || got.Tests == nil {
			t.Errorf("got  %s\nwant %s", source, c.want)
		}
	}
}

func TestAReplysOtherBlocksAreTakenIfItsFunctionNeedsThem(t *testing.T) {
	const answer, helper = "def f(a):\n    return g(a)\n", "def g(b):\n    return math.floor(b)\n"
	for _, c := range []struct {
		blocks []string
		want   string
	}{
		{[]string{"import math\n", helper, answer}, "import math\n\n" + helper + "\n" + answer},
		{[]string{answer, helper}, helper + "\n" + answer},
		{[]string{"def unused(): pass\n", answer, "a = [1, ...\n", "print(f(1))\n"}, answer},
		{[]string{"@cache\n" + helper + "def f(a): pass\nprint(f(1))\n", answer}, "@cache\n" + helper + "\n" + answer},
		{[]string{"def g(b): wrong\n", answer, helper}, helper + "\n" + answer},
		{[]string{"from math import *\n", answer}, "from math import *\n\n" + answer},
		{[]string{answer, "def f(a):\n    ...\n"}, answer},
	} {
		reply := "So:\n```python\n" + strings.Join(c.blocks, "```\nAnd:\n```python\n") + "```"
		got := join(t, fields{"prompt": "def f(a):\n    pass\n", "entry_point": "f", "test": check}, fields{"completion": reply})
		if source := *got.Files[0].Content; source != "def f(a):\n    pass\n\n"+c.want {
			t.Errorf("%q: got %q", c.blocks, source)
		}
	}
}

func TestTheTestsEndWithAnExitCodeOfTheirOwn(t *testing.T) {
	for _, c := range []struct{ language, test, want string }{
		{"cpp", "int main() {\n  if (a) { return 0; }\n  return 0;\n}\nint b() {}", "int main() {\n  if (a) { return 0; }\n  ;return 86;}\nint b() {}"},
		{"go", "func main() {\n\tf(`}`) // }\n\n}", "func main() {\n\tf(`}`) // }\n\n;gateExit(86)}"},
		{"java", "class M { void main(String[] a) throws E { f(); } }", "class M { void main(String[] a) throws E { f(); ;java.lang.System.exit(86);} }"},
		{"javascript", "f() // end", "f() // end\n;globalThis.process.exitCode = 86;\n"},
	} {
		got := join(t, fields{"language": c.language, "entry_point": "f", "prompt": "P", "test": c.test}, fields{"completion": ""})
		if source := *got.Files[0].Content; source != "P"+c.want || got.Tests.Cases[0].Expect.ExitCode != 86 {
			t.Errorf("got  %q\nwant %q", source, c.want)
		}
	}
}

func TestABadSampleIsRefusedByName(t *testing.T) {
	problems, err := read("\ufeff" + `{"task_id": 7, "prompt": "p", "entry_point": "f", "test": "t"}` + "\r\n\r\n" +
		`{"task_id": "K/1", "prompt": "p", "entry_point": "f", "test": "t", "language": "kotlin"}`)
	if err != nil {
		t.Fatal(err)
	}
	for sample, want := range map[string]string{
		`{"task_id": "7", "completion": null}`:               "",
		`{"task_id": "T/9", "completion": ""}`:               `no problem has the task_id "T/9"`,
		`{"completion": ""}`:                                 "no task_id",
		`{"task_id": 7, "generation": "x"}`:                  "no completion, solution or response",
		`{"task_id": 7, "completion": ["x"]}`:                "completion must be a string",
		`{"task_id": 7, "completion": "", "language": "go"}`: `it is in "go"`,
		`{"task_id": "K/1", "completion": ""}`:               `is in "kotlin"`,
		`{"task_id`:                                          "not JSON",
		`null`:                                               "not a JSON object",
	} {
		if _, refusal := problems.Submission([]byte(sample)); (refusal == nil) != (want == "") || refusal != nil && !strings.Contains(refusal.Detail, want) {
			t.Errorf("%s: got %v, want %q", sample, refusal, want)
		}
	}
}

func TestProblemsOfAnUnknownFormatAreRefusedByName(t *testing.T) {
	const start = `{"task_id": 1, "prompt": "p", "entry_point": "f", "test": `
	for problems, want := range map[string]string{
		"\n": "no problems",
		`{"task_id": 1, "prompt": "p", "test_list": []}`: "line 1: unknown format: it has no entry_point and no test",
		start + `"t", "plus_input": []}`:                 "EvalPlus",
		start + `"t"}` + "\n" + start + `"u"}`:           `line 2: an earlier line has another problem with the task_id "1"`,
		`[{"task_id": 1}]`:                               "is a JSON list",
	} {
		if _, err := read(problems); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", problems, err, want)
		}
	}
}
