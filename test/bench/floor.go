package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// summer is a program that adds up its input. SALT makes it a new one. compile and start are its plain commands.
type summer struct{ image, path, compile, start, source string }

var summers = map[string]summer{
	"python": {"python", "main.py", ":", "python3 main.py", `import sys, re, math, heapq, bisect, itertools, functools, collections, typing
SALT = collections.deque(map(int, sys.stdin.read().split()))
print(sum(SALT))`},
	"javascript": {"node", "main.js", ":", "node main.js", `let SALT = 0;
for (const word of require("fs").readFileSync(0, "utf8").split(" ")) SALT += +word;
console.log(SALT);`},
	"c": {"gcc", "main.c", "gcc -O2 main.c -o main -lm", "./main", `#include <stdio.h>
int main(void) { int SALT = 0; for (int n; scanf("%d", &n) > 0;) SALT += n; printf("%d", SALT); }`},
	"java": {"java", "Main.java", "javac Main.java", "java -cp . Main", `class Main { public static void main(String[] words) {
int SALT = 0; for (var in = new java.util.Scanner(System.in); in.hasNextInt();) SALT += in.nextInt(); System.out.println(SALT); } }`},
}

// floorRow is work for which a rate is asked, as a multiple of that of bare processes.
type floorRow struct {
	toolchain, name string
	// Each of the programs gets requests that have cases.
	programs, requests, cases int
	target                    float64
}

func (b *bench) floor() {
	for reuse, rows := range map[string][]floorRow{
		"program": {
			{"python", "50 cases", 16, 1, 50, 2}, {"python", "20 requests", 24, 20, 1, 1}, {"python", "one case", 48, 1, 1, 0},
			{"java", "50 cases", 4, 1, 50, 1.5}, {"javascript", "50 cases", 4, 1, 50, 1},
		},
		"tenant": {{"python", "one case", 400, 1, 1, 1.2}, {"c", "50 cases", 48, 1, 50, 0.45}},
	} {
		restore := b.useService("GATE_TOOLCHAINS=python,c,java,javascript", "GATE_SANDBOX_REUSE="+reuse, "GATE_WARM_UP_BUILDS=8")
		for _, row := range rows {
			grade := func(int) { b.gradeNew(row) }
			bare := b.bareRate(row)
			measure(max(row.programs/8, 2), 8, nil, grade)
			rate := measure(row.programs, 8, nil, grade).rate()
			b.row(fmt.Sprintf("%s programs with %s each, reuse by %s", row.toolchain, row.name, reuse), fmt.Sprintf("%.1f programs/s", rate),
				fmt.Sprintf("bare %.1f programs/s", bare), fmt.Sprintf("%.2f×", rate/bare), fmt.Sprintf("≥ %g×", row.target), rate/bare >= row.target)
		}
		restore()
	}
}

func (b *bench) gradeNew(row floorRow) {
	s := summers[row.toolchain]
	file := api.NewFile(s.path, []byte(strings.ReplaceAll(s.source, "SALT", "x"+rand.Text())), "")
	for range row.requests {
		b.pass(file, api.Tests{Cases: slices.Repeat([]api.Case{{Stdin: "1 2 3", Expect: api.Expect{Stdout: new("6")}}}, row.cases)})
	}
}

// bareRate has two shell loops in one container compile and start the program, with nothing between two starts.
func (b *bench) bareRate(row floorRow) float64 {
	s := summers[row.toolchain]
	dir, err := os.MkdirTemp("", "gate-bench")
	b.must(err)
	defer func() { b.must(os.RemoveAll(dir)) }()
	b.must(os.Chmod(dir, 0o755))
	b.must(os.WriteFile(filepath.Join(dir, s.path), []byte(s.source), 0o644))
	each := max(row.programs/4, 1)
	script := fmt.Sprintf(`set -e; echo 1 2 3 >/tmp/in
		loop() { mkdir /tmp/$1; cd /tmp/$1; for n in $(seq %d); do cp /src/* .; %s; for i in $(seq %d); do %s </tmp/in >out; done; done; }
		date +%%s.%%N; loop a & loop b; wait $!; date +%%s.%%N`, each, s.compile, row.requests*row.cases, s.start)
	var began, ended float64
	_, err = fmt.Sscan(b.docker("run", "--rm", "--network", "none", "--read-only", "--tmpfs", "/tmp:exec", "-e", "HOME=/tmp", "-v", dir+":/src:ro",
		"--entrypoint", "/bin/sh", "buildgate/"+s.image+"-build:latest", "-c", script), &began, &ended)
	b.must(err)
	return float64(2*each) / (ended - began)
}

// calls holds a call as a case against a case, and counts a script's calls.
func (b *bench) calls() {
	defer b.useService("GATE_TOOLCHAINS=python")()
	const cases, calls = 200, 5000
	testing := func(source string, tests api.Tests) float64 {
		return measure(4, 1, nil, func(int) { b.pass(api.NewFile("main.py", []byte(source), ""), tests) }).p50()
	}
	const add = "def add(a, b):\n    return a + b\n"
	asProgram := testing(add+"print(add(*map(int, input().split())))",
		api.Tests{Cases: slices.Repeat([]api.Case{{Stdin: "1 2", Expect: api.Expect{Stdout: new("3")}}}, cases)})
	asCall := testing(add, api.Tests{Call: "add", Cases: slices.Repeat([]api.Case{{Arguments: "[1, 2]", Expect: api.Expect{Value: "3"}}}, cases)})
	b.within("a Python call as a case", fmt.Sprintf("%.1f ms", 1000*asCall/cases), fmt.Sprintf("a case %.1f ms", 1000*asProgram/cases), asCall/asProgram, 1)
	rate := calls / testing(add, api.Tests{Call: "add", Script: fmt.Sprintf("for n in range(%d):\n    assert add(n, 1) == n + 1", calls), TimeoutMS: 60_000})
	b.row("a script's small calls", fmt.Sprintf("%.0f a second", rate), "", "", "≥ 1,000", rate >= 1000)
}
