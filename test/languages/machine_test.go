package languages

import (
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
)

func given(inputs ...string) (cases []api.Case) {
	for _, input := range inputs {
		cases = append(cases, api.Case{Stdin: input})
	}
	return cases
}

func TestDeepRecursionPassesAndEndlessRecursionSaysSo(t *testing.T) {
	for path, c := range map[string]struct{ source, says string }{
		"m.py": {"import sys, functools\nsys.setrecursionlimit(10**9)\nf = functools.cache(lambda n: n and 1 + f(n - 1))\nf(int(input()))", "Stack overflow"},
		"m.c":  {"#include <stdio.h>\nint f(int n) { volatile char b[99] = {0}; return n ? f(n - 1) + b[0] : 0; } int main() { int n; scanf(\"%d\", &n); return f(n); }", "stack overflow"},
		"m.js": {"const f = (n) => n && 1 + f(n - 1); f(+require('fs').readFileSync(0, 'utf8'));", "Maximum call stack"},
		"M.java": {
			"class M { static int f(int n) { return n == 0 ? 0 : 1 + f(n - 1); } public static void main(String[] a) { f(new java.util.Scanner(System.in).nextInt()); } }",
			"StackOverflowError",
		},
		"M.cs": {"int F(int n) => n == 0 ? 0 : 1 + F(n - 1); F(int.Parse(Console.ReadLine()!));", "Stack overflow"},
	} {
		t.Run(path, func(t *testing.T) {
			wantOutcomes(t, tested(t, files{path: c.source}, api.Tests{Cases: given("200000", "-1"), TimeoutMS: patienceMS}), "passed crashed", c.says)
		})
	}
}

func TestAPythonProgramsEndIsExplained(t *testing.T) {
	const program = `import threading
how = input()
print("early")
while how == "loop": pass
if how == "digits": print(10**5000)
threading.Thread(target=lambda: 1 / 0).start()
`
	cases := given("loop", "digits", "thread", "thread")
	cases[2].Expect.Stdout, cases[3].Expect.Stdout = new("other"), new("early")
	result := tested(t, files{"m.py": program}, api.Tests{Cases: cases, TimeoutMS: 1000})
	wantOutcomes(t, result, "timed_out crashed crashed passed", "@m.py:4", "PYTHONINTMAXSTRDIGITS", "a thread died: ZeroDivisionError")
	if printed := result.Tests.Results[0].Stdout; printed != "early\n" {
		t.Errorf("before its time ran out it printed %q", printed)
	}
}

func TestStandardStreamsAreNotAProgramsMemory(t *testing.T) {
	const program = `#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
int main(void) {
    struct stat in;
    fstat(0, &in);
    char *all = mmap(0, in.st_size, PROT_READ, MAP_PRIVATE, 0, 0);
    return write(1, all, in.st_size) != in.st_size || usleep(100000);
}`
	all := strings.Repeat("0123456789\n", 2<<20)
	result := tested(t, files{"m.c": program}, api.Tests{Cases: []api.Case{{Stdin: all, Expect: api.Expect{Stdout: &all}}}, Launch: api.Launch{MemoryMB: 16}})
	wantOutcomes(t, result, "passed")
}

// A variable that the forker does not know has each case start a new interpreter.
func TestAForkIsAsANewInterpreter(t *testing.T) {
	const program = `import sys
how = input()
print(sorted(sys.modules), sys.argv, sys.orig_argv, sys.path, sys.flags, sys._getframe().f_back, sorted(globals()), sys.stdout.seekable())
import collections, os, random, signal, typing
os.environ.pop("FRESH", None)
print(sorted(sys.modules), dict(os.environ), os.listdir("/proc/self/fd"), os.getppid(), os.getcwd(), signal.getsignal(2), os.nice(0))
class Late:
    def __del__(self): print("finalised")
if how == "object": kept = Late()
if how == "file": print("unclosed", file=open(1, "w"), flush=False); out = open(2, "w"); out.write("unclosed")
if how == "exit": sys.exit(3)
if how == "import": import broken
if how in ("SIGKILL", "SIGSTOP", "SIGINT"):
    import time; time.sleep(0.2)
    try: os.kill(-1, getattr(signal, how))
    except ProcessLookupError: pass
if how == "memory":
    for pid in set(filter(str.isdigit, os.listdir("/proc"))) - {str(os.getpid())}:
        assert not os.access(f"/proc/{pid}/mem", os.R_OK)
if how == "random": print(random.random())
`
	cases := given("", "object", "file", "exit", "import", "SIGKILL", "", "SIGSTOP", "", "SIGINT", "memory", "random", "random")
	cases[0].Args = []string{"", "é b"}
	sources := files{"main.py": program, "broken.py": "1 / 0"}
	forked := tested(t, sources, api.Tests{Cases: cases}).Tests.Results
	fresh := tested(t, sources, api.Tests{Cases: cases, Launch: api.Launch{Env: map[string]string{"FRESH": "1"}}}).Tests.Results
	last := len(cases) - 1
	for i, want := range fresh[:last-1] {
		if got := forked[i]; got.Stdout != want.Stdout || got.Stderr != want.Stderr || *got.ExitCode != *want.ExitCode {
			t.Errorf("%q:\nforked %+v\nnew    %+v", cases[i].Stdin, got, want)
		}
	}
	if forked[last].Stdout == forked[last-1].Stdout || !slices.ContainsFunc(forked, func(r api.TestResult) bool { return r.MemoryKB < fresh[0].MemoryKB-1000 }) {
		t.Errorf("two cases drew the same number, or none was forked: %+v", forked[last-1:])
	}
}
