package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/warm"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/settings"
)

const keepWarmName = "keep-warm"

func (s *gateSettings) bindKeepWarm(flags *pflag.FlagSet) {
	settings.Bind(flags, func(f *pflag.FlagSet) {
		f.DurationVar(&s.keepWarm, "keep-warm", 0, "with no service: keep the sandboxes for this long after the command, such as 10m")
	})
}

func (s *gateSettings) keepsWarm() bool {
	return s.keepWarm != 0 && s.url == "" && s.executor.Backend == "docker"
}

// warmClient passes every setting on, so the process has exactly this command's.
func (s *gateSettings) warmClient(console *console) (*warm.Client, error) {
	if s.keepWarm < 0 {
		return nil, usagef("GATE_KEEP_WARM must be a time such as 10m, or 0 for off, and not %v", s.keepWarm)
	}
	if err := s.policy.Check(); err != nil {
		return nil, usageError{err}
	}
	for _, path := range []*string{&s.executor.WorkspaceRoot, &s.executor.FeedDir} {
		absolute, err := filepath.Abs(*path)
		if err != nil {
			return nil, err
		}
		*path = absolute
	}
	flags, args := pflag.NewFlagSet("", pflag.ContinueOnError), []string{keepWarmName}
	bindWarmProcess(flags, s.executor, &s.policy)
	private := s.executor.Private() // every user can read a process's arguments
	var secrets []string
	flags.VisitAll(func(f *pflag.Flag) {
		if value, isPrivate := private[f.Name]; isPrivate {
			secrets = append(secrets, settings.Variable(f.Name)+"="+value)
		} else {
			args = append(args, "--"+f.Name+"="+f.Value.String())
		}
	})
	return &warm.Client{Args: args, Env: secrets, WorkspaceRoot: s.executor.WorkspaceRoot, KeepFor: s.keepWarm, Warnings: console}, nil
}

func bindWarmProcess(flags *pflag.FlagSet, s *setup.Settings, policy *buildgate.Policy) {
	s.Bind(flags)
	settings.Policy(flags, policy)
}

// keepWarmCommand is the private process. Only gate itself starts it.
func keepWarmCommand() *cobra.Command {
	config := warm.Config{Policy: buildgate.DefaultPolicy(), Settings: setup.DefaultSettings(), NewLog: warningsTo}
	cmd := &cobra.Command{
		Use: keepWarmName + " KEY", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			config.Key = args[0]
			return warm.Serve(cmd.Context(), config)
		},
	}
	bindWarmProcess(cmd.Flags(), config.Settings, &config.Policy)
	return cmd
}

func stopCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "End the sandboxes that GATE_KEEP_WARM has kept",
		Long: `End the sandboxes that GATE_KEEP_WARM has kept, with any build that is running in them.

It returns once they are gone. With none, it does nothing.`,
		Example: `  GATE_KEEP_WARM=10m gate build src/
  gate stop`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return warm.Stop(cmd.Context()) },
	}
}
