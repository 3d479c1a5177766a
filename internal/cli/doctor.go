package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/doctor"
	"github.com/buildgate/buildgate/internal/executor"
	"github.com/buildgate/buildgate/internal/settings"
)

func doctorCommand(console *console) *cobra.Command {
	d := &doctor.Doctor{Settings: executor.DefaultSettings(), Policy: buildgate.DefaultPolicy()}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check this machine, and say how to mend each fault",
		Long: `Check the engine, its limits, the image, the workspace mount, a real build in each lane, and Redis.

Run it where the worker runs, with the worker's settings. It exits with 1 if it finds a fault.`,
		Example: `  gate doctor
  gate doctor --redis-url redis://127.0.0.1:6379`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := d.Policy.Check(); err != nil {
				return usageError{err}
			}
			for found := range d.Examine(cmd.Context()) {
				mark := "ok"
				if found.Skipped {
					mark = "skipped"
				} else if found.Fault != nil {
					mark, found.Detail, err = "FAULT", found.Fault.Error(), exitFailed
				}
				if err := console.print(fmt.Appendf(nil, "%-8s%-11s%s\n", mark, found.Name, found.Detail)); err != nil {
					return err
				}
			}
			return err
		},
	}
	d.Settings.Bind(cmd.Flags())
	settings.DefaultLimits(cmd.Flags(), &d.Policy)
	settings.Bind(cmd.Flags(), func(f *pflag.FlagSet) {
		f.StringVar(&d.RedisURL, "redis-url", "", "the service's Redis; not checked if empty")
	})
	return cmd
}
