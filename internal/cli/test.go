package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/casefiles"
	"github.com/buildgate/buildgate/internal/cli/folder"
	"github.com/buildgate/buildgate/internal/report"
)

func testCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test PATH...",
		Short: "Build a program, and check it against cases or run its test suite",
		Long: `Build a program as 'gate build' does, and test it.

A case is a pair of files: NAME.in is the program's input, and NAME.out what it must print. The
program starts once for each. Case files are never sent as files, so it cannot read the answers.

The cases are those in --cases, or else those under PATH. If there are none, the language's own
test runner runs the suite. With --base and no cases, the base's tests run again.

With --call, a case calls a function: NAME.in has its arguments as a JSON list, and NAME.out the
JSON that it must return. With --script too, Python assertions call it from a sandbox of their own.
With --checker, a program judges each case, and NAME.out may be missing. --problem takes the cases,
the limits and the checker from a Kattis package.`,
		Example: `  gate test sum/
  gate test sum/ --cases cases/ --hidden-cases 'secret/**' --test-timeout 2s
  gate test add.py --call add --script check_add.py
  gate test solution.cpp --problem problems/different
  gate test calc/ --suite --require TestAdd --format junit > report.xml`,
	}
	flags := bindTests(cmd)
	b := bindOneBuild(cmd, console)
	b.reading.runs = true

	cmd.Args = func(_ *cobra.Command, paths []string) error {
		if len(paths) == 0 && b.submission.base == "" {
			return usagef("name a folder or files to test, such as 'gate test .'")
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		return b.printer.refusal(b.test(cmd.Context(), paths, flags))
	}
	return cmd
}

func (b oneBuild) test(ctx context.Context, paths []string, flags *testFlags) error {
	sources := paths
	if len(paths) == 1 && folder.NamesProject(paths[0]) && b.submission.base == "" {
		sources = []string{filepath.Dir(paths[0])}
	}
	in, err := flags.read(ctx, sources, b.gate.policy)
	if err != nil {
		return usageError{err}
	}
	d, err := b.read(ctx, paths, in.secrets...)
	if err != nil {
		return err
	}
	if len(in.Cases) > 0 && flags.onlyFoundCases() {
		if guarded := guardedTest(d.Submission); guarded != "" {
			b.console.say("%s is hidden or protected, so the test suite runs; to run the cases, name them with --cases", report.Line(guarded))
			flags.suite = true
			return b.test(ctx, paths, flags)
		}
	}
	if d.Base != "" && in.isEmpty() && !flags.asksForSuite() {
		return b.testAsBase(ctx, d, flags)
	}
	d.Tests, err = flags.tests(in)
	if err != nil {
		return err
	}
	d.Tests.Entry = d.from.Path(d.Tests.Entry)
	if in.isEmpty() && !flags.asksForSuite() {
		b.console.say("there are no NAME.in and NAME.out files, so the test suite runs")
	}
	if d.Base != "" && d.Tests.Suite == nil {
		if err := b.dropAnswers(ctx, &d); err != nil {
			return err
		}
	}
	return b.submit(ctx, d)
}

// guardedTest returns a hidden or protected source of a suite. Cases that merely lie in the folder must not take its place,
// since the code's author could have put them there.
func guardedTest(sub api.Submission) string {
	for _, f := range sub.Files {
		if (f.Hidden || buildgate.Protects(sub.Protect, f.Path)) && casefiles.IsTestCode(f.Path) {
			return f.Path
		}
	}
	return ""
}

// testAsBase sends a round with no tests, so that it keeps those of its base.
func (b oneBuild) testAsBase(ctx context.Context, d draft, flags *testFlags) error {
	if name := flags.firstGiven(); name != "" {
		return usagef("--%s needs cases or --suite; without them, the base's tests run as they are", name)
	}
	b.ended = func(build api.Build) error {
		if build.Status == api.StatusPassed && build.Tests == nil {
			return usagef("the code compiled, but the base has no tests to run; give cases or --suite")
		}
		return nil
	}
	return b.submit(ctx, d)
}
