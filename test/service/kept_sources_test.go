package service

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestAWorkerKeepsOnlyLargeSubmissionsSourcesForTheirRounds(t *testing.T) {
	g := newGate(t)
	w := g.addWorker(1)
	for _, c := range []struct{ size, kept int }{{100, 0}, {20_000, 20_000}} {
		first := script("print")
		first.Files = append(first.Files, file("data.txt", strings.Repeat("x", c.size), ""))
		round := api.Submission{Base: g.Build(first).ID, Files: script("print", "print").Files}
		want(t, "status", g.Build(round).Status, api.StatusPassed)
		want(t, "bytes from memory", gatetest.Scrape(t, w.metrics)[`gate_source_bytes_total{from="memory"}`], float64(c.kept))
	}
}
