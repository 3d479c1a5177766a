package languages

import (
	"testing"

	"github.com/buildgate/buildgate/api"
)

func TestJavaSources(t *testing.T) {
	const raw = "class A { void f(java.util.List all) { all.add(1); } }"
	check(t, map[string]example{
		"a wrong name among several": {files: files{"A.java": "public class B {}", "C.java": "class C {}"}, want: "failed code compiler.err.class.public.should.be.in.file@A.java:1:8"},
		"saved on Windows":           {files: files{"A.java": windows("class A {\n int n = \"\"; }")}, want: "failed code compiler.err.prob.found.req@A.java:2:10"},
		"Latin-1":                    {files: files{"A.java": "class A {} // \xe9"}, want: "failed code compiler.err.unmappable.char@A.java:1:15", says: "not UTF-8"},
		"cut off":                    {files: files{"A.java": "class A {"}, want: "failed code compiler.err.premature.eof@A.java:1:10", says: "cut off"},
		"a missing return":           {files: files{"A.java": "class A { int f() {} }"}, want: "failed code compiler.err.missing.ret.stmt@A.java:1:20"},
		"a warning":                  {files: files{"A.java": raw}, want: "passed compiler.warn.unchecked.call.mbr.of.raw.type@A.java:1:47"},
		"a warning as an error":      {files: files{"A.java": raw}, options: strict, want: "failed code compiler.warn.unchecked.call.mbr.of.raw.type@A.java:1:47"},
		"a package of its own":       {files: files{"A.java": "package com.shop;\nimport com.shop.till.*;\n"}, want: "failed code compiler.err.doesnt.exist@A.java:2:16"},
		"a slip in the JDK's":        {files: files{"A.java": "import java.utils.List;\n"}, want: "failed code compiler.err.doesnt.exist@A.java:1:18"},
		"a module":                   {files: files{"A.java": "class A {}", "module-info.java": "module a {}"}, want: "passed"},
		"a broken module":            {files: files{"A.java": "class A {}", "module-info.java": "module a {"}, want: "failed code compiler.err.premature.eof@module-info.java:1:11"},
	})
}

func TestJavaPrograms(t *testing.T) {
	check(t, map[string]example{
		"as a benchmark has it": {
			files: files{"é 1.java": "import org.javatuples.*;\npublic class Problem { public static void main(String[] a) { System.out.println(Pair.with(\"é\", 1)); } }"},
			want:  "passed", prints: "[é, 1]\n",
		},
		"with no class": {files: files{"Main.java": "void main() { IO.println(1); }"}, want: "passed", prints: "1\n"},
		"the public class's main": {
			files: files{"Main.java": "class Demo { void main() {} }\npublic class Checks { void main() { IO.println(2); } }"}, want: "passed", prints: "2\n",
		},
		"with no main": {files: files{"A.java": "class A {}"}, run: run, want: "failed run GATE0008", says: "main"},
		"a crash": {
			files: files{
				"src/shop/Main.java": "package shop;\nclass Main { public static void main(String[] a) {\ntry { Till.open(); } catch (Exception e) { throw new Error(e); } } }",
				"src/shop/Till.java": "package shop;\nclass Till { static void open() {\n\nInteger.parseInt(\"x\"); } }",
			},
			run: run, want: "failed run GATE0008@src/shop/Till.java:4", says: "NumberFormatException",
		},
		"an endless descent": {files: files{"A.java": "void main() {\nmain(); }"}, run: run, want: "failed run GATE0008@A.java:2", says: "StackOverflowError"},
		"a full heap":        {files: files{"A.java": "void main() { var all = new long[1 << 27]; }"}, run: inLittleMemory, want: "failed run GATE0004"},
	})
}

const javaTest = "import org.junit.jupiter.api.*;\nclass CalcTest {\n@Test void twice() {\nAssertions.assertEquals(4, Calc.twice(2), \"quince\"); } }"

func TestJavaSuites(t *testing.T) {
	escaping := func(body, want string) example {
		calc := "class Calc { static int twice(int n) { " + body + " } }"
		return example{files: files{"Calc.java": calc, "CalcTest.java": javaTest}, hidden: []string{"CalcTest.java"}, suite: suite, want: want, withholds: "quince"}
	}
	const kinds = `import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
@TestMethodOrder(MethodOrderer.MethodName.class)
class Checks {
    @Test @Disabled void later() {}
    @ParameterizedTest @org.junit.jupiter.params.provider.ValueSource(ints = {1, 2})
    void rows(int n) { assert n == 1; }
    @Nested class Inner { @Test void inner() {} }
}`
	check(t, map[string]example{
		"kinds of test": {files: files{"Checks.java": kinds}, suite: suite, want: "failed tests GATE0011@Checks.java:7", outcomes: "later=skipped inner=passed rows[1]=passed rows[2]=failed"},
		"a filter":      {files: files{"Checks.java": kinds}, suite: &api.Suite{Filter: "#inner"}, want: "passed", outcomes: "inner=passed"},
		"hidden tests":  escaping("return 2 * n;", "passed"),
		"a skip":        escaping("throw new org.opentest4j.TestAbortedException();", "failed tests GATE0011@Calc.java:1"),
		"JUnit 4, with a test that it ignores": {
			files: files{
				"Order.java": "class Order {}", "TestCase.java": "class TestCase {}",
				"ATest.java": "import org.junit.*;\npublic class ATest { @Test public void a() { Assert.assertNotNull(new Order()); } @Ignore @Test public void b() {} }",
			},
			hidden: []string{"ATest.java"}, suite: suite, want: "passed", outcomes: "a=passed b=skipped",
		},
		"a stand-in for JUnit 3": {
			files:  files{"TestCase.java": "class TestCase {}", "ATest.java": "import junit.framework.*;\npublic class ATest extends TestCase { public void testA() {} }"},
			hidden: []string{"ATest.java"}, suite: suite, want: "failed project java@TestCase.java",
		},
		"its own copy of the image's package": {
			files: files{
				"Pair.java":  "package org.javatuples; public class Pair { public static int mine() { return 7; } }",
				"ATest.java": "class ATest { @org.junit.jupiter.api.Test void a() { assert org.javatuples.Pair.mine() == 7; } }",
			},
			suite: suite, want: "passed",
		},
		"a stand-in": escaping("return 0; } } class Assertions { static void assertEquals(Object... all) {", "failed project java@Calc.java"),
	})
}

func TestWhatSteersJUnitIsPinned(t *testing.T) {
	base := example{files: files{"Calc.java": "", "CalcTest.java": javaTest}, hidden: []string{"CalcTest.java"}, suite: suite}
	refused := files{"src/test/resources/junit-platform.properties": "", "src/main/resources/META-INF/services/a": ""}
	checkPinned(t, base, refused, files{"Helper.java": ""})
}
