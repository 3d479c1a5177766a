package gatetest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"github.com/buildgate/buildgate/api"
)

// Options say which stack to start.
type Options struct {
	// Workers is how many workers to start: one if zero, and none if negative.
	Workers int
	// APIEnv and WorkerEnv hold NAME=value settings, which override the stack's own.
	APIEnv, WorkerEnv []string
	// RedisURL, if set, is used in place of a Redis of the stack's own.
	RedisURL string
}

// SmallWorker returns the settings of a worker that starts with little work, followed by more.
func SmallWorker(more ...string) []string {
	return append([]string{"GATE_CONCURRENCY=1", "GATE_WARM_UP_BUILDS=1"}, more...)
}

// Stack is a running service. Token has every scope.
type Stack struct {
	URL, Token, RedisURL, WorkspaceRoot string

	Redis, API *Process
	Workers    []*Process

	tb        TB
	binaries  string
	workerEnv []string
}

// Start starts Redis, the API and the workers, and waits until all are ready.
func Start(tb TB, options Options) *Stack {
	tb.Helper()
	SkipShort(tb)
	binaries, err := buildService()
	check(tb, err)
	address := FreeAddress(tb)
	s := &Stack{
		URL: "http://" + address, Token: rand.Text(), WorkspaceRoot: filepath.Join(tempDir(tb), "workspaces"),
		tb: tb, binaries: binaries, workerEnv: options.WorkerEnv,
	}
	if s.RedisURL = options.RedisURL; s.RedisURL == "" {
		s.RedisURL, s.Redis = StartRedis(tb)
	}
	s.API = s.start("gate-api", slices.Concat([]string{"GATE_LISTEN=" + address, "GATE_TOKEN=" + s.Token, "GATE_TOKENS_FILE="}, options.APIEnv))
	if options.Workers == 0 {
		options.Workers = 1
	}
	for range options.Workers {
		s.AddWorker()
	}
	s.WaitReady()
	return s
}

// AddWorker starts one more worker, with these settings over the stack's. It does not wait for it.
func (s *Stack) AddWorker(env ...string) *Process {
	s.tb.Helper()
	worker := s.start("gate-worker", slices.Concat([]string{"GATE_WORKSPACE_ROOT=" + s.WorkspaceRoot, "GATE_TOOLCHAINS=dotnet"}, s.workerEnv, env))
	s.Workers = append(s.Workers, worker)
	return worker
}

func (s *Stack) start(command string, env []string) *Process {
	s.tb.Helper()
	metrics := FreeAddress(s.tb)
	own := []string{"GATE_REDIS_URL=" + s.RedisURL, "GATE_METRICS_LISTEN=" + metrics}
	p := startProcess(s.tb, filepath.Join(s.binaries, command), nil, append(own, env...))
	p.MetricsURL = "http://" + metrics + "/metrics"
	return p
}

// WaitReady waits until the API answers and every worker that runs is ready.
func (s *Stack) WaitReady() {
	s.tb.Helper()
	workers := slices.DeleteFunc(slices.Clone(s.Workers), func(p *Process) bool { return !p.Running() })
	await(s.tb, "the stack is ready", func() bool {
		for _, worker := range workers {
			if !answers(worker.MetricsURL[:len(worker.MetricsURL)-len("metrics")] + "readyz") {
				return false
			}
		}
		if len(workers) == 0 {
			return answers(s.URL + "/healthz")
		}
		return answers(s.URL + "/readyz")
	}, append(workers, s.API)...)
}

func answers(url string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer func() { _ = response.Body.Close() }()
	var health api.Health
	return json.NewDecoder(response.Body).Decode(&health) == nil && response.StatusCode == http.StatusOK
}
