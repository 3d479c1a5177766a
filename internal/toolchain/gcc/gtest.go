package gcc

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/skips"
	"github.com/buildgate/buildgate/internal/buildgate/token"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

var (
	includesGTest = regexp.MustCompile(`#[ \t]*include[ \t]*[<"](gtest/gtest|gmock/gmock)\.h[>"]`)
	// usesGTest matches a line of nm's about an object that has tests, or starts them.
	usesGTest    = regexp.MustCompile(`(?m)^(\S+\.o): *(?:_ZN7testing|_Z13RUN_ALL_TESTSv)`)
	declaredTest = regexp.MustCompile(`(?m)^[ \t]*TEST(?:_F)?\(\s*(\w+)\s*,\s*(\w+)\s*\)`)
	condition    = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*if`)
	blockComment = regexp.MustCompile(`(?s)/\*.*?\*/`)
)

// linkSuite makes a program of each source of tests that has a main, or else one with GoogleTest's. Guarded tests never
// depend on an unguarded main. The other programs' code is there for the tests to call.
func (b *build) linkSuite(ctx context.Context, parts objects) error {
	b.TestSources = parts.tests
	const archive = kit.BinFolder + "/programs.a"
	argv := []string{"/bin/sh", "-c", `for o; do objcopy --localize-symbol=main "$o" || exit; done; ar rcs ` + archive + ` "$@"`, "sh"}
	if _, _, err := b.Exec(ctx, append(argv, b.objectsOf(without(parts.mains, parts.tests))...), nil); err != nil || !b.Succeeded() {
		return err
	}
	mains := without(parts.mains, without(parts.mains, parts.tests))
	if len(mains) == 0 || !slices.ContainsFunc(mains, b.Job.Guards) && slices.ContainsFunc(without(parts.tests, mains), b.Job.Guards) {
		mains = append(mains, "")
	}
	program := &run.Program{Files: b.withoutHiddenSources(), Root: guest.WorkDir, OutOfMemory: outOfMemory}
	for i, main := range mains {
		executable, units, start := fmt.Sprintf("%s/tests%d", kit.BinFolder, i), without(b.units, parts.mains), []string{"-lgmock_main"}
		if main != "" {
			units, start = append(units, main), nil
		}
		printed, err := b.linkObjects(ctx, "g++", executable, slices.Concat(b.objectsOf(units), start, []string{archive, "-lgmock", "-lgtest"}))
		if err != nil || b.Stopped() {
			return err
		}
		if !b.Succeeded() {
			b.Fail(b.linkErrors(string(printed), cmp.Or(main, append(parts.tests, b.Sources...)[0]))...)
			return nil
		}
		argv := []string{path.Join(run.Work, executable), "--gtest_color=no", "--gtest_filter=" + cmp.Or(b.Job.Tests.Suite.Filter, "*")}
		if b.Job.Tests.Suite.IncludeIgnored {
			argv = append(argv, "--gtest_also_run_disabled_tests")
		}
		program.Executables = append(program.Executables, executable)
		b.Suite = append(b.Suite, toolchain.SuitePart{
			Command: run.Command{Argv: argv, Dir: run.Work},
			Read:    func(left toolchain.Leavings) toolchain.SuiteReport { return b.readGTest(string(left.Stdout), units) },
		})
	}
	return b.Take(ctx, program)
}

var (
	// gtestLine starts a test, ends one, or ends them all. What a test printed last may end in no line feed.
	gtestLine = regexp.MustCompile(`\[ +(RUN|OK|FAILED|SKIPPED|DISABLED) +\] ([^\s,]+)(?:, where .*?)?(?: \((\d{1,9}) ms\))?\n|\[=+\] \d+ tests? from \d+ test suites? ran\.`)
	// failurePlace matches how GoogleTest, assert, Catch and Unity say where a test failed.
	failurePlace  = regexp.MustCompile(`(?m)([^\s:]+):(\d{1,9}):(?: Failure$| FAILED| Skipped$|.*Assertion .* failed|\w+:FAIL)`)
	gtestOutcomes = map[string]api.TestOutcome{"OK": api.TestPassed, "FAILED": api.TestFailed, "SKIPPED": api.TestSkipped}
)

// readGTest reads what the runner printed, which tells of a test that crashed as its report file would not.
func (b *build) readGTest(printed string, units []string) toolchain.SuiteReport {
	var report toolchain.SuiteReport
	running, since := -1, 0
	for _, at := range gtestLine.FindAllStringSubmatchIndex(printed, -1) {
		m := gtestLine.FindStringSubmatch(printed[at[0]:at[1]])
		if m[1] == "" {
			report.Whole = !slices.ContainsFunc(report.Results, func(r api.TestResult) bool { return r.Outcome == "" })
			break
		}
		switch {
		case running < 0 && m[1] == "RUN":
			running, since, report.Results = len(report.Results), at[1], append(report.Results, api.TestResult{Name: m[2]})
		case running < 0 && m[1] == "DISABLED":
			isDeclared := slices.Contains(b.guardedTests(units), m[2])
			report.Results = append(report.Results, api.TestResult{Name: m[2], Outcome: api.TestSkipped, Declared: isDeclared})
		case running >= 0 && m[2] == report.Results[running].Name && gtestOutcomes[m[1]] != "":
			result, said := &report.Results[running], printed[since:at[0]]
			result.DurationMS, _ = strconv.ParseInt(m[3], 10, 64)
			if result.Outcome, running = gtestOutcomes[m[1]], -1; result.Outcome == api.TestPassed {
				result.Stdout = said
				continue
			}
			result.Message = strings.TrimSpace(said)
			result.Path, result.Line = b.placeOfFailure(said)
			result.Declared = result.Outcome == api.TestSkipped && b.Job.Guards(result.Path) && b.declaresSkip(result.Name)
		}
	}
	for _, name := range b.guardedTests(units) {
		isReported := slices.ContainsFunc(report.Results, func(r api.TestResult) bool { return r.Name == name })
		if report.Whole && b.Job.Tests.Suite.Filter == "" && !isReported && !strings.Contains(name, "DISABLED_") {
			report.Results = append(report.Results, api.TestResult{Name: name, Outcome: api.TestNotRun})
		}
	}
	return report
}

const exitedEarly = "the program exited while a test was running"

// leftEarly reports a program that exited with 0 in the middle of a GoogleTest, which a runner of programs takes for a pass.
func leftEarly(printed string) bool {
	start := strings.LastIndex(printed, "[ RUN      ] ")
	return start >= 0 && len(gtestLine.FindAllStringIndex(printed[start:], 2)) < 2
}

// guardedTests names those that these sources declare, if they are guarded and have no conditions.
func (b *build) guardedTests(sources []string) []string {
	var names []string
	for _, p := range sources {
		if source := blockComment.ReplaceAllString(textOf(b.Job, p), ""); b.Job.Guards(p) && !condition.MatchString(source) {
			for _, m := range declaredTest.FindAllStringSubmatch(source, -1) {
				names = append(names, m[1]+"."+m[2])
			}
		}
	}
	return names
}

func (b *build) placeOfFailure(said string) (file string, line int) {
	for _, m := range failurePlace.FindAllStringSubmatch(said, -1) {
		if p, submitted := b.Submitted(m[1]); submitted {
			line, _ = strconv.Atoi(m[2])
			return p, line
		}
	}
	return "", 0
}

var skipWords = skips.Words{Call: regexp.MustCompile(`^GTEST_SKIP$`), SetUp: []string{"SetUp"}}

// declaresSkip reports whether a guarded test skips itself, on no condition that names other submitted code.
func (b *build) declaresSkip(test string) bool {
	if !b.Job.Pins() {
		return false
	}
	if b.skips == nil {
		var guarded, others []token.Tokens
		for _, p := range b.Sources {
			// Each test reads as the function that its macro declares.
			code, _ := sourceText.Scan(declaredTest.ReplaceAllString(directive.ReplaceAllString(textOf(b.Job, p), ""), "void ${1}_${2}()"))
			if b.Job.Guards(p) {
				guarded = append(guarded, code)
			} else {
				others = append(others, code)
			}
		}
		b.skips = skips.Read(skipWords, guarded, others)
	}
	return b.skips.Declares(strings.ReplaceAll(test, ".", "_"))
}
