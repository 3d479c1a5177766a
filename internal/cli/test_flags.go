package cli

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/google/shlex"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/cli/kattis"
)

// testFlags set a submission's tests.
type testFlags struct {
	flags  *pflag.FlagSet
	launch *launchFlags

	casesDir, compare, filter string
	hiddenCases, require      []string
	mayFail                   []string
	command, report           string
	suite, stopOnFailure      bool
	includeIgnored            bool
	tolerance                 float64
	timeout, totalTimeout     time.Duration

	problem, call, script, checker, protocol string
	interactive, ignoreCase                  bool
}

var flagsForCases = []string{"cases", "hidden-cases", "compare", "tolerance", "stop-on-failure", "call", "checker", "ignore-case", "total-timeout"}

var flagsForSuite = []string{"suite", "filter", "require", "may-fail", "include-ignored", "command", "report"}

func bindTests(cmd *cobra.Command) *testFlags {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	t := &testFlags{flags: f}
	f.SortFlags = false
	f.StringVar(&t.casesDir, "cases", "", "take the cases from this `FOLDER`, and not from under PATH")
	f.StringArrayVar(&t.hiddenCases, "hidden-cases", nil, "a `GLOB` of cases whose input and output no answer may show")
	f.StringVar(&t.problem, "problem", "", "test against the problem package in this `FOLDER`, in the Kattis format")
	f.StringVar(&t.call, "call", "", "test this `FUNCTION`, as name or Class.method; NAME.in and NAME.out then hold JSON")
	f.StringVar(&t.script, "script", "", "with --call: a `FILE` of Python assertions, in place of cases")
	f.StringVar(&t.checker, "checker", "", "the file or folder at this `PATH` is a program that judges each case")
	f.StringVar(&t.protocol, "protocol", "", "the checker's `PROTOCOL`: kattis (the default) or testlib")
	f.BoolVar(&t.interactive, "interactive", false, "the checker talks with the program, and NAME.in goes to it alone")
	f.StringVar(&t.compare, "compare", "", "the `WAY` to compare output: lines (the default), tokens or exact")
	f.Float64Var(&t.tolerance, "tolerance", 0, "with --compare tokens or --call: numbers agree within this absolute or relative difference")
	f.BoolVar(&t.ignoreCase, "ignore-case", false, "compare text without regard to letter case")
	f.BoolVar(&t.stopOnFailure, "stop-on-failure", false, "run no case after the first that fails")
	f.BoolVar(&t.suite, "suite", false, "run the test suite, and take .in and .out files for ordinary files")
	f.StringVar(&t.filter, "filter", "", "run only the suite's tests that match this `FILTER`, in the runner's own syntax")
	f.StringArrayVar(&t.require, "require", nil, "the `NAME` of a test of the suite that must pass")
	f.StringArrayVar(&t.mayFail, "may-fail", nil, "the `NAME` of a test of the suite whose failure does not fail the build")
	f.BoolVar(&t.includeIgnored, "include-ignored", false, "also run the suite's tests that the runner ignores by default")
	f.StringVar(&t.command, "command", "", "run the suite with the project's own `COMMAND`, whose words are split as a shell splits them")
	f.StringVar(&t.report, "report", "", "with --command: a `GLOB` for the JUnit XML that it writes; with none, its exit code decides")
	f.DurationVar(&t.timeout, "test-timeout", 0, "the time limit of each case, or of the whole script or suite, such as 2s")
	f.DurationVar(&t.totalTimeout, "total-timeout", 0, "the time limit of all the cases together")
	t.launch = bindLaunch(f)
	cmd.Flags().AddFlagSet(f)
	completeWith(cmd, "compare", string(api.CompareLines), string(api.CompareTokens), string(api.CompareExact))
	completeWith(cmd, "protocol", string(api.ProtocolKattis), string(api.ProtocolTestlib))
	return t
}

func (t *testFlags) asksForSuite() bool {
	return t.suite || t.filter != "" || len(t.require) > 0 || len(t.mayFail) > 0 || t.includeIgnored || t.firstGiven("command", "report") != ""
}

// firstGiven returns the name of a flag that was given, of those named or else of all. It is empty if there is none.
func (t *testFlags) firstGiven(names ...string) (given string) {
	t.flags.VisitAll(func(f *pflag.Flag) {
		if given == "" && f.Changed && (len(names) == 0 || slices.Contains(names, f.Name)) {
			given = f.Name
		}
	})
	return given
}

// tests returns what was read, with the flags over it, or else the suite.
func (t *testFlags) tests(in testInputs) (*api.Tests, error) {
	launch, err := t.launch.read()
	if err != nil {
		return nil, err
	}
	tests := &in.Tests
	launch.CPUMS, launch.MemoryMB = cmp.Or(launch.CPUMS, tests.CPUMS), cmp.Or(launch.MemoryMB, tests.MemoryMB)
	launch.OutputBytes = cmp.Or(launch.OutputBytes, tests.OutputBytes)
	if launch.CPUMS > tests.CPUMS && tests.TimeoutMS > 0 { // a problem's limit on the clock follows that on the processor
		tests.TimeoutMS = kattis.ClockMS(launch.CPUMS)
	}
	tests.Launch, tests.TimeoutMS, tests.Call = launch, cmp.Or(milliseconds(t.timeout), tests.TimeoutMS), t.call
	misplaced := t.firstGiven(flagsForCases...)
	switch {
	case tests.Script != "":
		return tests, nil
	case misplaced != "" && t.asksForSuite():
		return nil, usagef("--%s is for cases, but --%s is for a suite", misplaced, t.firstGiven(flagsForSuite...))
	case misplaced != "" && in.isEmpty():
		return nil, usagef("--%s is for cases, but there are no NAME.in and NAME.out files", misplaced)
	case in.isEmpty():
		tests.Suite = &api.Suite{Filter: t.filter, Require: t.require, MayFail: t.mayFail, IncludeIgnored: t.includeIgnored, Report: t.report}
		if t.flags.Changed("command") {
			if tests.Suite.Command, err = shlex.Split(t.command); err != nil || len(tests.Suite.Command) == 0 {
				return nil, usagef("--command is empty, or has a quote that is not closed")
			}
		}
		return tests, nil
	case math.IsNaN(t.tolerance) || math.IsInf(t.tolerance, 0):
		return nil, usagef("--tolerance must be a number")
	}
	tests.Compare, tests.IgnoreCase = cmp.Or(api.Compare(t.compare), tests.Compare), tests.IgnoreCase || t.ignoreCase
	tests.TotalMS = milliseconds(t.totalTimeout)
	if t.flags.Changed("stop-on-failure") {
		tests.StopOnFailure = t.stopOnFailure
	}
	if t.flags.Changed("tolerance") {
		tests.Tolerance = &t.tolerance
	}
	return tests, hideCases(t.hiddenCases, tests.Cases)
}
