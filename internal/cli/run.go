package cli

import (
	"context"
	"io"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/api"
)

func runCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run PATH... [-- ARGS]",
		Short: "Build a program, and run it in a new sandbox",
		Long: `Build a program as 'gate build' does, and run it in a new sandbox.

Once it has ended, its output goes to standard output and standard error, and the verdict to
standard error. It reads only what --stdin gives it. If it exits nonzero, gate exits with 1.`,
		Example: `  gate run hello/ -- world
  echo 3 4 | gate run sum/ --stdin -
  gate run app/ --run-timeout 2s --format json
  gate run plot/ --fetch '*.svg' --fetch-to out/`,
	}
	var stdin, fetchTo string
	var fetch []string
	var timeout time.Duration
	cmd.Flags().StringVar(&stdin, "stdin", "", "give the program this `FILE` as its input; - is standard input")
	cmd.Flags().DurationVar(&timeout, "run-timeout", 0, "the program's time limit, such as 2s")
	limits := bindLaunch(cmd.Flags())
	cmd.Flags().StringArrayVar(&fetch, "fetch", nil, "a `GLOB` of files to bring back from the program's folder")
	cmd.Flags().StringVar(&fetchTo, "fetch-to", "", "save the fetched files in this `FOLDER`; without it, only --format json has their content")
	b := bindOneBuild(cmd, console)
	b.printer.programFirst, b.reading.runs = true, true
	b.ended = func(build api.Build) error {
		if err := saveFetched(fetchTo, build.Run); err != nil {
			return usagef("--fetch-to: %w", err)
		}
		return nil
	}

	cmd.Args = func(cmd *cobra.Command, words []string) error {
		paths, args := splitAtDash(cmd, words)
		if len(paths) == 0 && b.submission.base == "" {
			return usagef("name a folder or files to run, such as 'gate run .'")
		}
		if fetchTo != "" && len(fetch) == 0 {
			return usagef("--fetch-to needs --fetch, to say which files")
		}
		if i := slices.IndexFunc(args, func(arg string) bool { return !utf8.ValidString(arg) }); i >= 0 {
			return usagef("the program's argument %q is not UTF-8", args[i])
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		paths, args := splitAtDash(cmd, words)
		launch, err := limits.read()
		if err != nil {
			return err
		}
		input, err := readInput(cmd.Context(), console, stdin, b.gate.policy.MaxTotalBytes)
		if err == nil {
			run := &api.Run{Args: args, Stdin: input, TimeoutMS: milliseconds(timeout), Fetch: fetch, Launch: launch}
			err = b.buildPaths(cmd.Context(), paths, run)
		}
		return b.printer.refusal(err)
	}
	return cmd
}

func splitAtDash(cmd *cobra.Command, words []string) (before, after []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return words[:dash], words[dash:]
	}
	return words, nil
}

func readInput(ctx context.Context, console *console, name string, limit int64) (string, error) {
	if name == "" {
		return "", nil
	}
	file, err := console.open(ctx, name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	input, err := io.ReadAll(io.LimitReader(file, limit+1))
	switch {
	case err != nil:
		return "", usageError{err}
	case int64(len(input)) > limit:
		return "", api.Refuse(api.ReasonTooLarge, "run.stdin", "the program's input has more than %d bytes", limit).WithLimit(limit)
	case !utf8.Valid(input):
		return "", api.Refuse(api.ReasonInvalidRequest, "run.stdin", "the program's input is not UTF-8, and only text can be passed")
	}
	return string(input), nil
}
