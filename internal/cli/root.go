// Package cli is the gate command. It reads flags and files, calls a gate, local or remote, and prints the answer.
// The rules of the gate are elsewhere.
package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/internal/settings"
	"github.com/buildgate/buildgate/internal/version"
)

// Main runs the command with the process's arguments and streams, and returns its exit code.
func Main() int {
	// The signals stay caught to the end, so that a second one cannot cut the clean-up short.
	ctx, _ := signal.NotifyContext(context.Background(), interrupts()...)
	// A closed pipe, as from `| head`, must be an error that unwinds, and not a death that leaves containers behind.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return Run(ctx, os.Args[1:], Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
}

// interrupts returns the signals that stop a command. SIGHUP is not one if it is ignored, as under nohup.
func interrupts() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

// Run runs the command and returns its exit code. The end of ctx is an interrupt.
func Run(ctx context.Context, args []string, streams Streams) int {
	console := newConsole(ctx, streams)
	root := newRoot(console)
	root.SetArgs(args)
	root.SetIn(console.in)
	root.SetOut(console.out)
	root.SetErr(streams.Err)

	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		err := errors.Join(settings.FromEnv(cmd.Flags()), useDefaults(cmd, args, console), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = usagef("%w\nSee '%s --help'.", err, cmd.CommandPath())
	}
	return console.exit(ctx, err)
}

func newRoot(console *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "gate",
		Short: "Build untrusted code in a locked-down container",
		Long: `gate builds untrusted code in a locked-down container, and says whether it compiled and why not.

It needs only a Docker engine and the image from 'gate image build'. With GATE_URL and GATE_TOKEN
set, it uses that service instead.

Exit codes: 0 passed, 1 failed, 2 refused or wrong usage, 3 the gate's fault or a checker that
does not compile, 130 interrupted.`,
		Example: `  gate image build
  gate build src/
  gate run hello/ -- world
  gate test sum/ --cases cases/
  gate batch samples.jsonl --output results.jsonl`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("gate {{.Version}}\n")
	root.AddCommand(buildCommand(console), runCommand(console), testCommand(console), batchCommand(console), mcpCommand(console),
		tokenCommand(console), imageCommand(console), packagesCommand(console), doctorCommand(console), stopCommand(), keepWarmCommand())
	root.AddCommand(listCommand(console), showCommand(console), cancelCommand(console), deleteCommand(console))
	return root
}

// group returns a command that only holds others. A word that is none of them is wrong usage, not a call for help.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}

// completeWith offers fixed values for a flag.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	// This fails only for an unknown flag.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}
