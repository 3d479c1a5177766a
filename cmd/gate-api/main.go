// Gate-api takes submissions over HTTP, keeps them in Redis for the workers, and answers with their verdicts. It also
// serves the dashboard and sends webhooks. It never runs a submission, and never touches Docker.
package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/service/auth"
	"github.com/buildgate/buildgate/internal/service/dashboard"
	"github.com/buildgate/buildgate/internal/service/httpapi"
	"github.com/buildgate/buildgate/internal/service/startup"
	"github.com/buildgate/buildgate/internal/service/store"
	"github.com/buildgate/buildgate/internal/service/webhook"
	"github.com/buildgate/buildgate/internal/settings"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// baseMemory is for connections, small answers and webhooks, which the budget does not count.
const baseMemory = 96 << 20

type config struct {
	startup                                  startup.Settings
	listen, token, tokensFile, webhookSecret string
	replicas                                 uint
	api                                      httpapi.Config
}

func main() {
	c := config{api: httpapi.Config{
		Admission: registry.Admission(buildgate.DefaultPolicy()),
		Rules:     store.DefaultRules(), MaxBatchLines: httpapi.DefaultMaxBatchLines, Dashboard: dashboard.Handler(),
		InFlightBytes: httpapi.DefaultInFlightBytes, Pace: httpapi.DefaultPace,
	}}
	command := &cobra.Command{
		Use:     "gate-api",
		Short:   "Serve the gate's REST API and dashboard",
		Long:    "Serve the gate's REST API and dashboard. It needs Redis, a token, and a gate-worker to do the building.\n\nSIGHUP reloads the tokens file.",
		Example: "  GATE_TOKEN=$(openssl rand -hex 32) gate-api\n  gate-api --tokens-file tokens.json --metrics-listen 127.0.0.1:9090",
		RunE:    func(*cobra.Command, []string) error { return c.run() },
	}
	c.bind(command.PersistentFlags())
	command.AddCommand(c.startup.HealthCommand())
	startup.Main(command)
}

func (c *config) bind(flags *pflag.FlagSet) {
	policy, rules := &c.api.Admission.Policy, &c.api.Rules
	c.startup.Bind(flags)
	settings.Policy(flags, policy)
	settings.Bind(flags, func(f *pflag.FlagSet) {
		f.StringVar(&c.listen, "listen", "127.0.0.1:8080", "the address of the API")
		f.StringVar(&c.token, "token", "", "one token with every scope; prefer the variable, since other users can see flags")
		f.StringVar(&c.tokensFile, "tokens-file", "", "a JSON list of {name, tenant, sha256, scopes, expires_at}, and of tenants' own terms")
		f.StringSliceVar(&policy.WebhookAllow, "webhook-allow", nil, "URLs, with commas between, below which webhooks may point")
		f.StringVar(&c.webhookSecret, "webhook-secret", "", "whsec_ and a base64 key, which signs webhooks")
		f.StringSliceVar(&c.api.Protocols, "protocols", nil, "other services' protocols to serve, with commas between: judge0, sandboxfusion")
		f.IntVar(&c.api.MaxBatchLines, "max-batch-lines", c.api.MaxBatchLines, "lines in a batch")
		f.IntVar(&c.api.InFlightBytes, "max-in-flight-bytes", c.api.InFlightBytes, "the memory that requests may hold; give the process twice this")
		f.IntVar(&c.api.Pace.BytesPerSecond, "min-upload-rate", c.api.Pace.BytesPerSecond, "the bytes a second below which an upload is refused")
		f.UintVar(&c.replicas, "redis-replicas", 0, "accept a build only once this many of Redis's replicas have it")
		f.Int64Var(&rules.MaxUnfinished, "max-unfinished", rules.MaxUnfinished, "a tenant's unfinished builds")
		f.Int64Var(&rules.MaxStoredBytes, "max-stored-bytes", rules.MaxStoredBytes, "a tenant's bytes in Redis")
		f.IntVar(&rules.MaxAttempts, "max-attempts", rules.MaxAttempts, "attempts at a build, when the gate is at fault or a worker is lost")
		f.DurationVar(&rules.Retention, "retention", rules.Retention, "how long a build is kept after it, or its batch, ends")
		f.DurationVar(&rules.QueueTimeout, "queue-timeout", rules.QueueTimeout, "how long a build waits for a worker")
	})
}

func (c *config) run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)

	keyring, err := auth.Open(c.token, c.tokensFile)
	if err := errors.Join(err, c.api.Check()); err != nil {
		return err
	}
	c.api.Keyring = keyring
	dispatcher, err := c.startup.Open(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = dispatcher.Close() }()
	dispatcher.Store.NeedReplicas(int(c.replicas))
	if os.Getenv("GOMEMLIMIT") == "" { // otherwise garbage may grow as large as all that requests hold
		debug.SetMemoryLimit(int64(c.api.InFlightBytes) + baseMemory)
	}
	sender, err := webhook.NewSender(dispatcher, c.api.Admission.Policy, c.webhookSecret)
	if err != nil {
		return err
	}
	sender.Keyring = keyring
	server, err := httpapi.New(ctx, dispatcher, c.api)
	if err != nil {
		return err
	}
	stopAPI, err := startup.Serve(ctx, dispatcher.Log, "GATE_LISTEN", c.listen, server)
	if err != nil {
		return err
	}
	defer stopAPI()
	stopMetrics, err := c.startup.ServeMetrics(ctx, dispatcher, func() bool {
		_, err := dispatcher.Store.Workers(ctx)
		return err == nil
	})
	if err != nil {
		return err
	}
	defer stopMetrics()
	go reloadTokens(hangups, keyring, dispatcher.Log)
	go dispatcher.Sweep(ctx)
	return sender.Run(ctx)
}

func reloadTokens(hangups <-chan os.Signal, keyring *auth.Keyring, log *slog.Logger) {
	for range hangups {
		if err := keyring.Reload(); err != nil {
			log.Error("the earlier tokens stay in force", "error", err)
		} else {
			log.Info("tokens reloaded")
		}
	}
}
