package admission

import (
	"cmp"
	"fmt"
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
	if refusal := checkTestsShape(given); refusal != nil {
		return refusal
	}
	tests := &buildgate.Tests{Launch: given.Launch, TotalMS: most, Tolerance: given.Tolerance, StopOnFailure: given.StopOnFailure}
	usual := d.Policy.RunTimeout.Milliseconds()
	var refusal *api.Refusal
	if given.Suite != nil {
		usual *= suiteTimeFactor
		tests.Suite, refusal = tidySuite(*given.Suite)
	} else {
		tests.Compare = cmp.Or(given.Compare, api.CompareLines)
		tests.Data, refusal = d.readCases(given.Cases)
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
		longest = max(longest, len(*cmp.Or(c.Expect.Stdout, new(""))))
	}
	tests.OutputBytes = cmp.Or(tests.OutputBytes, min(max(usualTestOutput, 2*int64(longest)), d.Policy.MaxProgramOutputBytes))
	for i, c := range cases {
		if expected := c.Expect.Stdout; expected != nil && int64(len(*expected)) > tests.OutputBytes && shortest(*expected, tests.Compare) > tests.OutputBytes {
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

func checkTestsShape(tests *api.Tests) *api.Refusal {
	invalid := func(field, why string) *api.Refusal {
		return api.Refuse(api.ReasonInvalidRequest, field, "%s %s", field, why)
	}
	const onlyForCases = "is for cases; a suite's runner does its own judging"
	switch suite := tests.Suite != nil; {
	case suite && tests.Cases != nil:
		return invalid("tests", "has cases or suite, not both")
	case suite && tests.Compare != "":
		return invalid("tests.compare", onlyForCases)
	case suite && tests.Tolerance != nil:
		return invalid("tests.tolerance", onlyForCases)
	case suite && tests.StopOnFailure:
		return invalid("tests.stop_on_failure", onlyForCases)
	case suite && tests.TotalMS > 0:
		return invalid("tests.total_ms", "is for cases; a suite has tests.timeout_ms for all of its tests")
	case !suite && len(tests.Cases) == 0:
		return invalid("tests.cases", "has no case, which would prove nothing; give at least one, or tests.suite")
	case len(tests.Cases) > buildgate.MaxCases:
		return api.Refuse(api.ReasonTooLarge, "tests.cases", "tests.cases has more than %d cases", buildgate.MaxCases).WithLimit(buildgate.MaxCases)
	case !slices.Contains([]api.Compare{"", api.CompareLines, api.CompareTokens, api.CompareExact}, tests.Compare):
		return invalid("tests.compare", fmt.Sprintf(`is "lines", "tokens" or "exact", not %q`, diagnostics.Clip(string(tests.Compare), 80)))
	case tests.Tolerance != nil && tests.Compare != api.CompareTokens:
		return invalid("tests.tolerance", `needs tests.compare to be "tokens"`)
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
	suite.Require = slices.Compact(slices.Sorted(slices.Values(suite.Require)))
	return &suite, checkArguments("tests.suite.filter", []string{suite.Filter})
}

func checkTestName(target, name string) *api.Refusal {
	if len(name) <= maxTestNameBytes {
		return nil
	}
	return api.Refuse(api.ReasonTooLarge, target, "%s is longer than %d bytes", target, maxTestNameBytes).WithLimit(maxTestNameBytes)
}

// readCases never quotes a case, which may be hidden.
func (d *draft) readCases(cases []api.Case) (*buildgate.File, *api.Refusal) {
	for i, c := range cases {
		target := fmt.Sprintf("tests.cases[%d]", i)
		if refusal := cmp.Or(checkTestName(target+".name", c.Name), checkArguments(target+".args", c.Args)); refusal != nil {
			return nil, refusal
		}
		if c.Expect.ExitCode < 0 || c.Expect.ExitCode > 255 {
			return nil, api.Refuse(api.ReasonInvalidRequest, target+".expect.exit_code", "%s.expect.exit_code must be from 0 to 255", target)
		}
	}
	data := buildgate.PackCases(cases)
	if limit := d.Policy.MaxTotalBytes; int64(len(data.Content)) > limit {
		return nil, api.Refuse(api.ReasonTooLarge, "tests.cases", "the cases are larger than %d bytes together", limit).WithLimit(limit)
	}
	return data, nil
}
