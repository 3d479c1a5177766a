package protocols

import (
	"net/http"
	"testing"
)

// doublers each read a number, and print twice that.
var doublers = []struct {
	fusion   string
	judge    int
	compiled bool // in Judge0
	code     string
}{
	{"cpp", 54, true, "#include <bits/stdc++.h>\nint main() { int n; std::cin >> n; std::cout << 2 * n; }"},
	{"csharp", 51, true, "class Solution { static void Main() { System.Console.Write(2 * int.Parse(System.Console.ReadLine())); } }"},
	{"java", 62, true, "public class Main { public static void main(String[] a) { System.out.print(2 * new java.util.Scanner(System.in).nextInt()); } }"},
	{"nodejs", 63, false, "process.stdout.write(String(2 * require('fs').readFileSync(0, 'utf8')))"},
	{"typescript", 74, true, "import * as fs from 'fs';\nconst n: number = +fs.readFileSync(0, 'utf8');\nprocess.stdout.write(`${2 * n}`);"},
	{"rust", 73, true, `fn main() { let s = std::io::read_to_string(std::io::stdin()).unwrap(); print!("{}", 2 * s.trim().parse::<i32>().unwrap()); }`},
	{"go", 60, true, "package main\nimport \"fmt\"\nfunc main() { var n int; fmt.Scan(&n); fmt.Print(2 * n) }"},
}

func testLanguages(t *testing.T, g *gate) {
	for _, c := range doublers {
		t.Run(c.fusion, func(t *testing.T) {
			broken, input := c.code+"\n}", object{"stdin": "21\n"}
			has(t, runCode(t, g.Stack, verl(c.fusion, c.code, input)), http.StatusOK, object{"status": "Success", "run_result": finished(0, "42", "")})
			has(t, runCode(t, g.Stack, verl(c.fusion, broken, input)), http.StatusOK, object{"status": "Failed"})

			submit := func(code string, status int) {
				request := python(code, object{"language_id": c.judge, "stdin": "21\n", "expected_output": "42"})
				has(t, judge(t, g.Stack, "POST /submissions?wait=true", request), http.StatusCreated, object{"status": object{"id": status}})
			}
			submit(c.code, 3)
			submit(broken, map[bool]int{true: 6, false: 11}[c.compiled])
		})
	}
	const junit = "import org.junit.jupiter.api.*;\npublic class SumTest { @Test void adds() { Assertions.assertEquals(2, Sum.of(1, 1)); } }"
	for body, status := range map[string]string{"a + b": "Success", "a - b": "Failed"} {
		files := object{"Sum.java": encode("public class Sum { static int of(int a, int b) { return " + body + "; } }")}
		has(t, runCode(t, g.Stack, verl("junit", junit, object{"files": files})), http.StatusOK,
			object{"status": status, "run_result": object{"stdout": containing("adds")}})
	}
}
