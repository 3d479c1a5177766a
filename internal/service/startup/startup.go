// Package startup holds what gate-api and gate-worker have in common: the command, the log, the way to Redis, the
// metrics listener and the health check.
package startup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/internal/service/dispatch"
	"github.com/buildgate/buildgate/internal/service/store"
	"github.com/buildgate/buildgate/internal/settings"
	"github.com/buildgate/buildgate/internal/version"
)

// Settings are those of both commands.
type Settings struct {
	RedisURL, MetricsListen, LogLevel, LogFormat string
}

// Bind declares the settings.
func (s *Settings) Bind(flags *pflag.FlagSet) {
	settings.Bind(flags, func(f *pflag.FlagSet) {
		f.StringVar(&s.RedisURL, "redis-url", store.DefaultURL, "Redis; rediss:// for TLS, with ?ca_file=PATH for a private authority; a sentinel, with ?master_name=NAME")
		f.StringVar(&s.MetricsListen, "metrics-listen", "", "the address for /metrics and /readyz, which need no token; off if empty")
		f.StringVar(&s.LogLevel, "log-level", "info", "debug, info, warn or error")
		f.StringVar(&s.LogFormat, "log-format", "json", "json or text")
	})
}

// Main runs a command whose flags are settings, and exits if it fails.
func Main(command *cobra.Command) {
	command.Version, command.Args = version.String(), cobra.NoArgs
	command.SilenceUsage, command.SilenceErrors = true, true
	command.PersistentPreRunE = func(*cobra.Command, []string) error { return settings.FromEnv(command.PersistentFlags()) }
	if err := command.Execute(); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", command.Name(), err)
		os.Exit(1)
	}
}

// Open returns the dispatcher, with the log that the settings ask for. A Redis that is away is only a warning, so
// the parts can start in any order; one that turns the gate away is an error.
func (s *Settings) Open(ctx context.Context) (*dispatch.Dispatcher, error) {
	log, err := s.logger()
	if err != nil {
		return nil, err
	}
	redis.SetLogger(redisLogger{log})
	dispatcher, err := dispatch.Open(s.RedisURL, log)
	if err != nil {
		return nil, err
	}
	problems, err := store.CheckRedis(ctx, s.RedisURL)
	if store.Misconfigured(err) {
		return nil, errors.Join(err, dispatcher.Close())
	} else if err != nil {
		problems = append(problems, err.Error())
	} else if builds, err := dispatcher.Store.Migrate(ctx); err != nil {
		problems = append(problems, "the stored data is not up to date yet, so the next call tries again: "+err.Error())
	} else if builds > 0 {
		log.Info("brought the stored data up to date", "builds", builds)
	}
	for _, problem := range problems {
		log.Warn(problem)
	}
	return dispatcher, nil
}

func (s *Settings) logger() (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(s.LogLevel)) != nil {
		return nil, fmt.Errorf("GATE_LOG_LEVEL=%q must be debug, info, warn or error", s.LogLevel)
	}
	options := &slog.HandlerOptions{Level: level}
	switch s.LogFormat {
	case "json":
		return slog.New(slog.NewJSONHandler(os.Stderr, options)), nil
	case "text":
		return slog.New(slog.NewTextHandler(os.Stderr, options)), nil
	}
	return nil, fmt.Errorf("GATE_LOG_FORMAT=%q must be json or text", s.LogFormat)
}

// redisLogger lowers the client's line for each failed connection to the debug level, since the sweeper
// already logs an outage once.
type redisLogger struct{ log *slog.Logger }

func (l redisLogger) Printf(ctx context.Context, format string, args ...any) {
	l.log.DebugContext(ctx, "redis", "text", fmt.Sprintf(format, args...))
}
