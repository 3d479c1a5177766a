package languages

import (
	"testing"
)

func TestCAndCPPSources(t *testing.T) {
	const unused = "int main(void) { int n; }"
	check(t, map[string]example{
		"saved on Windows":                   {files: files{"é b.c": windows("int n = missing;\n")}, want: "failed code c@é b.c:1:9"},
		"cut off":                            {files: files{"a.cpp": "int main() {\n"}, want: "failed code cpp@a.cpp:1:13", says: "cut off"},
		"a warning":                          {files: files{"a.c": unused}, want: "passed -Wunused-variable@a.c:1:22"},
		"a warning as an error":              {files: files{"a.c": unused}, options: strict, want: "failed code -Wunused-variable@a.c:1:22"},
		"a forgotten header":                 {files: files{"a.cpp": "int main() { std::cout << 1; }"}, want: "failed code cpp@a.cpp:1:19", says: "#include <iostream>"},
		"a related place":                    {files: files{"a.c": "#include \"a.h\"\nint n = 2;\n", "a.h": "int n = 1;\n"}, want: "failed code c@a.c:2:5", says: "a.h 1 5"},
		"inside a template":                  {files: files{"a.cpp": "#include <functional>\nstruct A {};\nbool b = std::less<A>()({}, {});\n"}, want: "failed code cpp@a.cpp:3:24"},
		"a header of its own":                {files: files{"a.c": "#include \"b.h\"\n"}, want: "failed code c@a.c:1:10"},
		"its own, in brackets":               {files: files{"a.c": "#include <b.h>\n", "b.h": "int n;"}, want: "failed code c@a.c:1:10", says: "in quotes"},
		"a bool of its own":                  {files: files{"a.c": "typedef enum { false, true } bool;\n"}, want: "passed"},
		"a source as a header, from the top": {files: files{"t/main.c": windows("#include \"f.c\"\nint main(void) {}"), "f.c": "int n = 1;"}, want: "passed"},
		"nothing to link":                    {files: files{"a.c": "int f(void);\nint g(void) { return f(); }\n"}, want: "passed"},
		"the linker's error":                 {files: files{"a.c": "int f(void);\nint main(void) { return f(); }\n"}, want: "failed code c@a.c:2", says: "undefined reference to `f'"},
		"the assembler's error":              {files: files{"a.c": "__asm__(\"oops\");\n"}, want: "failed code c@a.c", says: "oops"},
		"an early fatal error":               {files: files{"a.c": "#error no\n#include <absent.h>\n", "b.c": "int n;"}, want: "failed unavailable c@a.c:1:2 c@a.c:2:10"},
		"taken as data":                      {files: files{"a.c": "char s[] = {\n#embed \"b.h\"\n};\n", "b.h": "oops"}, want: "failed project GATE0001@b.h"},
		"C from before C23":                  {files: files{"a.c": "int f();\nint g(void) { return f(1); }\n"}, want: "passed"},
		"the dialect with fewer errors":      {files: files{"a.cpp": "int concept;\nint n = missing;\n"}, want: "failed code cpp@a.cpp:2:9 -Wc++20-compat@a.cpp:1:5"},
		"an include that is switched off": {
			files: files{"a.c": "#if 0\n#include \"b.c\"\n#endif\nint f(void);\nint main(void) { return f(); }", "b.c": "int f(void) { return 0; }"}, want: "passed",
		},
		"a hidden file's text": {
			files: files{"a.c": "#inc\\\nlude \"secret.txt\"\n", "secret.txt": "int n = quince;"}, hidden: []string{"secret.txt"},
			want: "failed code c@secret.txt:1:9", withholds: "quince",
		},
		"beside a hidden main": {
			files: files{"a.h": "int n = missing; // ### plasma\n", "main.c": "#include \"a.h\"\n"}, hidden: []string{"main.c"}, want: "failed code c@a.h:1:9", says: "missing",
		},
	})
}

func TestCAndCPPPrograms(t *testing.T) {
	check(t, map[string]example{
		"as a benchmark has it": {
			files: files{"a.cpp": "#include<assert.h>\n#include<bits/stdc++.h>\nint main() {\nstd::thread([] {}).join();\nassert(sqrt(4) == 3); }"},
			run:   run, want: "failed run GATE0008@a.cpp:5", says: "sqrt(4) == 3",
		},
		"assert, unasked": {files: files{"a.cpp": "/* all */\n#include <bits/stdc++.h>\nint main() { assert(1); }"}, want: "passed"},
		"both languages": {
			files: files{"src/main.cpp": "#include <cstdio>\n#include <f.h>\nint main() { printf(\"%d\", f()); }", "include/f.h": `extern "C" int f();`, "f.c": "int f(void) { int new = 7; return new; }"},
			want:  "passed", prints: "7",
		},
		"a source as a header": {files: files{"main.c": "#include \"f.c\"\nint main(void) { f(); }", "f.c": "#include <stdio.h>\nvoid f(void) { puts(\"f\"); }"}, want: "passed", prints: "f\n"},
		"two programs":         {files: files{"a.c": "int main(void) {}", "b.c": "int main(void) {}"}, run: run, want: "failed run GATE0008", says: "a.c, b.c"},
		"a rival of the hidden checks": {
			files: files{"main.c": "int main(void) {}", "check.c": "int main(void) { return 1; }"}, hidden: []string{"check.c"},
			run: run, want: "failed run GATE0008", says: "main.c, check.c",
		},
		"the image's libraries": {
			files: files{"a.cpp": "#include <cstdio>\n#include <gmpxx.h>\n#include <openssl/sha.h>\n#include <zlib.h>\n" +
				"int main() { unsigned char sum[32] = {}; SHA256(sum, 0, sum); printf(\"%s %x %lx\", mpz_class(7).get_str().c_str(), *sum, adler32(0, 0, 0)); }"},
			want: "passed", prints: "7 e3 1",
		},
		"a null pointer":     {files: files{"a.c": "int write, *p;\nint main(void) {\nreturn *p; }"}, run: run, want: "failed run GATE0008@a.c:3", says: "Segmentation fault"},
		"an endless descent": {files: files{"a.c": "int n = 1;\nvoid f(void) { if (n) f(); }\nint main(void) { f(); }"}, run: run, want: "failed run GATE0008@a.c:2"},
		"an exception":       {files: files{"a.cpp": "#include <vector>\nint main() {\nreturn std::vector<int>().at(1); }"}, run: run, want: "failed run GATE0008@a.cpp:3", says: "out_of_range"},
		"a huge allocation":  {files: files{"a.cpp": "int main() { return *new char[1L << 50](); }"}, run: run, want: "failed run GATE0004"},
	})
}

func TestCAndCPPHaveNoSuiteWithoutARunner(t *testing.T) {
	for _, path := range []string{"a.c", "a.cpp"} {
		if _, refusal := admit(example{files: files{path: ""}, suite: suite}.submission(), nil); refusal == nil || refusal.Target != "tests.suite" {
			t.Errorf("%s got %v", path, refusal)
		}
	}
}
