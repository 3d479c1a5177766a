package cli

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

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

The exit code is that of the worst line: 3 for a fault of the gate's, 2 for a refusal, 1 for a
failed build, and 0 if all passed.`,
		Example: `  gate batch samples.jsonl --output results.jsonl
  jq -c '.[]' samples.json | gate batch - | jq -r '.build.status'`,
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().SortFlags = false
	output := cmd.Flags().StringP("output", "o", "", "keep the results in this `FILE`, and resume from it")
	settings := bindGate(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return runBatch(cmd.Context(), console, settings, args[0], *output)
	}
	return cmd
}

func runBatch(ctx context.Context, console *console, settings *gateSettings, inputName, outputName string) (err error) {
	input, err := console.open(ctx, inputName)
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
	if outputName != "" && outputName != "-" {
		journal, err = batchfile.OpenJournal(outputName)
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

	batch, err := batchfile.Read(input, settings.policy, journal)
	if err != nil {
		return usageError{err}
	}
	defer func() { _ = batch.Close() }()
	return settings.with(ctx, console, true, func(g gate) error {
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
