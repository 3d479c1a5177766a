package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/dispatch"
	"github.com/buildgate/buildgate/internal/service/worker"
)

// This file measures the service with no compiler: Redis, the API and the workers are real, and only building is not.

// pretend is an executor that passes every job at once.
type pretend struct{}

func (pretend) Ready() bool                    { return true }
func (pretend) EngineUp(context.Context) error { return nil }
func (pretend) Pools() []api.Pool              { return nil }

func (pretend) Toolchains() []api.Toolchain {
	return []api.Toolchain{{Name: buildgate.DefaultToolchain, Digest: "pretend"}}
}

func (pretend) Build(_ context.Context, job *buildgate.Job, _ func(string)) (api.Result, error) {
	result := buildgate.EmptyResult(job, api.StatusPassed)
	result.Output = strings.Repeat("x", 1500) // a real verdict has about as much in its evidence
	return result, nil
}

// addPretenders starts workers in this process, each with connections of its own.
func (s *stress) addPretenders(stack *gatetest.Stack, n int) {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	s.Cleanup(func() {
		stop()
		running.Wait()
	})
	for range n {
		dispatcher, err := dispatch.Open(stack.RedisURL, slog.New(slog.DiscardHandler))
		s.must(err)
		w := worker.New(dispatcher, pretend{}, worker.Config{Concurrency: 2, Lease: worker.DefaultLease})
		running.Go(func() { dispatcher.Sweep(ctx) })
		running.Go(func() {
			s.must(w.Run(ctx, ctx))
			s.must(dispatcher.Close())
		})
		gatetest.Eventually(s, time.Minute, "the worker is ready", w.Ready)
	}
}

// sources returns a submission with files of 800 bytes. Only the first depends on n.
func sources(files, n int) (sub api.Submission) {
	for i := range files {
		text := fmt.Sprintf("// %d %d %d %s", files, i, n, strings.Repeat("x", 800))
		sub.Files, n = append(sub.Files, api.NewFile(fmt.Sprintf("src/F%d.cs", i), []byte(text), "")), 0
	}
	return sub
}

// capacity gives Redis's processor time, since it has one thread and everything else can be added to.
func (s *stress) capacity() {
	stack := gatetest.Start(s, gatetest.Options{Workers: -1})
	caller, redis := stack.Caller(s), gatetest.RedisClient(s, stack.RedisURL)
	spent := func(during func()) float64 {
		read := func() float64 {
			return s.redisTotal(redis, "CPU", "used_cpu_sys_main_thread", "used_cpu_user_main_thread")
		}
		before := read()
		during()
		return read() - before
	}
	const idle, builds = 5 * time.Second, 1000
	header("workers", "Redis, idle", "connections", "for each line of a batch", "for each build of 16 callers")
	workers := 0
	for _, more := range []int{1, 9, 40} {
		s.addPretenders(stack, more)
		workers += more
		resting := spent(func() { time.Sleep(idle) })
		var lines bytes.Buffer
		for i := range builds {
			s.must(json.NewEncoder(&lines).Encode(sources(3, workers*builds+i)))
		}
		batch := spent(func() { runBatch(caller, &lines) })
		interactive := spent(func() { share(16, builds, func(i int) { caller.Build(sources(3, -workers*builds-i)) }) })
		row(workers, fmt.Sprintf("%.1f%% of a core", 100*resting/idle.Seconds()), s.redisTotal(redis, "Clients", "connected_clients"),
			fmt.Sprintf("%.2f ms", 1000*batch/builds), fmt.Sprintf("%.2f ms", 1000*interactive/builds))
	}
}

// rounds gives the service's own part of a round in which one file changes.
func (s *stress) rounds() {
	stack := gatetest.Start(s, gatetest.Options{Workers: -1})
	caller, redis := stack.Caller(s), gatetest.RedisClient(s, stack.RedisURL)
	s.addPretenders(stack, 1)
	traffic := func() float64 { return s.redisTotal(redis, "Stats", "total_net_input_bytes", "total_net_output_bytes") }
	const times = 30
	header("files of 800 bytes", "sent", "median", "to and from Redis")
	for _, files := range []int{200, 2000} {
		last := caller.Build(sources(files, 0))
		for kind, sent := range []string{"one, with `base`", "all again"} {
			var took []time.Duration
			before := traffic()
			for i := range times {
				sub := sources(files, 1+kind*times+i)
				if kind == 0 {
					sub.Base, sub.Files = last.ID, sub.Files[:1]
				}
				body, err := json.Marshal(sub)
				s.must(err)
				start := time.Now()
				last = gatetest.Decode[api.Build](caller.Do("POST /v1/builds?wait=60", string(body)), http.StatusOK)
				took = append(took, time.Since(start))
			}
			row(files, sent, fmt.Sprintf("%.1f ms", median(took).Seconds()*1000), fmt.Sprintf("%.0f kB", (traffic()-before)/times/1000))
		}
	}
}

func (pretend) Probe(context.Context, string) (api.Isolation, error) { return api.Isolation{}, nil }
