// Gate-worker takes builds from Redis and builds them in sandboxes on a Docker engine. Workers share nothing but Redis,
// so more machines means more workers. It holds the engine's socket, which is as good as root on the engine's host.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/executor"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/service/budget"
	"github.com/buildgate/buildgate/internal/service/startup"
	"github.com/buildgate/buildgate/internal/service/worker"
	"github.com/buildgate/buildgate/internal/settings"
)

type config struct {
	startup  startup.Settings
	executor *setup.Settings
	policy   buildgate.Policy
	grace    time.Duration
	inFlight int
}

func main() {
	c := config{executor: setup.DefaultSettings(), policy: buildgate.DefaultPolicy()}
	command := &cobra.Command{
		Use:   "gate-worker",
		Short: "Build what the API has queued",
		Long: "Take builds from Redis and build them in sandboxes on the engine at DOCKER_HOST.\n\n" +
			"SIGINT stops the builds at once, and SIGTERM after a grace. Either way they go back on the queue.",
		Example: "  gate-worker\n  GATE_REDIS_URL=rediss://:PASSWORD@redis.internal:6379 gate-worker --concurrency 8",
		RunE:    func(*cobra.Command, []string) error { return c.run() },
	}
	flags := command.PersistentFlags()
	c.startup.Bind(flags)
	c.executor.Bind(flags)
	settings.DefaultLimits(flags, &c.policy)
	settings.Bind(flags, func(f *pflag.FlagSet) {
		f.DurationVar(&c.grace, "shutdown-grace", 10*time.Second, "how long running builds get to end after SIGTERM")
		f.IntVar(&c.inFlight, "max-in-flight-bytes", worker.DefaultInFlightBytes, "the sources that running builds may hold in memory")
	})
	command.AddCommand(c.startup.HealthCommand())
	startup.Main(command)
}

func (c *config) run() error {
	c.policy.Ceilings = c.policy.Defaults // the ceilings are the API's business
	if err := c.policy.Check(); err != nil {
		return err
	}
	if c.inFlight < budget.Least {
		return fmt.Errorf("GATE_MAX_IN_FLIGHT_BYTES must be at least %d", budget.Least)
	}
	taking, building := onSignals(c.grace)
	dispatcher, err := c.startup.Open(taking)
	if err != nil {
		return err
	}
	defer func() { _ = dispatcher.Close() }()
	sandboxes, err := executor.Open(building, c.executor, executor.Options{Defaults: c.policy.Defaults, Warm: true, Log: dispatcher.Log})
	if err != nil {
		if taking.Err() != nil {
			return nil
		}
		return err
	}
	w := worker.New(dispatcher, sandboxes, worker.Config{
		Concurrency: c.executor.Concurrency, Lease: worker.DefaultLease, BaseWait: worker.DefaultBaseWait, InFlightBytes: c.inFlight,
	})
	dispatcher.Metrics.WatchWorker(w.Report, sandboxes.Reaped)
	stopMetrics, err := c.startup.ServeMetrics(taking, dispatcher, w.Ready)
	if err != nil {
		return errors.Join(err, sandboxes.Close())
	}
	defer stopMetrics()
	go dispatcher.Sweep(taking)
	return errors.Join(w.Run(taking, building), sandboxes.Close())
}

// onSignals ends taking at the first signal. building ends at SIGINT, at a second signal, or a grace after SIGTERM.
// Later signals are ignored, so that none can cut the clean-up short.
func onSignals(grace time.Duration) (taking, building context.Context) {
	building, stopBuilding := context.WithCancel(context.Background())
	taking, stopTaking := context.WithCancel(building)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		defer stopBuilding()
		first := <-signals
		stopTaking()
		if first == syscall.SIGTERM {
			select {
			case <-signals:
			case <-time.After(grace):
			}
		}
	}()
	return taking, building
}
