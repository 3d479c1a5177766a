package cli

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/casefiles"
)

// testFlags set a submission's tests.
type testFlags struct {
	flags  *pflag.FlagSet
	launch *launchFlags

	casesDir, compare, filter string
	hiddenCases, require      []string
	suite, stopOnFailure      bool
	tolerance                 float64
	timeout                   time.Duration
}

var flagsForCases = []string{"cases", "hidden-cases", "compare", "tolerance", "stop-on-failure"}

func bindTests(cmd *cobra.Command) *testFlags {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	t := &testFlags{flags: f}
	f.SortFlags = false
	f.StringVar(&t.casesDir, "cases", "", "take the cases from this `FOLDER`, and not from under PATH")
	f.StringArrayVar(&t.hiddenCases, "hidden-cases", nil, "a `GLOB` of cases whose input and output no answer may show")
	f.StringVar(&t.compare, "compare", "", "the `WAY` to compare output: lines (the default), tokens or exact")
	f.Float64Var(&t.tolerance, "tolerance", 0, "with --compare tokens: numbers agree within this absolute or relative difference")
	f.BoolVar(&t.stopOnFailure, "stop-on-failure", false, "run no case after the first that fails")
	f.BoolVar(&t.suite, "suite", false, "run the test suite, and take .in and .out files for ordinary files")
	f.StringVar(&t.filter, "filter", "", "run only the suite's tests that match this `FILTER`, in the runner's own syntax")
	f.StringArrayVar(&t.require, "require", nil, "the `NAME` of a test of the suite that must pass")
	f.DurationVar(&t.timeout, "test-timeout", 0, "the time limit of each case, or of the whole suite, such as 2s")
	t.launch = bindLaunch(f)
	cmd.Flags().AddFlagSet(f)
	completeWith(cmd, "compare", string(api.CompareLines), string(api.CompareTokens), string(api.CompareExact))
	return t
}

func (t *testFlags) asksForSuite() bool { return t.suite || t.filter != "" || len(t.require) > 0 }

// firstGiven returns the name of a flag that was given, of those named or else of all. It is empty if there is none.
func (t *testFlags) firstGiven(names ...string) (given string) {
	t.flags.VisitAll(func(f *pflag.Flag) {
		if given == "" && f.Changed && (len(names) == 0 || slices.Contains(names, f.Name)) {
			given = f.Name
		}
	})
	return given
}

// readCases also returns the files that the submission must leave out. Those include the cases under paths that are not
// run, since their answers are no less secret.
func (t *testFlags) readCases(ctx context.Context, paths []string, policy buildgate.Policy) ([]api.Case, []fs.FileInfo, error) {
	if t.asksForSuite() {
		return nil, nil, nil
	}
	var beside casefiles.Set
	var err error
	if len(paths) > 0 {
		beside, err = casefiles.Among(ctx, paths)
	}
	if err != nil {
		return nil, nil, err
	}
	if t.flags.Changed("cases") {
		cases, files, err := readCaseFolder(ctx, t.casesDir, policy)
		return cases, append(files, beside.Files()...), err
	}
	if err := beside.CheckPartners(); err != nil {
		return nil, nil, fmt.Errorf("%w; if it is not a case, use --cases or --suite", err)
	}
	cases, err := beside.Read(policy)
	return cases, beside.Files(), err
}

func readCaseFolder(ctx context.Context, dir string, policy buildgate.Policy) ([]api.Case, []fs.FileInfo, error) {
	set, err := casefiles.In(ctx, dir)
	if err != nil {
		return nil, nil, fmt.Errorf("--cases: %w", err)
	}
	if err := set.CheckPartners(); err != nil {
		return nil, nil, err
	}
	cases, err := set.Read(policy)
	if err == nil && len(cases) == 0 {
		err = fmt.Errorf("--cases %s has no case, which is a pair of files NAME.in and NAME.out", dir)
	}
	return cases, set.Files(), err
}

// tests returns the cases or, if there are none, the suite.
func (t *testFlags) tests(cases []api.Case) (*api.Tests, error) {
	launch, err := t.launch.read()
	if err != nil {
		return nil, err
	}
	tests := &api.Tests{Launch: launch, TimeoutMS: milliseconds(t.timeout)}
	misplaced := t.firstGiven(flagsForCases...)
	switch {
	case misplaced != "" && t.asksForSuite():
		return nil, usagef("--%s is for cases, but --%s is for a suite", misplaced, t.firstGiven("suite", "filter", "require"))
	case misplaced != "" && len(cases) == 0:
		return nil, usagef("--%s is for cases, but there are no NAME.in and NAME.out files", misplaced)
	case len(cases) == 0:
		tests.Suite = &api.Suite{Filter: t.filter, Require: t.require}
		return tests, nil
	case math.IsNaN(t.tolerance) || math.IsInf(t.tolerance, 0):
		return nil, usagef("--tolerance must be a number")
	}
	tests.Cases, tests.Compare, tests.StopOnFailure = cases, api.Compare(t.compare), t.stopOnFailure
	if t.flags.Changed("tolerance") {
		tests.Tolerance = &t.tolerance
	}
	return tests, hideCases(t.hiddenCases, cases)
}
