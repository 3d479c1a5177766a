package service

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func (g *gate) waitReady() {
	g.t.Helper()
	gatetest.Eventually(g.t, patience, "the gate is ready", func() bool { return g.Do("GET /readyz", nil).Status == http.StatusOK })
}

func TestFailoverInTheMiddleOfABatchLosesNothing(t *testing.T) {
	for _, program := range []string{"redis-server", "valkey-server"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			redis := gatetest.StartSentinels(t, program)
			g := newGateOn(t, redis.URL, 1)
			w := g.addWorker(2)
			g.waitReady()
			large := g.Build(script("print large", strings.Repeat("x", 3<<20)))
			long := g.Build(manyErrors(900, 0)) // which is read only once there is memory for it
			batch := g.submitBatch(lines(60, "early")+lines(2, "hold")+lines(60, "late"), "Idempotency-Key", "k")
			w.waitHolding(2)
			before := g.Results(batch.ID)[:60]
			last := g.Submit(script("hold last"))

			redis.FailOver()
			close(w.release)
			gatetest.Eventually(t, patience, "the batch ends with no replica", func() bool {
				return g.Do("GET /v1/batches/"+batch.ID+"?wait=1", nil).Status == http.StatusOK
			})
			want(t, "counts", g.waitBatch(batch.ID).Counts, api.BatchCounts{Passed: 122})
			want(t, "the verdicts that were shown", jsonOf(g.Results(batch.ID)[:60]), jsonOf(before))
			want(t, "a long verdict", len(g.Get(long.ID).Diagnostics), 900)
			want(t, "the last build that was accepted", g.Wait(last.ID).Status, api.StatusPassed)
			refusal := wantRefusal(t, g.Do("GET /readyz", nil), http.StatusServiceUnavailable, api.ReasonUnavailable)
			want(t, "/readyz says why", strings.Contains(refusal.Detail, "GATE_REDIS_REPLICAS"), true)

			redis.Rejoin()
			g.waitReady()
			want(t, "a round", g.Build(api.Submission{Base: large.ID, Files: []api.File{file("B.cs", "print b", "")}}).Output, "large\nb\n")
			want(t, "a retry", g.submitBatch(lines(60, "early")+lines(2, "hold")+lines(60, "late"), "Idempotency-Key", "k").ID, batch.ID)
		})
	}
}

func TestBuildThatTheReplicaLacksIsNotAccepted(t *testing.T) {
	t.Parallel()
	primary, _ := gatetest.StartRedis(t, "--repl-diskless-sync-delay", "0")
	host, port, _ := strings.Cut(strings.TrimPrefix(primary, "redis://"), ":")
	_, replica := gatetest.StartRedis(t, "--replicaof", host, port)
	g := newGateOn(t, primary, 1)
	g.addWorker(1)
	g.waitReady()
	g.Build(script("print first"))
	replica.Signal(syscall.SIGSTOP)
	sub := script("print unsure")
	refusal := gatetest.Decode[api.Refusal](g.Do("POST /v1/builds", sub), http.StatusServiceUnavailable)
	want(t, "the first, which the primary has", refusal.ExecutionState, api.ExecutionUnknown)
	wantRefusal(t, g.Do("POST /v1/builds", sub), http.StatusServiceUnavailable, api.ReasonUnavailable)
	wantRefusal(t, g.Do("POST /v1/batches", lines(3, "print")), http.StatusServiceUnavailable, api.ReasonUnavailable)
	replica.Signal(syscall.SIGCONT)
	g.waitReady()
	want(t, "afterwards", fmt.Sprint(g.Build(sub).Status), "passed")
}
