package startup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/dispatch"
)

// shutdownTimeout is how long requests that are under way get to end.
const shutdownTimeout = 5 * time.Second

// Serve serves HTTP on address until stop is called. setting names the address in errors.
func Serve(ctx context.Context, log *slog.Logger, setting, address string, handler http.Handler) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s must be a free address such as 127.0.0.1:8080: %w", setting, err)
	}
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	log.Info("listening", "setting", setting, "address", listener.Addr().String())
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("stopped listening", "setting", setting, "error", err)
		}
	}()
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	}, nil
}

// ServeMetrics serves /metrics, and this process's own readiness at /readyz, if the settings ask for it.
func (s *Settings) ServeMetrics(ctx context.Context, dispatcher *dispatch.Dispatcher, ready func() bool) (stop func(), err error) {
	if s.MetricsListen == "" {
		return func() {}, nil
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", dispatcher.Metrics.Handler())
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !ready() {
			http.Error(w, "not ready", http.StatusServiceUnavailable)
			return
		}
		_ = json.NewEncoder(w).Encode(api.Health{Status: "ok"})
	})
	return Serve(ctx, dispatcher.Log, "GATE_METRICS_LISTEN", s.MetricsListen, mux)
}

// HealthCommand returns the subcommand that a container's health check runs: the images have no shell and no curl.
func (s *Settings) HealthCommand() *cobra.Command {
	return &cobra.Command{
		Use: "health", Args: cobra.NoArgs,
		Short: "Exit with 0 if the process at GATE_METRICS_LISTEN is ready",
		RunE: func(cmd *cobra.Command, _ []string) error {
			host, port, err := net.SplitHostPort(s.MetricsListen)
			if err != nil {
				return errors.New("set GATE_METRICS_LISTEN to the address that the process has, such as 127.0.0.1:9090")
			}
			if ip := net.ParseIP(host); host == "" || ip.IsUnspecified() {
				host = "127.0.0.1"
			}
			return probe(cmd.Context(), "http://"+net.JoinHostPort(host, port)+"/readyz")
		},
	}
}

func probe(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: 4 * time.Second}).Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(io.LimitReader(response.Body, 200))
		return fmt.Errorf("%s answers %d: %s", url, response.StatusCode, text)
	}
	return nil
}
