package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/auth"
)

const (
	apiCapMB   = 512
	smallBound = 2 << 20
)

// arena is a service with one worker and the default settings. The tenant "bounded" may store only smallBound.
type arena struct {
	*stress
	stack                   *gatetest.Stack
	redis                   *redis.Client
	greedy, bounded, modest gatetest.Caller
	serial                  atomic.Int64
}

func (s *stress) greed() {
	a := s.newArena()
	header("the greedy tenant sends", "and gets", "API's peak", "worker's peak", "the other's small builds: median", "slowest")
	a.beside("nothing", func() string {
		time.Sleep(3 * time.Second)
		return ""
	})
	project := a.storeProject()
	a.beside("16 reads of a 60 MB project's files at once", func() string { return a.readFiles(project) })
	a.beside("24 rounds of 150 bytes on that project", func() string { return a.sendRounds(project) })
	a.beside("32 uploads of 60 MB at once", a.upload)
	a.beside("16 uploads that stall, and then send a byte every 10 s", a.stall)
	a.beside("a batch of 150 lines with 900 errors each, under a bound of 2 MiB", a.overfill)
	a.beside("600 builds", a.flood)
	a.beside("4 builds that compile until their limit of 10 s", a.holdSlots)
}

func (s *stress) newArena() *arena {
	a := &arena{stress: s}
	callers := map[string]*gatetest.Caller{"greedy": &a.greedy, "bounded": &a.bounded, "modest": &a.modest}
	tokens := s.tokensFor(callers, auth.Entry{Tenant: "bounded", Terms: auth.Terms{MaxStoredBytes: smallBound}})
	a.stack = gatetest.Start(s, gatetest.Options{APIEnv: []string{tokens}, WorkerEnv: []string{"GATE_CONCURRENCY=2"}})
	a.redis = gatetest.RedisClient(s, a.stack.RedisURL)
	for _, caller := range callers {
		caller.TB, caller.URL = s, a.stack.URL
		caller.Build(a.small()) // each tenant gets its compiler
	}
	return a
}

// tokensFor gives each caller a token of its tenant's, and returns the API's setting for them and the entries.
func (s *stress) tokensFor(callers map[string]*gatetest.Caller, entries ...auth.Entry) string {
	for tenant, caller := range callers {
		token, entry, err := auth.NewToken(tenant, buildgate.AllScopes(), time.Time{})
		s.must(err)
		entries, caller.Token = append(entries, entry), token
	}
	dir, err := os.MkdirTemp("", "gate-stress")
	s.must(err)
	s.Cleanup(func() { _ = os.RemoveAll(dir) })
	tokens, err := json.Marshal(entries)
	s.must(err)
	s.must(os.WriteFile(filepath.Join(dir, "tokens.json"), tokens, 0o600))
	return "GATE_TOKENS_FILE=" + filepath.Join(dir, "tokens.json")
}

// small returns a submission that no cache has.
func (a *arena) small() api.Submission { return gatetest.Source(int(a.serial.Add(1)), 0) }

// beside prints a row for one kind of greed, during which the modest tenant sends one small build after another.
func (a *arena) beside(what string, greed func() string) {
	done := make(chan string, 1)
	go func() { done <- greed() }()
	var times []time.Duration
	var failures []string
	for ; len(times) == 0 || len(done) == 0; time.Sleep(100 * time.Millisecond) {
		start := time.Now()
		answer := a.modest.Do("POST /v1/builds?wait=120", a.small())
		times = append(times, time.Since(start))
		if answer.Status != http.StatusOK || gatetest.Decode[api.Build](answer, http.StatusOK).Status != api.StatusPassed {
			failures = append(failures, fmt.Sprintf("%.300s", answer.Body))
		}
	}
	peak := a.takePeak(a.stack.API)
	row(what, <-done, fmt.Sprint(peak, " MB"), fmt.Sprint(a.takePeak(a.stack.Workers[0]), " MB"),
		fmt.Sprintf("%s (n=%d)", ms(median(times)), len(times)), ms(slices.Max(times)))
	a.expect(peak <= apiCapMB, "%s: the API passed %d MB", what, apiCapMB)
	a.expect(len(failures) == 0, "%s: small builds did not pass: %q", what, failures)
	a.expect(median(times) < time.Second, "%s: the small builds' median is 1 s or more", what)
}
