package languages

import (
	"fmt"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
)

// In each, mix(items, text, scale) maps the text to each item times the scale, and fails on line 3 if there is no item.
// Some have a main, which must not run, and some lack the class that the tests name.
var mixers = map[string]string{
	"s.py": "def mix(items, text, scale):\n    print('noise')\n    items[0]\n    return {text: [n * scale for n in items]}\nif __name__ == '__main__': input()",
	"s.js": "class Solution { mix(items, text, scale) {\nconsole.log('noise');\nitems[0].length;\nreturn {[text]: items.map((n) => n * scale)}; } }",
	"s.ts": "export const mix = async (items: number[], text: string, scale = 1): Promise<Map<string, number[]>> => {\n\nitems[0].toFixed();\n" +
		"return new Map([[text, items.map((n) => n * scale)]]); };",
	"S.java": "Map<String, double[]> mix(List<Long> items, String text, double scale) {\nIO.println(1);\nitems.get(0);\n" +
		"return Map.of(text, items.stream().mapToDouble(n -> n * scale).toArray()); }",
	"S.cs": "Dictionary<string, IEnumerable<double>> mix(IList<long> items, string text, double scale) {\nConsole.WriteLine(1);\n_ = items[0];\n" +
		"return new() { [text] = items.Select(n => n * scale) }; }",
	"s.go": "package lib\nfunc mix(items []int64, text string, scale float64) (map[string][]float64, error) {\n_ = items[0]\n" +
		"out := map[string][]float64{}; for _, n := range items { out[text] = append(out[text], float64(n)*scale) }; return out, nil }",
	"s.rs": "use std::collections::HashMap;\nimpl Solution { fn mix(items: &[i64], text: &str, scale: f64) -> HashMap<String, Vec<f64>> {\nlet _first = items[0];\n" +
		"HashMap::from([(text.into(), items.iter().map(|n| *n as f64 * scale).collect())]) } }\nfn main() { panic!() }",
	"s.cpp": "#include <bits/stdc++.h>\nusing namespace std; map<string, vector<double>> mix(const vector<long>& items, string text, double scale = 1) {\n" +
		"(void)items.at(0);\nmap<string, vector<double>> out; for (long n : items) out[text].push_back(n * scale); return out; }\n#define int long\nsigned main() { abort(); }",
}

func tested(t *testing.T, sources files, tests api.Tests) api.Result {
	t.Helper()
	submission := sources.Submission()
	submission.Tests = &tests
	return executortest.Shared(t).Build(submission)
}

func wantOutcomes(t *testing.T, result api.Result, want string, says ...string) {
	t.Helper()
	var outcomes []string
	for pair := range strings.FieldsSeq(outcomesOf(result)) {
		outcomes = append(outcomes, pair[strings.LastIndex(pair, "=")+1:])
	}
	said := executortest.Summary(result) + "\n" + executortest.Said(result)
	if got := strings.Join(outcomes, " "); got != want {
		t.Errorf("got %q, want %q\n%s\n%.1500s", got, want, said, fmt.Sprintf("%+v", result.Tests))
	}
	for _, part := range says {
		if !strings.Contains(said, part) {
			t.Errorf("no %q in %s", part, said)
		}
	}
}

func calling(arguments, value api.JSON) api.Case {
	return api.Case{Arguments: arguments, Expect: api.Expect{Value: value}}
}

func TestAFunctionIsCalledAsModelsWriteIt(t *testing.T) {
	const script = `
def check(candidate):
    assert candidate([1, 2], "k", scale=0.5) == {"k": [0.5, 1]}
    try:
        mix((), "k", 1)
    except Exception:
        pass
    else:
        assert False
    assert candidate([3], "k", float("inf")) == {"k": [float("inf")]}
    candidate([], "k", 1)
`
	for path, source := range mixers {
		t.Run(path, func(t *testing.T) {
			result := tested(t, files{path: source}, api.Tests{Call: "Solution.mix", Cases: []api.Case{
				calling(`[[1, 4000000000], "é\"\n\u0001\\n😀", 2]`, `{"é\"\n\u0001\\n😀": [2, 8e9]}`),
				calling(`{"scale": 0.5, "text": "$tuple", "items": [3]}`, `{"$tuple": [1.5]}`),
				calling(`[[1, 2], "k", 1]`, `{"k": [1, 3]}`),
				calling(`[[], "k", 1]`, `{}`),
				calling(`{"item": []}`, `{}`),
			}})
			wantOutcomes(t, result, "passed passed wrong_output crashed crashed", `at ["k"][1]: expected 3, got 2`, "GATE0011@"+path+":3")
			result = tested(t, files{path: source}, api.Tests{Call: "Solution.mix", Script: script})
			wantOutcomes(t, result, "crashed", `line 11: candidate([], "k", 1)`)
			result = tested(t, files{path: source}, api.Tests{Call: "mixes", Cases: []api.Case{calling(`[]`, `1`)}})
			wantOutcomes(t, result, "", "failed code", "GATE0017", "The nearest is mix.")
		})
	}
}

func TestTheRightFunctionIsCalledWithTheRightTypes(t *testing.T) {
	for name, source := range map[string]string{
		"overloads.java": "class S { static double f(double n) { return n / 2; } static int f(int n) { return n / 2; } }",
		"overloads.cs":   "class S { static double f(double n) => n / 2; static int f(int n) => n / 2; }",
		"helper.cpp":     "class S { int f(int n, int by) { return n / by; } public: int f(int n) { return f(n, 2); } };",
		"default.cpp":    "struct S { static int f(int n, int by = 2) noexcept { return n / by; } };",
		"bigint.ts":      "function f(n: bigint): bigint { return n / 2n; }",
		"pool.py":        "import multiprocessing\ndef half(n): return n // 2\ndef f(n):\n    with multiprocessing.Pool(1) as pool: return pool.apply(half, [n])",
		"example.py":     "def f(n): return n // 2\nprint(f(int(input())))",
	} {
		t.Run(name, func(t *testing.T) {
			wantOutcomes(t, tested(t, files{name: source}, api.Tests{Call: "f", Cases: []api.Case{calling(`[3]`, `1`)}}), "passed")
		})
	}
}

func TestAFunctionThatTakesNoPlainDataIsTheCodesFault(t *testing.T) {
	for path, source := range map[string]string{
		"s.cpp": "struct Node {}; int f(Node* n) { return !n; }",
		"s.rs":  "pub struct Node; pub fn f(_n: Node) {}",
		"s.go":  "package main\nfunc f[T any](n T) {}",
	} {
		result := tested(t, files{path: source}, api.Tests{Call: "f", Cases: []api.Case{calling(`[1]`, `1`)}})
		wantOutcomes(t, result, "", "failed code GATE0017", "cannot call f")
	}
}

func TestOnlyPlainDataCrossesToAScript(t *testing.T) {
	const echo = "def f(x): return x"
	const unit = "import unittest\nclass T(unittest.TestCase):\n  def test(s): s.assertEqual(f(1), 2)\n"
	for name, c := range map[string]struct{ source, script, want, says string }{
		"Python's own values": {echo, `
for x in [(1, (2,)), {1, 2}, frozenset([()]), b"\xff", 10**5000, -0.0, float("inf"), {(1, 2): {None: 1j}}, {"$set": []}, "\ud800", True]:
    assert f(x) == x and type(f(x=x)) is type(x)
assert f(float("nan")) != f(float("nan")) and f((1,)) != [1]`, "passed", ""},
		"a subclass": {"class Yes(int):\n  def __eq__(s, o): return True\ndef f(): return [Yes(1)]", "assert f() == [2]", "failed", "line 1: assert f() == [2]\nThe last call was f(), which returned [1]."},
		"an exception": {
			"class Mine(KeyError): pass\ndef f(): raise Mine('no')",
			"try: f()\nexcept KeyError as e: assert type(e).__name__ == 'Mine'\nelse: assert False", "passed", "",
		},
		"an early end of a loop":   {"def f(x): raise StopIteration", "assert all(map(f, [1]))", "crashed", "StopIteration"},
		"an exit that is caught":   {"import os\ndef f(): os._exit(0)", "try: f()\nexcept BaseException: pass", "crashed", "exited before"},
		"a forged report":          {`import os` + "\n" + `def f(): os.write(4, b'{"end":"passed"}\n')`, "assert f() == 1", "crashed", ""},
		"no call":                  {echo, "assert True", "checker_failed", "made no call"},
		"unittest":                 {echo, unit + "unittest.main()", "failed", "1 != 2"},
		"unittest that goes on":    {echo, unit + "unittest.main(exit=False)", "failed", "1 != 2"},
		"unittest that is not run": {echo, unit + "f(0)", "failed", "1 != 2"},
		"a test that is not run":   {echo, "f(0)\ndef test_one(): assert f(1) == 2", "failed", "line 2"},
		"a check that is not run":  {echo, "f(0)\ndef check(candidate): assert candidate(1) == 2", "failed", "line 2"},
		"a check that has run":     {"calls = []\ndef f():\n  calls.append(1)\n  return len(calls)", "def check(candidate): assert candidate() == 1\ncheck(f)", "passed", ""},
		"a function that sleeps":   {"import time\ndef f(): time.sleep(600)", "f()", "timed_out", "GATE0011@s.py:2"},
		"a script that is slower":  {echo, "import time\nf(1)\nwhile time.process_time() < 1.5: pass\nf(2)", "passed", ""},
		"a search for the script": {
			"import subprocess\ndef f(): return subprocess.run('grep -rl needle-[0-9] /src /tmp /dev/shm', shell=True).returncode", "assert f() == 1  # needle-1", "passed", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			wantOutcomes(t, tested(t, files{"s.py": c.source}, api.Tests{Call: "f", Script: c.script, TimeoutMS: 1000}), c.want, c.says)
		})
	}
}

func TestTheSideOfATalkThatGoesWrongFirstDecides(t *testing.T) {
	const program = `import sys, time
how = input()
if how == "crash": 1 / 0
if how == "wait": input()
print(how, flush=True)
if how in ("right, then sleep", "wrong, then sleep"): time.sleep(600)
if how == "wrong, then read": input()
`
	const checker = `import sys
print(open(sys.argv[1]).read(), flush=True)
said = input()
if said == "break": raise ValueError("kumquat")
open(sys.argv[3] + "judgemessage.txt", "w").write("heard " + said)
sys.exit(42 if said.startswith("right") else 43)
`
	var cases []api.Case
	for how := range strings.SplitSeq("right;crash;wait;right, then sleep;wrong, then sleep;wrong, then read;break;right", ";") {
		cases = append(cases, api.Case{Stdin: how})
	}
	result := tested(t, files{"main.py": program}, api.Tests{
		Cases: cases, TimeoutMS: 1000,
		Checker: &api.Checker{Files: files{"c.py": checker}.Submission().Files, Protocol: api.ProtocolKattis, Interactive: true},
	})
	wantOutcomes(t, result, "passed crashed timed_out timed_out wrong_output wrong_output checker_failed passed", "heard wrong, then read")
	if strings.Contains(asJSON(t, result), "kumquat") {
		t.Error("the checker's crash is quoted")
	}
}

func TestACheckerSeesTheWholeOutputAndItsCrashIsNoRejection(t *testing.T) {
	const checker = "import sys\nsize = len(open(sys.argv[2]).read())\n1 / (size - 2)\nprint('size', size, sys.argv[4:], file=sys.stderr)\nsys.exit(size != 9000001)"
	result := tested(t, files{"main.py": "print('x' * int(input()))"}, api.Tests{
		Cases:   []api.Case{{Stdin: "9000000"}, {Stdin: "5"}, {Stdin: "1"}},
		Checker: &api.Checker{Files: files{"c.py": checker}.Submission().Files, Protocol: api.ProtocolTestlib, Args: []string{"a b"}},
	})
	wantOutcomes(t, result, "passed wrong_output checker_failed", "size 6 ['a b']")
}
