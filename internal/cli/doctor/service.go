package doctor

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
)

const (
	answerTime = 10 * time.Second
	// leastRoom is about what the smallest build is charged.
	leastRoom = 8 << 10
)

// Service is a service to check. It is not asked to build or store anything.
type Service struct{ URL, Token string }

// ExamineService makes the checks of a service, and none of the engine.
func (d *Doctor) ExamineService(ctx context.Context, s Service) iter.Seq[Finding] {
	checks := []check{
		{"service", "", s.ask("none", checkAPI)}, // this route takes any token, and a missing one is the next check's to name
		{"token", "service", s.ask(s.Token, checkToken)},
		{"ready", "service", s.ask("none", checkReady)},
		{"toolchains", "token", s.ask(s.Token, checkToolchains)},
		{"room", "token", s.ask(s.Token, checkRoom)},
	}
	if d.RedisURL != "" {
		checks = append(checks, check{"redis", "", d.checkRedis})
	}
	return examine(ctx, checks)
}

// ask returns a check that tries a question once.
func (s Service) ask(token string, question func(context.Context, *client.Client) (string, error)) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		service, err := client.New(s.URL, token, client.WithRetryFor(0))
		if err != nil {
			return "", fmt.Errorf("%w: see GATE_URL and GATE_TOKEN", err)
		}
		ctx, cancel := context.WithTimeout(ctx, answerTime)
		defer cancel()
		return question(ctx, service)
	}
}

func checkAPI(ctx context.Context, service *client.Client) (string, error) {
	if err := service.Healthy(ctx); err != nil {
		return "", fmt.Errorf("no gate answers at GATE_URL (start it, or mend that; unset it to check this machine): %w", err)
	}
	return "the API at GATE_URL answers", nil
}

func checkToken(ctx context.Context, service *client.Client) (string, error) {
	grant, err := service.Grant(ctx)
	if refusal, ok := errors.AsType[*api.Refusal](err); ok {
		return "", fmt.Errorf("the service refuses GATE_TOKEN (%w); its operator makes one with `gate token new`", refusal)
	}
	return fmt.Sprintf("of the tenant %s, with the scopes %s", grant.Tenant, strings.Join(grant.Scopes, ", ")), err
}

func checkReady(ctx context.Context, service *client.Client) (string, error) {
	return "Redis takes builds, and a worker is ready", service.Ready(ctx)
}

func checkToolchains(ctx context.Context, service *client.Client) (string, error) {
	served, err := service.Toolchains(ctx)
	if err == nil && len(served.Toolchains) == 0 {
		err = errors.New("none is served while no worker is up")
	}
	var names []string
	for _, toolchain := range served.Toolchains {
		names = append(names, toolchain.Name+" "+toolchain.SDK)
	}
	return strings.Join(names, ", "), err
}

func checkRoom(ctx context.Context, service *client.Client) (string, error) {
	u, err := service.Usage(ctx)
	if err != nil {
		return "", err
	}
	used := fmt.Sprintf("%d of %d bytes stored, and %d of %d builds unfinished", u.StoredBytes, u.MaxStoredBytes, u.Unfinished, u.MaxUnfinished)
	if u.MaxStoredBytes-u.StoredBytes < leastRoom || u.Unfinished >= u.MaxUnfinished {
		return "", fmt.Errorf("the tenant has %s; free some with `gate delete` or `gate cancel`", used)
	}
	return used, nil
}
