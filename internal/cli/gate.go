package cli

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/batchfile"
	"github.com/buildgate/buildgate/internal/cli/local"
	"github.com/buildgate/buildgate/internal/cli/mcpserver"
	"github.com/buildgate/buildgate/internal/cli/warm"
	"github.com/buildgate/buildgate/internal/executor"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/settings"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// gate is what the commands need, and both the service's client and the local gate have.
type gate interface {
	mcpserver.Gate
	batchfile.Gate
	// Start finds a fault now that would otherwise be found at the first build.
	Start() error
	Close() error
}

// builder is the part of a gate that one build needs.
type builder interface {
	BuildJSON(ctx context.Context, body []byte) (api.Build, error)
	Files(ctx context.Context, id string) ([]api.File, error)
}

// remote is a service. Whether it is up is asked anew by each call.
type remote struct{ *client.Client }

// BuildJSON passes on the build's progress, if that is watched.
func (r remote) BuildJSON(ctx context.Context, body []byte) (api.Build, error) {
	watch := buildgate.ProgressWatcher(ctx)
	if watch == nil {
		return r.Client.BuildJSON(ctx, body)
	}
	return r.BuildWatched(ctx, body, func(build api.Build) {
		if build.Status == api.StatusQueued {
			build.Progress = &api.Progress{Phase: phaseQueued}
		}
		watch(*cmp.Or(build.Progress, &api.Progress{}))
	})
}

func (remote) Start() error { return nil }
func (remote) Close() error { return nil }

// gateSettings choose a gate and set it up.
type gateSettings struct {
	serviceSettings
	keepWarm time.Duration
	policy   buildgate.Policy
	executor *setup.Settings
}

func bindGate(cmd *cobra.Command) *gateSettings {
	s := &gateSettings{policy: buildgate.DefaultPolicy(), executor: setup.DefaultSettings()}
	s.bind(cmd)
	s.executor.Bind(cmd.Flags())
	// The operator's limits are in the manual. Here they would bury the flags that a user looks for.
	limits := pflag.NewFlagSet("", pflag.ContinueOnError)
	settings.Policy(limits, &s.policy)
	limits.VisitAll(func(f *pflag.Flag) { f.Hidden = true })
	cmd.Flags().AddFlagSet(limits)
	return s
}

// demand is how many builds a command expects, which decides what the local gate does about sandboxes.
type demand int

const (
	oneOff     demand = iota // each is started when it is needed
	nowAndThen               // and the compilers are kept
	many                     // they are started ahead
)

// with calls use with the gate, and closes it after.
func (s *gateSettings) with(ctx context.Context, console *console, builds demand, use func(gate) error) error {
	g, err := s.open(ctx, console, builds)
	if err != nil {
		return usageError{err}
	}
	defer func() {
		if err := g.Close(); err != nil {
			console.say("cleaning up: %v", err) // the verdict stands, and so does its exit code
		}
	}()
	return use(g)
}

func (s *gateSettings) open(ctx context.Context, console *console, builds demand) (gate, error) {
	if err := s.policy.Check(); err != nil {
		return nil, err
	}
	if s.url != "" {
		c, err := s.connect()
		return remote{c}, err
	}
	warm.Tidy(ctx)
	log := console.warnings()
	return local.New(local.Config{
		Admission: registry.Admission(s.policy), Log: log,
		Concurrency: s.executor.Concurrency,
		Open: func() (local.Engine, error) {
			options := executor.Options{Defaults: s.policy.Defaults, Warm: builds == many, KeepIdle: builds == nowAndThen, Log: log}
			return executor.Open(ctx, s.executor, options)
		},
	}), nil
}

func withoutTime(_ []string, attr slog.Attr) slog.Attr {
	if attr.Key == slog.TimeKey {
		return slog.Attr{}
	}
	return attr
}
