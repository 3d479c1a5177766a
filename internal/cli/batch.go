package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/grade"
	"github.com/buildgate/buildgate/internal/cli/batchfile"
	"github.com/buildgate/buildgate/internal/cli/benchmark"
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

With --problems, FILE has a benchmark's samples, each with a task_id and a completion or solution.
They are tested against the problems of HumanEval, MBXP or LeetCodeDataset, and the summary has
pass@k by task_id. Either file may be packed with gzip.

The exit code is that of the worst line: 3 for a fault of the gate's or a checker that does not
compile, 2 for a refusal, 1 for a failed build, and 0 if all passed.`,
		Example: `  gate batch samples.jsonl --output results.jsonl
  gate batch samples.jsonl --output results.jsonl --group-by problem --k 1,5,10
  gate batch samples.jsonl --problems HumanEval.jsonl.gz --k 1,10 --output results.jsonl
  jq -c '.[]' samples.json | gate batch - | jq -r '.build.status'`,
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().SortFlags = false
	output := cmd.Flags().StringP("output", "o", "", "keep the results in this `FILE`, and resume from it")
	problems := cmd.Flags().String("problems", "", "take each line for a sample of the benchmark whose problems are in this `FILE`")
	timeout := cmd.Flags().Duration("test-timeout", 0, "with --problems: the time limit of one sample's tests; 10s by default")
	groupBy := cmd.Flags().String("group-by", "", "print pass@k, over the problems that this `LABEL` names")
	ks := cmd.Flags().StringSlice("k", nil, "with --group-by or --problems: the `VALUES` of k, such as 1,5,10; 1 by default")
	settings := bindGate(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case cmd.Flags().Changed("problems") && *problems == "":
			return usagef("--problems is empty")
		case *problems == "-" && args[0] == "-":
			return usagef("only one of the samples and --problems can be standard input")
		case *problems != "" && *groupBy != "" && *groupBy != benchmark.Label:
			return usagef("with --problems, samples are grouped by %s; leave out --group-by", benchmark.Label)
		case *problems != "":
			*groupBy = benchmark.Label
		case *timeout != 0:
			return usagef("--test-timeout needs --problems; a submission has its own tests.timeout_ms")
		}
		if *groupBy == "" && len(*ks) > 0 {
			return usagef("--k needs --group-by, with the label that names each line's problem")
		}
		plan, refusal := grade.ParsePlan(*groupBy, strings.Join(*ks, ","))
		if refusal != nil {
			return refusal
		}
		return runBatch(cmd.Context(), console, settings, batchRequest{input: args[0], output: *output, problems: *problems, timeout: *timeout, plan: plan})
	}
	return cmd
}

type batchRequest struct {
	input, output, problems string
	timeout                 time.Duration
	plan                    grade.Plan
}

// translator returns nil unless the lines are a benchmark's samples.
func (r batchRequest) translator(ctx context.Context, console *console, policy buildgate.Policy) (batchfile.Translator, error) {
	if r.problems == "" {
		return nil, nil
	}
	file, err := console.open(ctx, r.problems)
	if err != nil {
		return nil, fmt.Errorf("--problems: %w", err)
	}
	defer func() { _ = file.Close() }()
	var problems *benchmark.Problems
	content, err := batchfile.Unpacked(file)
	if err == nil {
		problems, err = benchmark.ReadProblems(content, policy)
	}
	if err != nil {
		return nil, usagef("--problems %s: %w", r.problems, err)
	}
	problems.TimeoutMS = milliseconds(r.timeout)
	return problems.Submission, nil
}

func runBatch(ctx context.Context, console *console, settings *gateSettings, request batchRequest) (err error) {
	translate, err := request.translator(ctx, console, settings.policy)
	if err != nil {
		return err
	}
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

	batch, err := batchfile.Read(input, translate, settings.policy, journal, request.plan)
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
		if journal != nil && (err != nil || batch.Summary.Faults()+batch.Summary.Cancelled > 0) {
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
