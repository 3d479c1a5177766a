package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/internal/buildgate/grade"
	"github.com/buildgate/buildgate/internal/cli/batchfile"
)

func batchCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "batch FILE",
		Short: "Build many submissions, one on each line of a file",
		Long: `Build many submissions: JSON Lines in, JSON Lines out, in the same order. FILE may be - for
standard input. A summary goes to standard error.

With --output, the same command takes up where it stopped: it keeps the verdicts in that file,
and builds the other lines.

With --group-by, the summary has pass@k. The lines that have the same value of that label are the
samples of one problem. Only lines that passed or failed count.

The exit code is that of the worst line: 3 for a fault of the gate's, 2 for a refusal, 1 for a
failed build, and 0 if all passed.`,
		Example: `  gate batch samples.jsonl --output results.jsonl
  gate batch samples.jsonl --output results.jsonl --group-by problem --k 1,5,10
  jq -c '.[]' samples.json | gate batch - | jq -r '.build.status'`,
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().SortFlags = false
	output := cmd.Flags().StringP("output", "o", "", "keep the results in this `FILE`, and resume from it")
	groupBy := cmd.Flags().String("group-by", "", "print pass@k, over the problems that this `LABEL` names")
	ks := cmd.Flags().StringSlice("k", nil, "with --group-by: the `VALUES` of k, such as 1,5,10; 1 by default")
	settings := bindGate(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *groupBy == "" && len(*ks) > 0 {
			return usagef("--k needs --group-by, with the label that names each line's problem")
		}
		plan, refusal := grade.ParsePlan(*groupBy, strings.Join(*ks, ","))
		if refusal != nil {
			return refusal
		}
		return runBatch(cmd.Context(), console, settings, batchRequest{input: args[0], output: *output, plan: plan})
	}
	return cmd
}

type batchRequest struct {
	input, output string
	plan          grade.Plan
}

func runBatch(ctx context.Context, console *console, settings *gateSettings, request batchRequest) (err error) {
	input, err := console.open(ctx, request.input)
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()

	var journal *batchfile.Journal
	write := func(record batchfile.Record) error {
		text, err := record.Marshal()
		if err != nil {
			return err
		}
		return console.print(text)
	}
	if request.output != "" && request.output != "-" {
		journal, err = batchfile.OpenJournal(request.output)
		if err != nil {
			return usageError{err}
		}
		defer func() {
			if closeErr := journal.Close(); closeErr != nil {
				err = closeErr
			}
		}()
		write = journal.Write
	}

	batch, err := batchfile.Read(input, settings.policy, journal, request.plan)
	if err != nil {
		return usageError{err}
	}
	defer func() { _ = batch.Close() }()
	return settings.with(ctx, console, many, func(g gate) error {
		before := batch.Summary
		var done atomic.Int64
		stop := console.showProgress(func(elapsed time.Duration) string {
			return bar(before.Resumed, int(done.Load()), before.Total, elapsed)
		})
		err := batch.Run(ctx, g, func(n int) { done.Store(int64(n)) }, write)
		stop()
		if errors.Is(err, errOutputClosed) || err != nil && ctx.Err() == nil && batch.Summary.BatchCounts == before.BatchCounts {
			return err // nobody is reading, or nothing was built
		}
		_, _ = fmt.Fprint(console, batch.Summary)
		if journal != nil && (err != nil || batch.Summary.Error+batch.Summary.Cancelled > 0) {
			console.say("run the same command again to build the lines that have no verdict")
		}
		if err != nil {
			return err
		}
		return exitForBatch(batch.Summary)
	})
}

func exitForBatch(summary batchfile.Summary) exitCode {
	switch {
	case summary.Cancelled > 0:
		return exitInterrupted
	case summary.Error > 0:
		return exitFault
	case summary.Refused > 0:
		return exitRefused
	case summary.Failed > 0:
		return exitFailed
	}
	return exitPassed
}
