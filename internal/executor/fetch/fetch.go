// Package fetch adds packages to the offline feed, in a container that has no submission.
package fetch

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/executor"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// ErrNotFetched says that the package manager could not fetch what was asked for, and has said why.
var ErrNotFetched = errors.New("it could not be fetched with all its dependencies, so nothing was added")

// Add runs a fetch in a container of its own, and adds what it fetched to the feed.
func Add(ctx context.Context, e *executor.Executor, language toolchain.Language, fetch toolchain.Fetch, messages io.Writer) ([]api.Package, error) {
	docker, err := e.Docker(ctx, language)
	if err != nil {
		return nil, err
	}
	printed, err := os.CreateTemp("", "buildgate-packages")
	if err != nil {
		return nil, err
	}
	defer func() { _ = printed.Close() }()
	if err := os.Remove(printed.Name()); err != nil { // it lives on until it is closed
		return nil, err
	}
	errand := sandbox.Errand{
		Fill: fetch.Fill, Command: fetch.Command, Network: fetch.Network, Environment: fetch.Environment,
		Stdout: printed, Stderr: messages,
	}
	if fetch.Network {
		errand.Environment = append(errand.Environment, proxySettings()...)
	}
	limits := buildgate.DefaultPolicy().Ceilings
	limits.CPUs = 1
	exit, err := docker.Run(ctx, errand, limits)
	if err != nil {
		return nil, err
	}
	if exit != 0 {
		return nil, ErrNotFetched
	}
	if _, err := printed.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	defer e.Refresh()
	return language.Feed.Import(e.FeedDir(), printed)
}

func proxySettings() []string {
	var variables []string
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"} {
		if value := os.Getenv(name); value != "" {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}
