package cli

import (
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/client"
	"github.com/buildgate/buildgate/internal/settings"
)

// serviceSettings name a service.
type serviceSettings struct {
	url, token string
	retryFor   time.Duration
}

func (s *serviceSettings) bind(cmd *cobra.Command) {
	settings.Bind(cmd.Flags(), func(f *pflag.FlagSet) {
		f.StringVar(&s.url, "url", "", "use the service at this `URL`, and not a Docker engine")
		f.StringVar(&s.token, "token", "", "the service's token; as a flag, other users can see it")
		f.DurationVar(&s.retryFor, "retry-for", 10*time.Second, "how long to keep trying a service that is down or busy")
	})
}

func (s *serviceSettings) connect() (*client.Client, error) {
	if s.url == "" {
		return nil, usagef("only a service keeps builds: set GATE_URL and GATE_TOKEN")
	}
	c, err := client.New(s.url, s.token, client.WithRetryFor(s.retryFor))
	if err != nil {
		return nil, usagef("%w: see GATE_URL and GATE_TOKEN", err)
	}
	return c, nil
}

// withService gives a command the settings of a service, and makes run its work.
func withService(cmd *cobra.Command, run func(service *client.Client, args []string) error) *cobra.Command {
	var s serviceSettings
	s.bind(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		service, err := s.connect()
		if err != nil {
			return err
		}
		return run(service, args)
	}
	return cmd
}
