package judge_test

import (
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// checkSkips holds guarded files, each with a test named Check, beside the code.
func checkSkips(t *testing.T, toolchain, code string, declared map[string]bool) {
	language, _ := registry.Find(toolchain)
	extension := language.Extensions()[0]
	for tests, want := range declared {
		job := &buildgate.Job{Protect: []string{"tests*"}, Files: []buildgate.File{
			buildgate.NewFile("calc"+extension, []byte(code)), buildgate.NewFile("tests"+extension, []byte(tests)),
		}}
		results := []api.TestResult{{Name: "Check[1]", Outcome: api.TestSkipped}, {Name: "Check", Outcome: api.TestSkipped, Path: "calc" + extension}}
		profile := language.Profile()
		judge.MarkDeclaredSkips(job, buildgate.Language{Language: profile.Text, Toolchain: language.Toolchain}, *profile.Skips, results)
		if results[0].Declared != want || results[1].Declared {
			t.Errorf("want %t, and false where the code raised it, but got %t and %t for\n%s", want, results[0].Declared, results[1].Declared, tests)
		}
	}
}

func TestAGoSkipIsDeclaredUnlessTheCodeDecidesIt(t *testing.T) {
	test := func(body string) string { return "package calc\nfunc Check(t *testing.T) {\n" + body + "\n}\n" }
	checkSkips(t, "go", "package calc\nconst (\n\tReady = false\n)\ntype T struct{}\nfunc Add(err int) int { return 0 }\nfunc Short() {}", map[string]bool{
		test(`t.Skip("Add")`):                      true,
		test(`if testing.Short() { t.SkipNow() }`): true,
		test("if Add(1) != 1 {\nt.Fail()\n}\nif runtime.GOOS != \"plan9\" {\nt.Skip()\n}"):          true,
		test("if _, err := exec.LookPath(\"git\"); err != nil {\nt.Skipf(\"no %v\", err)\n}"):       true,
		test("needsGit(t)\nAdd(1)") + "func needsGit(t *testing.T) {\nif noGit() {\nt.Skip()\n}\n}": true,

		test("Add(1)"):                 false,
		test("if !Ready { t.Skip() }"): false,
		test("n, err := Add(1)\nok := n > 0\nif !ok {\nt.Skip()\n}"):                              false,
		test("ok := true\nif Ready {\nok = false\n}\nif ok {\nt.Skip()\n}"):                       false,
		test("if Ready {\nreturn\n}\nt.Skip()"):                                                   false,
		test("if Ready {\ncheck()\n} else {\nt.Skip()\n}"):                                        false,
		test("switch {\ncase !Ready:\nt.Skip()\n}"):                                               false,
		test("if _, ok := any(T{}).(io.Closer); !ok {\nt.Skip()\n}"):                              false,
		test("if !has { t.Skip() }") + "var has = probe()\nfunc probe() bool { return Ready }":    false,
		test("skipIf(t, !Ready)") + "func skipIf(t *testing.T, b bool) {\nif b {\nt.Skip()\n}\n}": false,
		"import c \"m/calc\"\n" + test("if !c.Ready { t.Skip() }"):                                false,
		test("t.Run(\"a\", func(t *testing.T) {\nif !Ready {\nt.Skip()\n}\n})"):                   false,
	})
}

func TestAJavaSkipIsDeclaredUnlessTheCodeDecidesIt(t *testing.T) {
	class := func(members string) string {
		return "import org.junit.jupiter.api.*;\nclass CalcTest {\n" + members + "\n}"
	}
	checkSkips(t, "java", "class Calc { static boolean ready() { return false; } }", map[string]bool{
		class(`@Test @Disabled("later") void Check() { Calc.ready(); }`):                                        true,
		class(`@Test @EnabledOnOs({OS.MAC, OS.WINDOWS}) void Check() throws Exception { Calc.ready(); }`):       true,
		class(`@Test void Check() { assumeTrue(System.getenv("CI") != null); Calc.ready(); }`):                  true,
		class(`@Nested @Disabled class Inner { @Test void Check() {} }`):                                        true,
		class(`@BeforeEach void onCI() { Assumptions.assumeTrue(ci); } @Test void Check() {}`):                  true,
		class(`@Test @Disabled void other() {} @Test void Check() {}`):                                          false,
		class(`@Test void Check() { assumeTrue(Calc.ready()); }`):                                               false,
		class(`Calc c; @BeforeEach void make() { c = new Calc(); } @Test void Check() { assumeTrue(c.ok()); }`): false,
		class(`@Test @EnabledIf("has") void Check() {} boolean has() { return Calc.ready(); }`):                 false,
		class(`@Test void Check() { try { Class.forName("Extra"); } catch (Exception e) { abort(); } }`):        false,
	})
}

func TestARustOrCSharpSkipIsDeclaredUnlessTheCodeDecidesIt(t *testing.T) {
	checkSkips(t, "rust", "pub fn add() {}", map[string]bool{
		"mod tests {\n#[test]\n#[ignore = \"slow\"]\nfn Check() { add() } }": true,
		"#[test] #[cfg_attr(unix, ignore)] fn Check() { add() }":             true,
		"#[test] #[ignore] fn other() {} #[test] fn Check() { add() }":       false,
	})
	checkSkips(t, "dotnet", "public class Calc { public const bool Ready = false; }", map[string]bool{
		`namespace A; class T { [Fact(Skip = "later")] public void Check() => Assert.True(Calc.Ready); }`:     true,
		`namespace A { class T { [Test] void Check() { if (OperatingSystem.IsLinux()) Assert.Ignore(); } } }`: true,
		`class T { [Test] void Check() { if (!Calc.Ready) Assert.Inconclusive("no"); } }`:                     false,
		`class T { [Fact] public void Check() { } }`:                                                          false,
	})
}
