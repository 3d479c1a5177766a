package programs

import (
	"fmt"
	"testing"

	"github.com/buildgate/buildgate/api"
)

// tests returns a test file of the package calc, whose declarations start on line 4.
func tests(declarations string) string {
	return "package calc\nimport (\"os\"; \"testing\")\nvar _, _ = os.Exit, testing.Short\n" + declarations
}

const (
	good = "func TestGood(t *testing.T) {}\n"
	bad  = "func TestBad(t *testing.T) { t.Error(\"no\") }\n"
	skip = "func TestSkip(t *testing.T) { t.Skip(\"later\") }\n"
	// An example that gives no output is not run.
	others = "func Example() {\n// Output:\n}\nfunc Example_idle() {}\nfunc FuzzIt(f *testing.F) { f.Fuzz(func(*testing.T, int) {}) }\n"
)

func TestASuitePassesOnlyIfItsTestsReallyDid(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		code, tests string
		suite       api.Suite
		want, says  string
	}{
		"a skip beside a pass": {tests: good + skip, want: "passed passed skipped"},
		"a filter":             {tests: good + bad, suite: api.Suite{Filter: "Good"}, want: "passed passed"},
		"a filter on nothing":  {tests: good, suite: api.Suite{Filter: "None"}, want: "failed tests GATE0011", says: "No test passed"},
		"a filter that is bad": {tests: good, suite: api.Suite{Filter: "("}, want: "failed tests GATE0011", says: "invalid regexp"},
		"only skips":           {tests: skip, want: "failed tests skipped GATE0011", says: "No test passed"},
		"a required one is gone": {
			tests: good, suite: api.Suite{Require: []string{"TestGood", "TestGone"}}, want: "failed tests passed GATE0011", says: "TestGone",
		},
		"a required one skips": {
			tests: good + skip, suite: api.Suite{Require: []string{"TestSkip"}}, want: "failed tests passed skipped GATE0011", says: "TestSkip",
		},
		"the code leaves in a test": {
			code: "func Leave() { syscall.Exit(0) }", tests: good + "func TestLeave(*testing.T) { Leave() }\n" + bad,
			want: "failed tests passed crashed not_run GATE0011 GATE0011", says: "before its runner's report was whole",
		},
		"the code filters a test out": {
			code: `func init() { os.Args = append(os.Args, "-test.skip=Bad") }`, tests: good + bad,
			want: "failed tests passed not_run GATE0011", says: "before its runner's report was whole",
		},
		"the code filters out what the filter selects": {
			code: `func init() { os.Args = append(os.Args, "-test.skip=Bad") }`, tests: good + bad + skip, suite: api.Suite{Filter: "Good|Bad/x"},
			want: "failed tests passed not_run GATE0011", says: "before its runner's report was whole",
		},
		"examples and fuzz targets": {tests: others, want: "passed passed passed"},
		"the code filters those out": {
			code: `func init() { os.Args = append(os.Args, "-test.skip=Example|Fuzz") }`, tests: good + others,
			want: "failed tests passed not_run not_run GATE0011", says: "before its runner's report was whole",
		},
		"TestMain hides a failure": {
			tests: good + bad + "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }", want: "failed tests passed failed GATE0011", says: "TestBad",
		},
		"TestMain fails after the tests": {
			tests: good + "func TestMain(m *testing.M) { m.Run(); os.Exit(3) }", want: "failed tests passed GATE0011", says: "reported no failed test",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGate(t)
			code := "package calc\nimport (\"os\"; \"syscall\")\nvar _, _ = os.Args, syscall.Exit\n" + c.code
			build := g.test(files{"calc.go": code, "calc_test.go": tests(c.tests)}.submission(), api.Tests{Suite: &c.suite})
			g.contains(fmt.Sprint(g.expect(build, c.want).Diagnostics), c.says)
		})
	}
}

func TestASuitesFailureIsPlacedAtItsLineInEveryPackage(t *testing.T) {
	g := newGate(t)
	build := g.test(files{
		"m/go.mod":             "module example.com/m\ngo 1.24",
		"m/a/calc.go":          "package calc\nfunc At(n int) int {\n return []int{}[n]\n}",
		"m/a/calc_test.go":     tests("func TestPanic(*testing.T) { At(1) }"),
		"m/b/testdata/want":    "here",
		"m/b/calc_test.go":     tests("func TestData(t *testing.T) { if _, err := os.Stat(\"testdata/want\"); err != nil { t.Fatal(err) } }\n" + bad),
		"m/b/outside_test.go":  "package calc_test\nimport \"testing\"\nfunc TestOutside(t *testing.T) { t.Run(\"sub\", func(*testing.T) {}) }",
		"m/cmd/tool/helper.go": "package main",
	}.submission(), api.Tests{Suite: &api.Suite{}})
	var got []string
	for _, r := range g.expect(build, "failed tests failed passed failed passed passed GATE0011 GATE0011 GATE0011").Tests.Results {
		got = append(got, fmt.Sprintf("%s@%s:%d", r.Name, r.Path, r.Line))
	}
	if fmt.Sprint(got) != "[TestPanic@m/a/calc.go:3 TestData@:0 TestBad@m/b/calc_test.go:5 TestOutside@:0 TestOutside/sub@:0]" {
		t.Errorf("got %v", got)
	}
	g.contains(fmt.Sprint(build.Diagnostics, build.Tests.Proof), "index out of range", "m/b/calc_test.go 5", "reported")
}

func TestATestThatHangsIsTheOneThatTimedOut(t *testing.T) {
	g := newGate(t)
	submission := files{"calc_test.go": tests(good + "func TestHang(*testing.T) { for {} }")}.submission()
	g.expect(g.test(submission, api.Tests{Suite: &api.Suite{}, Launch: api.Launch{CPUMS: 500}}), "failed tests passed timed_out GATE0011 GATE0011")
}

func TestASkipThatTheCodeDecidesFailsOnlyWhereTheTestsAreGuarded(t *testing.T) {
	g := newGate(t)
	sources := files{"calc.go": "package calc\nconst Ready = false", "calc_test.go": tests(good + "func TestSkip(t *testing.T) { if !Ready { t.Skip() } }\n")}
	g.expect(g.test(sources.submission("calc_test.go"), api.Tests{Suite: &api.Suite{}}), "failed tests passed skipped GATE0011")
	for glob, want := range map[string]string{"*_test.go": "failed tests passed skipped GATE0011", "calc.go": "passed passed skipped"} {
		submission := sources.submission()
		submission.Protect = []string{glob}
		g.expect(g.test(submission, api.Tests{Suite: &api.Suite{}}), want)
	}
}

func TestASubtestsNameCannotQuoteAHiddenFile(t *testing.T) {
	g := newGate(t)
	const names = "func TestNames(t *testing.T) { t.Run(secret(), func(*testing.T) {}); t.Run(\"known\", func(*testing.T) {}) }"
	for _, c := range []struct{ code, hidden, want string }{
		{`import "os"; func secret() string { s, _ := os.ReadFile("want.txt"); return string(s) }`, "want.txt", "TestNames #1"},
		{`func secret() string { return "plain" }`, "calc_test.go", "TestNames #1"},
	} {
		sources := files{"calc.go": "package calc\n" + c.code, "calc_test.go": tests(names), "want.txt": "quince"}
		build := g.test(sources.submission(c.hidden), api.Tests{Suite: &api.Suite{Require: []string{"TestNames/known"}}})
		if got := g.expect(build, "passed passed passed passed").Tests.Results[1].Name; got != c.want {
			t.Errorf("with %s hidden, the name is %q", c.hidden, got)
		}
	}
}
