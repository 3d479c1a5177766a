package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/doctor"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/report"
	"github.com/buildgate/buildgate/internal/settings"
)

func doctorCommand(console *console) *cobra.Command {
	d := &doctor.Doctor{Settings: setup.DefaultSettings(), Policy: buildgate.DefaultPolicy()}
	var service doctor.Service
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check this machine or a service, and say how to mend each fault",
		Long: `Check the engine, its limits, the image, the workspace mount, a real build in each lane, and Redis.

Run it where the worker runs, with the worker's settings. With GATE_URL set, it checks that service and
GATE_TOKEN instead, and needs no engine. It exits with 1 if it finds a fault.`,
		Example: `  gate doctor
  gate doctor --redis-url redis://127.0.0.1:6379`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := d.Policy.Check(); err != nil {
				return usageError{err}
			}
			findings := d.Examine(cmd.Context())
			if service.URL != "" {
				findings = d.ExamineService(cmd.Context(), service)
			}
			for found := range findings {
				mark := "ok"
				if found.Skipped {
					mark = "skipped"
				} else if found.Fault != nil {
					mark, found.Detail, err = "FAULT", found.Fault.Error(), exitFailed
				}
				if err := console.print(fmt.Appendf(nil, "%-8s%-11s%s\n", mark, found.Name, report.Block(found.Detail))); err != nil {
					return err
				}
			}
			return err
		},
	}
	d.Settings.Bind(cmd.Flags())
	settings.DefaultLimits(cmd.Flags(), &d.Policy)
	settings.Bind(cmd.Flags(), func(f *pflag.FlagSet) {
		f.StringVar(&service.URL, "url", "", "check the service at this `URL`, and not a Docker engine")
		f.StringVar(&service.Token, "token", "", "the service's token; as a flag, other users can see it")
		f.StringVar(&d.RedisURL, "redis-url", "", "the service's Redis; not checked if empty")
	})
	return cmd
}
