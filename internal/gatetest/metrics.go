package gatetest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
)

// Scrape returns the value of each series that a handler of metrics serves, by its name and labels.
func Scrape(tb TB, handler http.Handler) map[string]float64 {
	tb.Helper()
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, httptest.NewRequestWithContext(context.Background(), http.MethodGet, "/metrics", nil))
	return series(recorder.Body.String())
}

// Metrics is [Scrape] for an API's or a worker's process.
func (p *Process) Metrics() map[string]float64 {
	p.tb.Helper()
	return series(string(Caller{TB: p.tb, URL: p.MetricsURL}.Do("GET ", nil).Body))
}

func series(text string) map[string]float64 {
	values := map[string]float64{}
	for line := range strings.Lines(text) {
		if i := strings.LastIndexByte(line, ' '); i > 0 && line[0] != '#' {
			values[line[:i]], _ = strconv.ParseFloat(strings.TrimSpace(line[i:]), 64)
		}
	}
	return values
}
