package admission

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

const (
	maxTestNameBytes = 256
	maxFilterBytes   = 4096
	// usualTestOutput is the default of tests.output_bytes.
	usualTestOutput = 16 << 20
	// suiteTimeFactor makes a whole suite's default time limit from that of one program.
	suiteTimeFactor = 6
)

// mergeTests gives the job the submitted tests, or else those of its base.
func (d *draft) mergeTests() *api.Refusal {
	given, most := d.sub.Tests, d.Policy.Ceilings.TimeoutMS
	if given == nil {
		d.job.Tests = d.from.Tests
		return nil
	}
	if refusal := cmp.Or(checkKind(given), checkTestsShape(given)); refusal != nil {
		return refusal
	}
	tests := &buildgate.Tests{Launch: given.Launch, TotalMS: most, Tolerance: given.Tolerance, StopOnFailure: given.StopOnFailure}
	tests.IgnoreCase, tests.Call = given.IgnoreCase, strings.ReplaceAll(strings.TrimSpace(given.Call), "::", ".")
	usual := d.Policy.RunTimeout.Milliseconds()
	var refusal *api.Refusal
	switch {
	case given.Suite != nil:
		usual *= suiteTimeFactor
		tests.Suite, refusal = tidySuite(*given.Suite)
	case given.Script != "":
		tests.Checker, refusal = d.admitScript(given)
	default:
		tests.Compare = cmp.Or(given.Compare, api.CompareLines)
		tests.Data, refusal = d.readCases(given)
	}
	if refusal == nil && given.Checker != nil {
		tests.Checker, refusal = d.admitChecker(given.Checker)
	}
	tests.TimeoutMS = choose(given.TimeoutMS, min(usual, most), min(usual, most))
	refusal = cmp.Or(refusal, checkCeiling("tests.timeout_ms", tests.TimeoutMS, most), d.tidyLaunch("tests", &tests.Launch))
	tests.BudgetMS = max(given.TotalMS, 0)
	d.job.Tests = tests
	return cmp.Or(refusal, checkCeiling("tests.total_ms", tests.BudgetMS, most), d.fitOutput(tests, given.Cases))
}

// fitOutput gives the tests a limit on output that leaves room for what they expect, or refuses one that leaves none.
func (d *draft) fitOutput(tests *buildgate.Tests, cases []api.Case) *api.Refusal {
	longest := 0
	for _, c := range cases {
		longest = max(longest, len(*cmp.Or(c.Expect.Stdout, new(string(c.Expect.Value)))))
	}
	tests.OutputBytes = cmp.Or(tests.OutputBytes, min(max(usualTestOutput, 2*int64(longest)), d.Policy.MaxProgramOutputBytes))
	for i, c := range cases {
		if expected := c.Expect.Stdout; expected != nil && tests.Checker == nil && int64(len(*expected)) > tests.OutputBytes && shortest(*expected, tests.Compare) > tests.OutputBytes {
			target := fmt.Sprintf("tests.cases[%d].expect.stdout", i)
			return api.Refuse(api.ReasonTooLarge, target, "%s is longer than tests.output_bytes, which is %d, so no program could pass", target, tests.OutputBytes).WithLimit(tests.OutputBytes)
		}
	}
	return nil
}

// shortest is the size of the shortest output that could agree with the expected one, or a little less.
func shortest(expected string, compare api.Compare) (size int64) {
	if compare == api.CompareExact {
		return int64(len(expected))
	}
	for word := range strings.FieldsSeq(expected) {
		size += int64(len(word)) + 1
	}
	return size - 1
}

func invalid(field, why string) *api.Refusal {
	return api.Refuse(api.ReasonInvalidRequest, field, "%s %s", field, why)
}

// checkKind refuses a field that this kind of tests would ignore.
func checkKind(tests *api.Tests) *api.Refusal {
	given := map[string]bool{
		"cases": tests.Cases != nil, "script": tests.Script != "", "call": tests.Call != "", "checker": tests.Checker != nil,
		"compare": tests.Compare != "", "tolerance": tests.Tolerance != nil, "ignore_case": tests.IgnoreCase,
		"stop_on_failure": tests.StopOnFailure, "total_ms": tests.TotalMS > 0, "hidden": tests.Hidden,
	}
	var ignored, why string
	switch {
	case tests.Suite != nil && tests.Cases != nil:
		return invalid("tests", "has cases or suite, not both")
	case tests.Suite != nil:
		ignored, why = "script call checker compare tolerance ignore_case stop_on_failure total_ms hidden", "is for cases; a suite's runner does its own judging"
	case given["script"] && !given["call"]:
		return invalid("tests.script", "needs tests.call, which names the function to test")
	case given["script"]:
		ignored, why = "cases checker compare tolerance ignore_case stop_on_failure total_ms", "is for cases; a script does its own judging"
	case given["checker"]:
		ignored, why = "call compare tolerance ignore_case", "cannot go with tests.checker, which judges what a program prints"
	case given["call"]:
		ignored, why = "compare", "is for printed output; with tests.call, values are compared as JSON"
	}
	for field := range strings.FieldsSeq(ignored) {
		if given[field] {
			return invalid("tests."+field, why)
		}
	}
	return nil
}

var functionName = regexp.MustCompile(`^\s*([\pL_$][\pL\pN_$]{0,199}(\.|::))?[\pL_$][\pL\pN_$]{0,199}\s*$`)

func checkTestsShape(tests *api.Tests) *api.Refusal {
	switch {
	case tests.Suite == nil && tests.Script == "" && len(tests.Cases) == 0:
		return invalid("tests.cases", "has no case, which would prove nothing; give at least one, or tests.script, or tests.suite")
	case len(tests.Cases) > buildgate.MaxCases:
		return api.Refuse(api.ReasonTooLarge, "tests.cases", "tests.cases has more than %d cases", buildgate.MaxCases).WithLimit(buildgate.MaxCases)
	case tests.Call != "" && !functionName.MatchString(tests.Call):
		return invalid("tests.call", fmt.Sprintf("is a function's name, or Class.method, not %q", diagnostics.Clip(tests.Call, 80)))
	case !slices.Contains([]api.Compare{"", api.CompareLines, api.CompareTokens, api.CompareExact}, tests.Compare):
		return invalid("tests.compare", fmt.Sprintf(`is "lines", "tokens" or "exact", not %q`, diagnostics.Clip(string(tests.Compare), 80)))
	case tests.Tolerance != nil && tests.Compare != api.CompareTokens && tests.Call == "":
		return invalid("tests.tolerance", `needs tests.compare to be "tokens", or tests.call`)
	case tests.Tolerance != nil && *tests.Tolerance < 0:
		return invalid("tests.tolerance", "cannot be negative")
	}
	return nil
}

func tidySuite(suite api.Suite) (*api.Suite, *api.Refusal) {
	if len(suite.Filter) > maxFilterBytes {
		const target = "tests.suite.filter"
		return nil, api.Refuse(api.ReasonTooLarge, target, "%s is longer than %d bytes", target, maxFilterBytes).WithLimit(maxFilterBytes)
	}
	if len(suite.Require) > buildgate.MaxCases {
		const target = "tests.suite.require"
		return nil, api.Refuse(api.ReasonTooLarge, target, "%s has more than %d names", target, buildgate.MaxCases).WithLimit(buildgate.MaxCases)
	}
	for i, name := range suite.Require {
		if refusal := checkTestName(fmt.Sprintf("tests.suite.require[%d]", i), name); refusal != nil {
			return nil, refusal
		}
	}
	if refusal := tidyCommand(&suite); refusal != nil {
		return nil, refusal
	}
	suite.Require = slices.Compact(slices.Sorted(slices.Values(suite.Require)))
	return &suite, cmp.Or(tidyMayFail(&suite), checkArguments("tests.suite.filter", []string{suite.Filter}))
}

func checkTestName(target, name string) *api.Refusal {
	if len(name) <= maxTestNameBytes {
		return nil
	}
	return api.Refuse(api.ReasonTooLarge, target, "%s is longer than %d bytes", target, maxTestNameBytes).WithLimit(maxTestNameBytes)
}
